// Finding what rays hit, for the cpu backend.
#include "geometry/ray_batch.h"
#include "geometry/wide_bvh.h"

void WEFT_TRACE_BATCH(const void* scene, const void* const* rays, void* hits, weft::u32 count,
                      bool any_hit) {
    using namespace weft;
    auto trace = any_hit ? trace_rays<true> : trace_rays<false>;
    trace(*static_cast<const SceneView*>(scene), reinterpret_cast<const Ray* const*>(rays),
          static_cast<Hit*>(hits), count);
}
