//! Choosing and opening what renders.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::compiler::{Compiler, Variant};
use super::cpu::{Cores, CpuBackend};
use super::cuda::CudaBackend;
use super::gpu::{CudaVersion, Gpu};
use super::optix::{self, OptixBackend};
use super::{Backend, Processor, get_or_make};
use crate::error::{Error, Result};
use crate::prepare::{Prepared, features_in_effect};
use crate::scene::{Scene, Settings};

/// Dr.Jit refuses these drivers, which are the only ones with this version of CUDA.
const DRIVER_565: CudaVersion = CudaVersion(12_070);

/// A way of tracing rays. All of them run the same shaders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BackendKind {
    /// OptiX on a GPU with RT cores, CUDA on any other NVIDIA GPU, else the CPU.
    #[default]
    Auto,
    /// NVIDIA OptiX.
    Optix,
    /// weft's own BVH in CUDA kernels.
    Cuda,
    /// weft's own BVH on all cores.
    Cpu,
}

impl fmt::Display for BackendKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// An opened GPU, or the CPU. Clones share it, with the kernels that were compiled for it.
#[derive(Clone)]
pub struct Device {
    pub(crate) processor: Processor,
    pub(super) backend: Arc<dyn Backend>,
    pub(super) compiler: Arc<Compiler>,
    optix: Arc<OnceLock<Arc<optix::Context>>>,
    kind: BackendKind,
    reason: Option<String>,
    /// Present where `Auto` chose OptiX.
    fallback: Option<Arc<Fallback>>,
}

/// The cuda backend, held in reserve on the same GPU.
struct Fallback {
    device: Device,
    /// Set once OptiX has failed at something that this could do.
    reason: OnceLock<String>,
}

impl Device {
    /// Opens the first GPU, or the CPU. A backend asked for by name never falls back to another.
    pub fn open(kind: BackendKind) -> Result<Self> {
        Self::open_gpu(kind, 0)
    }

    /// Like [`Device::open`], with the GPU of this index. Only the first falls back to the CPU.
    pub fn open_gpu(kind: BackendKind, index: usize) -> Result<Self> {
        match kind {
            BackendKind::Cpu => Self::cpu(),
            BackendKind::Cuda => Ok(Self::cuda(Gpu::open(index)?)),
            BackendKind::Optix => Self::cuda(Gpu::open(index)?).with_optix(),
            BackendKind::Auto => match Gpu::open(index) {
                Ok(gpu) => Ok(Self::best_on(gpu)),
                Err(error) if index == 0 => Ok(Self::cpu()?.because(error)),
                Err(error) => Err(error),
            },
        }
    }

    /// The backend in use; never `Auto`. Where `Auto` chose OptiX, this becomes `Cuda` once OptiX
    /// has failed to compile, link or find memory for a scene.
    pub fn backend(&self) -> BackendKind {
        self.active().kind
    }

    /// The GPU's name, or a description of the CPU.
    pub fn name(&self) -> String {
        match &self.processor {
            Processor::Cpu(cores) => cores.name(),
            Processor::Gpu(gpu) => gpu.name.clone(),
        }
    }

    /// Why `Auto` passed over the backends that it would have preferred.
    pub fn reason(&self) -> Option<&str> {
        self.taken_fallback().map(|(_, reason)| reason).or(self.reason.as_deref())
    }

    fn taken_fallback(&self) -> Option<(&Self, &str)> {
        let Fallback { device, reason } = self.fallback.as_deref()?;
        Some((device, reason.get()?))
    }

    /// Runs `build` with a device whose backend never changes. If that is an OptiX that `Auto` chose
    /// and it fails, cuda gets a try; when that works, this device and its clones stay with cuda.
    pub(crate) fn with_fallback<T>(&self, mut build: impl FnMut(&Self) -> Result<T>) -> Result<T> {
        let Some(Fallback { device: cuda, reason }) = self.fallback.as_deref() else {
            return build(self);
        };
        if reason.get().is_some() {
            return build(cuda);
        }
        match build(&Self { fallback: None, ..self.clone() }) {
            Err(Error::Device(failure)) => build(cuda).inspect(|_| {
                reason.get_or_init(|| failure.lines().next().unwrap_or_default().into());
            }),
            Err(Error::OutOfGpuMemory { reason: shortage, .. }) => build(cuda).inspect(|_| {
                reason.get_or_init(|| format!("under OptiX {shortage}"));
            }),
            outcome => outcome,
        }
    }

    fn cpu() -> Result<Self> {
        let cores = Arc::new(Cores::new()?);
        Ok(Self::new(BackendKind::Cpu, Processor::Cpu(cores.clone()), CpuBackend(cores)))
    }

    fn cuda(gpu: Arc<Gpu>) -> Self {
        Self::new(BackendKind::Cuda, Processor::Gpu(gpu.clone()), CudaBackend::new(gpu))
    }

    fn new(kind: BackendKind, processor: Processor, backend: impl Backend + 'static) -> Self {
        let backend = Arc::new(backend);
        let compiler = Arc::new(Compiler::new(backend.clone()));
        Self {
            processor,
            backend,
            compiler,
            optix: Arc::default(),
            kind,
            reason: None,
            fallback: None,
        }
    }

