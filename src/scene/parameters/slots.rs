//! Where each kind of surface keeps a parameter, and how it is stored there.

use super::{Input, Parameter};
use crate::scene::{
    Color, Hair, Material, Opacity, Pbr, Pigment, Relief, Rgb, Roughness, Scalar, Surface, Texture,
    conductor_of,
};

/// Where a material keeps a parameter.
pub(super) enum Slot<'a> {
    Color(&'a mut Color),
    Scalar(&'a mut Scalar),
    Number(&'a mut f32),
    Rgb(&'a mut Rgb),
    Microfacets(&'a mut Option<Roughness>),
    Conductor { eta: &'a mut Rgb, k: &'a mut Rgb, tint: &'a mut Color },
    Opacity(&'a mut Opacity),
    NormalMap(&'a mut Option<Relief>),
    BumpMap(&'a mut Option<Relief>),
}

impl Material {
    pub(super) fn slot(&mut self, parameter: Parameter) -> Option<Slot<'_>> {
        use {Parameter as P, Surface as S};
        Some(match (parameter, &mut self.surface) {
            (P::Emission, _) => Slot::Color(&mut self.emission),
            (P::Opacity, _) => Slot::Opacity(&mut self.opacity),
            (_, S::Hair(hair)) => return hair_slot(hair, parameter),
            (P::Absorption, _) => Slot::Rgb(&mut self.absorption),
            (_, S::Blend { .. } | S::Sides { .. } | S::Boundary) => return None,
            (P::NormalMap, _) => Slot::NormalMap(&mut self.relief),
            (P::BumpMap, _) => Slot::BumpMap(&mut self.relief),
            (P::Dispersion, S::Pbr(_) | S::Dielectric { .. }) => Slot::Number(&mut self.dispersion),
            (_, S::Pbr(pbr)) => return pbr_slot(pbr, parameter),
            (P::Color, S::Conductor { eta, k, tint, .. }) => Slot::Conductor { eta, k, tint },
            (
                P::Color,
                S::Diffuse { reflectance: color }
                | S::ShadowCatcher { reflectance: color }
                | S::Unlit { color }
                | S::Plastic { diffuse: color, .. }
                | S::Dielectric { transmittance: color, .. }
                | S::ThinDielectric { transmittance: color, .. },
            ) => Slot::Color(color),
            (
                P::Roughness,
                S::Conductor { roughness, .. }
                | S::Dielectric { roughness, .. }
                | S::Plastic { roughness, .. },
            ) => Slot::Microfacets(roughness),
            (
                P::Ior,
                S::Dielectric { eta, .. } | S::ThinDielectric { eta, .. } | S::Plastic { eta, .. },
            ) => Slot::Number(eta),
            (P::Color, S::Disney(disney)) => Slot::Color(&mut disney.base_color),
            (P::Roughness, S::Disney(disney)) => Slot::Scalar(&mut disney.roughness),
            (P::Metallic, S::Disney(disney)) => Slot::Scalar(&mut disney.metallic),
            (P::Ior, S::Disney(disney)) => Slot::Number(&mut disney.eta),
            _ => return None,
        })
    }
}

impl Surface {
    /// Whether [`Parameter::Color`] can be set on it.
    pub(super) fn has_color(&self) -> bool {
        !matches!(self, Self::Blend { .. } | Self::Sides { .. } | Self::Boundary)
    }
}

fn hair_slot(hair: &mut Hair, parameter: Parameter) -> Option<Slot<'_>> {
    Some(match (parameter, &mut hair.pigment) {
        (Parameter::Melanin, Pigment::Melanin { melanin, .. }) => Slot::Scalar(melanin),
        (Parameter::Redness, Pigment::Melanin { redness, .. }) => Slot::Scalar(redness),
        (Parameter::Color, Pigment::Color(color))
        | (Parameter::Absorption, Pigment::Absorption(color)) => Slot::Color(color),
        (Parameter::Roughness, _) => Slot::Scalar(&mut hair.roughness),
        (Parameter::AzimuthalRoughness, _) => Slot::Scalar(&mut hair.azimuthal_roughness),
        (Parameter::Tilt, _) => Slot::Number(&mut hair.tilt),
        (Parameter::Ior, _) => Slot::Number(&mut hair.ior),
        _ => return None,
    })
}

fn pbr_slot(pbr: &mut Pbr, parameter: Parameter) -> Option<Slot<'_>> {
    Some(match parameter {
        Parameter::Color => Slot::Color(&mut pbr.base_color),
        Parameter::Roughness => Slot::Scalar(&mut pbr.roughness),
        Parameter::Ior => Slot::Number(&mut pbr.ior),
        Parameter::Metallic => Slot::Scalar(&mut pbr.metallic),
        Parameter::Subsurface => Slot::Scalar(&mut pbr.subsurface),
        Parameter::SubsurfaceRadius => Slot::Rgb(&mut pbr.subsurface_radius),
        Parameter::Specular => Slot::Scalar(&mut pbr.specular),
        Parameter::SpecularColor => Slot::Color(&mut pbr.specular_color),
        Parameter::Transmission => Slot::Scalar(&mut pbr.transmission),
        Parameter::Clearcoat => Slot::Scalar(&mut pbr.clearcoat),
        Parameter::ClearcoatRoughness => Slot::Scalar(&mut pbr.clearcoat_roughness),
        Parameter::Sheen => Slot::Color(&mut pbr.sheen_color),
        Parameter::SheenRoughness => Slot::Scalar(&mut pbr.sheen_roughness),
        Parameter::Anisotropy => Slot::Number(&mut pbr.anisotropy),
        Parameter::Iridescence => Slot::Scalar(&mut pbr.iridescence),
        Parameter::DiffuseTransmission => Slot::Scalar(&mut pbr.diffuse_transmission),
        Parameter::DiffuseTransmissionColor => Slot::Color(&mut pbr.diffuse_transmission_color),
        _ => return None,
    })
}

impl Slot<'_> {
    pub fn read(self) -> Option<Input> {
        let of_color = |factor: Rgb, texture: &Option<Texture>| Input {
            texture: texture.clone(),
            ..factor.to_array().into()
        };
        let of_scalar = |scalar: &Scalar| {
            let plain = Input::from(scalar.factor + scalar.offset);
            match scalar.texture.clone() {
                Some((texture, channel)) => Input { texture: Some(texture), channel, ..plain },
                None => plain,
            }
        };
        Some(match self {
            Self::Color(color) => of_color(color.factor, &color.texture),
            Self::Scalar(scalar) => of_scalar(scalar),
            Self::Number(number) => (*number).into(),
            Self::Rgb(color) => color.to_array().into(),
            Self::Microfacets(None) => 0.0.into(),
            Self::Microfacets(Some(it)) => of_scalar(&it.alpha[0]).factor[0].sqrt().into(),
            Self::Conductor { eta, k, tint } => {
                let part = |sign: f32| (*eta + sign).powf(2.0) + k.powf(2.0);
                of_color(tint.factor * part(-1.0) / part(1.0), &tint.texture)
            }
            Self::Opacity(Opacity::Opaque) => 1.0.into(),
            Self::Opacity(Opacity::Blend(share) | Opacity::Cutout(share, _)) => of_scalar(share),
            Self::NormalMap(Some(Relief::Normal { texture, scale })) => {
                Input { texture: Some(texture.clone()), ..(*scale).into() }
            }
            Self::BumpMap(Some(Relief::Bump(height))) => of_scalar(height),
            Self::NormalMap(_) | Self::BumpMap(_) => return None,
        })
    }

    pub fn write(self, Input { factor, texture, channel }: Input) -> Result<(), &'static str> {
        let (rgb, number) = (factor.into(), factor[0]);
        let color = |texture| Color { factor: rgb, texture };
        let scalar = |map: Option<_>| Scalar { texture: map.zip(Some(channel)), ..number.into() };
        match self {
            Self::Number(_) | Self::Rgb(_) | Self::Microfacets(_) if texture.is_some() => {
                return Err("takes no texture in this kind of material");
            }
            Self::Color(slot) => *slot = color(texture),
            Self::Scalar(slot) => *slot = scalar(texture),
            Self::Number(slot) => *slot = number,
            Self::Rgb(slot) => *slot = rgb,
            Self::Microfacets(slot) => *slot = Roughness::perceptual(number.into()),
            Self::Conductor { eta, k, tint } => (*eta, *k, *tint) = conductor_of(color(texture)),
            Self::Opacity(slot) => *slot = Opacity::of(scalar(texture)),
            Self::NormalMap(slot) => {
                *slot = texture.map(|texture| Relief::Normal { texture, scale: number });
            }
            Self::BumpMap(slot) => *slot = texture.map(|map| Relief::Bump(scalar(Some(map)))),
        }
        Ok(())
    }
}
