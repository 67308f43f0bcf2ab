// The environment: a constant, or an equirectangular map sampled where it is bright.
#pragma once

#include "abi/light.h"
#include "geometry/affine.h"
#include "light/sample.h"
#include "math/frame.h"
#include "sampling/cdf.h"
#include "sampling/warp.h"

namespace weft {

/// The corners of one bilinear cell of the map.
struct MapCell {
    Vec4 top_left, top_right, bottom_left, bottom_right;

    /// Of the top left corner.
    static INLINE Word index_of(const EnvironmentView& map, Word column, Word row) {
        return row * (map.columns + 1) + column;
    }

    static INLINE MapCell at(const EnvironmentView& map, Word column, Word row) {
        Word index = index_of(map, column, row);
        auto corner = [&](u32 offset) { return gather(map.corners + offset, index); };
        return {corner(0), corner(1), corner(map.columns + 1), corner(map.columns + 2)};
    }

    static INLINE void expect(const EnvironmentView& map, Word column, Word row) {
        Word index = index_of(map, column, row);
        expect_gather(map.corners, index);
        expect_gather(map.corners + map.columns + 1, index);
    }

    INLINE Emission emission(const EnvironmentView& map, Vec2 within, Real sin_theta) const {
        Vec4 value = lerp(lerp(top_left, top_right, within.x),
                          lerp(bottom_left, bottom_right, within.x), within.y);
        return {xyz(value) * map.radiance, value.w / (2 * PI * PI * max(sin_theta, 1e-6f))};
    }
};

/// A constant environment is sampled by the cosine to `normal`, or evenly if that is zero.
INLINE Real constant_pdf(Vec3 normal, Vec3 direction) {
    return select(length_squared(normal) == 0, INV_PI / 4,
                  max(dot(normal, direction), 0.0f) * INV_PI);
}

INLINE Emission environment_emission(const EnvironmentView& map, Vec3 normal, Vec3 direction) {
    if (!map.corners) return {map.radiance, constant_pdf(normal, direction)};
    Vec3 d = transform_vector(map.to_map, direction);
    Real sin_theta = sqrtf(d.x * d.x + d.z * d.z);
    Real x = turns_to(-d.z, d.x) * float(map.columns) - 0.5f;
    x = max(select(x < 0, x + float(map.columns), x), 0.0f);
    Real y = max(atan2f(sin_theta, d.y) * INV_PI * map.row_scale + map.row_offset, 0.0f);
    Word column = min(Word(x), map.columns - 1), row = min(Word(y), map.rows - 1);
    Vec2 within = {saturate(x - Real(column)), saturate(y - Real(row))};
    return MapCell::at(map, column, row).emission(map, within, sin_theta);
}

CPU_OUTLINE LightSample sample_environment(const EnvironmentView& map, Vec3 normal, Vec2 u) {
    Vec3 wi;
    Emission found;
    if (map.corners) {
        Word row = sample_cdf(map.cdf, 0u, map.rows, u.y);
        Word first = map.rows + 1 + row * (map.columns + 1);
        MapCell::expect(map, guess_cell(map.cdf, first, map.columns, u.x), row);
        Word column = sample_cdf(map.cdf, first, map.columns, u.x);
        MapCell cell = MapCell::at(map, column, row);
        Real y = sample_linear(u.y, cell.top_left.w + cell.top_right.w,
                               cell.bottom_left.w + cell.bottom_right.w);
        Real x = sample_linear(u.x, lerp(cell.top_left.w, cell.bottom_left.w, y),
                               lerp(cell.top_right.w, cell.bottom_right.w, y));
        Real v = (Real(row) + y - map.row_offset) / map.row_scale;
        Real turns = (Real(column) + x + 0.5f) / float(map.columns);
        Vec2 around = on_circle(select(turns > 1, turns - 1, turns)), down = on_circle(v / 2);
        wi = transform_transposed(map.to_map, {around.y * down.y, down.x, -around.x * down.y});
        found = cell.emission(map, {x, y}, down.y);
        found.pdf = select(v < 0 || v > 1, 0, found.pdf);
    } else {
        wi = branch(
            length_squared(normal) == 0, [&] { return sample_cap(u, 2); },
            [&] { return Frame::around(normal).to_world(sample_cosine_hemisphere(u)); });
        found = {map.radiance, constant_pdf(normal, wi)};
    }
    return select(found.pdf > 0, {wi, FAR_AWAY, found.radiance / found.pdf, found.pdf},
                  LightSample::failed());
}

}  // namespace weft
