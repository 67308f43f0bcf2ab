// Histograms of a frame, from which the display takes its exposure and the scales of its views.
#pragma once

#include "abi/post.h"
#include "film/meter.h"
#include "sampling/hash.h"

namespace weft {

constexpr float RANGE_BINS_A_STOP = 16;

INLINE void count_value(Survey& survey, float value) {
    if (!(value > 0)) return;
    float bin = log2f(value) * RANGE_BINS_A_STOP + (RANGE_BINS / 2 + 0.5f);
    count_into(survey.values, u32(clamp(bin, 0.0f, RANGE_BINS - 1.0f)));
}

/// Reads one pixel of each run of `stride`, at random, so that no pattern in the picture is missed.
INLINE void survey_frame(const DisplayArguments& arguments, u32 run) {
    const SnapshotView& snapshot = arguments.snapshot;
    u32 index = run * arguments.stride + hash(run) % arguments.stride;
    Survey& survey = *arguments.survey;
    bool background = snapshot.normal[index].w == 0;
    if (arguments.metered && !background) {
        meter_luminance(survey.luminances, luminance(xyz(arguments.picture[index])));
    }
    if (arguments.view == VIEW_DEPTH) count_value(survey, snapshot.details[index].w);
    if (arguments.view == VIEW_SAMPLE_COUNT) count_value(survey, fabsf(snapshot.details[index].x));
}

/// Sets the scale to the values that were counted, without this share of them at either end.
INLINE void find_range(Survey& survey, float outliers) {
    u32 total = 0, seen = 0, low = 0, high = 0;
    for (u32 count : survey.values) total += count;
    u32 spared = u32(float(total) * outliers);
    for (u32 bin = 0; bin < RANGE_BINS; ++bin) {
        if (seen <= spared) low = bin;
        if (seen < total - spared) high = bin;
        seen += survey.values[bin];
        survey.values[bin] = 0;
    }
    // The margin gives a frame of one value a scale, with that value in its middle.
    survey.low = (float(low) - RANGE_BINS / 2 - 0.5f) / RANGE_BINS_A_STOP;
    survey.high = (float(high) - RANGE_BINS / 2 + 0.5f) / RANGE_BINS_A_STOP;
}

INLINE void conclude_survey(const DisplayArguments& arguments, u32) {
    Survey& survey = *arguments.survey;
    float stops = arguments.stops;
    if (arguments.metered) {
        stops += log2f(metered_exposure(survey.luminances));
        for (u32& count : survey.luminances) count = 0;
    }
    *arguments.reported_stops = survey.stops = stops;
    if (arguments.view == VIEW_DEPTH) find_range(survey, 0.02f);
    if (arguments.view == VIEW_SAMPLE_COUNT) find_range(survey, 0);
}

}  // namespace weft
