//! What a scene holds, for people and for scripts.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::scene::{Image, Light, LightKind, Material, Object, Part, Scene, Shape, names};

/// The most names of one kind that are printed; the serialised form has all.
const PRINTED_NAMES: usize = 24;

/// Counts and names. It prints as a table, and serialises with these field names.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The file's stem.
    pub name: String,
    /// Triangles as the camera sees them, with each instance counted.
    pub triangles: u64,
    /// Triangles as they are stored, with each mesh counted once.
    pub stored_triangles: u64,
    /// Meshes, with each instance counted. One with several materials counts once for each.
    pub meshes: u64,
    /// Spheres, disks and cylinders, with each instance counted.
    pub exact_shapes: u64,
    /// The segments of curves, with each instance counted.
    pub curve_segments: u64,
    /// The points of clouds, with each instance counted.
    pub points: u64,
    /// Placed objects.
    pub instances: usize,
    /// The lowest and the highest corner of the box around all shapes but the ground.
    pub bounds: [[f64; 3]; 2],
    /// Each material's name, which may be empty.
    pub materials: Vec<String>,
    /// Distinct pictures that materials use.
    pub textures: usize,
    /// Their decoded size.
    pub texture_bytes: u64,
    /// Point lights.
    pub point_lights: usize,
    /// Spot lights.
    pub spot_lights: usize,
    /// Suns and directional lights.
    pub suns: usize,
    /// Rectangle, disk and sphere lamps.
    pub area_lights: usize,
    /// Meshes and shapes that glow, with each instance counted.
    pub emitting_shapes: u64,
    /// The environment, in words.
    pub environment: Option<String>,
    /// The names of the file's cameras.
    pub cameras: Vec<String>,
    /// The name and the seconds of each animation.
    pub animations: Vec<(String, f64)>,
    /// The names of the material variants, and a USD stage's variants as `SET=NAME`.
    pub variants: Vec<String>,
    /// All that was ignored or approximated.
    pub warnings: Vec<String>,
}

impl Summary {
    pub(super) fn of(scene: &Scene) -> Self {
        let images = images(scene);
        let bounds = scene.subject();
        let lamps = |kind: fn(&LightKind) -> bool| {
            scene.ids::<Light>().filter(|id| kind(&scene.lights[id.index()].kind)).count()
        };
        let owned = |names: Vec<&str>| names.into_iter().map(String::from).collect();
        Self {
            name: scene.provenance.name.clone(),
            triangles: count_instanced(scene, Part::triangle_count),
            stored_triangles: stored_triangles(scene),
            meshes: count_instanced(scene, |part| (part.triangle_count() > 0).into()),
            exact_shapes: count_instanced(scene, |part| part.shape.is_quadric().into()),
            curve_segments: count_instanced(scene, |part| match &part.shape {
                Shape::Curves(curves) => curves.segment_count(),
                _ => 0,
            }),
            points: count_instanced(scene, |part| match &part.shape {
                Shape::Points(points) => points.positions.len(),
                _ => 0,
            }),
            instances: scene.ids::<Object>().count(),
            bounds: [bounds.min.into(), bounds.max.into()],
            materials: owned(scene.ids::<Material>().flat_map(|id| scene.name_of(id)).collect()),
            textures: images.len(),
            texture_bytes: images.into_iter().map(|image| image.bytes().len() as u64).sum(),
            point_lights: lamps(|light| matches!(light, LightKind::Point { .. })),
            spot_lights: lamps(|light| matches!(light, LightKind::Spot { .. })),
            suns: lamps(|light| matches!(light, LightKind::Sun { .. })),
            area_lights: lamps(|light| matches!(light, LightKind::Lamp(_))),
            emitting_shapes: count_instanced(scene, |part| {
                scene.materials[part.material].emits() as _
            }),
            environment: scene.environment.as_ref().map(|environment| match &environment.map {
                _ if scene.lighting.is_studio => "the built-in studio".into(),
                Some(map) => format!("a {}x{} map", map.width, map.height),
                None => "a uniform colour".into(),
            }),
            cameras: owned(scene.camera_names()),
            animations: animation_lengths(scene),
            variants: [owned(scene.variant_names()), scene.variants.composed.clone()].concat(),
            warnings: scene.provenance.warnings.iter().map(ToString::to_string).collect(),
        }
    }
}

