//! Devices and renderers.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use serde_json::Value;
use weft::{BackendKind, Capture, Motion};

use crate::configuration::{LastConfiguration, configure};
use crate::convert::{choose, to_json};
use crate::error::Result;
use crate::frame::{Frame, Provenance, choose_aovs};
use crate::process::{CallersContext, ProcessLocal, Signals, interruptible};
use crate::scene::Scene;
use crate::stage;
use crate::viewpoint::Camera;

#[pyclass(module = "weft._weft", frozen)]
pub struct Device(pub ProcessLocal<weft::Device>);

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python, backend: &str, gpu: usize) -> Result<Self> {
        let backend = choose("backend", backend)?;
        let device = interruptible(py, move || weft::Device::open_gpu(backend, gpu))?;
        if device.backend() != BackendKind::Cpu {
            CallersContext::note_gpu();
        }
        Ok(Self(ProcessLocal::new(device)))
    }

    fn backend(&self) -> Result<String> {
        Ok(self.0.get()?.backend().to_string())
    }

    fn name(&self) -> Result<String> {
        Ok(self.0.get()?.name())
    }

    fn reason(&self) -> Result<Option<String>> {
        Ok(self.0.get()?.reason().map(Into::into))
    }

    /// A forked process has no compiler to wait for.
    fn finish_compiling(&self, py: Python) {
        if let Ok(device) = self.0.get() {
            py.detach(|| device.finish_compiling());
        }
    }
}

#[derive(FromPyObject)]
enum Next<'py> {
    Camera(PyRef<'py, Camera>),
    Scene(PyRef<'py, Scene>),
}

struct State {
    renderer: weft::Renderer,
    device: weft::Device,
    /// That of the scene on the device.
    revision: u64,
    provenance: Arc<Provenance>,
    configuration: LastConfiguration,
}

/// The pictures and these further layers, left where they are made.
fn capture_of(layers: Vec<String>) -> Result<Capture> {
    let (deep, aovs): (Vec<_>, _) = layers.into_iter().partition(|name| name == "display16");
    let mut capture = Capture::DISPLAY.with_aovs(&choose_aovs(&aovs)?);
    (capture.denoised, capture.display16, capture.on_device) = (true, !deep.is_empty(), true);
    Ok(capture)
}

/// Polls until a limit is reached, this time has passed, or a signal's handler raises.
fn trace(renderer: &mut weft::Renderer, span: Duration) -> Result<()> {
    let (began, mut signals) = (Instant::now(), Signals::new());
    while renderer.poll()?.stop_reason.is_none() && began.elapsed() < span {
        signals.check()?;
        renderer.pause();
    }
    Ok(())
}

#[pyclass(module = "weft._weft", frozen)]
pub struct Renderer(ProcessLocal<Mutex<State>>);

impl Renderer {
    /// Works on the renderer without the GIL, which its stages need.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut State) -> Result<T> + Send,
    ) -> Result<T> {
        let state = self.0.get()?;
        py.detach(|| {
            let _context = CallersContext::keep();
            work(&mut state.lock().unwrap_or_else(PoisonError::into_inner))
        })
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        Python::attach(|py| py.detach(|| self.0.release()));
    }
}

#[pymethods]
impl Renderer {
    #[new]
    fn new(py: Python, device: &Device, scene: &Scene, overrides: &str) -> Result<Self> {
        let (device, revision) = (device.0.get()?.clone(), scene.revision());
        let scene = scene.read(py).clone();
        let (settings, look) = configure(&scene, overrides)?;
        let provenance = Provenance::of(&scene);
        let state = interruptible(py, move || {
            let mut renderer = weft::Renderer::new(&device, &scene, &settings)?;
            renderer.set_look(&look)?;
            Ok(State { renderer, device, revision, provenance, configuration: Default::default() })
        })?;
        Ok(Self(ProcessLocal::new(Mutex::new(state))))
    }

    /// The fields of the settings and of the look that a render would have, as one JSON object.
    #[staticmethod]
    fn options(py: Python, scene: &Scene, overrides: &str) -> Result<String> {
        let (settings, look) = configure(&scene.read(py), overrides)?;
        let fields = [to_json(&settings), to_json(&look)];
        let fields = fields.iter().filter_map(Value::as_object).flat_map(Clone::clone);
        Ok(Value::Object(fields.collect()).to_string())
    }

