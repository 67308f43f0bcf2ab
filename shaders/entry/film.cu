// The film kernels, for both GPU backends.
#include "platform/gpu_kernel.h"

#include "film/kernels.h"
