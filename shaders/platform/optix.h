// OptiX 8.0 from the device side, without NVIDIA's headers.
//
// The driver's compiler replaces calls to functions named `_optix_*` in the PTX that it is given.
// Calls that only read the ray or the hit are plain `asm`, so that unused ones are dropped.
#pragma once

namespace weft::optix {

using TraversableHandle = unsigned long long;

constexpr unsigned RAY_FLAG_NONE = 0;
constexpr unsigned RAY_FLAG_DISABLE_ANYHIT = 1u << 0;
constexpr unsigned RAY_FLAG_ENFORCE_ANYHIT = 1u << 1;
constexpr unsigned RAY_FLAG_TERMINATE_ON_FIRST_HIT = 1u << 2;
constexpr unsigned RAY_FLAG_DISABLE_CLOSESTHIT = 1u << 3;

constexpr unsigned HIT_KIND_TRIANGLE_FRONT_FACE = 0xFE;
constexpr unsigned HIT_KIND_TRIANGLE_BACK_FACE = 0xFF;

/// The pipeline's `num_payload_values` and `num_attribute_values`.
constexpr unsigned PAYLOAD_COUNT = 5;
constexpr unsigned ATTRIBUTE_COUNT = 2;

#define WEFT_OPTIX_FN static __device__ __forceinline__

#define WEFT_OPTIX_READ(Type, constraint, name, intrinsic)        \
    WEFT_OPTIX_FN Type name() {                                   \
        Type value;                                               \
        asm("call (%0), " intrinsic ", ();" : constraint(value)); \
        return value;                                             \
    }

#define WEFT_OPTIX_READ_XYZ(Type, constraint, name, intrinsic)  \
    WEFT_OPTIX_READ(Type, constraint, name##_x, intrinsic "_x") \
    WEFT_OPTIX_READ(Type, constraint, name##_y, intrinsic "_y") \
    WEFT_OPTIX_READ(Type, constraint, name##_z, intrinsic "_z")

// Each of these defines three functions, such as `launch_index_x()`, `_y()` and `_z()`.
WEFT_OPTIX_READ_XYZ(unsigned, "=r", launch_index, "_optix_get_launch_index")
WEFT_OPTIX_READ_XYZ(unsigned, "=r", launch_dimension, "_optix_get_launch_dimension")
WEFT_OPTIX_READ_XYZ(float, "=f", world_ray_origin, "_optix_get_world_ray_origin")
WEFT_OPTIX_READ_XYZ(float, "=f", world_ray_direction, "_optix_get_world_ray_direction")
// Only intersection and any-hit programs may read the ray in object space.
WEFT_OPTIX_READ_XYZ(float, "=f", object_ray_origin, "_optix_get_object_ray_origin")
WEFT_OPTIX_READ_XYZ(float, "=f", object_ray_direction, "_optix_get_object_ray_direction")

WEFT_OPTIX_READ(float, "=f", ray_tmin, "_optix_get_ray_tmin")
// In a hit program, the hit's distance; in an intersection program, the nearest so far.
WEFT_OPTIX_READ(float, "=f", ray_tmax, "_optix_get_ray_tmax")
WEFT_OPTIX_READ(unsigned, "=r", primitive_index, "_optix_read_primitive_idx")
// The instance's place in its array, and the number that the host gave it.
WEFT_OPTIX_READ(unsigned, "=r", instance_index, "_optix_read_instance_idx")
WEFT_OPTIX_READ(unsigned, "=r", instance_id, "_optix_read_instance_id")
// A `HIT_KIND_*`, or the kind passed to `report_intersection`, whose attributes follow.
WEFT_OPTIX_READ(unsigned, "=r", hit_kind, "_optix_get_hit_kind")
WEFT_OPTIX_READ(unsigned, "=r", attribute_0, "_optix_get_attribute_0")
WEFT_OPTIX_READ(unsigned, "=r", attribute_1, "_optix_get_attribute_1")

WEFT_OPTIX_FN bool is_triangle_hit() {
    const unsigned kind = hit_kind();
    return kind == HIT_KIND_TRIANGLE_FRONT_FACE || kind == HIT_KIND_TRIANGLE_BACK_FACE;
}

/// The weights of a triangle's second and third vertices.
struct Barycentrics {
    float u, v;
};

WEFT_OPTIX_FN Barycentrics triangle_barycentrics() {
    Barycentrics weights;
    asm("call (%0, %1), _optix_get_triangle_barycentrics, ();" : "=f"(weights.u), "=f"(weights.v));
    return weights;
}

/// The slot is a template argument because OptiX needs a constant there.
template <unsigned Slot>
WEFT_OPTIX_FN unsigned payload() {
    static_assert(Slot < PAYLOAD_COUNT);
    unsigned value;
    asm volatile("call (%0), _optix_get_payload, (%1);" : "=r"(value) : "r"(Slot));
    return value;
}

template <unsigned Slot>
WEFT_OPTIX_FN void set_payload(unsigned value) {
    static_assert(Slot < PAYLOAD_COUNT);
    asm volatile("call _optix_set_payload, (%0, %1);" : : "r"(Slot), "r"(value));
}

/// Offers a hit on a custom primitive, and returns whether it was taken. `kind` is below 128.
WEFT_OPTIX_FN bool report_intersection(float t, unsigned kind, unsigned first_attribute,
                                       unsigned second_attribute) {
    unsigned accepted;
    asm volatile("call (%0), _optix_report_intersection_2, (%1, %2, %3, %4);"
                 : "=r"(accepted)
                 : "f"(t), "r"(kind), "r"(first_attribute), "r"(second_attribute));
    return accepted != 0;
}

/// Leaves an any-hit program, rejecting the hit.
WEFT_OPTIX_FN void ignore_intersection() { asm volatile("call _optix_ignore_intersection, ();"); }

/// Leaves an any-hit program, accepting the hit and looking for no nearer one.
WEFT_OPTIX_FN void terminate_ray() { asm volatile("call _optix_terminate_ray, ();"); }

// The trace call always names 32 payload registers each way, whatever number is in use.
#define WEFT_OPTIX_NINE(constraint, array, first)                                                 \
    constraint(array[first]), constraint(array[first + 1]), constraint(array[first + 2]),         \
        constraint(array[first + 3]), constraint(array[first + 4]), constraint(array[first + 5]), \
        constraint(array[first + 6]), constraint(array[first + 7]), constraint(array[first + 8])
#define WEFT_OPTIX_SPARE(constraint, array)                                       \
    WEFT_OPTIX_NINE(constraint, array, 0), WEFT_OPTIX_NINE(constraint, array, 9), \
        WEFT_OPTIX_NINE(constraint, array, 18)

/// Traces a ray that sees every instance. The programs it runs read and write `p0` to `p4`.
WEFT_OPTIX_FN void trace(TraversableHandle handle, float origin_x, float origin_y, float origin_z,
                         float direction_x, float direction_y, float direction_z, float tmin,
                         float tmax, unsigned ray_flags, unsigned sbt_offset, unsigned sbt_stride,
                         unsigned miss_index, unsigned& p0, unsigned& p1, unsigned& p2,
                         unsigned& p3, unsigned& p4) {
    constexpr unsigned payload_type = 0;
    constexpr float time = 0.0f;
    constexpr unsigned visibility_mask = 0xFF;
    unsigned spare[32 - PAYLOAD_COUNT] = {};
    asm volatile(
        "call (%0, %1, %2, %3, %4, "  // the payload afterwards
        "%5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
        "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31), "
        "_optix_trace_typed_32, (%32, %33, "             // payload type and scene
        "%34, %35, %36, %37, %38, %39, %40, %41, %42, "  // the ray
        "%43, %44, %45, %46, %47, "                      // what it sees and runs
        "%48, %49, %50, %51, %52, %53, "                 // the payload's length and values
        "%54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, "
        "%68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80);"
        : "=r"(p0), "=r"(p1), "=r"(p2), "=r"(p3), "=r"(p4), WEFT_OPTIX_SPARE("=r", spare)
        : "r"(payload_type), "l"(handle), "f"(origin_x), "f"(origin_y), "f"(origin_z),
          "f"(direction_x), "f"(direction_y), "f"(direction_z), "f"(tmin), "f"(tmax), "f"(time),
          "r"(visibility_mask), "r"(ray_flags), "r"(sbt_offset), "r"(sbt_stride), "r"(miss_index),
          "r"(PAYLOAD_COUNT), "r"(p0), "r"(p1), "r"(p2), "r"(p3), "r"(p4),
          WEFT_OPTIX_SPARE("r", spare));
}

#undef WEFT_OPTIX_SPARE
#undef WEFT_OPTIX_NINE
#undef WEFT_OPTIX_READ_XYZ
#undef WEFT_OPTIX_READ
#undef WEFT_OPTIX_FN

}  // namespace weft::optix
