// The film, and the state of the loop that fills it.
#pragma once

#include "abi/scene.h"

namespace weft {

/// What a sample shows is in this many low bits of `SampleColor::cover`; the rest is the object id.
constexpr u32 COVER_BITS = 3;
constexpr u32 COVER_MASK = (1 << COVER_BITS) - 1;
constexpr u32 COVER_BACKGROUND = 0;
constexpr u32 COVER_SURFACE = 1;
/// In a transparent picture, a shadow catcher that the sampled light reached; `radiance.x` holds
/// that light.
constexpr u32 COVER_CATCHER_LIT = 2;
/// The same, but something was in the way.
constexpr u32 COVER_CATCHER_SHADOWED = 3;
/// In an opaque picture, a shadow catcher. The radiance is the background's, less the shadow.
constexpr u32 COVER_SHADOWED_BACKGROUND = 4;

/// The denoiser's guides for one path, taken where it first meets something that is not a mirror.
struct alignas(VECTOR_ALIGNMENT) SampleGuides {
    /// Ten bits a channel each.
    Word albedo;
    Word normal;
    /// The length of the path up to there.
    Real distance;
    /// How far in front of the camera the first hit is.
    Real depth;
};

struct alignas(VECTOR_ALIGNMENT) SampleColor {
    Vec3 radiance;
    Word cover;
};

/// One path's result. Paths end in any order, and are summed afterwards in a fixed one.
struct alignas(16) Sample {
    Stored<SampleColor> color;
    Stored<SampleGuides> guides;
};

/// Every pixel takes this many samples, or half, before any is compared with another.
constexpr u32 WARM_UP_SAMPLES = 16;
/// No pixel stops with fewer samples.
constexpr u32 MINIMUM_SAMPLES = 32;
/// Guides are sums of floats, and stop at this many samples, before they would lose precision.
constexpr u32 GUIDE_SAMPLES = 1 << 16;

/// Sums over a pixel's samples.
struct alignas(16) Pixel {
    double radiance[3];
    /// The summed luminance where the current batch of samples began.
    double batch_start;
    u32 count;
    /// The count at which its error is next judged. It has stopped if this is not above `count`.
    u32 wanted;
    /// The variance of the summed luminance over all finished batches.
    float variance;
    /// Of the first sample that hit something.
    u32 object;
    Stored<Vec3> albedo;
    float distance;
    Stored<Vec3> normal;
    float depth;
    /// Samples that met a surface, and a shadow catcher.
    u32 covered;
    u32 caught;
    /// All the light sampled on a shadow catcher, and the part of it that was blocked. In an
    /// opaque film, the first counts the samples that show a backdrop instead.
    float catcher_light;
    float catcher_blocked;
};

/// What selection reads of a pixel's neighbours.
struct Estimate {
    /// The squared relative error, times the sample count.
    float variance;
    u32 wanted;
};

/// An entry of the list of pixels that a pass refines. Those of one pixel follow each other.
struct alignas(VECTOR_ALIGNMENT) Task {
    Word x;
    Word y;
    Word first_sample;
    /// The most samples that it may take now.
    Word allowance;
};

constexpr u32 THRESHOLD_STEPS = 64;
constexpr u32 METER_BINS = 128;
/// The most samples that a pixel takes in one pass.
constexpr u32 MOST_PASS_SAMPLES = 1024;
/// The powers of two up to that.
constexpr u32 ALLOWANCE_CLASSES = 11;

/// What the host learns after each launch.
struct Report {
    /// Paths traced, and those dropped as NaN or infinite, since the film was started or restored.
    u64 traced;
    u64 non_finite;
    /// Passes finished since then, and the pixels of the last.
    u32 passes;
    u32 last_pass_pixels;
    /// The current pass's pixels, and the length of its list; 0 when nothing is left to do.
    u32 pixels;
    u32 entries;
    /// How many entries are done.
    u32 cursor;
    /// The most samples that each entry takes.
    u32 samples;
    /// Pixels that need more samples, now or at a later threshold.
    u32 unfinished;
    /// Pixels that the sample limit stopped.
    u32 capped;
    /// How far the threshold has fallen.
    u32 step;
    /// What luminance is multiplied by before its error is judged.
    float exposure;
    /// About how many paths are still to be traced.
    float remaining;
    u32 padding;
};

/// The loop's state. It lives on the device, so that no stage waits for the host.
struct Control {
    Report report;
    /// The entries that the current launch covers, from `report.cursor`.
    u32 launch_entries;
    /// The first of the launch's paths that no thread has taken.
    u32 next_path;
    /// Becomes 1 when the launch's tail begins, in which it leaves more and more of a GPU idle.
    u32 in_tail;
    /// Whether a pass has just ended, so that the selection kernels have work.
    u32 selecting;
    u32 list_length;
    /// The most samples that a pixel takes in the pass that is being listed.
    u32 most_samples;
    /// Unfinished pixels by the step at which they become active, and within that by the logarithm
    /// of their allowance.
    u32 waiting[THRESHOLD_STEPS * ALLOWANCE_CLASSES];
    /// Unfinished pixels by the logarithm of the samples that they seem to need.
    u32 needs[32];
    u32 meter[METER_BINS];
};

/// The arguments of every kernel that works on the film.
struct FilmView {
    Control* control;
    Pixel* pixels;
    Estimate* estimates;
    /// For each pixel, the step at which it becomes active and its allowance.
    u32* ranks;
    Stored<Task>* tasks;
    Sample* samples;
    /// In host memory: where this launch reports, and the newest generation.
    Report* report;
    const u32* newest_generation;
    u32 width;
    u32 height;
    /// A launch from an older generation does nothing.
    u32 generation;
    /// Whether this launch belongs to the initial pass.
    u32 initial;
    /// The most paths in this launch, and in a pass.
    u32 launch_paths;
    u32 pass_paths;
    u32 sample_limit;
    u32 adaptive;
    /// The error at which a pixel stops; 0 for never.
    float noise;
    /// The starting exposure as a factor, and whether metering multiplies it.
    float exposure;
    u32 metered;
    /// The threshold step and exposure that a restored film continues from.
    u32 first_step;
    float first_exposure;
    /// Whether the background is a backdrop that is to be shown in its own colour.
    u32 has_backdrop;
    /// Whether a trial has found that the light is hard to reach, or comes in fireflies.
    u32 is_hard;
    u32 padding;
};

/// The CPU's threads take this many neighbouring paths at a time.
constexpr u32 SHARE_PATHS = 512;

/// The arguments of the tracing kernels.
struct alignas(16) Launch {
    SceneView scene;
    CameraView camera;
    Control* control;
    const Stored<Task>* tasks;
    Sample* samples;
    u32 width;
    u32 height;
    /// Where the film lies in the frame.
    u32 left;
    u32 top;
    u32 seed;
    u32 first_sample;
    u32 max_depth;
    /// The most that an indirect contribution may add.
    float clamp;
    u32 transparent;
    /// The camera does not see materials with this `MATERIAL_` flag; if there is one, nor lamps or
    /// the environment.
    u32 hidden_emitters;
    /// Whether shadow catchers act as such, and whether rays through glass see the background.
    u32 catches_shadows;
    u32 sees_through_glass;
    /// The media around the camera, as in `Media`.
    u32 camera_media[MOST_MEDIA];
    /// Whether it belongs to the initial pass, which takes pixels in order rather than from
    /// `tasks`.
    u32 initial;
    u32 padding;
};

}  // namespace weft
