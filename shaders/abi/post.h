// Snapshots of the film, and the arguments of the kernels that turn them into pictures.
#pragma once

#include "abi/film.h"

namespace weft {

/// The film at one moment, as means. Each plane has one entry a pixel, top row first.
struct SnapshotView {
    /// Radiance, premultiplied; w: alpha.
    Vec4* color;
    /// The albedo guide; w: the variance of the mean luminance, negative while it is unknown.
    Vec4* albedo;
    /// The world-space normal guide, not normalised; w: the distance guide, 0 for the background.
    Vec4* normal;
    /// Samples, relative error, object id, and depth in front of the camera. The count is negative
    /// for a pixel that has stopped.
    Vec4* details;
    /// The shares of the samples that met a surface, and a shadow catcher. Null for an opaque film.
    Vec2* cover;
    /// The share of the samples that show a backdrop.
    float* backdrop;
    u32 width;
    u32 height;
};

struct SnapshotArguments {
    FilmView film;
    SnapshotView snapshot;
};

struct ChannelArguments {
    /// The first channel to copy, in the first pixel.
    const u8* source;
    u8* target;
    /// The length of a pixel in each.
    u32 source_bytes;
    u32 target_bytes;
};

/// What the filter compares of two pixels, besides their light; `post/guide.h` packs it.
struct alignas(16) PackedGuide {
    u32 words[3];
    float depth;
};

struct FilterArguments {
    SnapshotView snapshot;
    PackedGuide* guides;
    /// The signal that is being smoothed; w: its variance.
    const Vec4* source;
    Vec4* target;
    /// The distance between taps, in pixels.
    u32 step;
    u32 padding;
};

constexpr u32 TRANSFORM_SRGB = 0;
constexpr u32 TRANSFORM_AGX = 1;
constexpr u32 TRANSFORM_NEUTRAL = 2;
constexpr u32 TRANSFORM_ACES = 3;

/// The picture, which is raw to the left of `DisplayArguments::split`.
constexpr u32 VIEW_PICTURE = 0;
constexpr u32 VIEW_ALBEDO = 1;
constexpr u32 VIEW_NORMAL = 2;
constexpr u32 VIEW_DEPTH = 3;
constexpr u32 VIEW_OBJECT_ID = 4;
constexpr u32 VIEW_SAMPLE_COUNT = 5;
constexpr u32 VIEW_ERROR = 6;
constexpr u32 VIEW_ACTIVE = 7;

constexpr u32 RANGE_BINS = 1024;

/// What the display needs to know of the whole frame. The bins are zero between frames.
struct Survey {
    u32 luminances[METER_BINS];
    /// Of the quantity that the view shows.
    u32 values[RANGE_BINS];
    /// The exposure, metering included.
    float stops;
    /// The base-2 logarithms of the two ends of the view's scale.
    float low;
    float high;
};

struct DisplayArguments {
    SnapshotView snapshot;
    /// The denoised radiance, or the snapshot's.
    const Vec4* picture;
    /// RGBA with 8 and with 16 bits a channel, sRGB with straight alpha. Either may be null.
    u32* display;
    u64* display16;
    /// A copy of the picture with no alpha, or null.
    Vec3* rgb;
    /// Null if the frame needs none.
    Survey* survey;
    /// In host memory: where the survey reports its `stops`.
    float* reported_stops;
    float stops;
    u32 metered;
    u32 transform;
    u32 dither;
    u32 view;
    u32 split;
    /// Where the film lies in the frame.
    u32 left;
    u32 top;
    /// The survey reads one pixel in this many.
    u32 stride;
    u32 padding;
};

}  // namespace weft
