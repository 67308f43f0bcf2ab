// What differs between the CPU's compiler and the GPU's: integer types, intrinsics and loads.
#pragma once

#ifdef __CUDACC_RTC__
#define WEFT_GPU 1
#define INLINE __forceinline__
// After the parameters of a lambda that must not become a call.
#define INLINED
#define OUTLINE __noinline__
// For long functions with several callers: a kernel that outgrows the instruction cache crawls.
// Under OptiX a call costs more than that.
#ifdef WEFT_OPTIX
#define ONE_COPY INLINE
#else
#define ONE_COPY __noinline__
#endif
// For large branches, which would make one function too long for the CPU's compiler.
#define CPU_OUTLINE INLINE
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#else
#define WEFT_GPU 0
#include <math.h>
#include <stdint.h>
#include <string.h>

#define WEFT_JOIN_EXPANDED(a, b) a##b
#define WEFT_JOIN(a, b) WEFT_JOIN_EXPANDED(a, b)
// Each instruction set, and each width of `Real`, has its own namespace, so that the linker cannot
// mix their functions.
#ifdef WEFT_SHADES
#define weft WEFT_JOIN(WEFT_BUILD, _shading)
#else
#define weft WEFT_BUILD
#endif

#define INLINE inline __attribute__((always_inline))
#define INLINED __attribute__((always_inline))
#define OUTLINE inline __attribute__((noinline, flatten))
#define ONE_COPY OUTLINE
#define CPU_OUTLINE OUTLINE
#define UNROLL _Pragma("GCC unroll 16")
#define FULLY_UNROLL _Pragma("GCC unroll 64")
#define ROLLED
#endif

namespace weft {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using i32 = int;
using u64 = unsigned long long;

#if WEFT_GPU

INLINE u32 bits_of(float x) { return __float_as_uint(x); }
INLINE float float_of(u32 bits) { return __uint_as_float(bits); }
INLINE u32 count_ones(u32 x) { return __popc(x); }
/// The position of the highest set bit of a number that is not zero.
INLINE u32 top_bit(u32 x) { return 31 - __clz(x); }
INLINE u32 reverse_bits(u32 x) { return __brev(x); }
INLINE float min(float a, float b) { return fminf(a, b); }
INLINE float max(float a, float b) { return fmaxf(a, b); }
INLINE float inverse_sqrt(float x) { return rsqrtf(x); }
/// `a × b + c`, rounded the same way wherever it is called.
INLINE float multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
/// A product that is never fused into a following sum.
INLINE float rounded_product(float a, float b) { return __fmul_rn(a, b); }

/// Reads memory that no running kernel writes, 16 bytes at a time.
template <class T>
INLINE T load(const T* from) {
    static_assert(alignof(T) == 16, "only 16-byte aligned types load in whole vectors");
    uint4 words[sizeof(T) / 16];
    UNROLL for (u32 i = 0; i < sizeof(T) / 16; ++i) {
        words[i] = __ldg(reinterpret_cast<const uint4*>(from) + i);
    }
    T value;
    memcpy(&value, words, sizeof(T));
    return value;
}

#else

INLINE u32 bits_of(float x) {
    u32 bits;
    memcpy(&bits, &x, 4);
    return bits;
}
INLINE float float_of(u32 bits) {
    float x;
    memcpy(&x, &bits, 4);
    return x;
}
INLINE u32 count_ones(u32 x) { return __builtin_popcount(x); }
INLINE u32 top_bit(u32 x) { return 31 - __builtin_clz(x); }
INLINE u32 reverse_bits(u32 x) {
    x = __builtin_bswap32(x);
    x = (x & 0x0F0F0F0Fu) << 4 | (x >> 4 & 0x0F0F0F0Fu);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    return (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
}
// As on the GPU, a NaN in the first argument gives the second.
INLINE float min(float a, float b) { return a < b ? a : b; }
INLINE float max(float a, float b) { return a > b ? a : b; }
INLINE float inverse_sqrt(float x) { return 1 / sqrtf(x); }
// The CPU build turns contraction off, so only this function fuses.
#ifdef __FP_FAST_FMAF
INLINE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
#else
INLINE float multiply_add(float a, float b, float c) { return a * b + c; }
#endif
INLINE float rounded_product(float a, float b) { return a * b; }

template <class T>
INLINE const T& load(const T* from) {
    return *from;
}

#endif

INLINE u32 min(u32 a, u32 b) { return a < b ? a : b; }
INLINE u32 max(u32 a, u32 b) { return a > b ? a : b; }
INLINE i32 min(i32 a, i32 b) { return a < b ? a : b; }
INLINE i32 max(i32 a, i32 b) { return a > b ? a : b; }

}  // namespace weft
