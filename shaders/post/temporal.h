// Temporal accumulation: each denoised pixel is blended with what earlier frames showed of its
// surface, as far as that still holds.
//
// Blending comes after denoising, since resampling makes the noise of neighbours alike, and a
// denoiser takes that for detail.
#pragma once

#include "abi/temporal.h"
#include "integrator/camera.h"
#include "integrator/projection.h"

namespace weft {

/// The background's depth. It only has to dwarf the camera's moves.
constexpr float BACKGROUND_DEPTH = 1e15f;
/// The relative difference up to which two depths are of one surface.
constexpr float SAME_SURFACE_DEPTH = 0.07f;
/// How far a denoised pixel of one sample may be off, and so how far its history may differ.
constexpr float LIGHT_TOLERANCE = 0.3f;
/// How much less history counts for each pixel by which the two sides of an outline move apart.
constexpr float PARALLAX_PENALTY = 6;
/// History counts for half where it differs from the present light by this share of their sum.
constexpr float HALF_TRUSTED_CONTRAST = 0.5f;
/// A denoiser gives up detail for less noise, which history removes anyway. So a frame of one
/// sample is sharpened this much before it is blended, but by no more than a share of its light.
constexpr float SHARPENING = 0.8f, MOST_SHARPENED = 0.2f;

INLINE u32 clamped_index(u32 width, u32 height, i32 x, i32 y) {
    return u32(clamp(y, 0, i32(height) - 1)) * width + u32(clamp(x, 0, i32(width) - 1));
}

INLINE float depth_of(Vec4 details) { return details.w > 0 ? details.w : BACKGROUND_DEPTH; }

/// The extremes of 3×3 pixels. At one sample, an outline's pixel shows either side by chance, so
/// its history is held against all of them.
struct Surroundings {
    float nearest = FAR_AWAY, farthest = 0;
    u32 nearest_object = 0;
    Vec4 low = with_w(splat(FAR_AWAY), 1), high = {};
    /// What a blur would take from the middle pixel.
    Rgb detail = splat(0);

    static INLINE Surroundings of(const TemporalArguments& arguments, i32 x, i32 y, Vec4 middle) {
        const SnapshotView& snapshot = arguments.snapshot;
        Surroundings around;
        UNROLL for (i32 tap = 0; tap < 9; ++tap) {
            u32 index =
                clamped_index(snapshot.width, snapshot.height, x + tap % 3 - 1, y + tap / 3 - 1);
            Vec4 details = load(snapshot.details + index), color = load(arguments.picture + index);
            if (depth_of(details) < around.nearest) around.nearest_object = u32(details.z);
            around.nearest = min(around.nearest, depth_of(details));
            around.farthest = max(around.farthest, depth_of(details));
            around.low = with_w(min(xyz(around.low), xyz(color)), min(around.low.w, color.w));
            around.high = with_w(max(xyz(around.high), xyz(color)), max(around.high.w, color.w));
            float weight = color.w != middle.w ? 0 : tap % 2 ? 0.125f : 0.0625f;
            around.detail += (xyz(middle) - xyz(color)) * weight;
        }
        return around;
    }

    /// The nearest colour that the present frame makes plausible. This is what ends ghosts, and the
    /// lag of shadows and reflections.
    INLINE Vec4 confine(Vec4 color, float tolerance) const {
        Rgb light = min(max(xyz(color), xyz(low) * (1 - tolerance)), xyz(high) * (1 + tolerance));
        return with_w(light, clamp(color.w, low.w, high.w));
    }

    INLINE Vec4 sharpen(Vec4 middle, float amount) const {
        Rgb most = abs(xyz(middle)) * MOST_SHARPENED;
        return with_w(xyz(middle) + min(max(detail * amount, -most), most), middle.w);
    }
};

/// The point at this depth behind a pixel's centre.
INLINE Vec3 point_behind(const CameraView& camera, i32 x, i32 y, float depth) {
    Ray ray =
        ray_through(camera, camera.to_world, {float(x) + 0.5f, float(y) + 0.5f}, {0, 0}, 0, 0);
    if (camera.projection == PROJECTION_EQUIRECTANGULAR)
        return translation(camera.to_world) + ray.direction * depth;
    float rate = -transform_transposed(camera.to_world, ray.direction).z;
    return ray.origin + ray.direction * ((depth - camera.near) / rate);
}

/// The Catmull-Rom and linear weights of the four pixels around a point that lies `t` past the
/// second.
struct CubicWeights {
    float cubic[4], linear[4];

