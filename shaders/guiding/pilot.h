// Aims pilot launches, whose samples never reach the film, and judges how noisy a picture is.
#pragma once

#include "abi/pilot.h"
#include "film/meter.h"

namespace weft {

/// The fixed point of `PilotState::noise`.
constexpr float NOISE_UNIT = 65536;

/// Takes pixels from the R2 sequence (Roberts 2018), any run of which covers the film evenly.
INLINE void aim_pilot(const PilotView& pilot, u32 index) {
    u32 number = pilot.first_pixel + index;
    u32 x = u64(number * 0xC13FA9A9u) * pilot.width >> 32;
    u32 y = u64(number * 0x91E10DA5u) * pilot.height >> 32;
    pilot.tasks[index] = {x, y, number * pilot.samples_per_pixel, pilot.samples_per_pixel};
    if (index > 0) return;
    PilotState& state = *pilot.state;
    state.control.report.samples = pilot.samples_per_pixel;
    state.control.launch_entries = pilot.pixels;
    state.control.report.cursor = state.control.next_path = 0;
    state.noise = state.lit_pixels = state.fireflies = 0;
    for (u32& bin : state.control.meter) bin = 0;
}

/// Of the luminance of one of a trial's pixels. Only light on surfaces and in media counts.
struct Moments {
    float mean, variance;

    static INLINE Moments of(const PilotView& pilot, u32 pixel) {
        float sum = 0, squares = 0;
        for (u32 i = 0; i < TRIAL_SAMPLES; ++i) {
            const SampleColor& color = pilot.samples[pixel * TRIAL_SAMPLES + i].color;
            bool on_surface = (color.cover & COVER_MASK) == COVER_SURFACE;
            float value = on_surface && is_finite(color.radiance) ? luminance(color.radiance) : 0;
            sum += value;
            squares += square(value);
        }
        float mean = sum / TRIAL_SAMPLES;
        return {mean, max(squares - sum * mean, 0.0f) / (TRIAL_SAMPLES - 1)};
    }
};

INLINE void meter_trial(const PilotView& pilot, u32 pixel) {
    meter_luminance(pilot.state->control.meter, Moments::of(pilot, pixel).mean);
}

INLINE void expose_trial(const PilotView& pilot, u32) {
    pilot.state->exposure = metered_exposure(pilot.state->control.meter);
}

INLINE void judge_trial(const PilotView& pilot, u32 pixel) {
    PilotState& state = *pilot.state;
    Moments moments = Moments::of(pilot, pixel);
    if (!(moments.mean > 0)) return;
    float noise = moments.variance / (square(moments.mean) + 0.01f / square(state.exposure));
    add_to(&state.noise, u64(min(noise, float(TRIAL_SAMPLES)) * NOISE_UNIT));
    add_to(&state.lit_pixels, 1);
    if (noise > TRIAL_SAMPLES / 2) add_to(&state.fireflies, 1);
}

INLINE void report_trial(const PilotView& pilot, u32) {
    const PilotState& state = *pilot.state;
    float pixels = max(float(state.lit_pixels), 1.0f);
    *pilot.verdict = {float(state.noise) / NOISE_UNIT / pixels, float(state.fireflies) / pixels,
                      state.exposure};
}

}  // namespace weft
