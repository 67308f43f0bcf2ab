//! Lists what a material reads, whatever its kind.

use super::{
    Color, Disney, Hair, Material, Opacity, Pbr, Pigment, Relief, Scalar, Surface, Texture,
};

pub(crate) struct Inputs<'a> {
    pub colors: Vec<&'a Color>,
    pub scalars: Vec<&'a Scalar>,
    /// Those of the colours and scalars, and the maps that stand alone.
    pub textures: Vec<&'a Texture>,
}

/// A material's colours, its numbers and the maps that stand alone, borrowed mutably or not.
macro_rules! borrow_inputs {
    ($material:expr $(, $mut:tt)?) => {{
        let (mut scalars, mut maps) = (Vec::new(), Vec::new());
        // No surface has more than four, and the emission joins them.
        let mut colors = Vec::with_capacity(5);
        match &$($mut)? $material.surface {
            Surface::Diffuse { reflectance: color }
            | Surface::ShadowCatcher { reflectance: color }
            | Surface::Unlit { color } => colors.push(color),
            Surface::Conductor { tint, roughness, .. } => {
                if let Some(roughness) = roughness {
                    scalars.extend(&$($mut)? roughness.alpha);
                }
                colors.push(tint);
            }
            Surface::Dielectric { reflectance: one, transmittance: other, roughness, .. }
            | Surface::Plastic { diffuse: one, specular: other, roughness, .. } => {
                if let Some(roughness) = roughness {
                    scalars.extend(&$($mut)? roughness.alpha);
                }
                colors.extend([one, other]);
            }
            Surface::ThinDielectric { reflectance, transmittance, .. } => {
                colors.extend([reflectance, transmittance]);
            }
            Surface::Blend { weight, .. } => scalars.push(weight),
            Surface::Sides { .. } | Surface::Boundary => {}
            Surface::Hair(hair) => {
                let Hair { pigment, roughness, azimuthal_roughness, .. } = &$($mut)? **hair;
                scalars.extend([roughness, azimuthal_roughness]);
                match pigment {
                    Pigment::Melanin { melanin, redness } => scalars.extend([melanin, redness]),
                    Pigment::Color(color) | Pigment::Absorption(color) => colors.push(color),
                }
            }
            Surface::Disney(disney) => {
                let Disney {
                    base_color, roughness, anisotropic, metallic, spec_trans, eta: _, spec_tint,
                    sheen, sheen_tint, flatness, clearcoat, clearcoat_gloss,
                } = &$($mut)? **disney;
                scalars.extend([roughness, anisotropic, metallic, spec_trans, spec_tint]);
                scalars.extend([sheen, sheen_tint, flatness, clearcoat, clearcoat_gloss]);
                colors.push(base_color);
            }
            Surface::Pbr(pbr) => {
                let Pbr {
                    base_color, metallic, roughness, specular, specular_color, transmission,
                    clearcoat, clearcoat_roughness, clearcoat_normal, sheen_color, sheen_roughness,
                    anisotropy_texture, iridescence, iridescence_thickness, diffuse_transmission,
                    diffuse_transmission_color, subsurface, ..
                } = &$($mut)? **pbr;
                scalars.extend([metallic, roughness, specular, transmission, sheen_roughness]);
                scalars.extend([clearcoat, clearcoat_roughness, iridescence, iridescence_thickness]);
                scalars.extend([diffuse_transmission, subsurface]);
                maps.extend(anisotropy_texture);
                if let Some((map, _)) = clearcoat_normal {
                    maps.push(map);
                }
                colors.extend([base_color, specular_color, sheen_color, diffuse_transmission_color]);
            }
        }
        colors.push(&$($mut)? $material.emission);
        if let Opacity::Blend(share) | Opacity::Cutout(share, _) = &$($mut)? $material.opacity {
            scalars.push(share);
        }
        match &$($mut)? $material.relief {
            Some(Relief::Bump(height)) => scalars.push(height),
            Some(Relief::Normal { texture, .. }) => maps.push(texture),
            None => {}
        }
        (colors, scalars, maps)
    }};
}

impl Material {
    pub(crate) fn inputs(&self) -> Inputs<'_> {
        let (colors, scalars, maps) = borrow_inputs!(self);
        let of_colors = colors.iter().filter_map(|color| color.texture.as_ref());
        let of_scalars = scalars.iter().filter_map(|scalar| Some(&scalar.texture.as_ref()?.0));
        let textures = of_colors.chain(of_scalars).chain(maps).collect();
        Inputs { colors, scalars, textures }
    }

    pub(super) fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let (colors, scalars, maps) = borrow_inputs!(self, mut);
        let of_colors = colors.into_iter().filter_map(|color| color.texture.as_mut());
        let of_scalars = scalars.into_iter().filter_map(|it| Some(&mut it.texture.as_mut()?.0));
        of_colors.chain(of_scalars).chain(maps)
    }
}
