// The pilot launches, which judge whether a picture needs path guiding, and train its field.
#pragma once

#include "abi/film.h"

namespace weft {

/// The samples that a trial takes in each of its pixels.
constexpr u32 TRIAL_SAMPLES = 16;

/// What a trial finds.
struct Verdict {
    /// The relative variance of one sample, as a mean over the pixels that found light.
    float noise;
    /// The share of those pixels in which one sample found most of the light.
    float fireflies;
    /// The factor that brings the picture to middle grey.
    float exposure;
};

struct PilotState {
    Control control;
    /// Sums over the trial's pixels that found light.
    u64 noise;
    u64 lit_pixels;
    u64 fireflies;
    float exposure;
    u32 padding;
};

/// The arguments of the kernels around a pilot launch.
struct PilotView {
    PilotState* state;
    Stored<Task>* tasks;
    const Sample* samples;
    /// In host memory.
    Verdict* verdict;
    u32 width;
    u32 height;
    /// The launch's pixels are this range of an endless sequence that covers the film evenly.
    u32 first_pixel;
    u32 pixels;
    u32 samples_per_pixel;
    u32 padding;
};

/// How many of its vertices decide where a cell is split.
constexpr u32 CELL_MEMBERS = 32;

/// The light that one distribution has been shown in a round of training, in fixed point.
struct DistributionSums {
    u64 bins[FIELD_BINS];
    u64 total;
    u64 vertices;
};

/// The arguments of the kernels that train the field.
struct TrainingView {
    Stored<FieldSplit>* splits;
    /// For each node, how far its vertices lie from their mean.
    float* spreads;
    float* light_gains;
    Stored<CdfEntry>* cdfs;
    Stored<TrainingVertex>* vertices;
    const Sample* samples;
    /// For each cell, some of its vertices' indices plus one.
    u32* members;
    DistributionSums* sums;
    /// For each bin, its next probability before that is normalised.
    float* weights;
    /// The depth that is being trained or split, and the one that guided the paths.
    u32 depth;
    u32 earlier_depth;
    /// The trial's.
    float exposure;
    u32 padding;
};

}  // namespace weft
