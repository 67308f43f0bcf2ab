// Point and spot lights.
#pragma once

#include "abi/light.h"
#include "light/sample.h"

namespace weft {

INLINE LightSample sample_punctual(const Light& light, Vec3 from) {
    Vec3 offset = light.position - from;
    float squared = length_squared(offset), distance = sqrtf(squared);
    if (!(squared > 0)) return LightSample::failed();
    Vec3 wi = offset / distance;
    float strength = saturate(1 - square(square(distance * light.second.x))) / squared;
    float cosine = clamp(-dot(wi, light.first), -1.0f, 1.0f);
    if (light.kind == LIGHT_SPOT_LINEAR) {
        strength *= saturate(acosf(cosine) * light.second.y + light.second.z);
    } else if (light.kind == LIGHT_SPOT_SMOOTH) {
        strength *= square(saturate(cosine * light.second.y + light.second.z));
    }
    if (strength == 0) return LightSample::failed();
    return {wi, distance * (1 - 64 * ROUNDING), light.radiance * strength, SINGLE_DIRECTION};
}

}  // namespace weft