    /// Begins a new film. The seed comes apart from the overrides, so that those seldom change.
    fn start(
        &self,
        py: Python,
        scene: &Scene,
        camera: Option<PyRef<Camera>>,
        overrides: &str,
        seed: Option<u64>,
    ) -> Result<()> {
        let (guard, revision) = (scene.read(py), scene.revision());
        let scene: &weft::Scene = &guard;
        let camera = camera.as_ref().map_or(scene.camera(), |camera| &camera.0);
        self.with(py, |State { renderer, device, revision: shown, provenance, configuration }| {
            let (mut settings, look) = configuration.configure(scene, overrides)?;
            settings.seed = seed.unwrap_or(settings.seed);
            if revision != *shown {
                // Later edits may bring any feature, and should not wait for a compiler.
                device.prepare_for_any_scene();
                renderer.set_scene(scene)?;
                (*shown, *provenance) = (revision, Provenance::of(scene));
            }
            if settings != *renderer.settings() {
                renderer.set_settings(&settings)?;
            }
            renderer.set_look(&look)?;
            Ok(renderer.set_camera(camera)?)
        })
    }

    fn set_look(&self, py: Python, scene: &Scene, overrides: &str) -> Result<()> {
        let (_, look) = configure(&scene.read(py), overrides)?;
        self.with(py, |state| Ok(state.renderer.set_look(&look)?))
    }

    /// The frame of the picture that [`Renderer::start`] has set up, if that can be queued whole.
    fn submit(&self, py: Python, layers: Vec<String>) -> Result<Option<Frame>> {
        let capture = capture_of(layers)?;
        self.with(py, |State { renderer, provenance, .. }| {
            Ok(renderer.submit(capture)?.map(|frame| Frame::new(frame, provenance)))
        })
    }

    /// Traces until a limit is reached or these seconds have passed, and takes a frame.
    fn advance(&self, py: Python, layers: Vec<String>, seconds: Option<f64>) -> Result<Frame> {
        let capture = capture_of(layers)?;
        let span = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        self.with(py, |State { renderer, provenance, .. }| {
            renderer.reserve(capture)?;
            trace(renderer, span.unwrap_or(Duration::MAX))?;
            let frame = renderer.capture(capture)?;
            // Any others were asked for by a call that failed.
            while renderer.take_captured().is_some() {}
            Ok(Frame::new(frame, provenance))
        })
    }

    /// Renders several views at once, of the scene that [`Renderer::start`] has just been given.
    fn views(
        &self,
        py: Python,
        scene: &Scene,
        cameras: Vec<PyRef<Camera>>,
        layers: Vec<String>,
    ) -> Result<Vec<Frame>> {
        let (scene, capture) = (scene.read(py).clone(), capture_of(layers)?);
        let cameras = Vec::from_iter(cameras.iter().map(|camera| camera.0.clone()));
        self.with(py, |State { renderer, provenance, .. }| {
            let mut signals = Signals::new();
            let deliver = |frame: weft::Result<weft::Frame>| {
                signals.check()?;
                Ok(Frame::new(frame?, provenance))
            };
            renderer.render_views(&scene, cameras, capture)?.map(deliver).collect()
        })
    }

    /// Has the flow of the present film lead to another scene, or to another camera.
    fn set_motion(&self, py: Python, scene: &Scene, next: Next) -> Result<()> {
        let motion = match next {
            Next::Camera(camera) => Motion::of_camera(&camera.0),
            Next::Scene(next) => {
                let next = next.read(py).clone();
                Motion::between(&scene.read(py), &next)
            }
        };
        self.with(py, |state| Ok(state.renderer.set_motion(&motion)?))
    }

    fn add_stage(&self, py: Python, name: &str, function: Py<PyAny>) -> Result<()> {
        self.with(py, |state| Ok(stage::add(&mut state.renderer, name, function)?))
    }

    fn remove_stage(&self, py: Python, name: &str) -> Result<()> {
        self.with(py, |state| Ok(state.renderer.remove_stage(name)?))
    }

    /// Each span's name, whether it ran on the post stream, its start and its end.
    fn take_timeline(
        &self,
        py: Python,
        file: Option<PathBuf>,
    ) -> Result<Vec<(String, bool, f64, f64)>> {
        self.with(py, |state| {
            let spans = state.renderer.take_timeline();
            file.map_or(Ok(()), |file| weft::save_trace(file, &spans))?;
            Ok(spans.into_iter().map(|it| (it.name, it.on_post_stream, it.start, it.end)).collect())
        })
    }
}
