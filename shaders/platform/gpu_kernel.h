// Makes a CUDA kernel of each `void name(const Arguments&, u32 index)` in a kernel list.
#pragma once

#define WEFT_KERNEL(name, Arguments)                                          \
    extern "C" __global__ void __launch_bounds__(256)                         \
        weft_##name(const weft::Arguments arguments, const weft::u32 count) { \
        weft::u32 index = blockIdx.x * blockDim.x + threadIdx.x;              \
        if (index < count) weft::name(arguments, index);                      \
    }
