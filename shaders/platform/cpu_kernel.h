// Makes a function over a range of indices of each kernel in a kernel list.
// The CPU code is compiled once for each instruction set, with `WEFT_BUILD` defined as its name.
#pragma once

#include "platform/counters.h"
#include "platform/lanes.h"

namespace weft {

/// While it lives, numbers too small to be normal are zero, as on the GPU. Some processors take a
/// hundred times longer over them.
struct FlushToZero {
#ifdef __SSE__
    u32 saved = _mm_getcsr();
    FlushToZero() { _mm_setcsr(saved | 0x8040); }
    ~FlushToZero() { _mm_setcsr(saved); }
#endif
};

}  // namespace weft

/// Exports `<build>_<name>`, which the Rust side declares from the same kernel lists.
#define WEFT_KERNEL(name, Arguments)                                                       \
    extern "C" void WEFT_JOIN(WEFT_BUILD, _##name)(const void* arguments, weft::u32 begin, \
                                                   weft::u32 end) {                        \
        using namespace weft;                                                              \
        [[maybe_unused]] FlushToZero mode;                                                 \
        for (u32 index = begin; index < end; ++index)                                      \
            weft::name(*static_cast<const Arguments*>(arguments), index);                  \
        flush_counters();                                                                  \
    }
