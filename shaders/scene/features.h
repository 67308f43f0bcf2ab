// Which features the scene uses, so that it does not pay for the others.
#pragma once

#include "abi/scene.h"

namespace weft {

/// On the GPU the host fills in two placeholders of the PTX. For an exact kernel they are the
/// scene's features and no open ones, and the driver's compiler then drops the code, and the
/// registers, of all others. A general kernel leaves all open, and so asks the scene as the CPU
/// does.
///
/// The driver's compiler does not see that a variable which only dropped code sets stays constant.
/// So ask again wherever such a variable decides a branch.
INLINE bool uses(const SceneView& scene, u32 features) {
#if WEFT_GPU
#ifndef WEFT_EXTENDED
    features &= ~FEATURE_EXTENSIONS;
    if (features == 0) return false;
#endif
    u32 present;
    asm("and.b32 %0, %1, WEFT_OPEN_FEATURES; or.b32 %0, %0, WEFT_FEATURES;"
        : "=r"(present)
        : "r"(scene.features));
    return (present & features) != 0;
#else
    return (scene.features & features) != 0;
#endif
}

#if WEFT_GPU
/// Whether any scene that this kernel renders uses them.
INLINE bool may_use(u32 features) {
#ifndef WEFT_EXTENDED
    features &= ~FEATURE_EXTENSIONS;
    if (features == 0) return false;
#endif
    u32 possible;
    asm("mov.u32 %0, WEFT_OPEN_FEATURES; or.b32 %0, %0, WEFT_FEATURES;" : "=r"(possible));
    return (possible & features) != 0;
}
#endif

/// Whether paths follow the guiding field. On the GPU a third placeholder says so, and only the
/// extended PTX holds the code.
INLINE bool is_guided([[maybe_unused]] const SceneView& scene) {
#if !WEFT_GPU
    return scene.field.cdfs != nullptr;
#elif defined(WEFT_EXTENDED)
    u32 guided;
    asm("mov.u32 %0, WEFT_GUIDED;" : "=r"(guided));
    return guided != 0;
#else
    return false;
#endif
}

}  // namespace weft
