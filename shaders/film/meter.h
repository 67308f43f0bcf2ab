// Finding an exposure from a histogram of luminance.
#pragma once

#include "abi/film.h"
#include "platform/counters.h"

namespace weft {

/// Bins are half a stop wide, and centred on a luminance of 1. Black is left out.
INLINE void meter_luminance(u32* bins, float luminance) {
    if (!(luminance > 1e-9f)) return;
    count_into(bins, u32(clamp(2 * log2f(luminance) + METER_BINS / 2, 0.0f, METER_BINS - 1.0f)));
}

/// The factor that brings the picture to middle grey. It averages stops from the median to the 97th
/// percentile, so that neither shadows nor lamps decide.
INLINE float metered_exposure(const u32* bins) {
    float total = 0;
    for (u32 i = 0; i < METER_BINS; ++i) total += float(bins[i]);
    if (total == 0) return 1;
    float low = 0.5f * total, high = 0.97f * total, seen = 0, stops = 0;
    for (u32 i = 0; i < METER_BINS; ++i) {
        float within = clamp(seen + float(bins[i]), low, high) - clamp(seen, low, high);
        stops += within * (float(i) + 0.5f - METER_BINS / 2) / 2;
        seen += float(bins[i]);
    }
    // The brighter half of a well-exposed picture lies about half a stop above middle grey.
    return 0.25f * exp2f(-stops / (high - low));
}

}  // namespace weft
