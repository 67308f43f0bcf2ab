// Reading the tables of how much light a lobe scatters.
#pragma once

#include "abi/material.h"

namespace weft {

/// Two neighbouring entries along one axis of a table.
struct TableSpan {
    u32 first;
    /// Of the second.
    float weight;

    static INLINE TableSpan at(float x, u32 size) {
        x = saturate(x) * float(size - 1);
        u32 first = min(u32(x), size - 2);
        return {first, x - float(first)};
    }
};

INLINE const Vec4* albedo_table(const float* tables, u32 start) {
    return reinterpret_cast<const Vec4*>(tables + start);
}

/// For GGX facets, the entries are the shares of light that leave after one bounce if every facet
/// reflects (x) or every facet that can transmits (z), and the same with each facet counted by its
/// Schlick weight (y, w). For sheen, x is the albedo.
INLINE Vec4 read_albedo(const Vec4* table, u32 size, float cosine, float roughness) {
    TableSpan x = TableSpan::at(safe_sqrt(cosine), size), y = TableSpan::at(roughness, size);
    const Vec4* row = table + y.first * size + x.first;
    return lerp(lerp(load(row), load(row + 1), x.weight),
                lerp(load(row + size), load(row + size + 1), x.weight), y.weight);
}

/// `wo` is in the frame whose x axis is the rougher direction.
OUTLINE Vec4 read_anisotropic_albedo(const Vec4* stack, Vec3 wo, float roughness, float strength) {
    float sine = fabsf(wo.y) * inverse_sqrt(max(wo.x * wo.x + wo.y * wo.y, 1e-20f));
    TableSpan azimuth = TableSpan::at(sine, ANISOTROPY_AZIMUTHS);
    TableSpan level = TableSpan::at(strength, ANISOTROPY_STRENGTHS);
    Vec4 sum = {};
    ROLLED for (u32 corner = 0; corner < 4; ++corner) {
        u32 i = corner & 1, j = corner >> 1;
        u32 index = (level.first + j) * ANISOTROPY_AZIMUTHS + azimuth.first + i;
        const Vec4* table = stack + index * COARSE_TABLE_SIZE * COARSE_TABLE_SIZE;
        float weight =
            (i ? azimuth.weight : 1 - azimuth.weight) * (j ? level.weight : 1 - level.weight);
        sum = sum + read_albedo(table, COARSE_TABLE_SIZE, wo.z, roughness) * weight;
    }
    return sum;
}

}  // namespace weft
