// Vectors and colours.
#pragma once

#include "math/scalar.h"

namespace weft {

struct Vec2 {
    Real x, y;
};

struct Vec3 {
    Real x, y, z;
};

struct alignas(VECTOR_ALIGNMENT) Vec4 {
    Real x, y, z, w;
};

/// Linear Rec. 709.
using Rgb = Vec3;

INLINE Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
INLINE Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
INLINE Vec2 operator*(Vec2 a, Real s) { return {a.x * s, a.y * s}; }
INLINE Real dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }

INLINE Vec3 splat(Real s) { return {s, s, s}; }
INLINE Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
INLINE Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
INLINE Vec3 operator/(Vec3 a, Vec3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
INLINE Vec3 operator*(Vec3 a, Real s) { return {a.x * s, a.y * s, a.z * s}; }
INLINE Vec3 operator/(Vec3 a, Real s) { return a * (1 / s); }
INLINE void operator+=(Vec3& a, Vec3 b) { a = a + b; }
INLINE void operator*=(Vec3& a, Vec3 b) { a = a * b; }
INLINE void operator*=(Vec3& a, Real s) { a = a * s; }

/// Rounds alike at every call, which the watertight triangle test relies on.
INLINE Real dot(Vec3 a, Vec3 b) {
    return multiply_add(a.x, b.x, multiply_add(a.y, b.y, rounded_product(a.z, b.z)));
}
INLINE Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
INLINE Real length_squared(Vec3 a) { return dot(a, a); }
INLINE Real length(Vec3 a) { return sqrtf(dot(a, a)); }
INLINE Vec3 normalize(Vec3 a) { return a * inverse_sqrt(dot(a, a)); }
/// `fallback` where `a` has no direction.
INLINE Vec3 normalize_or(Vec3 a, Vec3 fallback) {
    Real squared = dot(a, a);
    return select(squared > 1e-36f && squared < 1e36f, a * inverse_sqrt(squared), fallback);
}
INLINE Vec3 abs(Vec3 a) { return {fabsf(a.x), fabsf(a.y), fabsf(a.z)}; }
INLINE Vec3 min(Vec3 a, Vec3 b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
INLINE Vec3 max(Vec3 a, Vec3 b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
INLINE Vec3 lerp(Vec3 a, Vec3 b, Real t) { return a + (b - a) * t; }
INLINE Real max_component(Vec3 a) { return max(a.x, max(a.y, a.z)); }
INLINE Real mean(Vec3 a) { return (a.x + a.y + a.z) * (1.0f / 3); }
INLINE Bool is_finite(Vec3 a) { return is_finite(a.x + a.y + a.z); }
/// `a`, or its opposite if that is the one on `side`'s side.
INLINE Vec3 facing(Vec3 a, Vec3 side) { return select(dot(a, side) < 0, -a, a); }
/// The mirror image of `w` about `normal`; both point away from the surface.
INLINE Vec3 reflect(Vec3 w, Vec3 normal) { return normal * (2 * dot(w, normal)) - w; }
INLINE Real luminance(Rgb c) { return 0.212671f * c.x + 0.715160f * c.y + 0.072169f * c.z; }

INLINE Vec4 with_w(Vec3 a, Real w) { return {a.x, a.y, a.z, w}; }
INLINE Vec3 xyz(Vec4 a) { return {a.x, a.y, a.z}; }
INLINE Vec4 operator+(Vec4 a, Vec4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
INLINE Vec4 operator-(Vec4 a, Vec4 b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
INLINE Vec4 operator*(Vec4 a, Real s) { return {a.x * s, a.y * s, a.z * s, a.w * s}; }
INLINE Vec4 lerp(Vec4 a, Vec4 b, Real t) {
    return {lerp(a.x, b.x, t), lerp(a.y, b.y, t), lerp(a.z, b.z, t), lerp(a.w, b.w, t)};
}

/// The value at barycentric coordinates `at` of a triangle with these values at its corners.
template <class T>
INLINE T interpolate(T a, T b, T c, Vec2 at) {
    return a + ((b - a) * at.x + (c - a) * at.y);
}

/// The point on the unit circle after `turns` (0 to 1) of a full turn.
INLINE Vec2 on_circle(Real turns) {
#if WEFT_GPU
    // The hardware's sine is most accurate between −π and π.
    Real angle = (turns - 0.5f) * (2 * PI);
    return {-cosf(angle), -sinf(angle)};
#else
    // Taylor series of half the angle, then the double-angle formulas: far quicker than libm.
    Real x = (turns - 0.5f) * PI, y = x * x;
    Real s = 1 / 362880.0f - y * (1 / 39916800.0f);
    s = x * (1 + y * (-1 / 6.0f + y * (1 / 120.0f + y * (-1 / 5040.0f + y * s))));
    Real c = 1 / 40320.0f + y * (-1 / 3628800.0f + y * (1 / 479001600.0f));
    c = 1 + y * (-0.5f + y * (1 / 24.0f + y * (-1 / 720.0f + y * c)));
    return {s * s - c * c, -2 * s * c};
#endif
}

/// The share of a full turn (0 to 1) from +X to (x, y).
INLINE Real turns_to(Real x, Real y) {
    Real turns = atan2f(y, x) * (0.5f * INV_PI);
    return select(turns < 0, turns + 1, turns);
}

}  // namespace weft