    static INLINE CubicWeights at(float t) {
        return {{t * (t * (1 - 0.5f * t) - 0.5f), 1 + t * t * (1.5f * t - 2.5f),
                 t * (0.5f + t * (2 - 1.5f * t)), t * t * (0.5f * t - 0.5f)},
                {0, 1 - t, t, 0}};
    }
};

/// An earlier picture at a point, in pixels from its corner.
INLINE Vec4 resample(const HistoryView& earlier, Vec2 at) {
    Vec2 corner = {floorf(at.x - 0.5f), floorf(at.y - 0.5f)};
    CubicWeights across = CubicWeights::at(at.x - 0.5f - corner.x);
    CubicWeights down = CubicWeights::at(at.y - 0.5f - corner.y);
    Vec4 cubic = {}, linear = {};
    UNROLL for (i32 tap = 0; tap < 16; ++tap) {
        i32 column = tap % 4, row = tap / 4;
        Vec4 color = load(earlier.color + clamped_index(earlier.width, earlier.height,
                                                        i32(corner.x) + column - 1,
                                                        i32(corner.y) + row - 1));
        cubic = cubic + color * (across.cubic[column] * down.cubic[row]);
        linear = linear + color * (across.linear[column] * down.linear[row]);
    }
    // Unchecked, the negative lobes would draw dark rings round lamps.
    return with_w(min(max(xyz(cubic), xyz(linear) * 0.5f), xyz(linear) * 1.5f), cubic.w);
}

/// Where a pixel's surface was in the earlier frame.
struct Reprojection {
    Vec2 at;
    /// The samples that the frame counts for there; 0 if it showed something else.
    float samples;
    /// How many pixels the farthest surface around has moved against the nearest.
    float parallax;
};

/// An outline moves with what is in front, so the nearest surface around is followed.
INLINE Reprojection reproject(const TemporalArguments& arguments, const Surroundings& around, i32 x,
                              i32 y) {
    const HistoryView& earlier = arguments.earlier;
    const CameraView& camera = arguments.earlier_camera;
    Vec3 point = point_behind(arguments.camera, x, y, around.nearest);
    Vec2 still = project(camera, point);
    if (arguments.to_earlier && around.nearest_object > 0)
        point = transform_point(load(arguments.to_earlier + around.nearest_object - 1), point);
    if (!is_finite(point)) return {};
    Vec2 at = project(camera, point);
    if (!(at.x >= 0 && at.y >= 0 && at.x < float(earlier.width) && at.y < float(earlier.height)))
        return {};

    Vec2 state = earlier.state[u32(at.y) * earlier.width + u32(at.x)];
    float nearest =
        around.nearest < BACKGROUND_DEPTH ? camera_depth(camera, point) : BACKGROUND_DEPTH;
    float farthest = nearest + (around.farthest - around.nearest);
    if (state.x < nearest * (1 - SAME_SURFACE_DEPTH) ||
        state.x > farthest * (1 + SAME_SURFACE_DEPTH))
        return {};
    Vec2 apart = project(camera, point_behind(arguments.camera, x, y, around.farthest)) - still;
    return {at, state.y, sqrtf(min(dot(apart, apart), FAR_AWAY))};
}

/// From 1 for equal colours down. What `confine` lets pass along an edge can still be a ghost.
INLINE float agreement(Vec4 present, Vec4 earlier) {
    float now = luminance(abs(xyz(present))), then = luminance(abs(xyz(earlier)));
    return now == then ? 1 : 1 / (1 + square((now - then) / (now + then) / HALF_TRUSTED_CONTRAST));
}

INLINE void blend_history(const TemporalArguments& arguments, u32 index) {
    i32 x = i32(index % arguments.snapshot.width), y = i32(index / arguments.snapshot.width);
    Vec4 details = load(arguments.snapshot.details + index),
         color = load(arguments.picture + index);
    float own = max(fabsf(details.x), 1.0f), kept = 0;
    Surroundings around = Surroundings::of(arguments, x, y, color);
    if (arguments.earlier.width > 0 && own < arguments.enough_samples) {
        Reprojection found = reproject(arguments, around, x, y);
        float most = max(arguments.most_samples, arguments.most_frames * own);
        float fading = 1 - (own - 1) / (arguments.enough_samples - 1);
        kept = min(found.samples, most / (1 + PARALLAX_PENALTY * found.parallax)) *
               arguments.trust * fading;
        if (kept > 0) {
            float noise = inverse_sqrt(own);
            Vec4 earlier =
                around.confine(resample(arguments.earlier, found.at), LIGHT_TOLERANCE * noise);
            kept *= agreement(color, earlier);
            float share = kept / (own + kept);
            color = lerp(around.sharpen(color, SHARPENING * noise * share), earlier, share);
        }
    }
    arguments.blended.color[index] = color;
    // Pixels beside an outline take on its colour, so they must not pass for what is behind it.
    arguments.blended.state[index] = {around.nearest, own + kept};
}

}  // namespace weft
