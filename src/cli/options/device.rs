//! What renders.

use crate::cli::Outcome;
use crate::{BackendKind, Device};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// How rays are traced. One asked for by name never falls back to another
    #[arg(long, value_name = "NAME", default_value = "auto", ignore_case = true)]
    pub backend: BackendKind,
    /// The GPU to use, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub device: usize,
}

impl DeviceOptions {
    pub fn open(&self) -> Outcome<Device> {
        Ok(Device::open_gpu(self.backend, self.device)?)
    }
}
