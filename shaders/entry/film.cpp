// The film kernels, for the cpu backend.
#include "platform/cpu_kernel.h"

#include "film/kernels.h"
