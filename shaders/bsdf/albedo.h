// Reading the tables of how much light a lobe scatters.
#pragma once

#include "abi/material.h"

namespace weft {

/// Two neighbouring entries along one axis of a table.
struct TableSpan {
    Word first;
    /// Of the second.
    Real weight;

    static INLINE TableSpan at(Real x, u32 size) {
        x = saturate(x) * float(size - 1);
        Word first = min(Word(x), size - 2);
        return {first, x - Real(first)};
    }
};

INLINE const Stored<Vec4>* albedo_table(const float* tables, u32 start) {
    return reinterpret_cast<const Stored<Vec4>*>(tables + start);
}

/// For GGX facets, the entries are the shares of light that leave after one bounce if every facet
/// reflects (x) or every facet that can transmits (z), and the same with each facet counted by its
/// Schlick weight (y, w). For sheen, x is the albedo.
CPU_OUTLINE Vec4 read_albedo(const Stored<Vec4>* table, u32 size, Real cosine, Real roughness,
                             Word start = 0u) {
    TableSpan x = TableSpan::at(safe_sqrt(cosine), size), y = TableSpan::at(roughness, size);
    Word corner = start + y.first * size + x.first;
    auto entry = [&](u32 offset) { return gather(table + offset, corner); };
    return lerp(lerp(entry(0), entry(1), x.weight), lerp(entry(size), entry(size + 1), x.weight),
                y.weight);
}

/// `wo` is in the frame whose x axis is the rougher direction.
OUTLINE Vec4 read_anisotropic_albedo(const Stored<Vec4>* stack, Vec3 wo, Real roughness,
                                     Real strength) {
    Real sine = fabsf(wo.y) * inverse_sqrt(max(wo.x * wo.x + wo.y * wo.y, 1e-20f));
    TableSpan azimuth = TableSpan::at(sine, ANISOTROPY_AZIMUTHS);
    TableSpan level = TableSpan::at(strength, ANISOTROPY_STRENGTHS);
    Vec4 sum = {};
    ROLLED for (u32 corner = 0; corner < 4; ++corner) {
        u32 i = corner & 1, j = corner >> 1;
        Word index = (level.first + j) * ANISOTROPY_AZIMUTHS + azimuth.first + i;
        Word start = index * COARSE_TABLE_SIZE * COARSE_TABLE_SIZE;
        Real weight =
            (i ? azimuth.weight : 1 - azimuth.weight) * (j ? level.weight : 1 - level.weight);
        sum = sum + read_albedo(stack, COARSE_TABLE_SIZE, wo.z, roughness, start) * weight;
    }
    return sum;
}

}  // namespace weft
