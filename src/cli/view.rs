//! `weft view`: the viewer in a window.

use std::path::PathBuf;
use std::time::Duration;

use super::options::{
    DeviceOptions, LookOptions, SCENE_HELP, SamplingOptions, SceneOptions, parse,
};
use super::{Console, Failure, Outcome, console, setup};
use crate::viewer::Viewer;

/// The longest benchmark, in seconds.
const LONGEST_BENCHMARK: f64 = 3600.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// Open no window: move the camera along a path for this long, and print how the frames kept up
    #[arg(long, value_name = "SECONDS", value_parser = benchmark_time)]
    benchmark: Option<Duration>,
    #[command(flatten)]
    viewer: ViewerOptions,
}

/// What the viewer starts with, in a window or in a browser.
#[derive(clap::Args)]
pub struct ViewerOptions {
    #[arg(value_name = "SCENE", help = SCENE_HELP)]
    path: Option<PathBuf>,
    #[command(flatten)]
    sampling: SamplingOptions,
    #[command(flatten)]
    look: LookOptions,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

impl ViewerOptions {
    pub fn start(&self, console: Console) -> Outcome<Viewer> {
        let load = || self.scene.load(self.path.as_deref());
        let (device, scene) = setup::open_device_during(&self.device, console, load)?;
        setup::print_warnings(&scene, console);
        let settings = self.sampling.settings(&scene)?;
        // The viewer gets the scene as its file has it, so that the options outlast a reload.
        let mut adjusted = scene.clone();
        self.look.apply(&mut adjusted);
        setup::explain_wait(&device, console, || {
            Viewer::new(&device, scene, &settings, &adjusted.look()).map_err(Failure::failed)
        })
    }
}

pub fn run(arguments: &Arguments, console: Console) -> Outcome {
    match arguments.benchmark {
        Some(time) => console::print(arguments.viewer.start(console)?.benchmark(time)?),
        None => show(&arguments.viewer, console),
    }
}

#[cfg(feature = "window")]
fn show(options: &ViewerOptions, console: Console) -> Outcome {
    // A missing display is reported before a scene is loaded in vain.
    let desktop = crate::viewer::Desktop::connect()?;
    Ok(desktop.show(options.start(console)?)?)
}

#[cfg(not(feature = "window"))]
fn show(_: &ViewerOptions, _: Console) -> Outcome {
    Err(Failure::failed(
        "this weft was built without the `window` feature; use `weft serve` and a browser",
    ))
}

fn benchmark_time(text: &str) -> Result<Duration, String> {
    let seconds = Some(parse::positive(text)?).filter(|seconds| *seconds <= LONGEST_BENCHMARK);
    seconds.map(Duration::from_secs_f64).ok_or(format!("it must be at most {LONGEST_BENCHMARK}"))
}
