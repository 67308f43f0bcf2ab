// The filter's guides: what tells two pixels apart before their light is looked at.
#pragma once

#include "abi/post.h"
#include "film/tiles.h"

namespace weft {

/// The depth of a pixel that takes no part: so far from all others that it gets no weight.
constexpr float LEFT_OUT = 1e10f;

// A difference of this much lowers a neighbour's weight to about a third.
/// Between normals, squared: about 17°.
constexpr float NORMAL_TOLERANCE = 0.085f;
/// Between the square roots of albedos, squared.
constexpr float ALBEDO_TOLERANCE = 0.05f;
/// Between depths, in stops, on top of what the surface's slope explains.
constexpr float DEPTH_TOLERANCE = 0.01f;

struct Guide {
    Vec3 normal;
    /// About the square root of the albedo.
    float lightness;
    /// The base-2 logarithm of the distance, and how much that changes from pixel to pixel.
    float depth;
    float slope;
    /// The variance of `normal`, which edges, glass and a lens make noisy.
    float doubt;
};

/// Keeps the top 16 bits of each float. A whole guide is then one load, and unpacks with shifts.
INLINE u32 pack_pair(float high, float low) {
    return ((bits_of(high) + 0x8000) & 0xFFFF0000u) | (bits_of(low) + 0x8000) >> 16;
}

INLINE PackedGuide pack_guide(const Guide& guide) {
    return {{pack_pair(guide.normal.x, guide.normal.y), pack_pair(guide.normal.z, guide.lightness),
             pack_pair(guide.slope, guide.doubt)},
            guide.depth};
}

INLINE Guide unpack_guide(const PackedGuide& packed) {
    auto high = [&](u32 word) { return float_of(packed.words[word] & 0xFFFF0000u); };
    auto low = [&](u32 word) { return float_of(packed.words[word] << 16); };
    return {{high(0), low(0), high(1)}, low(1), packed.depth, high(2), low(2)};
}

/// About e^−x, and 0 from 4 on and for a NaN.
INLINE float falloff(float x) { return square(square(max(1 - 0.25f * x, 0.0f))); }

/// `each_neighbour`, which without `NearEdge` takes all of the disk to lie in the picture.
template <i32 Radius, bool NearEdge, class Visit>
INLINE void visit_disk(const SnapshotView& snapshot, PixelPosition at, u32 step, Visit visit) {
    UNROLL for (i32 down = -Radius; down <= Radius; ++down) {
        u32 y = at.y + u32(down) * step;
        UNROLL for (i32 across = -Radius; across <= Radius; ++across) {
            u32 x = at.x + u32(across) * step;
            i32 spread = across * across + down * down;
            if (spread == 0 || spread > Radius * Radius + 1) continue;
            if (NearEdge && (x >= snapshot.width || y >= snapshot.height)) continue;
            visit(y * snapshot.width + x, spread);
        }
    }
}

/// Calls `visit(index, spread)` for the pixels of a disk around this one, without itself. They lie
/// `step` pixels apart; `spread` is the squared distance in steps.
template <i32 Radius, class Visit>
INLINE void each_neighbour(const SnapshotView& snapshot, PixelPosition at, u32 step, Visit visit) {
    // With no branch between them, a GPU waits for many taps at once.
    u32 reach = Radius * step;
    if (WEFT_GPU && min(at.x, at.y) >= reach && at.x + reach < snapshot.width &&
        at.y + reach < snapshot.height)
        return visit_disk<Radius, false>(snapshot, at, step, visit);
    visit_disk<Radius, true>(snapshot, at, step, visit);
}

/// The guide of a pixel that takes part.
INLINE Guide guide_at(const SnapshotView& snapshot, PixelPosition at, Rgb albedo) {
    auto depth_at = [&](u32 x, u32 y) {
        bool inside = x < snapshot.width && y < snapshot.height;
        float distance = inside ? snapshot.normal[y * snapshot.width + x].w : 0;
        return distance > 0 ? log2f(distance) : LEFT_OUT;
    };
    u32 index = at.y * snapshot.width + at.x;
    Vec3 normal = xyz(snapshot.normal[index]);
    float depth = depth_at(at.x, at.y);
    // Of the two sides, the gentler one is on the pixel's own surface.
    auto gentler = [&](float a, float b) {
        return min(min(fabsf(a - depth), fabsf(b - depth)), 1.0f);
    };
    float slope = gentler(depth_at(at.x - 1, at.y), depth_at(at.x + 1, at.y)) +
                  gentler(depth_at(at.x, at.y - 1), depth_at(at.x, at.y + 1));
    // Unit normals that disagree have a shorter mean.
    float doubt =
        max(1 - length_squared(normal), 0.0f) / max(fabsf(snapshot.details[index].x), 1.0f);
    // A lamp's albedo is clipped at 1. This sets it well apart from a white wall around it.
    float lamp = max_component(albedo) > 0.999f ? 0.5f : 0;
    return {normal, sqrtf(luminance(albedo) + 0.05f) + lamp, depth, slope, doubt};
}

/// Measures how unlike one pixel's surface the surfaces of its neighbours are.
struct Likeness {
    Guide own;
    float normal_weight, depth_weight;

    INLINE Likeness(const PackedGuide& packed, u32 step) : own(unpack_guide(packed)) {
        normal_weight = 1 / (NORMAL_TOLERANCE + 4 * own.doubt);
        depth_weight = 1 / square(DEPTH_TOLERANCE + 1.5f * own.slope * float(step));
    }

    INLINE bool takes_part() const { return own.depth != LEFT_OUT; }

    INLINE float distance_to(const PackedGuide& packed) const {
        Guide other = unpack_guide(packed);
        return length_squared(other.normal - own.normal) * normal_weight +
               square(other.lightness - own.lightness) * (1 / ALBEDO_TOLERANCE) +
               square(other.depth - own.depth) * depth_weight;
    }
};

}  // namespace weft
