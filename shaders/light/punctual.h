// Point and spot lights.
#pragma once

#include "light/sample.h"

namespace weft {

CPU_OUTLINE LightSample sample_punctual(const Light& light, Vec3 from) {
    Vec3 offset = light.position - from;
    Real squared = length_squared(offset), distance = sqrtf(squared);
    Vec3 wi = offset / distance;
    Real strength = saturate(1 - square(square(distance * light.second.x))) / squared;
    Real cosine = clamp(-dot(wi, light.first), -1.0f, 1.0f);
    auto ramp = [&](Real x) { return saturate(x * light.second.y + light.second.z); };
    Bool linear = kind_of(light) == LIGHT_SPOT_LINEAR;
    if (any(linear)) strength *= select(linear, ramp(acosf(cosine)), 1);
    strength *= select(kind_of(light) == LIGHT_SPOT_SMOOTH, square(ramp(cosine)), 1);
    LightSample sample = {wi, distance * (1 - 64 * ROUNDING), light.radiance * strength,
                          SINGLE_DIRECTION};
    return select(squared > 0 && strength != 0, sample, LightSample::failed());
}

}  // namespace weft
