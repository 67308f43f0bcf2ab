//! Materials as the shaders read them.

use super::albedo::AlbedoTable;
use super::coat::{Coat, smooth_inner_reflectance};
use super::flag;
use super::media::Filling;
use super::texture::{Textures, constant};
use super::wavelengths::WAVELENGTHS;
use crate::abi;
use crate::scene::{
    Distribution, Material, MaterialId, Opacity, Relief, Rgb, Roughness, Scene, Sides, Surface,
    srgb_to_linear,
};

/// How many more tables than materials are carried over from one scene to the next.
const SPARE_TABLES: usize = 64;

#[derive(Default)]
pub(crate) struct Materials {
    pub entries: Vec<abi::Material>,
    pub textures: Textures,
    /// The linear value of each sRGB byte, the wavelengths if any glass disperses, then the tables that materials refer to.
    pub tables: Vec<f32>,
    /// The `FEATURE_` bits that each material needs.
    pub features: Vec<u32>,
    /// The media that the entries refer to.
    pub(super) fillings: Vec<Filling>,
    /// Coats already tabulated, with their table and inner reflectance.
    coats: Vec<(Coat, u32, f32)>,
    /// Albedo tables already computed, with where they start.
    albedo_tables: Vec<(AlbedoTable, u32)>,
}

/// A material while it is being converted.
pub(super) struct Draft {
    pub entry: abi::Material,
    pub features: u32,
}

impl Draft {
    fn new() -> Self {
        let (inputs, media) = ([constant(Rgb::ZERO); _], [abi::NONE; 2]);
        Self { entry: abi::Material { inputs, media, ..Default::default() }, features: 0 }
    }

    pub fn set(&mut self, slot: u32, input: abi::Input) {
        self.entry.inputs[slot as usize] = input;
    }

    /// Notes the material's kind, and the flags and features that follow from it.
    pub fn is(&mut self, kind: u32, flags: u32, features: u32) {
        self.entry.header.kind = kind;
        self.add(flags, features);
    }

    /// Notes that it transmits, into a volume of this index or else through a thin wall, and
    /// whether it is smooth anywhere.
    pub fn is_glass(&mut self, volume_eta: Option<f32>, is_clear: bool) {
        let (flags, features) = match volume_eta {
            Some(eta) => {
                self.entry.medium_eta = eta;
                self.add(abi::MATERIAL_NESTS, abi::FEATURE_NESTING);
                (abi::MATERIAL_CLEAR_SOLID, abi::FEATURE_CLEAR_SOLIDS)
            }
            None => (abi::MATERIAL_CLEAR_SHEET, abi::FEATURE_CLEAR_SHEETS),
        };
        self.add(abi::MATERIAL_TRANSMITS | flag(is_clear, flags), flag(is_clear, features));
    }

    pub fn add(&mut self, flags: u32, features: u32) {
        self.entry.header.flags |= flags;
        self.features |= features;
    }
}

impl Materials {
    /// Tables are slow to compute, so those of the previous materials are kept, while few are stale.
    pub(super) fn new(scene: &Scene, previous: Option<&Self>) -> Self {
        let mut all =
            Self { entries: Vec::with_capacity(scene.materials.len()), ..Self::default() };
        if let Some(old) = previous
            && old.coats.len() + old.albedo_tables.len() <= scene.materials.len() + SPARE_TABLES
        {
            all.tables.clone_from(&old.tables);
            (all.coats, all.albedo_tables) = (old.coats.clone(), old.albedo_tables.clone());
        } else {
            let bytes = (0..=255_u8).map(|byte| srgb_to_linear(f32::from(byte) / 255.0));
            all.tables = bytes.chain([0.0; 4 * abi::SPECTRUM_TABLE_SIZE as usize]).collect();
        }
        for material in &scene.materials {
            let textures_before = all.textures.entries.len();
            let mut draft = Draft::new();
            all.convert_surface(&material.surface, &mut draft);
            all.convert_modifiers(material, &mut draft);
            all.convert_media(material, &mut draft);
            draft.add(0, all.textures.features_from(textures_before));
            all.entries.push(draft.entry);
            all.features.push(draft.features);
        }
        if !all.fillings.is_empty() {
            // This is `MediaView::exit_material`.
            let mut white = Draft::new();
            white.set(abi::INPUT_COLOR, constant(Rgb::ONE));
            all.entries.push(white.entry);
            all.features.push(0);
        }
        all
    }

