// The arguments of the neural denoiser's kernels. They see one tile of a frame as a whole picture.
#pragma once

#include "abi/post.h"

namespace weft {

constexpr u32 GROUP_CHANNELS = 16;
/// The most channels that a layer reads.
constexpr u32 MOST_INPUT_GROUPS = 6;
/// The side of the squares over which brightness is averaged.
constexpr u32 BRIGHTNESS_CELL = 8;
/// The side of those in which the denoised light is compared with the samples.
constexpr u32 BALANCE_CELL = 16;

/// The pixels that one thread convolves on the CPU, and one warp on tensor cores.
constexpr u32 CPU_PATCH_WIDTH = 24;
constexpr u32 CPU_PATCH_HEIGHT = 2;
constexpr u32 WARP_PATCH_WIDTH = 16;
constexpr u32 WARP_PATCH_HEIGHT = 4;
/// The CPU turns 3×3 taps into this many terms.
constexpr u32 WINOGRAD_TERMS = 16;
/// The groups of output channels that one warp sums.
constexpr u32 WARP_GROUPS = 2;
/// Blocks this small fit into the first gaps of a launch's tail.
constexpr u32 TENSOR_BLOCK_THREADS = 128;

/// Some of a pixel's channels, as half floats. A layer's output is one plane of these after
/// another.
struct alignas(16) ChannelGroup {
    u16 halves[GROUP_CHANNELS];
};

struct ConvolutionArguments {
    const ChannelGroup* input;
    ChannelGroup* output;
    /// At half the resolution: what is added to the sums, and where the maxima of the output go.
    /// Either may be null.
    const ChannelGroup* carried;
    ChannelGroup* pooled;
    /// A block of 16×16 for each group of outputs, group of inputs and tap, in this order. Tensor
    /// cores take half floats in the order of their fragments, and other kernels floats by input.
    /// The CPU has terms for taps, and they come before the groups of inputs.
    const void* weights;
    const float* biases;
    u32 width;
    u32 height;
    u32 input_groups;
    u32 output_groups;
    /// 1 for 3×3 taps, after which negative sums become zero; 0 for a linear layer with one tap.
    u32 radius;
    u32 padding;
};

/// A rectangle of a snapshot. The planes start at its top left pixel.
struct TileView {
    SnapshotView snapshot;
    /// The pixels from one row of the planes to the next.
    u32 stride;
    u32 padding;
};

struct FeatureArguments {
    TileView tile;
    /// For each cell, the fourth root of its mean luminance.
    float* cells;
    ChannelGroup* features;
};

/// One level of the pyramid that is filtered.
struct LevelView {
    const ChannelGroup* logits;
    /// Before filtering, with `stride` pixels from row to row.
    Vec4* color;
    Vec4* albedo;
    Vec4* filtered_color;
    /// Null on the finest level, whose filtered colour has its texture back.
    Vec4* filtered_albedo;
    u32 width;
    u32 height;
    u32 stride;
    u32 padding;
};

struct PyramidArguments {
    LevelView level;
    /// Has no pixels below the coarsest level.
    LevelView coarser;
};

struct ResolveArguments {
    TileView tile;
    LevelView finest;
    /// Laid out as the tile's planes are.
    Vec4* output;
    /// The part of the tile that is written; the rest is a margin.
    u32 left;
    u32 top;
    u32 width;
    u32 padding;
};

/// For a whole frame, once its tiles are done.
struct BalanceArguments {
    const Vec4* raw;
    const Vec4* details;
    Vec4* picture;
    /// For each cell, the sums of the samples' excess light, of its square and of the denoised
    /// light.
    Vec4* sums;
    /// For each cell: the share by which its light changes.
    float* changes;
    u32 width;
    u32 height;
};

}  // namespace weft
