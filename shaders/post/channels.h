// Takes a layer out of the plane in which it is interleaved with others.
#pragma once

#include "abi/post.h"

namespace weft {

INLINE void copy_channels(const ChannelArguments& arguments, u32 pixel) {
    const u8* source = arguments.source + u64(pixel) * arguments.source_bytes;
    u8* target = arguments.target + u64(pixel) * arguments.target_bytes;
    for (u32 i = 0; i < arguments.target_bytes; ++i) target[i] = source[i];
}

}  // namespace weft
