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
constexpr unsigned RAY_FLAG_CULL_BACK_FACING_TRIANGLES = 1u << 4;

#define WEFT_OPTIX_FN static __device__ __forceinline__

#define WEFT_OPTIX_READ(qualifier, Type, constraint, name, intrinsic)       \
    WEFT_OPTIX_FN Type name() {                                             \
        Type value;                                                         \
        asm qualifier("call (%0), " intrinsic ", ();" : constraint(value)); \
        return value;                                                       \
    }

#define WEFT_OPTIX_READ_XYZ(name, intrinsic)                 \
    WEFT_OPTIX_READ(, float, "=f", name##_x, intrinsic "_x") \
    WEFT_OPTIX_READ(, float, "=f", name##_y, intrinsic "_y") \
    WEFT_OPTIX_READ(, float, "=f", name##_z, intrinsic "_z")

// The number of a ray-generation thread, and how many there are.
WEFT_OPTIX_READ(, unsigned, "=r", launch_index, "_optix_get_launch_index_x")
WEFT_OPTIX_READ(, unsigned, "=r", launch_width, "_optix_get_launch_dimension_x")

// For intersection and any-hit programs. The first two each define `_x()`, `_y()` and `_z()`.
WEFT_OPTIX_READ_XYZ(object_ray_origin, "_optix_get_object_ray_origin")
WEFT_OPTIX_READ_XYZ(object_ray_direction, "_optix_get_object_ray_direction")
// In an any-hit program, the hit's distance; in an intersection program, the nearest so far.
WEFT_OPTIX_READ(, float, "=f", ray_tmax, "_optix_get_ray_tmax")
WEFT_OPTIX_READ(, float, "=f", ray_time, "_optix_get_ray_time")
WEFT_OPTIX_READ(, unsigned, "=r", primitive_index, "_optix_read_primitive_idx")
// The number that the host gave the instance.
WEFT_OPTIX_READ(, unsigned, "=r", instance_id, "_optix_read_instance_id")

// What the last `traverse` found: OptiX's hit object.
WEFT_OPTIX_READ(volatile, unsigned, "=r", found_anything, "_optix_hitobject_is_hit")
WEFT_OPTIX_READ(volatile, float, "=f", found_distance, "_optix_hitobject_get_ray_tmax")
WEFT_OPTIX_READ(volatile, unsigned, "=r", found_primitive, "_optix_hitobject_get_primitive_idx")
WEFT_OPTIX_READ(volatile, unsigned, "=r", found_instance, "_optix_hitobject_get_instance_id")
WEFT_OPTIX_READ(volatile, unsigned, "=r", found_kind, "_optix_hitobject_get_hitkind")

/// A triangle's two attributes are its barycentrics. OptiX needs the slot to be a constant.
template <unsigned Slot>
WEFT_OPTIX_FN unsigned found_attribute() {
    unsigned value;
    asm volatile("call (%0), _optix_hitobject_get_attribute, (%1);" : "=r"(value) : "r"(Slot));
    return value;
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

/// The one word of payload.
WEFT_OPTIX_FN unsigned payload() {
    unsigned value;
    asm volatile("call (%0), _optix_get_payload, (%1);" : "=r"(value) : "r"(0));
    return value;
}

/// Offers a hit on a custom primitive, and returns whether it was taken. `kind` is below 128.
WEFT_OPTIX_FN bool report_intersection(float t, unsigned kind, unsigned first_attribute = 0,
                                       unsigned second_attribute = 0) {
    unsigned accepted;
    asm volatile("call (%0), _optix_report_intersection_2, (%1, %2, %3, %4);"
                 : "=r"(accepted)
                 : "f"(t), "r"(kind), "r"(first_attribute), "r"(second_attribute));
    return accepted != 0;
}

/// Leaves an any-hit program, rejecting the hit.
WEFT_OPTIX_FN void ignore_intersection() { asm volatile("call _optix_ignore_intersection, ();"); }

/// Regroups the threads, first by the low `bits` of their hints and then by what they last found.
WEFT_OPTIX_FN void reorder(unsigned hint, unsigned bits) {
    asm volatile("call (), _optix_hitobject_reorder, (%0, %1);" : : "r"(hint), "r"(bits));
}

// The call always names 32 payload registers each way, whatever number is in use.
#define WEFT_OPTIX_EIGHT(constraint, array, first)                                                \
    constraint(array[first]), constraint(array[first + 1]), constraint(array[first + 2]),         \
        constraint(array[first + 3]), constraint(array[first + 4]), constraint(array[first + 5]), \
        constraint(array[first + 6]), constraint(array[first + 7])
#define WEFT_OPTIX_PAYLOAD(constraint, array)                                       \
    WEFT_OPTIX_EIGHT(constraint, array, 0), WEFT_OPTIX_EIGHT(constraint, array, 8), \
        WEFT_OPTIX_EIGHT(constraint, array, 16), WEFT_OPTIX_EIGHT(constraint, array, 24)

/// Traces a ray that sees every instance, and runs no closest-hit or miss program.
WEFT_OPTIX_FN void traverse(TraversableHandle handle, float origin_x, float origin_y,
                            float origin_z, float direction_x, float direction_y, float direction_z,
                            float tmin, float tmax, float time, unsigned ray_flags,
                            unsigned payload) {
    constexpr unsigned payload_type = 0, payload_length = 1, visibility_mask = 0xFF;
    constexpr unsigned sbt_offset = 0, sbt_stride = 1, miss_index = 0;
    unsigned words[32] = {payload};
    asm volatile(
        "call (%0, %1, %2, %3, %4, "  // the payload afterwards
        "%5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
        "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31), "
        "_optix_hitobject_traverse, (%32, %33, "         // payload type and scene
        "%34, %35, %36, %37, %38, %39, %40, %41, %42, "  // the ray
        "%43, %44, %45, %46, %47, "                      // what it sees and runs
        "%48, %49, %50, %51, %52, %53, "                 // the payload's length and values
        "%54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, "
        "%68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80);"
        : WEFT_OPTIX_PAYLOAD("=r", words)
        : "r"(payload_type), "l"(handle), "f"(origin_x), "f"(origin_y), "f"(origin_z),
          "f"(direction_x), "f"(direction_y), "f"(direction_z), "f"(tmin), "f"(tmax), "f"(time),
          "r"(visibility_mask), "r"(ray_flags), "r"(sbt_offset), "r"(sbt_stride), "r"(miss_index),
          "r"(payload_length), WEFT_OPTIX_PAYLOAD("r", words));
}

#undef WEFT_OPTIX_PAYLOAD
#undef WEFT_OPTIX_EIGHT
#undef WEFT_OPTIX_READ_XYZ
#undef WEFT_OPTIX_READ
#undef WEFT_OPTIX_FN

}  // namespace weft::optix