    /// The `PRIMITIVE_` flags of what has this material.
    pub(super) fn visibility(&self, material: MaterialId) -> u32 {
        let flags = self.entries[material].header.flags;
        flag(flags & abi::MATERIAL_MASKED != 0, abi::PRIMITIVE_MASKED)
            | flag(flags & abi::MATERIAL_CULLED != 0, abi::PRIMITIVE_CULLED)
    }

    /// Whether parts with these materials are laid out as they were with the others.
    pub(super) fn lays_out_like(&self, other: &Self) -> bool {
        let traits = |all: &Self, id: MaterialId| {
            let flags = abi::MATERIAL_EMITS | abi::MATERIAL_NESTS | abi::MATERIAL_BOUNDARY;
            (
                all.visibility(id),
                all.entries[id].header.flags & flags,
                all.carried_medium(id).is_some(),
            )
        };
        other.entries.len() <= self.entries.len()
            && (0..other.entries.len()).all(|id| traits(self, id) == traits(other, id))
    }

    fn convert_modifiers(&mut self, material: &Material, draft: &mut Draft) {
        let abi::MaterialHeader { kind, flags, .. } = draft.entry.header;
        match material.sides {
            Sides::Front if kind < abi::MATERIAL_BLEND && flags & abi::MATERIAL_TRANSMITS == 0 => {
                draft.add(abi::MATERIAL_ONE_SIDED, 0)
            }
            Sides::CullBack => draft.add(abi::MATERIAL_CULLED, abi::FEATURE_CULLING),
            Sides::Front | Sides::Both => {}
        }
        // Only solid glass has an index behind it.
        let rise = (draft.entry.medium_eta - 1.0) * material.dispersion / 20.0;
        if draft.entry.medium_eta > 0.0 && rise != 0.0 {
            let wavelengths: &[f32] = bytemuck::cast_slice(&WAVELENGTHS);
            self.tables[abi::SPECTRUM_TABLE as usize..][..wavelengths.len()]
                .copy_from_slice(wavelengths);
            draft.set(abi::INPUT_DISPERSION, constant(Rgb::splat(rise)));
            draft.add(abi::MATERIAL_DISPERSES, abi::FEATURE_RARE_TRANSMISSION);
        }
        if let Some(relief) = &material.relief {
            let (input, kind) = match relief {
                Relief::Bump(height) => (self.textures.number(height), abi::MATERIAL_BUMP_MAP),
                Relief::Normal { texture, scale } => {
                    (self.textures.normal_map(texture, *scale), abi::MATERIAL_NORMAL_MAP)
                }
            };
            draft.entry.relief = input;
            draft.add(kind, abi::FEATURE_DETAIL);
        }
        if let Opacity::Blend(opacity) | Opacity::Cutout(opacity, _) = &material.opacity {
            draft.entry.opacity = self.textures.number(opacity);
            draft.entry.cutoff = if let Opacity::Cutout(_, cutoff) = material.opacity {
                cutoff.max(0.0)
            } else {
                -1.0
            };
            draft.add(abi::MATERIAL_MASKED, abi::FEATURE_MASKS);
        }
        if material.emits() {
            draft.entry.emission = self.textures.color(&material.emission);
            draft.add(
                abi::MATERIAL_EMITS
                    | flag(is_lamp(material), abi::MATERIAL_IS_LAMP)
                    | flag(material.emits_both_sides, abi::MATERIAL_EMITS_BOTH_SIDES),
                0,
            );
        }
        if material.absorption.max_element() > 0.0 {
            draft.entry.absorption = material.absorption.min(Rgb::splat(1e20));
            draft.add(abi::MATERIAL_ABSORBS, abi::FEATURE_ABSORPTION);
        }
    }

