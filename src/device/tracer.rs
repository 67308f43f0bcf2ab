//! Launching a backend's tracing kernels, and choosing among those that could render a scene.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::compiler::{Compiler, Variant};
use super::{Device, Stream};
use crate::abi;
use crate::error::Result;

/// How long the general kernels render a set of features before exact ones are worth compiling.
const PATIENCE: Duration = Duration::from_millis(500);

/// One renderer's use of a set of kernels.
pub(crate) trait Tracer: Send {
    /// Enqueues the tracing of at most `paths` paths.
    ///
    /// # Safety
    /// This, and everything that `launch` points to, must stay alive until the stream has run it.
    /// The scene must have been built by this tracer's backend, with features that it covers.
    unsafe fn launch(&mut self, stream: &Stream, launch: &abi::Launch, paths: u32) -> Result<()>;

    /// The same, while so many `others` are queued on other streams, with which it may share the device.
    ///
    /// # Safety
    /// As for `launch`.
    unsafe fn launch_beside(
        &mut self,
        stream: &Stream,
        launch: &abi::Launch,
        paths: u32,
        _others: u32,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch(stream, launch, paths) }
    }

    /// Enqueues the ray through the centre of each of the first `pixels` pixels. The first call may
    /// compile its kernel, even for no pixels.
    ///
    /// # Safety
    /// As for `launch`.
    unsafe fn find_hits(
        &mut self,
        stream: &Stream,
        launch: &abi::HitLaunch,
        pixels: u32,
    ) -> Result<()>;
}

/// The tracers that a renderer has used. All are kept, so changing to another waits for no stream.
pub(crate) struct Tracers {
    compiler: Arc<Compiler>,
    is_gpu: bool,
    linked: HashMap<Variant, Box<dyn Tracer>>,
    /// The features that the general kernels are standing in for, and since when.
    standing_in: Option<(u32, Instant)>,
}

impl Tracers {
    /// With kernels for scenes of these `FEATURE_` bits.
    pub fn new(device: &Device, features: u32) -> Result<Self> {
        let mut tracers = Self {
            compiler: device.compiler.clone(),
            is_gpu: device.processor.is_gpu(),
            linked: HashMap::new(),
            standing_in: None,
        };
        tracers.prepare(features)?;
        Ok(tracers)
    }

    /// Makes sure that scenes with these features can be launched. That waits for the compiler only
    /// if no kernels that cover them are ready.
    pub fn prepare(&mut self, features: u32) -> Result<()> {
        let exact = Variant::Exact(features);
        let is_ready = |variant| self.compiler.ready(variant).is_some();
        let stands_in = is_ready(Variant::General) && !is_ready(exact) && !exact.is_extended();
        let general = !self.is_gpu || stands_in;
        let variant = if general { Variant::General } else { exact };
        if !self.linked.contains_key(&variant) {
            self.linked.insert(variant, self.compiler.compile(variant)?.tracer()?);
        }
        Ok(())
    }

    /// Returns whether such scenes can be launched with a guiding field. It waits for the compiler,
    /// unless the device was prepared for any scene: then it compiles in the background.
    pub fn prepare_guided(&mut self, features: u32) -> Result<bool> {
        let guided = Variant::Guided(features);
        if !self.is_gpu || self.linked.contains_key(&guided) {
            return Ok(true);
        }
        if self.compiler.has_started(Variant::General) && self.compiler.ready(guided).is_none() {
            self.compiler.start(guided);
            return Ok(false);
        }
        self.linked.insert(guided, self.compiler.compile(guided)?.tracer()?);
        Ok(true)
    }

    /// The fastest tracer that is ready for this scene, which must have been prepared.
    pub fn for_launch(&mut self, scene: &abi::SceneView) -> Result<&mut dyn Tracer> {
        let features = scene.features;
        if self.is_gpu && scene.field.cdfs != 0 {
            return Ok(self.linked(Variant::Guided(features)));
        }
        let exact = Variant::Exact(features);
        if self.is_gpu && !self.linked.contains_key(&exact) {
            self.standing_in.take_if(|(known, _)| *known != features);
            let (_, since) = self.standing_in.get_or_insert((features, Instant::now()));
            if let Some(programs) = self.compiler.ready(exact) {
                self.linked.insert(exact, programs.tracer()?);
            } else if since.elapsed() > PATIENCE {
                self.compiler.start(exact);
            }
        }
        let variant = if self.linked.contains_key(&exact) { exact } else { Variant::General };
        Ok(self.linked(variant))
    }

    fn linked(&mut self, variant: Variant) -> &mut dyn Tracer {
        self.linked.get_mut(&variant).expect("the features were prepared").as_mut()
    }
}
