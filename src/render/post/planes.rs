//! The parts of a frame.

use glam::{Vec3, Vec4};

use crate::abi;
use crate::error::Result;

/// Something for each part of a frame that can be kept.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Planes<T> {
    /// RGBA with 8 and with 16 bits a channel.
    pub display: T,
    pub display16: T,
    /// `color` after the denoiser and the user's stages.
    pub denoised: T,
    /// The same with no alpha. Only a frame with a display, which stays on the device, can have it.
    pub rgb: T,
    /// The planes of `abi::SnapshotView`.
    pub color: T,
    pub albedo: T,
    pub normal: T,
    pub details: T,
    /// `abi::PixelHit`s.
    pub hits: T,
    /// `abi::Pixel`s.
    pub film: T,
}

/// Implements what goes over all planes from one list of them.
macro_rules! for_each_plane {
    ($($plane:ident),+) => {
        impl<T> Planes<T> {
            pub fn as_ref(&self) -> Planes<&T> {
                Planes { $($plane: &self.$plane),+ }
            }

            pub fn zip<U>(self, other: Planes<U>) -> Planes<(T, U)> {
                Planes { $($plane: (self.$plane, other.$plane)),+ }
            }

            pub fn try_map<U>(self, mut map: impl FnMut(T) -> Result<U>) -> Result<Planes<U>> {
                Ok(Planes { $($plane: map(self.$plane)?),+ })
            }
        }
    };
}

for_each_plane!(display, display16, denoised, rgb, color, albedo, normal, details, hits, film);

/// For one pixel.
pub(super) const PLANE_BYTES: Planes<usize> = {
    let float = size_of::<Vec4>();
    Planes {
        display: 4,
        display16: 8,
        denoised: float,
        rgb: size_of::<Vec3>(),
        color: float,
        albedo: float,
        normal: float,
        details: float,
        hits: size_of::<abi::PixelHit>(),
        film: size_of::<abi::Pixel>(),
    }
};
