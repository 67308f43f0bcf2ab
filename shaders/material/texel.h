// Reading and filtering one picture or checker.
#pragma once

#include "geometry/surface.h"

namespace weft {

/// `SceneView::tables` starts with the linear value of each sRGB byte.
INLINE Vec4 read_texel(const Texture& texture, const float* tables, Word x, Word y) {
    Word index = y * texture.width + x;
    bool srgb = texture.flags & TEXTURE_SRGB;
    if (texture.format == TEXELS_BYTES) {
        Word texel = gather(static_cast<const u32*>(texture.texels), index);
        Word r = texel & 255, g = texel >> 8 & 255, b = texel >> 16 & 255;
        Real alpha = Real(texel >> 24) * (1.0f / 255);
        if (srgb) return {gather(tables, r), gather(tables, g), gather(tables, b), alpha};
        return with_w(Vec3{Real(r), Real(g), Real(b)} * (1.0f / 255), alpha);
    }
    if (texture.format == TEXELS_FLOATS)
        return gather(static_cast<const Stored<Vec4>*>(texture.texels), index);
    const u32* pairs = static_cast<const u32*>(texture.texels);
    auto channel = [&](u32 i) {
        Real value =
            Real(gather(pairs + i / 2, 2 * index) >> 16 * (i % 2) & 65535) * (1.0f / 65535);
        if (!srgb || i == 3) return value;
        return select(value <= 0.04045f, value / 12.92f, powf((value + 0.055f) / 1.055f, 2.4f));
    };
    return {channel(0), channel(1), channel(2), channel(3)};
}

/// The two texels around a coordinate, and the weight of the second.
struct TexelSpan {
    Word first, second;
    Real weight;
    /// How fast the weight changes with the coordinate.
    Real slope;
};

INLINE TexelSpan texel_span(Real u, u32 size, u32 wrap, bool nearest) {
    Real slope = float(size);
    if (wrap == WRAP_REPEAT) u -= round_down(u);
    if (wrap == WRAP_MIRROR) {
        u -= 2 * round_down(u / 2 + 0.5f);
        slope = copysignf(slope, u);
        u = fabsf(u);
    }
    // Saturating also turns a NaN into a texel that exists.
    Real x = saturate(u) * float(size) + (nearest ? 1.0f : 0.5f);
    Word second = Word(x);
    u32 last = size - 1;
    bool repeats = wrap == WRAP_REPEAT;
    return {select(second == 0, Word(repeats ? last : 0), min(second - 1, last)),
            select(second > last, Word(repeats ? 0 : last), second), nearest ? 0 : x - Real(second),
            nearest ? 0 : slope};
}

/// The four texels around a point.
struct TexelQuad {
    TexelSpan x, y;
    Vec4 top_left, top_right, bottom_left, bottom_right;

    static INLINE TexelQuad around(const Texture& texture, const float* tables, Vec2 uv) {
        bool nearest = texture.flags & TEXTURE_NEAREST;
        TexelSpan x = texel_span(uv.x, texture.width, texture.wrap_u, nearest);
        TexelSpan y = texel_span(uv.y, texture.height, texture.wrap_v, nearest);
        if (texture.format == TEXELS_BYTES) {
            const u32* texels = static_cast<const u32*>(texture.texels);
            expect_gather(texels, y.second * texture.width + x.first);
        }
        return {x,
                y,
                read_texel(texture, tables, x.first, y.first),
                read_texel(texture, tables, x.second, y.first),
                read_texel(texture, tables, x.first, y.second),
                read_texel(texture, tables, x.second, y.second)};
    }

    INLINE Vec4 value() const {
        return lerp(lerp(top_left, top_right, x.weight), lerp(bottom_left, bottom_right, x.weight),
                    y.weight);
    }
    /// How the value changes with each of the two weights.
    INLINE Vec4 across() const {
        return lerp(top_right - top_left, bottom_right - bottom_left, y.weight);
    }
    INLINE Vec4 down() const {
        return lerp(bottom_left - top_left, bottom_right - top_right, x.weight);
    }
};

INLINE Vec2 pattern_uv(const Texture& texture, Vec2 first_uv, Vec2 second_uv) {
    Vec2 uv = texture.flags & TEXTURE_SECOND_UV ? second_uv : first_uv;
    return {dot(texture.u_row, {uv.x, uv.y, 1}), dot(texture.v_row, {uv.x, uv.y, 1})};
}

/// Out of line, because a material may have a dozen inputs.
OUTLINE Vec4 filter_texture(const Texture* source, const float* tables, Vec2 first_uv,
                            Vec2 second_uv) {
    const Texture& texture = load(source);
    Vec2 uv = pattern_uv(texture, first_uv, second_uv);
    if (texture.format == TEXELS_CHECKER) {
        Bool odd = (uv.x - round_down(uv.x) > 0.5f) != (uv.y - round_down(uv.y) > 0.5f);
        return gather(static_cast<const Stored<Vec4>*>(texture.texels),
                      select(odd, Word(1), Word(0)));
    }
    return TexelQuad::around(texture, tables, uv).value();
}

}  // namespace weft
