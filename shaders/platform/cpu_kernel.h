// Makes a function over a range of indices of each kernel in a kernel list.
// The CPU code is compiled once for each instruction set, with `weft` defined as the name
// of that build's namespace.
#pragma once

#include "platform/counters.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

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

#define WEFT_JOIN_EXPANDED(a, b) a##b
#define WEFT_JOIN(a, b) WEFT_JOIN_EXPANDED(a, b)

/// Exports `<build>_<name>`, which the Rust side declares from the same kernel lists.
#define WEFT_KERNEL(name, Arguments)                                                 \
    extern "C" void WEFT_JOIN(weft, _##name)(const void* arguments, weft::u32 begin, \
                                             weft::u32 end) {                        \
        [[maybe_unused]] weft::FlushToZero mode;                                     \
        for (weft::u32 index = begin; index < end; ++index) {                        \
            weft::name(*static_cast<const weft::Arguments*>(arguments), index);      \
        }                                                                            \
        weft::flush_counters();                                                      \
    }
