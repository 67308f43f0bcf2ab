// The neural denoiser's kernels that run on every processor. The includer defines WEFT_KERNEL.
#include "neural/balance.h"
#include "neural/reconstruct.h"
#if WEFT_GPU
#include "neural/convolve.h"
#else
#include "neural/winograd.h"
#endif

WEFT_KERNEL(measure_brightness, FeatureArguments)
WEFT_KERNEL(gather_features, FeatureArguments)
WEFT_KERNEL(convolve, ConvolutionArguments)
WEFT_KERNEL(pool_level, PyramidArguments)
WEFT_KERNEL(filter_level, PyramidArguments)
WEFT_KERNEL(resolve_neural, ResolveArguments)
WEFT_KERNEL(measure_excess, BalanceArguments)
WEFT_KERNEL(judge_excess, BalanceArguments)
WEFT_KERNEL(hold_mean, BalanceArguments)
WEFT_KERNEL(balance_light, BalanceArguments)
