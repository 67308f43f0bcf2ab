// The post kernels, for both GPU backends.
#include "platform/gpu_kernel.h"

#include "post/kernels.h"
