//! The trace stream: the scene, the film, and the launches that are queued on them.

#![expect(unsafe_code, reason = "it launches kernels")]

mod following;
mod queue;
mod tail;

use std::collections::VecDeque;
use std::sync::Arc;

pub(super) use self::following::LaunchRecord;
pub(super) use self::queue::Launched;
use self::queue::Ticket;
use self::tail::Handover;
use super::camera_keys::CameraKeys;
use super::film::{Film, FilmKernels, Goal};
use super::hits::{Classes, DeviceMotion, hit_launch};
use crate::abi;
use crate::device::{Clock, Device, DeviceScene, Mailbox, Preloaded, Role, Stream, Tracers};
use crate::error::Result;
use crate::prepare::{
    Motion, Prepared, camera_view, features_in_effect, scene_in_effect, set_camera_rules,
    shows_backdrop, to_map,
};
use crate::scene::{Camera, Scene, Settings};

pub(super) struct Tracing {
    pub device: Device,
    pub stream: Arc<Stream>,
    pub clock: Arc<Clock>,
    pub film: Film,
    pub launch: abi::Launch,
    /// This, the classes and the motion are shared with followers.
    scene: Arc<DeviceScene>,
    /// Whether the stream has been given a kernel that reads it. Followers have streams of their own.
    has_read_scene: bool,
    /// The scene's, after any turn of its environment.
    scene_view: abi::SceneView,
    classes: Arc<Classes>,
    camera_keys: Option<CameraKeys>,
    motion: Option<Arc<DeviceMotion>>,
    /// What the ground truth's kernel needs besides `launch`.
    hit_launch: abi::HitLaunch,
    tracers: Tracers,
    kernels: FilmKernels,
    /// What an emptied film starts from, until its first launch. So a run of changes queues nothing.
    unstarted: Option<abi::FilmView>,
    /// On the host, so that a change is seen by launches that are already queued.
    newest_generation: Mailbox<u32>,
    handover: Handover,
    queued: VecDeque<Ticket>,
    spare: Vec<Ticket>,
}

impl Tracing {
    /// `restart` or `restore` must come before the first launch.
    pub fn new(device: &Device, scene: &Scene, settings: &Settings) -> Result<Self> {
        Self::with(device, scene, build(device, scene, settings)?, settings)
    }

    /// Another with the scene that this one has, which shares its geometry and textures.
    pub fn sibling(&self, scene: &Scene, settings: &Settings) -> Result<Self> {
        let prepared = Prepared::after(Some(&self.scene.prepared), scene)?;
        let tracers = Tracers::new(&self.device, features_in_effect(prepared.features, settings))?;
        let shared = DeviceScene::new(&self.device, prepared, Some(&self.scene))?;
        Self::with(&self.device, scene, (shared, tracers), settings)
    }

    fn with(
        device: &Device,
        source: &Scene,
        (scene, tracers): (DeviceScene, Tracers),
        settings: &Settings,
    ) -> Result<Self> {
        let classes = Classes::new(&device.processor, source)?;
        let film = Film::new(&device.processor, settings.pixel_count() as usize)?;
        let shared = (scene.into(), classes.into());
        let mut tracing = Self::of_parts(device, shared, tracers, film, settings)?;
        tracing.spare = Ticket::all(&device.processor)?;
        Ok(tracing)
    }

    fn of_parts(
        device: &Device,
        (scene, classes): (Arc<DeviceScene>, Arc<Classes>),
        tracers: Tracers,
        film: Film,
        settings: &Settings,
    ) -> Result<Self> {
        let processor = &device.processor;
        let launch = abi::Launch { scene: scene.view_with(settings), ..Default::default() };
        let stream = Arc::new(Stream::new(processor, Role::Trace)?);
        Ok(Self {
            device: device.clone(),
            clock: Arc::new(Clock::start(processor, &stream)?),
            stream,
            film,
            launch,
            scene_view: scene.view,
            scene,
            has_read_scene: false,
            classes,
            camera_keys: None,
            motion: None,
            hit_launch: abi::HitLaunch::default(),
            tracers,
            kernels: FilmKernels::new(processor)?,
            unstarted: None,
            newest_generation: Mailbox::new(processor, "the generation")?,
            handover: Handover::new(processor)?,
            queued: VecDeque::new(),
            spare: Vec::new(),
        })
    }