/// Triangles in all distinct meshes.
fn stored_triangles(scene: &Scene) -> u64 {
    let parts = scene.groups.iter().flat_map(|group| &group.parts);
    let meshes = parts.filter_map(|part| match &part.shape {
        Shape::Mesh(mesh) => Some((Arc::as_ptr(mesh), mesh.triangles.len() as u64)),
        _ => None,
    });
    meshes.collect::<HashMap<_, _>>().values().sum()
}

/// A sum over all parts, with each instance counted.
fn count_instanced(scene: &Scene, count: impl Fn(&Part) -> usize) -> u64 {
    let totals: Vec<usize> =
        scene.groups.iter().map(|group| group.parts.iter().map(&count).sum()).collect();
    scene.instances.iter().map(|instance| totals[instance.group] as u64).sum()
}

/// The distinct pictures that materials use.
fn images(scene: &Scene) -> Vec<&Image> {
    let textures = scene.materials.iter().flat_map(|material| material.textures());
    let images = textures.flat_map(|texture| texture.sources()).filter_map(|source| source.image());
    let images = images.map(|image| (Arc::as_ptr(image), &**image));
    images.collect::<HashMap<_, _>>().into_values().collect()
}

fn animation_lengths(scene: &Scene) -> Vec<(String, f64)> {
    let mut lengths = HashMap::new();
    for clip in scene.animation.actors.iter().flat_map(|actor| &actor.rig.clips) {
        let longest = lengths.entry(clip.name.as_str()).or_insert(0.0);
        *longest = clip.duration().max(*longest);
    }
    scene.animation_names().into_iter().map(|name| (name.into(), lengths[name])).collect()
}

/// A count, followed by the first names. They come from a file, so control characters are escaped.
fn listed(all: &[String]) -> String {
    let named = names::distinct(all.iter().map(String::as_str).filter(|name| !name.is_empty()));
    let escape = |letter: char| match letter.is_control() {
        true => letter.escape_default().to_string(),
        false => letter.into(),
    };
    let shown = named[..named.len().min(PRINTED_NAMES)].join(", ");
    let shown: String = shown.chars().map(escape).collect();
    match named.len() {
        0 => all.len().to_string(),
        1..=PRINTED_NAMES => format!("{}: {shown}", all.len()),
        _ => format!("{}: {shown}, …", all.len()),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = [0, 1, 2].map(|axis| self.bounds[1][axis] - self.bounds[0][axis]);
        let megabytes = self.texture_bytes as f64 / 1e6;
        let timed = |(name, seconds): &(String, f64)| format!("{name} ({seconds:.2} s)");
        let Self { point_lights, spot_lights, suns, area_lights, emitting_shapes, .. } = self;
        let rows = [
            ("triangles", format!("{} ({} stored)", self.triangles, self.stored_triangles)),
            ("meshes", self.meshes.to_string()),
            ("exact shapes", self.exact_shapes.to_string()),
            ("curves", format!("{} segments", self.curve_segments)),
            ("points", self.points.to_string()),
            ("instances", self.instances.to_string()),
            ("extent", format!("{x:.3} x {y:.3} x {z:.3}")),
            ("materials", listed(&self.materials)),
            ("textures", format!("{} ({megabytes:.1} MB)", self.textures)),
            (
                "lights",
                format!(
                    "{point_lights} point, {spot_lights} spot, {suns} sun, {area_lights} area, \
                     {emitting_shapes} emitting"
                ),
            ),
            ("environment", self.environment.clone().unwrap_or("none".into())),
            ("cameras", listed(&self.cameras)),
            ("animations", listed(&self.animations.iter().map(timed).collect::<Vec<_>>())),
            ("variants", listed(&self.variants)),
        ];
        rows.iter().try_for_each(|(label, value)| writeln!(f, "{label:<14}{value}"))?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "{:<14}{warning}", "warning"))
    }
}
