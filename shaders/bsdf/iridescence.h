// Interference in a thin film (Belcour and Barla 2017, "A Practical Extension to Microfacet Theory
// for the Modeling of Varying Iridescence"), simplified as KHR_materials_iridescence specifies.
#pragma once

#include "bsdf/fresnel.h"

namespace weft {

/// The colour of the fringe between two waves whose paths differ by this many nanometres: the
/// Fourier transform of Gaussians fitted to the eye's sensitivity.
INLINE Rgb fringe_color(Real path_difference) {
    Real phase = 2 * PI * 1e-3f * path_difference;
    // The centre and the variance are of wave numbers, per micrometre.
    auto band = [&](Real area, Real centre, Real variance) {
        return area * cosf(centre * phase) * expf(-variance * phase * phase);
    };
    Vec3 cie = {band(0.84659f, 1.6810f, 4.3278e-3f) + band(0.15387f, 2.2399f, 4.5282e-3f),
                band(1.00022f, 1.7953f, 9.3046e-3f), band(1.00112f, 2.2084f, 6.6121e-3f)};
    return {dot(cie, {3.2404542f, -1.5371385f, -0.4985314f}),
            dot(cie, {-0.9692660f, 1.8760108f, 0.0415560f}),
            dot(cie, {0.0556434f, -0.2040259f, 1.0572252f})};
}

/// The reflectance of a film over a base that reflects `base` head-on. `ior` is at least 1.
OUTLINE Rgb film_reflectance(Rgb base, Real cosine, Real ior, Real nanometres) {
    Real within = safe_sqrt(1 - (1 - cosine * cosine) / square(ior));
    Real top = lerp(head_on_reflectance(ior), 1.0f, schlick_weight(cosine));
    Real path_difference = 2 * ior * nanometres * within;
    Rgb first = fringe_color(path_difference), second = fringe_color(2 * path_difference);
    auto channel = [&](Real head_on, Real first_fringe, Real second_fringe) {
        Real amplitude = sqrtf(clamp(head_on, 0.0f, 0.9999f));
        Real base_ior = (1 + amplitude) / (1 - amplitude);
        Real bottom = lerp(head_on_reflectance(base_ior / ior), 1.0f, schlick_weight(within));
        Real round_trip = clamp(top * bottom, 1e-5f, 0.9999f);
        Real returned = square(1 - top) * bottom / (1 - round_trip);
        // Reflection at a denser medium turns the wave over.
        Real step = copysignf(sqrtf(round_trip), ior - base_ior);
        Real fringes = 2 * (returned + top - 1) * step * (first_fringe + step * second_fringe);
        return saturate(top + returned + fringes);
    };
    return {channel(base.x, first.x, second.x), channel(base.y, first.y, second.y),
            channel(base.z, first.z, second.z)};
}

}  // namespace weft
