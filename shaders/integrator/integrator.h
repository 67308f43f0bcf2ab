// The path tracer's loop.
#pragma once

#include "integrator/vertex.h"

namespace weft {

/// Traces one segment of a path. `Tracer` has `closest` and `occluded`: all that a backend adds.
template <class Tracer>
INLINE void extend_path(const Launch& launch, Path& path) {
    Hit hit = Tracer::closest(launch.scene, path.ray);
    Connection connection = visit_vertex(launch, hit, path);
    if (connection.exists()) {
        connect(launch, connection, Tracer::occluded(launch.scene, connection.ray));
    }
}

}  // namespace weft