    fn convert_surface(&mut self, surface: &Surface, draft: &mut Draft) {
        match surface {
            Surface::Diffuse { reflectance } => {
                // Lights need no sampling on black.
                let black = reflectance.factor.max_element() <= 0.0;
                draft.is(abi::MATERIAL_DIFFUSE, flag(black, abi::MATERIAL_SPECULAR), 0);
                draft.set(abi::INPUT_COLOR, self.textures.color(reflectance));
            }
            Surface::ShadowCatcher { reflectance } => {
                draft.is(
                    abi::MATERIAL_DIFFUSE,
                    abi::MATERIAL_CATCHES_SHADOWS,
                    abi::FEATURE_SHADOW_CATCHERS,
                );
                draft.set(abi::INPUT_COLOR, self.textures.color(reflectance));
            }
            Surface::Unlit { color } => {
                draft.is(abi::MATERIAL_UNLIT, 0, abi::FEATURE_RARE_MATERIALS);
                draft.set(abi::INPUT_COLOR, self.textures.color(color));
            }
            Surface::Conductor { eta, k, tint, roughness } => {
                draft.is(
                    abi::MATERIAL_CONDUCTOR,
                    flag(roughness.is_none(), abi::MATERIAL_SPECULAR),
                    abi::FEATURE_GLOSS,
                );
                draft.set(abi::INPUT_SPECULAR, self.textures.color(tint));
                draft.set(abi::INPUT_CONDUCTOR_ETA, constant(*eta));
                draft.set(abi::INPUT_CONDUCTOR_K, constant(*k));
                self.convert_roughness(roughness.as_ref(), draft);
            }
            Surface::Dielectric { eta, reflectance, transmittance, .. }
            | Surface::ThinDielectric { eta, reflectance, transmittance } => {
                let (kind, roughness) = match surface {
                    // With equal indices, facets bend nothing.
                    Surface::Dielectric { roughness, .. } => {
                        (abi::MATERIAL_DIELECTRIC, roughness.as_ref().filter(|_| *eta != 1.0))
                    }
                    _ => (abi::MATERIAL_THIN_DIELECTRIC, None),
                };
                draft.is(
                    kind,
                    flag(roughness.is_none(), abi::MATERIAL_SPECULAR),
                    abi::FEATURE_GLASS,
                );
                draft.is_glass(
                    (kind == abi::MATERIAL_DIELECTRIC).then_some(*eta),
                    roughness.is_none(),
                );
                draft.entry.header.eta = *eta;
                draft.set(abi::INPUT_COLOR, self.textures.color(transmittance));
                draft.set(abi::INPUT_SPECULAR, self.textures.color(reflectance));
                self.convert_roughness(roughness, draft);
            }
            Surface::Plastic { eta, diffuse, specular, nonlinear, roughness } => {
                draft.is(
                    abi::MATERIAL_PLASTIC,
                    flag(*nonlinear, abi::MATERIAL_NONLINEAR),
                    abi::FEATURE_GLOSS,
                );
                draft.set(abi::INPUT_COLOR, self.textures.color(diffuse));
                draft.set(abi::INPUT_SPECULAR, self.textures.color(specular));
                self.convert_roughness(roughness.as_ref(), draft);
                let entry = &mut draft.entry;
                entry.header.eta = *eta;
                (entry.header.table, entry.inner_reflectance) = match roughness {
                    Some(roughness) => self.coat(*eta, roughness),
                    None => (0, smooth_inner_reflectance(*eta)),
                };
            }
            Surface::Boundary => {
                let flags = abi::MATERIAL_BOUNDARY | abi::MATERIAL_SPECULAR;
                draft.is(abi::MATERIAL_DIFFUSE, flags, abi::FEATURE_SCATTERING);
            }
            Surface::Pbr(pbr) => self.convert_pbr(pbr, draft),
            Surface::Hair(hair) => self.convert_hair(hair, draft),
            Surface::Disney(disney) => self.convert_disney(disney, draft),
            Surface::Blend { weight, materials } => {
                draft.set(abi::INPUT_COLOR, self.textures.number(weight));
                self.convert_composite(abi::MATERIAL_BLEND, *materials, draft);
            }
            Surface::Sides { materials } => {
                self.convert_composite(abi::MATERIAL_SIDES, *materials, draft)
            }
        }
    }

