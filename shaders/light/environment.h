// The environment: a constant, or an equirectangular map sampled in proportion to its brightness.
#pragma once

#include "abi/light.h"
#include "light/sample.h"
#include "math/affine.h"
#include "math/frame.h"
#include "sampling/warp.h"

namespace weft {

/// Picks one of `cells` with `u`, and stretches `u` back over [0, 1).
INLINE u32 sample_cdf(const CdfEntry* cdf, u32 cells, float& u) {
    u32 bucket = min(u32(u * float(cells)), cells - 1);
    u32 low = cdf[bucket].guide, high = cdf[bucket + 1].guide;
    while (low < high) {
        u32 middle = (low + high + 1) / 2;
        if (cdf[middle].cumulative <= u) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    float start = cdf[low].cumulative;
    u = clamp((u - start) / (cdf[low + 1].cumulative - start), 0.0f, BELOW_ONE);
    return low;
}

/// The corners of one bilinear cell of the map.
struct MapCell {
    Vec4 top_left, top_right, bottom_left, bottom_right;

    static INLINE MapCell at(const EnvironmentView& map, u32 column, u32 row) {
        const Vec4* top = map.corners + row * (map.columns + 1) + column;
        const Vec4* bottom = top + map.columns + 1;
        return {load(top), load(top + 1), load(bottom), load(bottom + 1)};
    }

    INLINE Emission emission(const EnvironmentView& map, Vec2 within, float sin_theta) const {
        Vec4 value = lerp(lerp(top_left, top_right, within.x),
                          lerp(bottom_left, bottom_right, within.x), within.y);
        return {xyz(value) * map.radiance, value.w / (2 * PI * PI * max(sin_theta, 1e-6f))};
    }
};

/// A constant environment is sampled by the cosine to `normal`, or evenly if that is zero.
INLINE float constant_pdf(Vec3 normal, Vec3 direction) {
    return length_squared(normal) == 0 ? INV_PI / 4 : max(dot(normal, direction), 0.0f) * INV_PI;
}

INLINE Emission environment_emission(const EnvironmentView& map, Vec3 normal, Vec3 direction) {
    if (!map.corners) return {map.radiance, constant_pdf(normal, direction)};
    Vec3 d = transform_vector(map.to_map, direction);
    float sin_theta = sqrtf(d.x * d.x + d.z * d.z);
    float x = turns_to(-d.z, d.x) * float(map.columns) - 0.5f;
    x = max(x < 0 ? x + float(map.columns) : x, 0.0f);
    float y = max(atan2f(sin_theta, d.y) * INV_PI * map.row_scale + map.row_offset, 0.0f);
    u32 column = min(u32(x), map.columns - 1), row = min(u32(y), map.rows - 1);
    Vec2 within = {saturate(x - float(column)), saturate(y - float(row))};
    return MapCell::at(map, column, row).emission(map, within, sin_theta);
}

INLINE LightSample sample_environment(const EnvironmentView& map, Vec3 normal, Vec2 u) {
    Vec3 wi;
    Emission found;
    if (map.corners) {
        u32 row = sample_cdf(map.cdf, map.rows, u.y);
        u32 column = sample_cdf(map.cdf + map.rows + 1 + row * (map.columns + 1), map.columns, u.x);
        MapCell cell = MapCell::at(map, column, row);
        float y = sample_linear(u.y, cell.top_left.w + cell.top_right.w,
                                cell.bottom_left.w + cell.bottom_right.w);
        float x = sample_linear(u.x, lerp(cell.top_left.w, cell.bottom_left.w, y),
                                lerp(cell.top_right.w, cell.bottom_right.w, y));
        float v = (float(row) + y - map.row_offset) / map.row_scale;
        if (v < 0 || v > 1) return LightSample::failed();
        float turns = (float(column) + x + 0.5f) / float(map.columns);
        Vec2 around = on_circle(turns > 1 ? turns - 1 : turns), down = on_circle(v / 2);
        wi = transform_transposed(map.to_map, {around.y * down.y, down.x, -around.x * down.y});
        found = cell.emission(map, {x, y}, down.y);
    } else {
        wi = length_squared(normal) == 0
                 ? sample_cap(u, 2)
                 : Frame::around(normal).to_world(sample_cosine_hemisphere(u));
        found = {map.radiance, constant_pdf(normal, wi)};
    }
    if (!(found.pdf > 0)) return LightSample::failed();
    return {wi, FAR_AWAY, found.radiance / found.pdf, found.pdf};
}

}  // namespace weft