    fn with_optix(self) -> Result<Self> {
        let reorders = self.optix()?.reorders()?;
        self.with_reordering(reorders)
    }

    /// A device of the optix backend on the same GPU, which reorders threads by their hits or does
    /// not. Only `weft doctor` has a use for it, so it is no part of the stable interface.
    #[doc(hidden)]
    pub fn with_reordering(self, reorders: bool) -> Result<Self> {
        let backend = OptixBackend { context: self.optix()?, reorders };
        Ok(Self { optix: self.optix, ..Self::new(BackendKind::Optix, self.processor, backend) })
    }

    fn because(self, reason: impl fmt::Display) -> Self {
        Self { reason: Some(reason.to_string()), ..self }
    }

    fn best_on(gpu: Arc<Gpu>) -> Self {
        // These generations have no RT cores, so there is no need to start OptiX and ask.
        let lacks_cores = matches!(gpu.generation, (..=6, _) | (7, ..5) | (8 | 9, 0));
        let driver = gpu.driver;
        let cuda = Self::cuda(gpu);
        let has_cores = if lacks_cores {
            Ok(false)
        } else {
            cuda.optix().and_then(|optix| optix.has_rt_cores())
        };
        match has_cores {
            Ok(true) if driver == DRIVER_565 => {
                cuda.because("the 565 drivers are reported to miscompile OptiX programs")
            }
            Ok(true) => match cuda.clone().with_optix() {
                Ok(optix) => {
                    let fallback = Fallback { device: cuda, reason: OnceLock::new() };
                    Self { fallback: Some(Arc::new(fallback)), ..optix }
                }
                Err(error) => cuda.because(error),
            },
            Ok(false) => {
                cuda.because("this GPU has no RT cores, and without them cuda is faster than optix")
            }
            Err(error) => cuda.because(error),
        }
    }

    /// Starts compiling, in the background, the kernels that a renderer will need for this scene with
    /// these settings. Those of several scenes compile side by side. Under cuda they then trace a
    /// few percent more slowly, so this is for scenes that take longer to compile than to render.
    pub fn prepare_for(&self, scene: &Scene, settings: &Settings) {
        // A scene that cannot be prepared is reported when it is rendered.
        if self.processor.is_gpu()
            && let Ok(prepared) = Prepared::new(scene)
        {
            self.start_compiling(&prepared, settings);
        }
    }

    pub(super) fn start_compiling(&self, prepared: &Prepared, settings: &Settings) {
        let features = features_in_effect(prepared.features, settings);
        self.active().compiler.start(Variant::Exact(features));
    }

    /// Lets later scenes and edits start at once, whatever kinds of material, light and shape they
    /// bring. Without this, each new combination of those waits seconds for the GPU's compiler.
    ///
    /// It starts compiling general kernels in the background, which the driver then caches. They
    /// stand in wherever a scene's exact kernels, which are faster, are not ready, except for scattering
    /// media, curves, points, motion blur, dispersion, diffuse transmission and texture graphs. Dropping the
    /// last clone of the device waits for any compiling to end.
    pub fn prepare_for_any_scene(&self) {
        self.active().compiler.start(Variant::General);
    }

    /// Waits for all compiling in the background. A process that ends while the driver compiles may
    /// crash, so call this if it might end before the last clone of the device is dropped.
    pub fn finish_compiling(&self) {
        // After a fallback, both backends may be compiling.
        self.compiler.finish();
        self.active().compiler.finish();
    }

    /// Whether the kernels that [`Device::prepare_for_any_scene`] asks for are ready. On the CPU
    /// they always are. Only tests have a use for it, so it is no part of the stable interface.
    #[doc(hidden)]
    pub fn is_ready_for_any_scene(&self) -> bool {
        !self.processor.is_gpu() || self.active().compiler.ready(Variant::General).is_some()
    }

    /// The device whose backend is in use.
    pub(super) fn active(&self) -> &Self {
        self.taken_fallback().map_or(self, |(device, _)| device)
    }

    /// OptiX on this device's GPU, started when it is first needed.
    pub(crate) fn optix(&self) -> Result<Arc<optix::Context>> {
        let Processor::Gpu(gpu) = &self.processor else {
            return Err(Error::unavailable(
                "OptiX needs an NVIDIA GPU",
                "use the cuda or optix backend",
            ));
        };
        get_or_make(&self.optix, || optix::Context::new(gpu)).cloned()
    }

    /// `None` on the CPU.
    pub(crate) fn multiprocessors(&self) -> Option<u32> {
        let Processor::Gpu(gpu) = &self.processor else { return None };
        Some(gpu.multiprocessors)
    }

    /// The bytes of the GPU's memory that are in use, by any program; `None` on the CPU.
    pub fn memory_in_use(&self) -> Option<usize> {
        let Processor::Gpu(gpu) = &self.processor else { return None };
        gpu.memory().ok().map(|(free, total)| total - free)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.backend(), self.name())
    }
}
