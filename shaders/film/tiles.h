// An order of pixels in which neighbouring threads get neighbouring pixels.
#pragma once

#include "platform/base.h"

namespace weft {

struct PixelPosition {
    u32 x, y;
};

/// Runs down the columns of bands four rows high, so that a warp covers 8×4 pixels.
INLINE PixelPosition tiled_pixel(u32 index, u32 width, u32 height) {
    u32 top = index / (4 * width) * 4, within = index - top * width;
    if (top + 4 <= height) return {within / 4, top + within % 4};
    return {within / (height - top), top + within % (height - top)};
}

/// The same tiles, each row by row. A GPU reads for eight neighbouring threads at a time, and so
/// finds their pixels in one line of its cache rather than in four.
INLINE PixelPosition tiled_pixel_by_rows(u32 index, u32 width, u32 height) {
    u32 transposed = (index & ~31u) | (index & 7) << 2 | (index >> 3 & 3);
    return tiled_pixel((index | 31) < width * height ? transposed : index, width, height);
}

}  // namespace weft
