//! Chooses the scene point that becomes the shaders' origin, since floats are precise only near zero.

use glam::{DAffine3, DVec3};

use crate::scene::{Bounds, Camera, Projection, Scene};

/// The farthest that what the camera sees may lie from the origin, in widths of its view. Rays there
/// start about a thousandth of that width off their surfaces.
const MOST_VIEW_WIDTHS: f64 = 1024.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Origin {
    pub point: DVec3,
    /// Whether the scene's centre was too far from what the camera sees.
    follows_camera: bool,
}

impl Origin {
    /// All that is in world space is built again when the origin moves, so it does that seldom.
    /// `placed` has the box around each instance.
    pub fn of(scene: &Scene, placed: &[Bounds], previous: Option<Self>) -> Self {
        let boxes = || placed.iter().copied().filter(|bounds| !bounds.is_empty());
        let fixed = scene.instances.iter().zip(placed).filter(|(instance, _)| !instance.movable);
        let fixed: Bounds = fixed.map(|(_, bounds)| *bounds).collect();
        let all = if fixed.is_empty() { boxes().collect() } else { fixed };
        let point = snapped(all.center(), all.min.distance(all.max));
        let central = Self { point, follows_camera: false };

        let Some((focus, width)) = nearest_view(&scene.camera, boxes()) else { return central };
        let serves = |origin: &Self| origin.point.distance(focus) <= MOST_VIEW_WIDTHS * width;
        let known = [Some(central), previous.filter(|origin| origin.follows_camera)];
        let near_focus = || Self { point: snapped(focus, width), follows_camera: true };
        known.into_iter().flatten().find(serves).unwrap_or_else(near_focus)
    }

    /// A transform into the scene's space as one into the shaders'.
    pub fn localize(self, transform: DAffine3) -> DAffine3 {
        DAffine3 { translation: transform.translation - self.point, ..transform }
    }
}

/// The middle of the object whose far side is nearest to the camera, and the view's width there.
fn nearest_view(camera: &Camera, boxes: impl Iterator<Item = Bounds>) -> Option<(DVec3, f64)> {
    let eye = camera.transform.translation;
    let far_side = |Bounds { min, max }: Bounds| (eye - min).abs().max((eye - max).abs());
    let candidates = boxes.map(|bounds| (bounds, far_side(bounds).length_squared()));
    let (nearest, _) = candidates.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let distance = far_side(nearest).length();
    let width = match camera.projection {
        Projection::Perspective { fov } => 2.0 * (fov / 2.0).tan() * distance,
        Projection::Orthographic { size } => size,
        Projection::Equirectangular => distance,
    };
    Some((nearest.center(), width))
}

/// The point on a grid at least as coarse as `spacing`. For most scenes' centres, that is zero.
fn snapped(point: DVec3, spacing: f64) -> DVec3 {
    let grid = spacing.log2().ceil().exp2();
    // A scene that is a single point has no grid, and an empty one no centre.
    let choices = [(point / grid).round() * grid, point];
    choices.into_iter().find(|origin| origin.is_finite()).unwrap_or_default()
}