    fn convert_composite(&mut self, kind: u32, children: [MaterialId; 2], draft: &mut Draft) {
        let features = self.features[children[0]] | self.features[children[1]];
        let [first, second] = children.map(|child| self.entries[child].header.flags);
        draft.is(
            kind,
            (first | second)
                & (abi::MATERIAL_CLEAR | abi::MATERIAL_BOUNDARY | abi::MATERIAL_SUBSURFACE),
            features | abi::FEATURE_RARE_MATERIALS,
        );
        // A body has one medium, so the walks of a blend all take the radius of its first.
        let beneath = children.map(|child| &self.entries[child]).into_iter();
        let mut beneath = beneath.filter(|it| it.header.flags & abi::MATERIAL_SUBSURFACE != 0);
        draft.entry.media[0] = beneath.next().map_or(abi::NONE, |child| child.media[0]);
        draft.entry.children = children.map(|child| child as u32);
    }

    fn convert_roughness(&mut self, roughness: Option<&Roughness>, draft: &mut Draft) {
        let Some(Roughness { distribution, alpha }) = roughness else { return };
        let [along, across] = alpha.each_ref().map(|alpha| self.textures.number(alpha));
        draft.set(abi::INPUT_ALPHA_U, along);
        draft.set(abi::INPUT_ALPHA_V, across);
        draft.add(
            abi::MATERIAL_ROUGH
                | flag(*distribution == Distribution::Beckmann, abi::MATERIAL_BECKMANN),
            0,
        );
        if along != across {
            draft.add(abi::MATERIAL_ORIENTED, abi::FEATURE_DETAIL);
        }
    }

    /// Where this table starts. It is computed when the first material asks for it.
    pub(super) fn albedo_table(&mut self, table: AlbedoTable) -> u32 {
        if let Some(&(_, start)) = self.albedo_tables.iter().find(|known| known.0 == table) {
            return start;
        }
        // The shaders load whole vectors.
        let start = self.tables.len().next_multiple_of(4);
        self.tables.resize(start, 0.0);
        self.tables.extend(table.entries().iter().flat_map(|entry| entry.to_array()));
        self.albedo_tables.push((table, start as u32));
        start as u32
    }

    /// A textured roughness is tabulated at the middle of its range.
    fn coat(&mut self, eta: f32, roughness: &Roughness) -> (u32, f32) {
        let alpha = &roughness.alpha[0];
        let alpha = alpha.offset + alpha.factor * if alpha.texture.is_some() { 0.5 } else { 1.0 };
        let coat = Coat { eta, alpha: alpha.max(1e-4), distribution: roughness.distribution };
        if let Some(&(_, table, inner)) = self.coats.iter().find(|known| known.0 == coat) {
            return (table, inner);
        }
        let (entering, inner) = coat.tabulate();
        let table = self.tables.len() as u32;
        self.tables.extend(entering);
        self.coats.push((coat, table, inner));
        (table, inner)
    }
}

/// An emitter that shines evenly, or reflects nothing, is there to give light. Any other is an object
/// with parts that glow.
fn is_lamp(material: &Material) -> bool {
    let is_black = matches!(&material.surface, Surface::Diffuse { reflectance } if reflectance.factor == Rgb::ZERO);
    material.emission.texture.is_none() || is_black
}
