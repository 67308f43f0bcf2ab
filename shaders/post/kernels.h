// The kernels of the post stream. The includer defines WEFT_KERNEL.
#include "post/display.h"

WEFT_KERNEL(display, DisplayArguments)
