// Reflection and refraction at a smooth boundary. `eta` is the far side's index over the near's.
#pragma once

#include "math/vector.h"

namespace weft {

struct Refraction {
    float reflectance;
    /// The cosine of the refracted ray; 0 under total internal reflection.
    float cosine;
};

INLINE Refraction fresnel_dielectric(float cosine, float eta) {
    float beyond_squared = 1 - (1 - cosine * cosine) / (eta * eta);
    if (beyond_squared <= 0) return {1, 0};
    float beyond = sqrtf(beyond_squared);
    float s = (cosine - eta * beyond) / (cosine + eta * beyond);
    float p = (eta * cosine - beyond) / (eta * cosine + beyond);
    return {(s * s + p * p) / 2, beyond};
}

/// The direction that continues `w` beyond a boundary whose normal is on `w`'s side.
INLINE Vec3 refract(Vec3 w, Vec3 normal, float eta, Refraction refraction) {
    return normal * (dot(w, normal) / eta - refraction.cosine) - w / eta;
}

/// How far reflectance has risen from its value head-on to that at grazing incidence (Schlick 1994,
/// "An Inexpensive BRDF Model for Physically-based Rendering").
INLINE float schlick_weight(float cosine) {
    float x = saturate(1 - cosine);
    return square(square(x)) * x;
}

/// The same from either side of a boundary: what counts is the angle in the thinner medium.
INLINE float schlick_weight(float cosine, float eta) {
    return schlick_weight(eta < 1 ? safe_sqrt(1 - (1 - cosine * cosine) / (eta * eta)) : cosine);
}

/// The reflectance at normal incidence.
INLINE float head_on_reflectance(float eta) { return square((eta - 1) / (eta + 1)); }

/// The exact reflectance for the complex index `eta + ik`.
INLINE float fresnel_conductor(float cosine, float eta, float k) {
    float cos2 = cosine * cosine, sin2 = 1 - cos2;
    float real = eta * eta - k * k - sin2;
    float modulus = sqrtf(real * real + 4 * square(eta * k));
    float cross_term = 2 * cosine * safe_sqrt((modulus + real) / 2);
    float s = (modulus + cos2 - cross_term) / max(modulus + cos2 + cross_term, 1e-20f);
    float even = modulus * cos2 + sin2 * sin2, odd = cross_term * sin2;
    return s * (1 + (even - odd) / max(even + odd, 1e-20f)) / 2;
}

ONE_COPY Rgb fresnel_conductor(float cosine, Rgb eta, Rgb k) {
    return {fresnel_conductor(cosine, eta.x, k.x), fresnel_conductor(cosine, eta.y, k.y),
            fresnel_conductor(cosine, eta.z, k.z)};
}

}  // namespace weft
