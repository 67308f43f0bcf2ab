// Tracing, for the cpu backend.
#define WEFT_SHADES

#include "integrator/cpu_loop.h"
#include "platform/cpu_kernel.h"

WEFT_KERNEL(trace, Launch)
