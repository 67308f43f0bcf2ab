//! What a scene holds, for people and for scripts.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::{
    Color, Image, Light, Material, Opacity, Part, Pattern, Relief, Roughness, Scalar, Scene, Shape,
    Surface, Texels, Texture, names,
};

/// The most names of one kind that are printed; the serialised form has all.
const PRINTED_NAMES: usize = 24;

/// Counts and names. It prints as a table, and serialises with these field names.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    /// The file's stem.
    pub name: String,
    /// Triangles as the camera sees them, with each instance counted.
    pub triangles: u64,
    /// Triangles as they are stored, with each mesh counted once.
    pub stored_triangles: u64,
    /// Spheres, disks and cylinders, with each instance counted.
    pub exact_shapes: u64,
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
    /// Meshes and shapes that glow, with each instance counted.
    pub emitting_shapes: u64,
    /// The environment, in words.
    pub environment: Option<String>,
    /// The names of the file's cameras.
    pub cameras: Vec<String>,
    /// The name and the seconds of each animation.
    pub animations: Vec<(String, f64)>,
    /// The names of the material variants.
    pub variants: Vec<String>,
    /// All that was ignored or approximated.
    pub warnings: Vec<String>,
}

impl Scene {
    /// Counts what the scene holds.
    pub(crate) fn summary(&self) -> Summary {
        let images = self.images();
        let bounds = self.subject();
        let lamps = |kind: fn(&Light) -> bool| self.lights.iter().filter(|each| kind(each)).count();
        let owned = |names: Vec<&str>| names.into_iter().map(String::from).collect();
        Summary {
            name: self.name.clone(),
            triangles: self.count_instanced(Part::triangle_count),
            stored_triangles: self.stored_triangles(),
            exact_shapes: self.count_instanced(|part| !matches!(part.shape, Shape::Mesh(_)) as _),
            instances: self.instances.len(),
            bounds: [bounds.min.into(), bounds.max.into()],
            materials: self.materials.iter().map(|material| material.name.clone()).collect(),
            textures: images.len(),
            texture_bytes: images.into_iter().map(bytes).sum(),
            point_lights: lamps(|light| matches!(light, Light::Point { .. })),
            spot_lights: lamps(|light| matches!(light, Light::Spot { .. })),
            suns: lamps(|light| matches!(light, Light::Sun { .. })),
            emitting_shapes: self
                .count_instanced(|part| self.materials[part.material].emits() as _),
            environment: self.environment.as_ref().map(|environment| match &environment.map {
                _ if self.stage.lighting.is_studio => "the built-in studio".into(),
                Some(map) => format!("a {}x{} map", map.width, map.height),
                None => "a uniform colour".into(),
            }),
            cameras: owned(self.camera_names()),
            animations: self.animation_lengths(),
            variants: owned(self.variant_names()),
            warnings: self.warnings.iter().map(ToString::to_string).collect(),
        }
    }

    /// Triangles in all distinct meshes.
    pub(crate) fn stored_triangles(&self) -> u64 {
        let parts = self.groups.iter().flat_map(|group| &group.parts);
        let meshes = parts.filter_map(|part| match &part.shape {
            Shape::Mesh(mesh) => Some((Arc::as_ptr(mesh), mesh.triangles.len() as u64)),
            _ => None,
        });
        meshes.collect::<HashMap<_, _>>().values().sum()
    }

    /// A sum over all parts, with each instance counted.
    pub(crate) fn count_instanced(&self, count: impl Fn(&Part) -> usize) -> u64 {
        let totals: Vec<usize> =
            self.groups.iter().map(|group| group.parts.iter().map(&count).sum()).collect();
        self.instances.iter().map(|instance| totals[instance.group] as u64).sum()
    }

    fn images(&self) -> Vec<&Image> {
        let textures = self.materials.iter().flat_map(textures);
        let images = textures.filter_map(|texture| match &texture.pattern {
            Pattern::Bitmap { image, .. } => Some((Arc::as_ptr(image), &**image)),
            Pattern::Checker(_) => None,
        });
        images.collect::<HashMap<_, _>>().into_values().collect()
    }

