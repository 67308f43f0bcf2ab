// Picks among many lights by what each cluster could add at a point (Conty Estevez and Kulla 2018,
// "Importance Sampling of Many Lights with Adaptive Tree Splitting").
#pragma once

#include "abi/light.h"
#include "sampling/sampler.h"

namespace weft {

/// Where light is gathered.
struct Receiver {
    Vec3 position;
    /// Zero where light may arrive from either side.
    Vec3 normal;
};

/// An angle from 0 to π.
struct Angle {
    float cosine, sine;

    static INLINE Angle of(float cosine) { return {cosine, safe_sqrt(1 - cosine * cosine)}; }

    /// Never below zero.
    INLINE Angle minus(Angle other) const {
        if (cosine >= other.cosine) return {1, 0};
        return {cosine * other.cosine + sine * other.sine,
                sine * other.cosine - cosine * other.sine};
    }
};

/// An estimate of the cluster's irradiance that is zero only where the true one is.
INLINE float importance(const LightNode& node, const Receiver& receiver) {
    Vec3 offset = receiver.position - node.center;
    float squared = length_squared(offset);
    // Within the cluster, distance still counts: in a flat or long one, lights are much nearer than
    // its radius. The floor keeps a centre that happens to be near from starving the sibling.
    if (squared <= node.radius_squared) {
        return node.intensity / max(squared, node.radius_squared / 16);
    }
    Vec3 outward = offset * inverse_sqrt(squared);
    float sin2 = node.radius_squared / squared;
    Angle extent = {sqrtf(1 - sin2), sqrtf(sin2)};
    float leaving =
        Angle::of(dot(node.axis, outward)).minus(Angle::of(node.cos_spread)).minus(extent).cosine;
    if (leaving <= node.cos_emission) return 0;
    float arriving = length_squared(receiver.normal) == 0
                         ? 1
                         : Angle::of(-dot(receiver.normal, outward)).minus(extent).cosine;
    return node.intensity * max(leaving, 0.0f) * max(arriving, 0.0f) / squared;
}

/// The probability of taking the first of two siblings; NaN if neither can light the receiver.
ONE_COPY float first_sibling_chance(const LightNode* siblings, Receiver receiver) {
    float first = importance(load(siblings), receiver);
    float second = importance(load(siblings + 1), receiver);
    // A quotient may be rounded, but a light that is ruled out must have no chance at all.
    return second == 0 && first > 0 ? 1 : first / (first + second);
}

struct LightPick {
    u32 light;
    /// 0 when no light can reach the receiver.
    float probability;
};

INLINE LightPick pick_light(const LightNode* nodes, const Receiver& receiver, float& u) {
    float probability = 1;
    u32 child = nodes[0].child;
    while (!(child & LIGHT_NODE_LEAF)) {
        float chance = first_sibling_chance(nodes + child, receiver);
        if (!is_finite(chance)) return {0, 0};
        bool first = decide(u, chance);
        probability *= first ? chance : 1 - chance;
        child = nodes[first ? child : child + 1].child;
    }
    return {child & ~LIGHT_NODE_LEAF, probability};
}

/// The probability that `pick_light` ends at this leaf.
INLINE float pick_probability(const LightNode* nodes, const Receiver& receiver, u32 node) {
    float probability = 1;
    for (; node != 0; node = nodes[node].parent) {
        bool first = node & 1;
        float chance = first_sibling_chance(nodes + (first ? node : node - 1), receiver);
        if (!is_finite(chance)) return 0;
        probability *= first ? chance : 1 - chance;
    }
    return probability;
}

}  // namespace weft
