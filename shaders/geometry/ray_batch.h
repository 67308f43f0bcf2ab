// How the CPU's shading, which may be eight paths wide, hands single rays to its traversal.
#pragma once

#include "abi/scene.h"

#define WEFT_TRACE_BATCH WEFT_JOIN(WEFT_BUILD, _trace_batch)

/// `scene` is a `SceneView`, each of `rays` a `Stored<Ray>`, and `hits` an array of `Stored<Hit>`.
/// With `any_hit`, a hit need not be the nearest.
extern "C" void WEFT_TRACE_BATCH(const void* scene, const void* const* rays, void* hits,
                                 weft::u32 count, bool any_hit);

namespace weft {

/// The first words of a `Stored<Hit>`.
struct HitIdentity {
    float distance;
    u32 primitive, instance;

    static INLINE HitIdentity of(const void* hit) {
        HitIdentity identity;
        memcpy(&identity, hit, sizeof identity);
        return identity;
    }
};

}  // namespace weft
