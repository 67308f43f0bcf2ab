// A layer of the network on the CPU, by Winograd's F(2×2, 3×3) (Lavin and Gray 2016, "Fast
// Algorithms for Convolutional Neural Networks").
//
// The 4×4 inputs of each quad of 2×2 pixels are transformed into 16 terms. Each term is multiplied
// with weights of its own, and the products are transformed into the quad's sums. That takes 16
// multiplications where the taps would take 36. A layer with one tap has the four pixels as terms.
#pragma once

#include "neural/quads.h"

namespace weft {

constexpr u32 PATCH_QUADS = CPU_PATCH_WIDTH / 2;
/// Two vectors of products for each quad of a run fill three quarters of the registers.
constexpr u32 RUN_QUADS = LANES * 3 / 4;
constexpr u32 RUN_GROUPS = 2 * LANES / GROUP_CHANNELS;
static_assert(PATCH_QUADS % RUN_QUADS == 0 && CPU_PATCH_HEIGHT == 2);

/// `Channels` as a vector of the compiler's.
using Group = float __attribute__((vector_size(sizeof(Channels))));

struct Line {
    Group at[4];

    /// Four inputs as terms. `src/render/post/neural/layers.rs` transforms the weights to match.
    INLINE Line terms() const {
        return {{at[0] - at[2], at[1] + at[2], at[2] - at[1], at[1] - at[3]}};
    }

    /// The sum for the first or the second pixel, from four products.
    INLINE Group sum(u32 pixel) const {
        return pixel == 0 ? at[0] + at[1] + at[2] : at[1] - at[2] - at[3];
    }
};

INLINE Group input_at(const ConvolutionArguments& layer, u32 group, u32 x, u32 y) {
    if (x >= layer.width || y >= layer.height) return Group{};
    return load_vector<Group>(Channels::at(layer.input + place_of(layer, group, x, y)).values);
}

struct alignas(64) PatchTerms {
    Group terms[WINOGRAD_TERMS][MOST_INPUT_GROUPS][PATCH_QUADS];

    INLINE void copy(const ConvolutionArguments& layer, u32 group, u32 left, u32 top) {
        for (u32 quad = 0; quad < PATCH_QUADS; ++quad) {
            UNROLL for (u32 corner = 0; corner < 4; ++corner) {
                u32 x = left + 2 * quad + corner % 2, y = top + corner / 2;
                terms[corner][group][quad] = input_at(layer, group, x, y);
            }
        }
    }

    INLINE void transform(const ConvolutionArguments& layer, u32 group, u32 left, u32 top) {
        Line columns[CPU_PATCH_WIDTH + 2];
        for (u32 column = 0; column < CPU_PATCH_WIDTH + 2; ++column) {
            auto row = [&](u32 i) {
                return input_at(layer, group, left + column - 1, top + i - 1);
            };
            columns[column] = Line{{row(0), row(1), row(2), row(3)}}.terms();
        }
        for (u32 quad = 0; quad < PATCH_QUADS; ++quad) {
            UNROLL for (u32 row = 0; row < 4; ++row) {
                auto column = [&](u32 i) { return columns[2 * quad + i].at[row]; };
                Line line = Line{{column(0), column(1), column(2), column(3)}}.terms();
                UNROLL for (u32 i = 0; i < 4; ++i) terms[4 * row + i][group][quad] = line.at[i];
            }
        }
    }
};

using RunProducts = Group[RUN_QUADS][RUN_GROUPS];

/// Multiplies one term of the quads from `first_quad` on, for the outputs from `group` on.
OUTLINE void multiply_run(const ConvolutionArguments& layer, const PatchTerms& patch, u32 term,
                          u32 first_quad, u32 group, RunProducts& result) {
    // A layer with an odd number of groups sums its last one twice.
    auto weights_of = [&](u32 offset) {
        u32 own = min(group + offset / GROUP_CHANNELS, layer.output_groups - 1);
        u32 block = (layer.radius ? own * WINOGRAD_TERMS + term : own) * layer.input_groups;
        return static_cast<const float*>(layer.weights) + block * BLOCK_WEIGHTS +
               offset % GROUP_CHANNELS;
    };
    const float *first = weights_of(0), *second = weights_of(LANES);
    Floats sums[RUN_QUADS][2] = {};
    for (u32 input_group = 0; input_group < layer.input_groups; ++input_group) {
        auto inputs = reinterpret_cast<const float*>(&patch.terms[term][input_group][first_quad]);
        const float* end = inputs + GROUP_CHANNELS;
        for (; inputs < end; ++inputs, first += GROUP_CHANNELS, second += GROUP_CHANNELS) {
            Floats low = load_vector<Floats>(first), high = load_vector<Floats>(second);
            UNROLL for (u32 quad = 0; quad < RUN_QUADS; ++quad) {
                Floats input = spread(inputs[quad * GROUP_CHANNELS]);
                sums[quad][0] = multiply_add(input, low, sums[quad][0]);
                sums[quad][1] = multiply_add(input, high, sums[quad][1]);
            }
        }
    }
    UNROLL for (u32 quad = 0; quad < RUN_QUADS; ++quad) {
        float* place = reinterpret_cast<float*>(result[quad]);
        store_vector(place, sums[quad][0]);
        store_vector(place + LANES, sums[quad][1]);
    }
}

/// The sums of a quad's pixels, row by row. `product(term)` gives each term's.
template <class Products>
INLINE Line sums_of_quad(const ConvolutionArguments& layer, Products product) {
    if (layer.radius == 0) return {{product(0), product(1), product(2), product(3)}};
    Line rows[2];
    UNROLL for (u32 i = 0; i < 4; ++i) {
        Line column = {{product(i), product(4 + i), product(8 + i), product(12 + i)}};
        UNROLL for (u32 row = 0; row < 2; ++row) rows[row].at[i] = column.sum(row);
    }
    return {{rows[0].sum(0), rows[0].sum(1), rows[1].sum(0), rows[1].sum(1)}};
}

/// Each index sums all outputs for a patch of pixels.
INLINE void convolve(const ConvolutionArguments& layer, u32 index) {
    u32 across = divide_up(layer.width, CPU_PATCH_WIDTH);
    u32 left = index % across * CPU_PATCH_WIDTH, top = index / across * CPU_PATCH_HEIGHT;
    u32 quads = min(halved(layer.width - left), PATCH_QUADS);
    PatchTerms patch;
    for (u32 group = 0; group < layer.input_groups; ++group) {
        layer.radius ? patch.transform(layer, group, left, top)
                     : patch.copy(layer, group, left, top);
    }
    for (u32 group = 0; group < layer.output_groups; group += RUN_GROUPS) {
        for (u32 run = 0; run < quads; run += RUN_QUADS) {
            alignas(64) RunProducts products[WINOGRAD_TERMS];
            for (u32 term = 0; term < (layer.radius ? WINOGRAD_TERMS : 4); ++term) {
                multiply_run(layer, patch, term, run, group, products[term]);
            }
            for (u32 i = 0; i < min(RUN_GROUPS, layer.output_groups - group); ++i) {
                for (u32 quad = 0; quad < min(RUN_QUADS, quads - run); ++quad) {
                    Line sums =
                        sums_of_quad(layer, [&](u32 term) { return products[term][quad][i]; });
                    auto sums_at = [&](u32 corner) {
                        return load_vector<Channels>(&sums.at[corner]);
                    };
                    finish_quad(layer, group + i, left + 2 * (run + quad), top, sums_at);
                }
            }
        }
    }
}

}  // namespace weft
