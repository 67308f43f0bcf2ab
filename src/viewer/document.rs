//! The scene as the user has set it up. It holds no device state.

use glam::{DVec2, DVec3};

use super::command::{Edit, Gesture};
use super::navigation::Navigator;
use super::resolution::{area, scaled};
use crate::error::{Error, Result};
use crate::scene::{Camera, FitAxis, Limits, Look, Projection, Scene, Settings, View};

/// A larger view is rendered at this size at most: 8K, and what any graphics card can show.
const MOST_PIXELS: f64 = 7680.0 * 4320.0;
const LONGEST_SIDE: f64 = 8192.0;
/// No hand moves further than this at once, in the units of any gesture.
const LONGEST_GESTURE: f64 = 16.0;

/// What an edit means for the renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Nothing,
    Look,
    Limits,
    /// The camera or the settings: the film starts again.
    View,
    Scene,
}

pub(super) struct Document {
    pub scene: Scene,
    pub navigator: Navigator,
    pub look: Look,
    /// Their size is not used; the view has its own.
    settings: Settings,
    /// The share of the view's size at which it is rendered.
    pub resolution: f64,
    /// The scene as its files have it, to tell the user's edits from theirs.
    pristine: Scene,
    /// The index of the file's camera that the user chose.
    pub chosen_camera: Option<usize>,
    /// Whether the user has left the scene's camera.
    moved: bool,
}

impl Document {
    pub fn new(scene: Scene, settings: &Settings, look: &Look) -> Self {
        let size = [settings.width, settings.height];
        Self {
            navigator: Navigator::new(scene.camera.clone(), scene.subject(), size),
            look: look.clone(),
            settings: Settings { crop: None, ..settings.clone() },
            resolution: 1.0,
            chosen_camera: None,
            moved: false,
            // The noise threshold refers to the exposure that the scene starts with.
            scene: Scene { look: look.clone(), ..scene.clone() },
            pristine: scene,
        }
    }

    pub fn camera(&self) -> &Camera {
        &self.navigator.camera
    }

    /// The size at which the view is rendered when it is at rest.
    pub fn size(&self) -> [u32; 2] {
        let size = self.navigator.size;
        let room = (LONGEST_SIDE / f64::from(size[0].max(size[1]))).min(1.0);
        scaled(size, self.resolution.min(room).min((MOST_PIXELS / area(size)).sqrt()))
    }

