// Far discs of light.
#pragma once

#include "abi/light.h"
#include "light/sample.h"
#include "math/frame.h"
#include "sampling/warp.h"

namespace weft {

/// Within the disc. Its radiance gives the irradiance on a surface that faces it.
INLINE Emission sun_disc(const Sun& sun) {
    Real height = sun.cap_height;
    return {sun.irradiance / (PI * height * (2 - height)), 1 / (2 * PI * height)};
}

INLINE Emission sun_emission(const Sun& sun, Vec3 direction) {
    // The chord keeps its precision where the cosine of a small angle would not.
    Bool within = length_squared(direction - sun.direction) < 2 * sun.cap_height;
    return select(within, sun_disc(sun), {});
}

/// All paths must sample the same sun.
CPU_OUTLINE LightSample sample_sun(const Sun& sun, Vec2 u) {
    if (all(sun.cap_height == 0))
        return {sun.direction, FAR_AWAY, sun.irradiance, SINGLE_DIRECTION};
    Emission disc = sun_disc(sun);
    Vec3 wi = Frame::around(sun.direction).to_world(sample_cap(u, sun.cap_height));
    return {wi, FAR_AWAY, disc.radiance / disc.pdf, disc.pdf};
}

}  // namespace weft
