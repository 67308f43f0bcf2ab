// The microfacet distribution of a conductor, plastic or dielectric.
#pragma once

#include "bsdf/microfacet.h"
#include "material/shading.h"

namespace weft {

INLINE Microfacet roughness_at(const SceneView& scene, const Surface& surface, const Shading& s) {
    const Input* inputs = s.material->inputs;
    Real along = read_number(scene, inputs[INPUT_ALPHA_U], surface.point);
    Real across = uses(scene, FEATURE_DETAIL) && s.has(MATERIAL_ORIENTED)
                      ? read_number(scene, inputs[INPUT_ALPHA_V], surface.point)
                      : along;
    return Microfacet::with(along, across, s.has(MATERIAL_BECKMANN));
}

}  // namespace weft
