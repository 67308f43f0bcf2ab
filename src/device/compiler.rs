//! The tracing kernels that a backend has compiled, and those that it is compiling.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;

use super::{Backend, Tracer, locked};
use crate::abi;
use crate::error::Result;

/// Which scenes a set of kernels can render.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variant {
    /// Only those with exactly these `FEATURE_` bits. It holds the code of no others.
    Exact(u32),
    /// The same, with path guiding.
    Guided(u32),
    /// All without `FEATURE_EXTENSIONS`, somewhat more slowly: it reads the scene's features as it runs.
    General,
}

impl Variant {
    /// Fills in what `shaders/scene/features.h` left open.
    pub fn specialize(self, ptx: &str) -> String {
        let (features, open) = self.features().map_or((0, !abi::FEATURE_EXTENSIONS), |it| (it, 0));
        ptx.replace("WEFT_OPEN_FEATURES", &open.to_string())
            .replace("WEFT_FEATURES", &features.to_string())
            .replace("WEFT_GUIDED", if self.is_guided() { "1" } else { "0" })
    }

    fn features(self) -> Option<u32> {
        match self {
            Self::Exact(features) | Self::Guided(features) => Some(features),
            Self::General => None,
        }
    }

    pub fn is_guided(self) -> bool {
        matches!(self, Self::Guided(_))
    }

    /// Whether its scenes have any of the `FEATURE_EXTENSIONS`.
    pub fn is_extended(self) -> bool {
        self.features().is_some_and(|features| features & abi::FEATURE_EXTENSIONS != 0)
    }

    /// Specializes whichever it needs of a kernel's ordinary and extended PTX.
    pub fn choose(self, [ordinary, extended]: [&str; 2]) -> String {
        self.specialize(if self.is_extended() || self.is_guided() { extended } else { ordinary })
    }

    /// Whether it renders scenes with motion blur.
    pub fn blurs(self) -> bool {
        self.features().is_some_and(|features| features & abi::FEATURE_MOTION != 0)
    }

    /// Whether it renders any scene whose features pass this test.
    pub fn may_meet(self, test: impl Fn(u32) -> bool) -> bool {
        self.features().is_none_or(test)
    }
}

/// Compiled kernels, which all renderers of a device share.
pub(super) trait Programs: Send + Sync {
    fn tracer(self: Arc<Self>) -> Result<Box<dyn Tracer>>;
}

#[derive(Default)]
struct Entry {
    programs: OnceLock<Arc<dyn Programs>>,
    /// Held while they are compiled, so that nothing is compiled twice.
    compiling: Mutex<()>,
}

impl Entry {
    fn get_or_compile(
        &self,
        compile: impl FnOnce() -> Result<Arc<dyn Programs>>,
    ) -> Result<Arc<dyn Programs>> {
        let _compiling = locked(&self.compiling);
        let programs = self.programs.get().cloned().map_or_else(compile, Ok)?;
        Ok(self.programs.get_or_init(|| programs).clone())
    }
}

pub(super) struct Compiler {
    backend: Arc<dyn Backend>,
    entries: Mutex<HashMap<Variant, Arc<Entry>>>,
    background: Mutex<HashMap<Variant, JoinHandle<()>>>,
}

impl Compiler {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        Self { backend, entries: Mutex::default(), background: Mutex::default() }
    }

    fn entry(&self, variant: Variant) -> Arc<Entry> {
        locked(&self.entries).entry(variant).or_default().clone()
    }

    /// Never waits.
    pub fn ready(&self, variant: Variant) -> Option<Arc<dyn Programs>> {
        locked(&self.entries).get(&variant)?.programs.get().cloned()
    }

    /// Waits until they are compiled, by this thread or another.
    pub fn compile(&self, variant: Variant) -> Result<Arc<dyn Programs>> {
        self.entry(variant).get_or_compile(|| self.backend.compile(variant))
    }

    /// Whether `start` was called for them.
    pub fn has_started(&self, variant: Variant) -> bool {
        locked(&self.background).contains_key(&variant)
    }

    /// Compiles them on another thread, once. A failure is left for `compile` to meet and report.
    pub fn start(&self, variant: Variant) {
        let (entry, backend) = (self.entry(variant), self.backend.clone());
        let compile = move || drop(entry.get_or_compile(|| backend.compile_in_background(variant)));
        let mut background = locked(&self.background);
        if !background.contains_key(&variant) {
            let thread = std::thread::Builder::new().name("weft compiler".into()).spawn(compile);
            background.extend(thread.map(|thread| (variant, thread)));
        }
    }

    /// Waits for all that were started.
    pub fn finish(&self) {
        locked(&self.background).drain().for_each(|(_, thread)| drop(thread.join()));
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        self.finish();
    }
}
