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

template <auto Kernel, class Arguments>
INLINE void for_each_index(const Arguments& arguments, u32 begin, u32 end) {
    for (u32 index = begin; index < end; ++index) Kernel(arguments, index);
}

}  // namespace weft

/// Exports `<build>_<name>`, which the Rust side declares from the same kernel lists.
#define WEFT_RANGE_KERNEL(name, Arguments, function)                                       \
    extern "C" void WEFT_JOIN(WEFT_BUILD, _##name)(const void* arguments, weft::u32 begin, \
                                                   weft::u32 end) {                        \
        using namespace weft;                                                              \
        [[maybe_unused]] FlushToZero mode;                                                 \
        function(*static_cast<const Arguments*>(arguments), begin, end);                   \
        flush_counters();                                                                  \
    }

#define WEFT_KERNEL(name, Arguments) WEFT_RANGE_KERNEL(name, Arguments, for_each_index<weft::name>)
