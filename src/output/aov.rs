//! The layers that an EXR file can hold beside the picture.

use crate::render::Frame;

/// An arbitrary output variable: something known about each pixel besides its final colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
#[non_exhaustive]
pub enum Aov {
    /// Radiance before denoising.
    Noisy,
    /// The surface's colour, followed through mirrors and glass.
    Albedo,
    /// The world-space shading normal, followed through mirrors and glass.
    Normal,
    /// The first surface's distance in front of the camera; 0 for the background.
    Depth,
    /// The first object's number, from 1; 0 for the background.
    Object,
    /// The number of samples.
    Samples,
    /// The estimated error that the noise threshold is compared with.
    Error,
}

/// One number a pixel, as a component of one of a frame's planes.
pub(super) struct Channel<'a> {
    pub name: &'static str,
    pub plane: &'a [[f32; 4]],
    pub component: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A half float will do, if one is asked for.
    Tolerant,
    Exact,
    /// The plane keeps a flag in the sign.
    Magnitude,
}

impl<'a> Channel<'a> {
    /// A plane's first components, under these names.
    pub fn leading(names: &[&'static str], plane: &'a [[f32; 4]]) -> Vec<Self> {
        let channel = |(component, &name)| Self { name, plane, component, kind: Kind::Tolerant };
        names.iter().enumerate().map(channel).collect()
    }
}

impl Aov {
    /// Every one of them.
    pub const ALL: &[Self] = &[
        Self::Noisy,
        Self::Albedo,
        Self::Normal,
        Self::Depth,
        Self::Object,
        Self::Samples,
        Self::Error,
    ];

    pub(super) fn channels(self, frame: &Frame) -> Vec<Channel<'_>> {
        let [albedo, normal, details] = frame.aov_planes();
        let detail =
            |name, component, kind| vec![Channel { name, plane: details, component, kind }];
        match self {
            Self::Noisy => Channel::leading(&["noisy.R", "noisy.G", "noisy.B"], frame.radiance()),
            Self::Albedo => Channel::leading(&["albedo.R", "albedo.G", "albedo.B"], albedo),
            Self::Normal => Channel::leading(&["normal.X", "normal.Y", "normal.Z"], normal),
            Self::Samples => detail("samples.Y", 0, Kind::Magnitude),
            Self::Error => detail("error.Y", 1, Kind::Exact),
            Self::Object => detail("object.Y", 2, Kind::Exact),
            Self::Depth => detail("depth.Z", 3, Kind::Exact),
        }
    }
}