    /// The settings for a frame at this share of that size.
    pub fn settings(&self, scale: f64) -> Settings {
        let [width, height] = scaled(self.size(), scale);
        Settings { width, height, ..self.settings.clone() }
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Change {
        // A minimised window has no size, and keeps its picture.
        if size.contains(&0) || size == self.navigator.size {
            return Change::Nothing;
        }
        self.navigator.size = size;
        Change::View
    }

    /// `depth_at` gives the depth of the surface at a point of the view, if it is known.
    pub fn navigate(
        &mut self,
        gesture: Gesture,
        depth_at: impl Fn(DVec2) -> Option<f64>,
    ) -> Change {
        let bounded = |value: f64| value.clamp(-LONGEST_GESTURE, LONGEST_GESTURE);
        let drag = |drag: [f64; 2]| DVec2::from(drag).map(bounded);
        let point = |at: [f64; 2]| DVec2::from(at).clamp(DVec2::ZERO, DVec2::ONE);
        let (before, navigator) = (self.camera().clone(), &mut self.navigator);
        match gesture {
            Gesture::Grab(at) => navigator.grab(point(at), depth_at(point(at))),
            Gesture::Orbit(by) => navigator.orbit(drag(by)),
            Gesture::Pan(by) => navigator.pan(drag(by)),
            Gesture::Look(by) => navigator.look(drag(by)),
            Gesture::Zoom { at, steps } => {
                navigator.zoom(point(at), depth_at(point(at)), bounded(steps));
            }
            Gesture::Fly(seconds) => navigator.fly(DVec3::from(seconds).map(bounded)),
            Gesture::Focus(at) => {
                depth_at(point(at)).into_iter().for_each(|depth| navigator.focus(point(at), depth));
            }
            Gesture::FrameAll => {
                let [width, height] = navigator.size;
                navigator.reframe(self.scene.framed(&before, width, height));
            }
            Gesture::Reset => return self.take_scene_camera(),
        }
        self.moved |= *self.camera() != before;
        self.change_since(before)
    }

    pub fn edit(&mut self, edit: Edit) -> Result<Change> {
        let (look, before) = (&mut self.look, self.navigator.camera.clone());
        let (diameter, camera) = (self.navigator.diameter(), &mut self.navigator.camera);
        match edit {
            Edit::Exposure(stops) => {
                let most = Look::MAX_GIVEN_EXPOSURE;
                look.exposure = stops.clamp(-most, most) as f32;
            }
            Edit::AutoExposure(metered) => look.auto_exposure = metered,
            Edit::Transform(transform) => look.transform = transform,
            Edit::Denoiser(denoiser) => look.denoiser = denoiser,
            Edit::View(View::Split(at)) => look.view = View::Split(at.clamp(0.0, 1.0)),
            Edit::View(view) => look.view = view,
            Edit::Noise(noise) => return Ok(self.limit(Some(noise.clamp(0.0, 1.0) as f32), None)),
            Edit::Samples(count) => {
                return Ok(self.limit(None, Some((count as u32).clamp(1, Limits::MAX_SAMPLES))));
            }
            Edit::Depth(depth) => {
                self.settings.max_depth = (depth as u32).clamp(1, Settings::MAX_DEPTH);
                return Ok(Change::View);
            }
            Edit::Resolution(share) => {
                self.resolution = share.clamp(0.1, 1.0);
                return Ok(Change::View);
            }
            Edit::Fov(degrees) => {
                if let Projection::Perspective { fov } = &mut camera.projection {
                    (*fov, camera.fit) = (degrees.clamp(0.1, 170.0).to_radians(), FitAxis::Height);
                }
                return Ok(self.change_since(before));
            }
            Edit::Aperture(radius) => {
                camera.aperture = radius.clamp(0.0, diameter);
                return Ok(self.change_since(before));
            }
            Edit::Focus(depth) => {
                camera.focus_distance = depth.clamp(1e-9, 1e12);
                return Ok(self.change_since(before));
            }
            Edit::Camera(index) => return self.choose_camera(index),
            Edit::Rotation(_) | Edit::Variant(_) | Edit::Animation(_) | Edit::Time(_) => {
                return self.edit_scene(&edit);
            }
        }
        Ok(Change::Look)
    }

    /// Takes the scene as its files now have it. The user's edits stay, except where the files have
    /// changed the same thing.
    pub fn reload(&mut self, fresh: Scene) {
        let old = std::mem::replace(&mut self.pristine, fresh.clone());
        let edited = std::mem::replace(&mut self.scene, fresh);
        let new = &self.pristine;
        macro_rules! follow_file {
            ($part:ident: $($field:ident),*) => { $(
                if old.$part.$field != new.$part.$field {
                    self.$part.$field = new.$part.$field;
                }
            )* };
        }
        follow_file!(look: exposure, auto_exposure, transform, dither, denoiser);
        follow_file!(settings: seed, max_depth, filter, clamp, transparent, hide_emitters, limits);
        self.scene.look = self.look.clone();

        // A name that is gone from the files leaves their own choice in place.
        if old.variant() == new.variant() {
            let _ = self.scene.select_variant(edited.variant());
        }
        if old.animation() == new.animation() && edited.animation() != old.animation() {
            let _ = self.scene.select_animation(edited.animation());
        }
        if let Some(seconds) = edited.time().filter(|_| old.time() == new.time()) {
            self.scene.pose(seconds);
        }
        if edited.environment_rotation() != old.environment_rotation()
            && old.environment_rotation() == new.environment_rotation()
        {
            let _ = self.scene.set_environment_rotation(edited.environment_rotation());
        }

        // Automatic framing follows the shapes but never turns, and should not move the user.
        let turned = old.camera.transform.matrix3 != new.camera.transform.matrix3;
        let refitted = (old.camera.projection, old.camera.aperture)
            != (new.camera.projection, new.camera.aperture);
        if turned || refitted || !self.moved && old.camera != new.camera {
            self.chosen_camera = None;
            self.take_scene_camera();
        } else {
            self.chosen_camera = self
                .chosen_camera
                .filter(|index| self.scene.select_camera(&camera_key(&self.scene, *index)).is_ok());
            self.navigator.set_subject(self.scene.subject());
        }
    }

    fn limit(&mut self, noise: Option<f32>, samples: Option<u32>) -> Change {
        let limits = &mut self.settings.limits;
        limits.noise = noise.or(limits.noise);
        limits.samples = samples.or(limits.samples);
        limits.seconds = None;
        Change::Limits
    }

    fn edit_scene(&mut self, edit: &Edit) -> Result<Change> {
        let scene = &mut self.scene;
        match *edit {
            Edit::Rotation(degrees) => scene.set_environment_rotation(degrees)?,
            Edit::Variant(index) => {
                let name = name_at(&scene.variant_names(), index)?;
                scene.select_variant(name.as_deref())?;
            }
            Edit::Animation(index) => {
                let name = name_at(&scene.animation_names(), index)?;
                scene.select_animation(name.as_deref())?;
            }
            Edit::Time(seconds) => scene.pose(seconds.clamp(0.0, scene.duration())),
            _ => return Ok(Change::Nothing),
        }
        if !self.moved && self.navigator.camera.transform != scene.camera.transform {
            let transform = scene.camera.transform;
            self.navigator.reframe(Camera { transform, ..self.camera().clone() });
        }
        Ok(Change::Scene)
    }

    fn choose_camera(&mut self, index: Option<usize>) -> Result<Change> {
        match index {
            Some(index) => self.scene.select_camera(&camera_key(&self.scene, index))?,
            None => {
                self.scene.camera = self.pristine.camera.clone();
                self.scene.stage.shot = self.pristine.stage.shot.clone();
                self.scene.time().into_iter().for_each(|seconds| self.scene.pose(seconds));
            }
        }
        self.chosen_camera = index;
        Ok(self.take_scene_camera())
    }

    fn take_scene_camera(&mut self) -> Change {
        let size = self.navigator.size;
        self.navigator = Navigator::new(self.scene.camera.clone(), self.scene.subject(), size);
        self.moved = false;
        Change::View
    }

    /// A pinhole's focus does not show, so it restarts nothing.
    fn change_since(&self, mut before: Camera) -> Change {
        if before.aperture == 0.0 {
            before.focus_distance = self.camera().focus_distance;
        }
        if before == *self.camera() { Change::Nothing } else { Change::View }
    }
}

/// What `select_camera` knows a camera by: its number, unless its name is one.
fn camera_key(scene: &Scene, index: usize) -> String {
    let numbered = |name: &&&str| name.parse::<usize>().is_ok();
    scene.camera_names().get(index).filter(numbered).map_or(index.to_string(), |&name| name.into())
}

fn name_at(names: &[&str], index: Option<usize>) -> Result<Option<String>> {
    let name = |index: usize| {
        let missing = || Error::Setting(format!("the scene has no choice number {index}"));
        names.get(index).map(|&name| name.to_owned()).ok_or_else(missing)
    };
    index.map(name).transpose()
}
