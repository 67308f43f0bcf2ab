// Lights as the shaders read them.
#pragma once

#include "abi/material.h"

namespace weft {

constexpr u32 LIGHT_TRIANGLE = 0;
/// Two triangles that together form one.
constexpr u32 LIGHT_PARALLELOGRAM = 1;
/// A true sphere that shines outwards, sampled by solid angle.
constexpr u32 LIGHT_SPHERE = 2;
/// Any other quadric, sampled by area.
constexpr u32 LIGHT_QUADRIC = 3;
constexpr u32 LIGHT_POINT = 4;
constexpr u32 LIGHT_SPOT_LINEAR = 5;
constexpr u32 LIGHT_SPOT_SMOOTH = 6;

constexpr u32 LIGHT_TWO_SIDED = 1 << 0;
/// Its radiance is read from its material at each point.
constexpr u32 LIGHT_VARIES = 1 << 1;
constexpr u32 LIGHT_FLIPPED = 1 << 2;

/// A light at a finite distance.
///
/// | kind | `first` | `second` |
/// |---|---|---|
/// | flat | an edge | the next edge, counter-clockwise |
/// | sphere | x: radius | |
/// | point, spot | direction | x: 1 ÷ range; y, z: scale and offset of the falloff's ramp |
struct alignas(16) Light {
    Vec3 position;
    u16 kind;
    u16 flags;
    Vec3 first;
    /// Its leaf in the light tree.
    u32 node;
    Vec3 second;
    u32 material;
    /// Or, for points and spots, intensity.
    Vec3 radiance;
    /// Its entry in `quadrics`, or its first of three in `uvs`.
    u32 detail;
};

constexpr u32 LIGHT_NODE_LEAF = 0x80000000;

/// Bounds on where a cluster of lights is and where it shines.
struct alignas(16) LightNode {
    Vec3 center;
    float radius_squared;
    Vec3 axis;
    /// All normals lie within this angle of the axis.
    float cos_spread;
    /// The most intensity, summed over the lights.
    float intensity;
    /// Light leaves within this angle of a normal.
    float cos_emission;
    /// The first of two adjacent children, at an odd index, or `LIGHT_NODE_LEAF` and a light.
    u32 child;
    u32 parent;
};

struct alignas(16) Sun {
    /// Towards the sun.
    Vec3 direction;
    /// 1 − cos of its angular radius; 0 for a sharp one.
    float cap_height;
    Vec3 irradiance;
    /// Of picking it among all lights.
    float probability;
};

/// One entry of a piecewise constant distribution.
struct CdfEntry {
    float cumulative;
    /// The cell that holds the probability `index ÷ cells`: where a search starts.
    u32 guide;
};

struct alignas(16) EnvironmentView {
    Affine to_map;
    /// `(columns + 1) × (rows + 1)` corners of bilinear cells: radiance, and sampling density over
    /// the map's unit square. Null for a constant environment.
    const Vec4* corners;
    /// `rows + 1` entries over the rows, then `columns + 1` for each row.
    const CdfEntry* cdf;
    u32 columns;
    u32 rows;
    /// The cell coordinate of v is `v × row_scale + row_offset`.
    float row_scale;
    float row_offset;
    Vec3 radiance;
    /// Of picking it among all lights.
    float probability;
    Vec3 backdrop;
    u32 has_backdrop;
};

struct alignas(16) LightsView {
    EnvironmentView environment;
    const Light* lights;
    const LightNode* nodes;
    /// The light that an emitting primitive belongs to, or `NONE`.
    const u32* of_primitive;
    const Quadric* quadrics;
    const Vec2* uvs;
    const Sun* suns;
    u32 sun_count;
    /// Of picking one of `lights`.
    float local_probability;
    u32 padding[2];
};

}  // namespace weft
