//! The stated limits on what a scene may hold. They are checked before anything is allocated.

use std::fmt::Display;

/// An upper bound on how many there may be of something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub most: u64,
    unit: &'static str,
}

/// The longest side of a texture or environment map.
pub(crate) const TEXTURE_SIDE: Limit = Limit { most: 32_768, unit: "texels a side" };
/// The area of one texture or environment map.
pub(crate) const TEXELS: Limit = Limit { most: 1 << 29, unit: "texels in an image" };
/// The longest side of a grid's box.
pub(crate) const GRID_SIDE: Limit = Limit { most: 1 << 20, unit: "voxels a side" };
/// The volume of a grid's box, however empty.
pub(crate) const GRID_BLOCKS: Limit = Limit { most: 1 << 22, unit: "blocks of 128³ voxels" };
/// The blocks of a grid whose voxels are not all equal, each of which takes a table of its bricks.
pub(crate) const DIVIDED_BLOCKS: Limit =
    Limit { most: 1 << 16, unit: "occupied blocks of 128³ voxels" };
/// The voxels of a grid's bricks. Three channels of them must have offsets below 2³¹.
pub(crate) const STORED_VOXELS: Limit =
    Limit { most: 700_000_000, unit: "stored voxels in a grid" };
/// How deeply textures that mix or scale others lie within each other.
pub(crate) const TEXTURE_DEPTH: Limit = Limit { most: 16, unit: "levels of textures" };
/// The pictures, patterns and constants that one such texture is made of, each use counted.
pub(crate) const TEXTURE_SOURCES: Limit = Limit { most: 64, unit: "textures in one" };
/// Stored triangles, in one mesh and in all. An instanced mesh counts once, unless it glows.
pub(crate) const TRIANGLES: Limit = Limit { most: 1 << 28, unit: "triangles" };
/// What subdivision and displacement may make of one mesh.
pub(crate) const REFINED_TRIANGLES: Limit = Limit { most: 1 << 26, unit: "refined triangles" };
/// The vertices of one mesh.
pub(crate) const VERTICES: Limit = Limit { most: 3 << 28, unit: "vertices in a mesh" };
/// Stored curve segments and points, in one shape and in all.
pub(crate) const SEGMENTS_AND_POINTS: Limit =
    Limit { most: 1 << 26, unit: "curve segments and points" };
/// The corners of one face.
pub(crate) const POLYGON_CORNERS: Limit = Limit { most: 1 << 16, unit: "corners of a face" };
/// Instances after expansion.
pub(crate) const INSTANCES: Limit = Limit { most: 1 << 24, unit: "instances" };
/// Lone spheres, disks and cylinders, and glowing shapes, after expansion, each copy of which is stored.
pub(crate) const UNSHARED_SHAPES: Limit = Limit { most: 1 << 24, unit: "exact or glowing shapes" };
/// Each appearance of a shape whose medium is on grids takes one of 1,023 ranks.
pub(crate) const GRID_BODIES: Limit = Limit { most: 1000, unit: "bodies with a medium on grids" };
/// Each inclusion of a file brings its materials again.
pub(crate) const MATERIALS: Limit = Limit { most: 1 << 22, unit: "materials" };
/// The prims of a composed USD stage, with those of equal instances counted once.
pub(crate) const PRIMS: Limit = Limit { most: 1 << 23, unit: "prims" };
/// The references, classes and variants that one USD prim is composed of.
pub(crate) const ARCS: Limit = Limit { most: 1 << 12, unit: "composition arcs of a prim" };
/// The times and values of all keyframes that a USD stage's time samples become.
pub(crate) const KEYFRAME_NUMBERS: Limit = Limit { most: 1 << 28, unit: "numbers in keyframes" };
/// How deeply elements, nodes or references lie within each other.
pub(crate) const NESTING: Limit = Limit { most: 256, unit: "levels of nesting" };
/// How deeply files include each other.
pub(crate) const INCLUDE_DEPTH: Limit = Limit { most: 15, unit: "levels of inclusion" };
/// All the files that a scene includes: a few small ones could otherwise expand without end.
pub(crate) const INCLUDED_FILES: Limit = Limit { most: 10_000, unit: "included files" };
/// The text that parameters and files read again add to a Mitsuba scene, for the same reason.
pub(crate) const EXPANSION: Limit = Limit { most: 1 << 22, unit: "bytes of repeated text" };
/// What a pbrt scene's files add when they are included again.
pub(crate) const REPEATED_STATEMENTS: Limit = Limit { most: 1 << 21, unit: "repeated statements" };
pub(crate) const REPEATED_VALUES: Limit = Limit { most: 1 << 28, unit: "repeated values" };
/// How deeply pbrt's textures or materials name each other. A cycle ends here too.
pub(crate) const REFERENCE_DEPTH: Limit = Limit { most: 32, unit: "levels of reference" };
/// The pictures that are computed from a pbrt scene's own.
pub(crate) const DERIVED_TEXELS: Limit =
    Limit { most: 1 << 31, unit: "texels of changed pictures" };
/// What one gzip file holds.
pub(crate) const UNPACKED: Limit = Limit { most: 1 << 31, unit: "unpacked bytes" };

/// The most bytes that deflate packs into one.
pub(crate) const BEST_DEFLATE: u64 = 1032;
/// How far apart shapes may lie. Products of larger coordinates would overflow a float.
pub(crate) const WIDEST_SCENE: f64 = 1e11;
/// Products of smaller coordinates would round to zero.
pub(crate) const NARROWEST_SCENE: f64 = 1e-10;
/// How far from the origin anything may stand.
pub(crate) const FARTHEST: f64 = 1e18;

impl Limit {
    /// The error is a message for [`crate::Error::invalid`].
    pub fn check(self, count: impl TryInto<u64>) -> Result<(), String> {
        let Self { most, unit } = self;
        match count.try_into().unwrap_or(u64::MAX) {
            count if count <= most => Ok(()),
            count => Err(format!("{count} {unit} are past the limit of {most}")),
        }
    }
}

/// Refuses what is within the limits but more than this process can have, which would abort it.
pub(crate) fn check_memory(bytes: u64, purpose: impl Display) -> Result<(), String> {
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    // An allocation that nothing looks at may be optimised away.
    std::hint::black_box(&trial);
    granted.map_err(|_| format!("out of memory: {} MB are needed for {purpose}", bytes / 1_000_000))
}

/// Whether a point is finite and no farther out than [`FARTHEST`].
pub(crate) fn is_within_reach(point: glam::DVec3) -> bool {
    point.abs().cmple(glam::DVec3::splat(FARTHEST)).all()
}
