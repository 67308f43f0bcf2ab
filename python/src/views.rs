//! Sets of views, turntables and animations, rendered to files by [`weft::jobs`].

use std::path::PathBuf;

use pyo3::prelude::*;
use weft::jobs::{Client, Job, Sequence};
use weft::{CameraFile, Settings};

use crate::configuration::configure;
use crate::error::{Exception, Result};
use crate::process::{CallersContext, Signals};
use crate::renderer::Device;
use crate::scene::Scene;
use crate::viewpoint::Camera;
use crate::{frame, stage};

/// The arguments of `Renderer.save_views` or `save_animation`, and the renderer's state, as a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Order<'py> {
    /// Without these two, the frames are the animation's.
    cameras: Option<Vec<PyRef<'py, Camera>>>,
    turntable: Option<u32>,
    fps: f64,
    outputs: Vec<PathBuf>,
    save_cameras: Option<PathBuf>,
    aovs: Vec<String>,
    skip_existing: bool,
    overrides: String,
    stages: Vec<(String, Py<PyAny>)>,
}

/// Gives a job the stages, and cancels it when a signal's handler raises.
struct Interpreter {
    device: weft::Device,
    stages: Vec<(String, Py<PyAny>)>,
    signals: Signals,
    interruption: PyResult<()>,
}

impl Client for Interpreter {
    fn device(&mut self) -> weft::Result<weft::Device> {
        Ok(self.device.clone())
    }

    fn new_renderer(
        &mut self,
        device: &weft::Device,
        scene: &weft::Scene,
        settings: &Settings,
    ) -> weft::Result<weft::Renderer> {
        let mut renderer = weft::Renderer::new(device, scene, settings)?;
        for (name, function) in self.stages.drain(..) {
            stage::add(&mut renderer, &name, function)?;
        }
        Ok(renderer)
    }

    fn is_cancelled(&mut self) -> bool {
        if self.interruption.is_ok() {
            self.interruption = self.signals.check();
        }
        self.interruption.is_err()
    }
}

#[pyfunction]
pub fn save_views(py: Python, device: &Device, scene: &Scene, order: Order) -> Result<()> {
    let mut scene = scene.read(py).clone();
    let (settings, look) = configure(&scene, &order.overrides)?;
    scene.set_look(&look);

    let mut job = Job::default();
    job.other_inputs = scene.sources().into();
    let (fps, is_animated) = (order.fps, !scene.animation_names().is_empty());
    job.sequence = match (order.cameras, order.turntable) {
        (Some(all), _) => Sequence::Cameras(all.iter().map(|it| it.0.clone().into()).collect()),
        (None, Some(frames)) => Sequence::Turntable { frames, fps: None },
        (None, None) if is_animated => Sequence::Animation { fps },
        (None, None) => return Err(Exception::setting("the scene has no animation to save")),
    };
    job.video_fps = Some(fps);
    job.load = Box::new(move |_, _| Ok((scene.clone(), settings.clone())));
    (job.outputs, job.save_cameras) = (order.outputs, order.save_cameras);
    job.save_options.aovs = frame::choose_aovs(&order.aovs)?;
    job.save_options.denoised = true;
    job.skip_existing = order.skip_existing;

    let (device, stages) = (device.0.get()?.clone(), order.stages);
    let mut client = Interpreter { device, stages, signals: Signals::new(), interruption: Ok(()) };
    let report = py.detach(|| {
        let _context = CallersContext::keep();
        job.plan()?.run(&mut client)
    })?;
    client.interruption?;
    Ok(report.failures.into_values().next().map_or(Ok(()), Err)?)
}

/// A `transforms.json`'s cameras, and its warnings.
#[pyfunction]
pub fn load_cameras(path: PathBuf) -> Result<(Vec<Camera>, Vec<String>)> {
    let file = CameraFile::load(path)?;
    let cameras = file.viewpoints.into_iter().map(|viewpoint| Camera(viewpoint.camera));
    Ok((cameras.collect(), file.warnings.iter().map(ToString::to_string).collect()))
}
