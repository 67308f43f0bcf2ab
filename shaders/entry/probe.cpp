// The kernel through which tests question the shaders, for the cpu backend.
#define WEFT_SHADES

#include "platform/cpu_kernel.h"

#include "probe/kernels.h"
