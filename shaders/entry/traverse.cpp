// Finding what rays hit, for the cpu backend.
#include "traversal/wide_bvh.h"
#include "traversal/wide_packet.h"

void WEFT_TRACE_BATCH(const void* view, const void* queries, weft::u32 count, bool any_hit) {
    using namespace weft;
    const SceneView& scene = *static_cast<const SceneView*>(view);
    auto trace = any_hit ? trace_rays<true, false> : trace_rays<false, false>;
    if (uses(scene,
             FEATURE_MASKS | FEATURE_CULLING | FEATURE_CONTACTS | FEATURE_CURVES | FEATURE_MOTION))
        trace = any_hit ? trace_rays<true, true> : trace_rays<false, true>;
    trace(scene, static_cast<RayQuery* const*>(queries), count);
}

void WEFT_TRACE_PACKET(const void* view, const void* camera, const void* rays, void* waiting,
                       void* hits) {
    using namespace weft;
    Mask& lanes = *static_cast<Mask*>(waiting);
    lanes = trace_packet(
        static_cast<const SceneView*>(view)->root, *static_cast<const CameraView*>(camera),
        *static_cast<const RayPacket*>(rays), lanes, *static_cast<HitPacket*>(hits));
}
