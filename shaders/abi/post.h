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
    u32 width;
    u32 height;
};

struct SnapshotArguments {
    FilmView film;
    SnapshotView snapshot;
    u32 transparent;
    u32 padding;
};

/// Tells the tracing kernels how many frames the post stream has finished.
struct Announcement {
    u32* counter;
    u32 value;
    u32 padding;
};

struct DisplayArguments {
    const Vec4* color;
    /// RGBA, 8 bits a channel, sRGB with straight alpha.
    u32* display;
    u64* display16;
    u32 width;
    /// As a factor.
    float exposure;
};

}  // namespace weft
