// Holds the denoised light to that of the samples over wide areas, as `training/balance.py` does.
//
// Where few paths find light, the network guesses at the level from too few of them, and is off by
// a tenth over whole walls. Thousands of pixels together know better.
//
//   measure_excess   sums how far the samples are above the result, in each cell
//   judge_excess     averages that over many cells, and keeps what their noise does not explain
//   hold_mean        adds what a small picture as a whole would still lose or gain
//   balance_light    scales each pixel by the result
#pragma once

#include "neural/channels.h"

namespace weft {

/// In cells.
constexpr i32 BALANCE_RADIUS = 4;
/// A difference whose square is this many times its variance, or less, is taken for noise.
constexpr float SIGNIFICANCE = 2;
/// A firefly counts for at most this many times its denoised light, or it would light up all
/// around.
constexpr float MOST_EXCESS = 1000;

/// From this many samples on, a small picture's mean stays this close to theirs. A few fireflies
/// may hold most of its light, so there is a limit to what is done about that.
constexpr float HELD_SAMPLES = 4, MEAN_TOLERANCE = 0.012f, MOST_HELD = 0.05f;

/// Backdrops and lone lamps were passed through, and stay as they are.
INLINE bool is_denoised(Rgb denoised, Rgb raw) { return max_component(abs(denoised - raw)) > 0; }

INLINE void measure_excess(const BalanceArguments& arguments, u32 cell) {
    u32 across = divide_up(arguments.width, BALANCE_CELL);
    u32 left = cell % across * BALANCE_CELL, top = cell / across * BALANCE_CELL;
    Vec3 sums = splat(0);
    for (u32 y = top; y < min(top + BALANCE_CELL, arguments.height); ++y) {
        UNROLL for (u32 column = 0; column < BALANCE_CELL; ++column) {
            // With no branch around the loads, a GPU waits for a whole row at once.
            u32 index = y * arguments.width + min(left + column, arguments.width - 1);
            Rgb denoised = xyz(load(arguments.picture + index)),
                raw = xyz(load(arguments.raw + index));
            bool counts = left + column < arguments.width && is_denoised(denoised, raw);
            float light = counts ? max(luminance(denoised), 0.0f) : 0;
            float excess = clamp(luminance(raw) - light, -light, MOST_EXCESS * light);
            sums += Vec3{excess, square(excess), light};
        }
    }
    arguments.sums[cell] = with_w(sums, 0);
}

INLINE void judge_excess(const BalanceArguments& arguments, u32 cell) {
    u32 across = divide_up(arguments.width, BALANCE_CELL);
    u32 down = divide_up(arguments.height, BALANCE_CELL);
    auto tent = [](i32 offset) { return BALANCE_RADIUS + 1 - fabsf(float(offset)); };
    float total = 0, variance = 0, light = 0;
    for (i32 row = -BALANCE_RADIUS; row <= BALANCE_RADIUS; ++row) {
        for (i32 column = -BALANCE_RADIUS; column <= BALANCE_RADIUS; ++column) {
            u32 x = cell % across + u32(column), y = cell / across + u32(row);
            if (x >= across || y >= down) continue;
            Vec4 sums = load(arguments.sums + y * across + x);
            float weight = tent(row) * tent(column);
            total += sums.x * weight;
            variance += sums.y * square(weight);
            light += sums.z * weight;
        }
    }
    float noise = SIGNIFICANCE * variance;
    arguments.changes[cell] = square(total) > noise ? (total - noise / total) / light : 0;
}

/// One thread does it all.
INLINE void hold_mean(const BalanceArguments& arguments, u32) {
    if (fabsf(arguments.details[0].x) < HELD_SAMPLES) return;
    u32 cells =
        divide_up(arguments.width, BALANCE_CELL) * divide_up(arguments.height, BALANCE_CELL);
    float missing = 0, light = 1e-30f;
    for (u32 cell = 0; cell < cells; ++cell) {
        Vec4 sums = load(arguments.sums + cell);
        missing += sums.x - arguments.changes[cell] * sums.z;
        light += sums.z;
    }
    float share = missing / light;
    float rest =
        clamp(share - clamp(share, -MEAN_TOLERANCE, MEAN_TOLERANCE), -MOST_HELD, MOST_HELD);
    for (u32 cell = 0; rest != 0 && cell < cells; ++cell) arguments.changes[cell] += rest;
}

/// The two cells whose middles lie around a pixel along one axis, and the share of the second.
struct CellPair {
    u32 first, second;
    float share;

    static INLINE CellPair around(u32 pixel, u32 length) {
        u32 moved = pixel + BALANCE_CELL / 2, next = moved / BALANCE_CELL;
        return {max(next, 1u) - 1, min(next, (length - 1) / BALANCE_CELL),
                (float(moved % BALANCE_CELL) + 0.5f) / BALANCE_CELL};
    }
};

INLINE void balance_light(const BalanceArguments& arguments, u32 index) {
    CellPair columns = CellPair::around(index % arguments.width, arguments.width);
    CellPair rows = CellPair::around(index / arguments.width, arguments.height);
    auto along = [&](u32 row) {
        const float* changes = arguments.changes + row * divide_up(arguments.width, BALANCE_CELL);
        return lerp(changes[columns.first], changes[columns.second], columns.share);
    };
    float change = lerp(along(rows.first), along(rows.second), rows.share);
    if (change == 0) return;
    Vec4 pixel = arguments.picture[index];
    if (is_denoised(xyz(pixel), xyz(load(arguments.raw + index)))) {
        arguments.picture[index] = with_w(xyz(pixel) * (1 + change), pixel.w);
    }
}

}  // namespace weft
