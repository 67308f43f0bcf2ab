// Behind an alpha-blended pane, pixels differ by how many of their samples met it. The albedo has
// that grain too, so smoothing the light leaves it. It shows as an uneven distance, with guides
// that differ by about what one sample would change. Such neighbours are averaged.
#pragma once

#include "post/filter.h"

namespace weft {

/// Surfaces count as mixed if their distances differ by about this share.
constexpr float MIXED_DISTANCE = 0.05f;
/// These lower a neighbour's weight to about a third: the squared difference of the guides, in
/// samples, and that of the light, in variances.
constexpr float MIXED_GUIDE_TOLERANCE = 5;
constexpr float MIXED_LIGHT_TOLERANCE = 2;
/// The most weight that an adjacent pixel has.
constexpr float MIXED_WEIGHT = 0.5f;

struct SmoothedPixel {
    Rgb light, tint;
    /// As in `SnapshotView::normal`.
    Vec4 geometry;
};

struct MixedPixel {
    SmoothedPixel own;
    float count, variance;
    /// Of the neighbours' weighted light; w: of their weights.
    Vec4 sum = {0, 0, 0, 0};
    /// The Laplacian of the distance, which a plane does not have.
    float unevenness = 0;

    INLINE void add(const SmoothedPixel& other, i32 spread) {
        unevenness += other.geometry.w - own.geometry.w;
        float guides = length_squared(other.tint - own.tint) +
                       length_squared(xyz(other.geometry) - xyz(own.geometry));
        float contrast =
            square(luminance(other.light - own.light)) / (max(variance, 0.0f) + LEAST_VARIANCE);
        float weight = falloff(guides * square(count) * (1 / MIXED_GUIDE_TOLERANCE) +
                               contrast * (1 / MIXED_LIGHT_TOLERANCE));
        sum = sum + with_w(other.light, 1) * (weight * MIXED_WEIGHT / float(spread));
    }

    /// As much of `sum` as the pixel takes.
    INLINE Vec4 borrowed() const {
        return sum * (1 - falloff(square(unevenness * count / (MIXED_DISTANCE * own.geometry.w))));
    }
};

}  // namespace weft
