// Shapes as the shaders read them. The build derives the Rust side from every file here.
#pragma once

#include "math/vector.h"

namespace weft {

/// No index.
constexpr u32 NONE = 0xFFFFFFFF;

/// The rows of a 3×4 matrix.
struct alignas(VECTOR_ALIGNMENT) Affine {
    Vec4 rows[3];
};

/// A run of keys in an array of `Affine`, evenly spaced over the time that the shutter is open.
struct Track {
    Word first;
    /// One fewer than its keys.
    Word segments;
};

struct alignas(VECTOR_ALIGNMENT) Vertex {
    Vec3 position;
    Real u;
    Vec3 normal;
    Real v;
};

/// The attributes that few meshes have.
struct alignas(VECTOR_ALIGNMENT) VertexExtra {
    Vec4 tangent;
    Vec2 second_uv;
    /// Sixteen bits a channel.
    Word color[2];
};

struct alignas(16) Triangle {
    u32 vertices[3];
    /// Counted from its instance's first part.
    u32 part;
};

constexpr u32 QUADRIC_SPHERE = 0;
constexpr u32 QUADRIC_DISK = 1;
constexpr u32 QUADRIC_CYLINDER = 2;

/// A unit sphere, disk or cylinder, placed in the world.
struct alignas(VECTOR_ALIGNMENT) Quadric {
    Affine to_object;
    Affine to_world;
    Word kind;
    Word part;
    Word padding[2];
};

/// What each control point of a curve has, besides its centre and its radius.
struct ControlTag {
    /// Counted from its instance's first part.
    u32 part;
    /// The second texture coordinate, for curves that have none of their own.
    float along;
};

/// The top bits of a hit's primitive tell its kind, and are 0 for a triangle. The others hold the
/// index of a triangle, of a quadric, or of the first control point of a segment or a point.
constexpr u32 HIT_QUADRIC = 0x80000000;
constexpr u32 HIT_CURVE = 1 << 30;
constexpr u32 HIT_INDEX = HIT_CURVE - 1;

constexpr u32 PART_SMOOTH = 1 << 0;
constexpr u32 PART_UV = 1 << 1;
constexpr u32 PART_TANGENTS = 1 << 2;
constexpr u32 PART_COLORS = 1 << 3;
constexpr u32 PART_SECOND_UV = 1 << 4;
/// A quadric whose front is its inside.
constexpr u32 PART_FLIPPED = 1 << 5;
/// Its shadow edge follows its normals rather than its facets.
constexpr u32 PART_CURVED = 1 << 6;
/// It bounds a medium, and may touch another.
constexpr u32 PART_IN_CONTACT = 1 << 7;
/// An outline shell, which only camera rays meet.
constexpr u32 PART_OUTLINE = 1 << 8;
/// Three bits from here say which kinds of ray pass through it: bit i for the `RAY_` kind i.
constexpr u32 PART_HIDDEN_SHIFT = 9;
/// Ten bits from here hold its rank by volume, among the parts that bound a medium.
constexpr u32 PART_RANK_SHIFT = 12;
/// The form of curves, which are round lines without any of these.
constexpr u32 PART_POINTS = 1 << 24;
constexpr u32 PART_CUBIC = 1 << 25;
constexpr u32 PART_FLAT = 1 << 26;
/// Flat, and with normals.
constexpr u32 PART_ORIENTED = 1 << 27;
constexpr u32 PART_CURVE_FORM = PART_POINTS | PART_CUBIC | PART_FLAT | PART_ORIENTED;

/// A shadow ray, or a ray that gathers light for a diffuse surface.
constexpr u32 RAY_LIGHTING = 0;
constexpr u32 RAY_CAMERA = 1;
/// A ray that a glossy or smooth surface reflected or refracted.
constexpr u32 RAY_REFLECTION = 2;

/// A run of triangles, one quadric, or a set of curves or points, with one material.
struct alignas(16) Part {
    u32 material;
    u32 flags;
    /// The object id, unless the instance has one.
    u32 object;
    /// Added, wrapping, to a primitive's index to find its entry in `LightsView::of_primitive`.
    u32 light_offset;
};

/// Eight children with boxes quantised to a byte a plane (after Ylitie, Karras and Laine 2017,
/// "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs").
struct alignas(16) BvhNode {
    Stored<Vec3> origin;
    /// The lengths of 2^16 quantisation steps, which are powers of two: the top halves of the
    /// floats for x and, above that, y.
    u32 steps_xy;
    u32 first_child;
    u32 first_primitive;
    /// Bit 24 + i: child i is a node. Bit 8k + i: it holds more than k primitives.
    /// Primitives are stored in the order of these bits.
    u32 contents;
    float steps_z;
    /// For x, y and z in turn: each child's low plane and its high one.
    u32 planes[12];
};

/// Its material or its part lets some rays through.
constexpr u32 PRIMITIVE_MASKED = 1 << 0;
/// Camera rays pass through its back.
constexpr u32 PRIMITIVE_CULLED = 1 << 1;
/// How many of these flags a triangle can have.
constexpr u32 PRIMITIVE_FLAG_BITS = 2;
constexpr u32 PRIMITIVE_QUADRIC = 1 << 2;
constexpr u32 PRIMITIVE_INSTANCE = 1 << 3;
/// The entry is a `CurvePiece`.
constexpr u32 PRIMITIVE_CURVE = 1 << 4;

/// A leaf's entry. In place of a triangle's corners, an instance has its hull: a centre, the normal
/// of a slab, and then a sphere's radius and half of the slab's thickness.
struct alignas(16) BvhPrimitive {
    Stored<Vec3> a;
    u32 index;
    Stored<Vec3> b;
    u32 flags;
    Stored<Vec3> c;
    u32 padding;
};

/// Its segment has another before it, or after it, in the same curve.
constexpr u32 PIECE_JOINS_PREVIOUS = 1 << 5;
constexpr u32 PIECE_JOINS_NEXT = 1 << 6;
/// Its curve's ends have no caps.
constexpr u32 PIECE_OPEN = 1 << 7;
/// It holds a medium, so rays also hit it from within.
constexpr u32 PIECE_SOLID = 1 << 8;

/// A point, or a nearly straight piece of a curve's segment, in the place of a `BvhPrimitive`. All
/// of it lies within `reach` of the line from `start` to `end`.
struct alignas(16) CurvePiece {
    Stored<Vec3> start;
    /// Its segment's first control point.
    u32 index;
    Stored<Vec3> end;
    /// `PRIMITIVE_` and `PIECE_` flags, and those of `PART_CURVE_FORM`.
    u32 flags;
    float reach;
    /// Its number among its segment's equal pieces, and from bit 16 how many there are.
    u32 range;
    u32 padding[2];
};

/// What a child of the CPU's `WideNode` is, in its low bits. The others hold its index.
constexpr u32 WIDE_NODE = 1 << 0;
constexpr u32 WIDE_LEAF = 1 << 1;
/// An instance in the tree over the scene, and a quadric in a block's tree.
constexpr u32 WIDE_OTHER = 1 << 2;
constexpr u32 WIDE_KIND_BITS = 3;

/// The most levels that a traversal's stack has room for; the builder refuses deeper trees.
constexpr u32 BVH_STACK_SIZE = 48;

/// A deforming block during one of the equal parts of the time that the shutter is open. Each pair
/// holds its arrays at the start of that part and at the end.
struct alignas(16) Slice {
    /// Its boxes hold the primitives all the while.
    const void* nodes;
    const void* primitives[2];
    const Stored<Vertex>* vertices[2];
    const Stored<Vec4>* controls[2];
    /// How many slices the block has.
    u32 count;
    u32 padding;
};

/// Primitives that share one acceleration structure. OptiX leaves `nodes` null, and lists only
/// its custom primitives in `primitives`.
struct alignas(16) Block {
    /// On the GPU `BvhNode` and `BvhPrimitive`; on the CPU `WideNode` and `WideLeaf`.
    const void* nodes;
    const void* primitives;
    const Triangle* triangles;
    const Stored<Vertex>* vertices;
    /// Parts that have extras come first in a block, so these share the vertices' indices.
    const Stored<VertexExtra>* extras;
    const Stored<Quadric>* quadrics;
    /// The control points of curves and points, each a centre and a radius, and what goes with
    /// them. The extras hold a curve's own texture coordinates, and a ribbon's normal as the
    /// tangent.
    const Stored<Vec4>* controls;
    const ControlTag* control_tags;
    const Stored<VertexExtra>* control_extras;
    /// Null unless it deforms, in which case it is an instance's.
    const Slice* slices;
};

struct alignas(16) Instance {
    Stored<Affine> to_object;
    Stored<Affine> to_world;
    Block block;
    u32 first_part;
    /// 0 where the parts have their own.
    u32 object;
    /// Its `to_world` in `SceneView::keys`. It has no segments if it stands still.
    Stored<Track> track;
};

}  // namespace weft
