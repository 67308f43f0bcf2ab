// View transforms: from exposed radiance to the linear light of an sRGB display.
#pragma once

#include "abi/post.h"

namespace weft {

struct ColorMatrix {
    Vec3 red, green, blue;

    INLINE Rgb operator*(Rgb c) const { return {dot(red, c), dot(green, c), dot(blue, c)}; }
};

template <class Function>
INLINE Rgb each_channel(Rgb c, Function function) {
    return {function(c.x), function(c.y), function(c.z)};
}

/// IEC 61966-2-1.
INLINE float encode_srgb(float linear) {
    linear = saturate(linear);
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

/// Sobotka's sigmoid over 16.5 stops. It takes middle grey, 10 stops above black, to a half with a
/// slope of 2. The two scales are those with which it reaches 0 and 1 at the ends.
INLINE float agx_curve(float linear) {
    float stops = clamp(log2f(max(linear, 1e-10f) / 0.18f), -10.0f, 6.5f);
    float straight = stops * (2 / 16.5f);
    float power = stops < 0 ? 3 : 3.25f, scale = stops < 0 ? 0.5122774f : 0.5414642f;
    return 0.5f + straight / powf(1 + powf(fabsf(straight) / scale, power), 1 / power);
}

/// AgX, in the Rec. 2020 primaries and with the inset and outset that Blender chose.
INLINE Rgb agx(Rgb c) {
    constexpr ColorMatrix TO_WIDE = {
        {0.6274f, 0.3293f, 0.0433f}, {0.0691f, 0.9195f, 0.0114f}, {0.0164f, 0.0880f, 0.8956f}};
    constexpr ColorMatrix INSET = {{0.8566272f, 0.0951212f, 0.0482516f},
                                   {0.1373190f, 0.7612420f, 0.1014390f},
                                   {0.1118982f, 0.0767994f, 0.8113024f}};
    constexpr ColorMatrix OUTSET = {{1.1271006f, -0.1106066f, -0.0164939f},
                                    {-0.1413298f, 1.1578237f, -0.0164939f},
                                    {-0.1413298f, -0.1106066f, 1.2519364f}};
    constexpr ColorMatrix FROM_WIDE = {{1.6605f, -0.5876f, -0.0729f},
                                       {-0.1246f, 1.1329f, -0.0083f},
                                       {-0.0181f, -0.1006f, 1.1187f}};
    Rgb encoded = OUTSET * each_channel(INSET * (TO_WIDE * c), agx_curve);
    return FROM_WIDE * each_channel(encoded, [](float x) { return powf(max(x, 0.0f), 2.2f); });
}

/// Khronos PBR Neutral. It takes off the 4% that a dielectric's coat reflects, so that base colours
/// up to 0.8 come out unchanged, and compresses what is brighter towards white.
INLINE Rgb pbr_neutral(Rgb c) {
    constexpr float COAT = 0.04f, KNEE = 0.8f - COAT, FADING = 0.15f;
    float least = min(c.x, min(c.y, c.z));
    c = c - splat(least < 2 * COAT ? least - square(least) / (4 * COAT) : COAT);
    float peak = max_component(c);
    if (peak <= KNEE) return c;
    float shown = 1 - square(1 - KNEE) / (peak + 1 - 2 * KNEE);
    return lerp(splat(shown), c * (shown / peak), 1 / (FADING * (peak - shown) + 1));
}

/// Hill's fit of the ACES 1 reference rendering with the sRGB output transform.
INLINE Rgb aces_fit(Rgb c) {
    constexpr ColorMatrix INTO = {{0.59719f, 0.35458f, 0.04823f},
                                  {0.07600f, 0.90834f, 0.01566f},
                                  {0.02840f, 0.13383f, 0.83777f}};
    constexpr ColorMatrix OUT_OF = {{1.60475f, -0.53108f, -0.07367f},
                                    {-0.10208f, 1.10813f, -0.00605f},
                                    {-0.00327f, -0.07276f, 1.07602f}};
    return OUT_OF * each_channel(INTO * c, [](float x) {
               return (x * (x + 0.0245786f) - 0.000090537f) /
                      (x * (0.983729f * x + 0.4329510f) + 0.238081f);
           });
}

/// Exposed radiance as sRGB values from 0 to 1.
INLINE Rgb transform_view(u32 transform, Rgb c) {
    // Far beyond white, but small enough to be squared.
    c = min(max(c, splat(0)), splat(1e12f));
    if (transform == TRANSFORM_AGX) c = agx(c);
    if (transform == TRANSFORM_NEUTRAL) c = pbr_neutral(c);
    if (transform == TRANSFORM_ACES) c = aces_fit(c);
    return each_channel(c, encode_srgb);
}

}  // namespace weft