    fn animation_lengths(&self) -> Vec<(String, f64)> {
        let mut lengths = HashMap::new();
        for clip in self.animation.actors.iter().flat_map(|actor| &actor.rig.clips) {
            let longest = lengths.entry(clip.name.as_str()).or_insert(0.0);
            *longest = clip.duration().max(*longest);
        }
        self.animation_names().into_iter().map(|name| (name.into(), lengths[name])).collect()
    }
}

fn bytes(image: &Image) -> u64 {
    (match &image.texels {
        Texels::Bytes(texels) => size_of_val(&texels[..]),
        Texels::Words(texels) => size_of_val(&texels[..]),
        Texels::Floats(texels) => size_of_val(&texels[..]),
    }) as u64
}

fn textures(material: &Material) -> Vec<&Texture> {
    let (mut colors, mut scalars, mut maps) = inputs(&material.surface);
    colors.push(&material.emission);
    if let Opacity::Blend(share) | Opacity::Cutout(share, _) = &material.opacity {
        scalars.push(share);
    }
    match &material.relief {
        Some(Relief::Bump(height)) => scalars.push(height),
        Some(Relief::Normal { texture, .. }) => maps.push(texture),
        None => {}
    }
    maps.extend(colors.iter().filter_map(|color| color.texture.as_ref()));
    maps.extend(scalars.iter().filter_map(|scalar| Some(&scalar.texture.as_ref()?.0)));
    maps
}

fn inputs(surface: &Surface) -> (Vec<&Color>, Vec<&Scalar>, Vec<&Texture>) {
    fn widths(roughness: &Option<Roughness>) -> Vec<&Scalar> {
        roughness.iter().flat_map(|roughness| &roughness.alpha).collect()
    }
    let (colors, scalars) = match surface {
        Surface::Diffuse { reflectance: color }
        | Surface::ShadowCatcher { reflectance: color }
        | Surface::Unlit { color } => (vec![color], vec![]),
        Surface::Conductor { tint, roughness, .. } => (vec![tint], widths(roughness)),
        Surface::Dielectric { reflectance: one, transmittance: other, roughness, .. }
        | Surface::Plastic { diffuse: one, specular: other, roughness, .. } => {
            (vec![one, other], widths(roughness))
        }
        Surface::ThinDielectric { reflectance, transmittance, .. } => {
            (vec![reflectance, transmittance], vec![])
        }
        Surface::Blend { weight, .. } => (vec![], vec![weight]),
        Surface::Sides { .. } => (vec![], vec![]),
        Surface::Disney(it) => {
            let base =
                [&it.roughness, &it.anisotropic, &it.metallic, &it.spec_trans, &it.spec_tint];
            let top = [&it.sheen, &it.sheen_tint, &it.flatness, &it.clearcoat, &it.clearcoat_gloss];
            (vec![&it.base_color], [base, top].concat())
        }
        Surface::Pbr(it) => {
            let base = [&it.metallic, &it.roughness, &it.specular, &it.transmission];
            let coats = [&it.clearcoat, &it.clearcoat_roughness, &it.sheen_roughness];
            let film = [&it.iridescence, &it.iridescence_thickness];
            let maps = it.clearcoat_normal.iter().map(|(map, _)| map).chain(&it.anisotropy_texture);
            let colors = vec![&it.base_color, &it.specular_color, &it.sheen_color];
            return (colors, [&base[..], &coats, &film].concat(), maps.collect());
        }
    };
    (colors, scalars, Vec::new())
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
        let Self { point_lights, spot_lights, suns, emitting_shapes, .. } = self;
        let rows = [
            ("triangles", format!("{} ({} stored)", self.triangles, self.stored_triangles)),
            ("exact shapes", self.exact_shapes.to_string()),
            ("instances", self.instances.to_string()),
            ("extent", format!("{x:.3} x {y:.3} x {z:.3}")),
            ("materials", listed(&self.materials)),
            ("textures", format!("{} ({megabytes:.1} MB)", self.textures)),
            (
                "lights",
                format!(
                    "{point_lights} point, {spot_lights} spot, {suns} sun, {emitting_shapes} emitting"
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
