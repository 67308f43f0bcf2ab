//! Lists what a material reads, whatever its kind.

use super::{
    Color, Disney, Hair, Material, Opacity, Pbr, Pigment, Relief, Scalar, Surface, Texture,
};

/// Calls a function with each item that it is extended with.
struct Each<F>(F);

impl<T, F: FnMut(T)> Extend<T> for Each<F> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(&mut self.0);
    }
}

/// Calls three functions with a material's colours, its numbers and the maps that stand alone, which
/// are borrowed mutably or not.
macro_rules! visit_inputs {
    ($material:expr, $color:expr, $scalar:expr, $map:expr $(, $mut:tt)?) => {{
        let (mut colors, mut scalars, mut maps) = (Each($color), Each($scalar), Each($map));
        match &$($mut)? $material.surface {
            Surface::Diffuse { reflectance: color }
            | Surface::ShadowCatcher { reflectance: color }
            | Surface::Unlit { color } => colors.extend([color]),
            Surface::Conductor { tint, roughness, .. } => {
                if let Some(roughness) = roughness {
                    scalars.extend(&$($mut)? roughness.alpha);
                }
                colors.extend([tint]);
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
            Surface::Blend { weight, .. } => scalars.extend([weight]),
            Surface::Sides { .. } | Surface::Boundary => {}
            Surface::Hair(hair) => {
                let Hair { pigment, roughness, azimuthal_roughness, .. } = &$($mut)? **hair;
                scalars.extend([roughness, azimuthal_roughness]);
                match pigment {
                    Pigment::Melanin { melanin, redness } => scalars.extend([melanin, redness]),
                    Pigment::Color(color) | Pigment::Absorption(color) => colors.extend([color]),
                }
            }
            Surface::Disney(disney) => {
                let Disney {
                    base_color, roughness, anisotropic, metallic, spec_trans, eta: _, spec_tint,
                    sheen, sheen_tint, flatness, clearcoat, clearcoat_gloss,
                } = &$($mut)? **disney;
                scalars.extend([roughness, anisotropic, metallic, spec_trans, spec_tint]);
                scalars.extend([sheen, sheen_tint, flatness, clearcoat, clearcoat_gloss]);
                colors.extend([base_color]);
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
                    maps.extend([map]);
                }
                colors.extend([base_color, specular_color, sheen_color, diffuse_transmission_color]);
            }
        }
        colors.extend([&$($mut)? $material.emission]);
        if let Opacity::Blend(share) | Opacity::Cutout(share, _) = &$($mut)? $material.opacity {
            scalars.extend([share]);
        }
        match &$($mut)? $material.relief {
            Some(Relief::Bump(height)) => scalars.extend([height]),
            Some(Relief::Normal { texture, .. }) => maps.extend([texture]),
            None => {}
        }
    }};
}

impl Material {
    /// Those of its colours, then those of its numbers, then the maps that stand alone.
    pub(crate) fn textures<'a>(&'a self) -> Vec<&'a Texture> {
        let (mut all, mut of_scalars, mut maps) = (Vec::new(), Vec::new(), Vec::new());
        visit_inputs!(
            self,
            |color: &'a Color| all.extend(&color.texture),
            |scalar: &'a Scalar| of_scalars.extend(scalar.texture.as_ref().map(|it| &it.0)),
            |map| maps.push(map)
        );
        all.extend(of_scalars.into_iter().chain(maps));
        all
    }

    pub(super) fn change_textures(&mut self, change: impl Fn(&mut Texture)) {
        visit_inputs!(
            self,
            |color: &mut Color| color.texture.iter_mut().for_each(&change),
            |scalar: &mut Scalar| scalar.texture.iter_mut().for_each(|it| change(&mut it.0)),
            &change,
            mut
        );
    }

    /// Whether its colours and numbers are finite, apart from their textures.
    pub(super) fn has_finite_inputs(&self) -> bool {
        let (mut of_colors, mut of_scalars) = (true, true);
        visit_inputs!(
            self,
            |color: &Color| of_colors &= color.factor.is_finite(),
            |scalar: &Scalar| of_scalars &= (scalar.factor + scalar.offset).is_finite(),
            |_: &Texture| ()
        );
        of_colors && of_scalars
    }
}
