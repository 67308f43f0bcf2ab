// The path tracer's loop where each thread traces its own rays, as under OptiX.
#pragma once

#include "integrator/vertex.h"

namespace weft {

/// Traces one segment of a path. `Tracer` has `closest` and `occluded`.
template <class Tracer>
INLINE void extend_path(const Launch& launch, Path& path) {
    Hit hit = Tracer::closest(launch.scene, path.ray);
    bool present = true;
    Connection connection = visit_vertex(launch, hit, path, present);
    if (connection.exists()) {
        connect(launch, connection, Tracer::occluded(launch.scene, connection.ray));
    }
}

}  // namespace weft
