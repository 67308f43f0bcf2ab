//! Reads and changes materials by the parameters that artists know, whatever their surface.

mod kinds;
mod slots;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub use self::kinds::MaterialKind;
use super::{Channel, Material, Surface, Texture};
use crate::error::{Error, Result};

const ABSENT: &str = "is not in this kind of material";

/// Something that can be set on a material. It serialises as its key in scene files.
///
/// Numbers and colours run from 0 to 1 unless it is said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Parameter {
    /// The base colour.
    Color,
    /// Perceptual roughness. Only that of [`MaterialKind::Pbr`] takes a texture.
    Roughness,
    /// The index of refraction, from 1 to 10.
    Ior,
    /// The radiance that leaves the front: a colour of any brightness.
    Emission,
    /// The share of rays that the surface stops.
    Opacity,
    /// The colour that is absorbed inside a body, per unit of length, of any strength.
    Absorption,
    /// A tangent-space normal map, whose factor is its strength.
    NormalMap,
    /// A texture of heights, whose factor is the height of white above black in scene units. It and
    /// the normal map replace each other.
    BumpMap,
    /// How metallic a [`MaterialKind::Pbr`] is. Those that follow, down to the subsurface radius,
    /// belong to that kind too.
    Metallic,
    /// The strength of the specular reflection.
    Specular,
    /// Its colour.
    SpecularColor,
    /// The share of light that passes through.
    Transmission,
    /// The strength of a clear top layer.
    Clearcoat,
    /// That layer's roughness.
    ClearcoatRoughness,
    /// The colour of a sheen, as on velvet.
    Sheen,
    /// The sheen's roughness.
    SheenRoughness,
    /// How far highlights stretch along the tangent.
    Anisotropy,
    /// The strength of a thin film.
    Iridescence,
    /// The share of the diffuse light that scatters beneath the surface. The body keeps its colour.
    Subsurface,
    /// How far red, green and blue light travel there between collisions, in scene units.
    SubsurfaceRadius,
    /// How dark a [`MaterialKind::Hair`] is, from white to black. It, the colour and the absorption,
    /// which for hair is over the fibre's radius, replace each other.
    Melanin,
    /// The share of the melanin that is red.
    Redness,
    /// A hair's roughness around the fibre; [`Parameter::Roughness`] is that along it.
    AzimuthalRoughness,
    /// The tilt of a hair's scales, from −20 to 20 degrees.
    Tilt,
    /// The share of the diffuse light of a [`MaterialKind::Pbr`] that leaves on the far side, as
    /// through a leaf or paper.
    DiffuseTransmission,
    /// Its colour.
    DiffuseTransmissionColor,
    /// How far a [`MaterialKind::Glass`], or a [`MaterialKind::Pbr`] that is solid glass, parts
    /// colours: 20 ÷ its Abbe number, from 0 to 100. Crown glass has 0.33.
    Dispersion,
}

/// The names of an enum's variants, in their order.
fn serialised_names<T: clap::ValueEnum + Serialize>() -> Vec<String> {
    let name = |variant| serde_json::json!(variant).as_str().unwrap_or_default().into();
    T::value_variants().iter().map(name).collect()
}

impl Parameter {
    /// Whether it is a colour, and not a number.
    pub(crate) fn is_color(self) -> bool {
        use Parameter::*;
        matches!(
            self,
            Color
                | Emission
                | Absorption
                | SpecularColor
                | Sheen
                | SubsurfaceRadius
                | DiffuseTransmissionColor
        )
    }

    /// Its key in scene files.
    pub(crate) fn key(self) -> &'static str {
        static KEYS: LazyLock<Vec<String>> = LazyLock::new(serialised_names::<Parameter>);
        &KEYS[self as usize]
    }

    pub(crate) fn range(self) -> RangeInclusive<f32> {
        match self {
            Self::Ior => 1.0..=10.0,
            Self::Tilt => -20.0..=20.0,
            Self::Dispersion => 0.0..=Material::MOST_DISPERSION,
            Self::Emission | Self::Absorption | Self::NormalMap | Self::BumpMap => 0.0..=1e20,
            Self::SubsurfaceRadius => 0.0..=1e20,
            _ => 0.0..=1.0,
        }
    }

    fn check(self, factor: [f32; 3]) -> Result<()> {
        let range = self.range();
        if let Some(stray) = factor.iter().find(|factor| !range.contains(factor)) {
            let (least, most) = range.into_inner();
            return Err(self.fault(&format!("must be from {least:?} to {most:?}, not {stray}")));
        }
        if !self.is_color() && factor != [factor[0]; 3] {
            return Err(self.fault("is a number, not a colour"));
        }
        Ok(())
    }

    fn fault(self, message: &str) -> Error {
        Error::Setting(format!("{self:?} {message}"))
    }
}

/// A parameter's value, `factor × texture`. Numbers, linear RGB colours and textures convert to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// A colour, or a number three times.
    pub factor: [f32; 3],
    /// Without one, the factor stands alone.
    pub texture: Option<Texture>,
    /// What a number reads of the texture; the luminance by default.
    pub channel: Channel,
}

impl From<[f32; 3]> for Input {
    fn from(factor: [f32; 3]) -> Self {
        Self { factor, texture: None, channel: Channel::Luminance }
    }
}

impl From<f32> for Input {
    fn from(factor: f32) -> Self {
        [factor; 3].into()
    }
}

impl From<Texture> for Input {
    fn from(texture: Texture) -> Self {
        Self { texture: Some(texture), ..1.0.into() }
    }
}

impl Material {
    /// A parameter's value; `None` if this material has no such thing.
    pub fn get(&self, parameter: Parameter) -> Option<Input> {
        self.clone().slot(parameter)?.read()
    }

    /// The material with one parameter replaced, its texture included.
    pub fn with(mut self, parameter: Parameter, value: impl Into<Input>) -> Result<Self> {
        let input = value.into();
        parameter.check(input.factor)?;
        self.assign(parameter, input)?;
        Ok(self)
    }

    /// Refuses all that `set_color` could not do.
    pub(super) fn check_color(&self, color: [f32; 3]) -> Result<()> {
        Parameter::Color.check(color)?;
        if self.surface.has_color() { Ok(()) } else { Err(Parameter::Color.fault(ABSENT)) }
    }

    pub(super) fn set_color(&mut self, color: [f32; 3]) -> Result<()> {
        self.assign(Parameter::Color, color.into())
    }

    fn assign(&mut self, parameter: Parameter, input: Input) -> Result<()> {
        if let Surface::Hair(hair) = &mut self.surface {
            hair.pigment.adopt(parameter);
        }
        let slot = self.slot(parameter).ok_or_else(|| parameter.fault(ABSENT))?;
        slot.write(input).map_err(|message| parameter.fault(message))
    }
}
