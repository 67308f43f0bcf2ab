// The kernel that only tests run. The includer defines WEFT_KERNEL.
#include "probe/probe.h"

WEFT_KERNEL(probe, ProbeArguments)
