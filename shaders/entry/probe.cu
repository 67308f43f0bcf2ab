// The kernel through which tests question the shaders, for a GPU.
#include "platform/gpu_kernel.h"

#include "probe/kernels.h"
