// What sampling any light gives.
#pragma once

#include "bsdf/contract.h"

namespace weft {

struct LightSample {
    /// Towards the light.
    Vec3 wi;
    /// How far a shadow ray may go without meeting the light itself.
    float reach;
    /// Radiance ÷ density.
    Rgb weight;
    /// By solid angle: 0 when the sample failed, and `SINGLE_DIRECTION` where no ray can hit it.
    float pdf;

    static INLINE LightSample failed() { return {{0, 0, 1}, 0, {0, 0, 0}, 0}; }

    /// Accounts for the probability with which the light was picked.
    INLINE LightSample picked_with(float probability) const {
        return {wi, reach, weight / probability, pdf == SINGLE_DIRECTION ? pdf : pdf * probability};
    }
};

/// What a ray finds of a light, and the density with which sampling lights would have found it.
struct Emission {
    Rgb radiance;
    float pdf;
};

}  // namespace weft
