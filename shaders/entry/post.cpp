// The post kernels, for the cpu backend.
#include "platform/cpu_kernel.h"

#include "post/kernels.h"