    /// Seconds on the clock of all intervals.
    pub fn now(&self) -> f64 {
        self.clock.now()
    }

    /// The scene's point that is the shaders' origin.
    pub fn origin(&self) -> glam::DVec3 {
        self.scene.origin
    }

    pub fn launch_capacity(&self) -> u32 {
        self.film.launch_capacity
    }

    /// The device memory of the scene, and of the film.
    pub fn bytes(&self) -> (usize, usize) {
        (self.scene.bytes(), self.film.bytes())
    }

    /// Keeps what the two scenes share. If it fails, the old scene stays. `restart` must follow.
    pub fn replace_scene(&mut self, scene: &Scene, settings: &Settings) -> Result<()> {
        let prepared = Prepared::after(Some(&self.scene.prepared), scene)?;
        self.tracers.prepare(features_in_effect(prepared.features, settings))?;
        self.swap_in(DeviceScene::new(&self.device, prepared, Some(&self.scene))?, settings)
    }

    /// The same for a scene that is on this device already.
    pub fn take_preloaded(&mut self, scene: Preloaded, settings: &Settings) -> Result<()> {
        self.tracers.prepare(features_in_effect(scene.prepared.features, settings))?;
        self.swap_in(scene.complete(&self.device, &self.scene)?, settings)
    }

    fn swap_in(&mut self, scene: DeviceScene, settings: &Settings) -> Result<()> {
        self.abandon_queue();
        if self.has_read_scene {
            self.stream.finish()?;
            self.has_read_scene = false;
        }
        self.launch.scene = scene.view_with(settings);
        (self.scene_view, self.scene) = (scene.view, scene.into());
        Ok(())
    }

    /// Must come before each kernel that reads the scene.
    fn read_scene(&mut self) -> Result<()> {
        self.has_read_scene = true;
        self.scene.finish_uploads(&self.device.processor)
    }

    /// Like `replace_scene`, on another backend of the same processor, so nothing is kept.
    pub fn move_to(&mut self, device: &Device, scene: &Scene, settings: &Settings) -> Result<()> {
        let (scene, tracers) = build(device, scene, settings)?;
        self.swap_in(scene, settings)?;
        (self.device, self.tracers) = (device.clone(), tracers);
        Ok(())
    }

    /// Takes the classes of a scene that has just replaced the last. `restart` must follow.
    pub fn follow_classes(&mut self, scene: &Scene) -> Result<()> {
        if !self.classes.are_those_of(scene) {
            self.stream.finish()?;
            self.classes = Classes::new(&self.device.processor, scene)?.into();
        }
        Ok(())
    }

