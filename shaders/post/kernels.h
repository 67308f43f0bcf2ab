// The kernels of the post stream. The includer defines WEFT_KERNEL.
#include "post/channels.h"
#include "post/display.h"
#include "post/layers.h"
#include "post/survey.h"
#include "post/temporal.h"

WEFT_KERNEL(gather_light, FilterArguments)
WEFT_KERNEL(gather_shadow, FilterArguments)
WEFT_KERNEL(estimate_noise, FilterArguments)
WEFT_KERNEL(smooth, FilterArguments)
WEFT_KERNEL(resolve_light, FilterArguments)
WEFT_KERNEL(resolve_shadow, FilterArguments)
WEFT_KERNEL(blend_history, TemporalArguments)
WEFT_KERNEL(survey_frame, DisplayArguments)
WEFT_KERNEL(conclude_survey, DisplayArguments)
WEFT_KERNEL(display, DisplayArguments)
WEFT_KERNEL(copy_channels, ChannelArguments)