    /// Sets what later frames' optical flow leads to, for the film of this camera and these settings.
    pub fn set_motion(
        &mut self,
        motion: Option<&Motion>,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<()> {
        let (layout, count) = (&self.scene.prepared.layout, self.classes.object_count());
        let upload = |motion| DeviceMotion::new(&self.device.processor, motion, layout, count);
        let motion = motion.map(upload).transpose()?;
        if self.motion.as_deref().is_some_and(DeviceMotion::has_tables) {
            self.stream.finish()?;
        }
        self.motion = motion.map(Arc::new);
        self.aim_hits(camera, settings);
        Ok(())
    }

    fn aim_hits(&mut self, camera: &Camera, settings: &Settings) {
        self.hit_launch =
            hit_launch(&self.classes, self.motion.as_deref(), camera, settings, self.scene.origin);
    }

    /// Compiles the kernel of `find_hits`, if that is still to be done.
    pub fn prepare_hits(&mut self) -> Result<()> {
        // SAFETY: with no pixels, nothing is written.
        unsafe { self.find_hits(0, 0) }
    }

    /// Enqueues the ground truth of the film's first `pixels` pixels.
    ///
    /// # Safety
    /// `hits` must have room for so many `abi::PixelHit`s, and be left alone until the stream is there.
    pub unsafe fn find_hits(&mut self, hits: abi::Address, pixels: u32) -> Result<()> {
        let launch = abi::HitLaunch { launch: self.launch, hits, ..self.hit_launch };
        self.read_scene()?;
        let tracer = self.tracers.for_launch(&launch.launch.scene)?;
        // SAFETY: the caller's promise. This owns all else, and waits for the stream to free it.
        unsafe { tracer.find_hits(&self.stream, &launch, pixels) }
    }

    /// Takes the rotation of the scene's environment. `restart` must follow.
    pub fn turn_environment(&mut self, scene: &Scene) {
        if let Some(environment) = &scene.environment {
            self.scene_view.lights.environment.to_map = to_map(environment);
        }
    }

    /// Starts a new film. It allocates only if the film has more pixels than any before it, or if
    /// the camera moves.
    pub fn restart(&mut self, camera: &Camera, settings: &Settings, goal: &Goal) -> Result<()> {
        let window = settings.window();
        let pixels = settings.pixel_count() as usize;
        let scene = scene_in_effect(self.scene_view, settings);
        self.tracers.prepare(scene.features)?;
        let larger = (pixels > self.film.capacity)
            .then(|| Film::new(&self.device.processor, pixels))
            .transpose()?;
        let view = self.aim_camera(camera, settings)?;
        if let Some(mut film) = larger {
            self.stream.finish()?;
            film.view.generation = self.film.view.generation;
            self.film = film;
        }
        self.film.aim(goal);
        let film = &mut self.film.view;
        film.has_backdrop = shows_backdrop(&scene, settings).into();
        film.is_hard = 0;
        let eye = camera.transform.translation - self.scene.origin;
        (film.width, film.height, film.newest_generation) =
            (window.width, window.height, self.newest_generation.address());
        self.launch = abi::Launch {
            scene,
            camera_media: self.scene.prepared.volumes.around(eye),
            camera: view,
            control: film.control,
            tasks: film.tasks,
            samples: film.samples,
            width: window.width,
            height: window.height,
            left: window.x,
            top: window.y,
            seed: mix_seed(settings.seed),
            first_sample: settings.first_sample,
            max_depth: settings.max_depth,
            clamp: settings.clamp.unwrap_or(f32::INFINITY),
            ..self.launch
        };
        set_camera_rules(&mut self.launch, settings);
        self.aim_hits(camera, settings);
        self.empty_film(goal);
        Ok(())
    }

    /// Starts the film again, with all else as it is.
    pub fn empty_film(&mut self, goal: &Goal) {
        self.abandon_queue();
        self.unstarted =
            Some(abi::FilmView { initial: 1, first_exposure: goal.exposure, ..self.film.view });
    }

    /// Abandons the queue, whose launches may read the last camera's keys, and returns the new view.
    fn aim_camera(&mut self, camera: &Camera, settings: &Settings) -> Result<abi::CameraView> {
        let (shutter, origin) = (self.scene.prepared.shutter(), self.scene.origin);
        let keys = CameraKeys::new(&self.device.processor, camera, shutter, origin)?;
        self.abandon_queue();
        if self.camera_keys.is_some() {
            self.stream.finish()?;
        }
        self.camera_keys = keys;
        let still_time = shutter.share_at(0.0) as f32;
        let view = abi::CameraView { still_time, ..camera_view(camera, settings, origin) };
        Ok(self.camera_keys.iter().fold(view, |view, keys| keys.complete(view)))
    }

    /// Whether launches may have a guiding field. See `Tracers::prepare_guided`.
    pub fn prepare_guided(&mut self) -> Result<bool> {
        self.tracers.prepare_guided(self.launch.scene.features)
    }
}

impl Drop for Tracing {
    fn drop(&mut self) {
        self.abandon_queue();
        let _ = self.stream.finish();
    }
}

/// Puts a scene on the device and compiles kernels for it. Both are slow, and neither needs the other.
fn build(device: &Device, scene: &Scene, settings: &Settings) -> Result<(DeviceScene, Tracers)> {
    let prepared = Prepared::new(scene)?;
    let features = features_in_effect(prepared.features, settings);
    std::thread::scope(|scope| {
        let compiling = scope.spawn(|| Tracers::new(device, features));
        let scene = DeviceScene::new(device, prepared, None);
        let tracers = compiling.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((scene?, tracers?))
    })
}

/// Spreads a seed's bits, so that neighbouring seeds give unrelated samples (SplitMix64's mixer).
fn mix_seed(seed: u64) -> u32 {
    let seed = (seed ^ seed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let seed = (seed ^ seed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    (seed >> 32) as u32
}
