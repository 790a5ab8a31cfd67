// The merge policy's network. `policies/merge/network.py` is its twin.
#pragma once

#include <cstring>

#include "merge/merge_features.hpp"

constexpr int MAX_WIDTH = 256;

struct Layer {
    struct alignas(64) Line {
        float values[16];
    };
    std::vector<Line> lines;  // the weights [inputs, outputs], copied so that no vector straddles two cache lines
    const float* biases;      // [outputs]
    int inputs, outputs;

    Layer(const float* weights, const float* biases, int inputs, int outputs)
        : lines((inputs * outputs + 15) / 16), biases(biases), inputs(inputs), outputs(outputs) {
        std::memcpy(lines.data(), weights, sizeof(float) * inputs * outputs);
    }
};

struct Network {
    std::vector<Layer> layers;
    float shape, temperature, bound;
};

// A layer's input. Features lie a candidate to a lane, and hidden units a candidate to a row.
template <int CANDIDATE_STRIDE, int INPUT_STRIDE>
struct Input {
    const float* values;
    float operator()(int candidate, int input) const {
        return values[candidate * CANDIDATE_STRIDE + input * INPUT_STRIDE];
    }
};

constexpr int ROW = MAX_WIDTH + 16;  // the padding spreads the rows over the cache's sets

// Sums VECTORS × WIDTH outputs for ROWS candidates, all in registers.
template <int WIDTH, int VECTORS, int ROWS, typename In>
inline void apply_block(const Layer& layer, In in, int candidate, int output, float floor, float* out) {
    typedef float Vector __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
    Vector sums[ROWS][VECTORS];
    for (int row = 0; row < ROWS; ++row)
        for (int k = 0; k < VECTORS; ++k) sums[row][k] = reinterpret_cast<const Vector*>(layer.biases + output)[k];
    const float* weights = reinterpret_cast<const float*>(layer.lines.data()) + output;
    for (int i = 0; i < layer.inputs; ++i, weights += layer.outputs)
        for (int row = 0; row < ROWS; ++row)
            for (int k = 0; k < VECTORS; ++k)
                sums[row][k] += in(candidate + row, i) * reinterpret_cast<const Vector*>(weights)[k];
    const Vector least = floor - Vector{};
    for (int row = 0; row < ROWS; ++row)
        for (int k = 0; k < VECTORS; ++k)
            reinterpret_cast<Vector*>(out + (candidate + row) * ROW + output)[k] =
                sums[row][k] < least ? least : sums[row][k];
}

template <int WIDTH, int ROWS, typename In>
inline void apply(const Layer& layer, In in, int count, float floor, float* out) {
    for (int candidate = 0; candidate < count; candidate += ROWS) {
        int output = 0;
        for (; output + 2 * WIDTH <= layer.outputs; output += 2 * WIDTH)
            apply_block<WIDTH, 2, ROWS>(layer, in, candidate, output, floor, out);
        for (; output < layer.outputs; output += TERMS)
            apply_block<TERMS, 1, ROWS>(layer, in, candidate, output, floor, out);
    }
}

// Each sum is taken in the same order at every WIDTH.
template <int WIDTH, int ROWS>
inline void score_in_blocks(const Network& network, const Step& step, float* logits) {
    alignas(64) float buffers[2][LANES * ROW];
    const size_t last = network.layers.size() - 1;
    for (size_t depth = 0; depth <= last; ++depth) {
        const Layer& layer = network.layers[depth];
        const float floor = depth < last ? 0 : -INFINITY;
        float* out = buffers[depth % 2];
        if (depth == 0)
            apply<WIDTH, ROWS>(layer, Input<1, LANES>{reinterpret_cast<const float*>(step.values)}, step.count, floor,
                               out);
        else
            apply<WIDTH, ROWS>(layer, Input<ROW, 1>{buffers[1 - depth % 2]}, step.count, floor, out);
    }
    const Lanes* terms = step.values + FEATURES;
    Lanes sum = terms[0];
    for (int k = 0; k < TERMS; ++k) {
        const Lanes residual =
            each_lane([&](int lane) { return buffers[last % 2][(lane < step.count ? lane : 0) * ROW + k]; });
        sum += network.bound * squash(residual) * terms[k];
    }
    for (int lane = 0; lane < LANES; ++lane) logits[lane] = sum[lane] / network.temperature;
}

VECTORISED static void score_narrow(const Network& network, const Step& step, float* logits) {
    score_in_blocks<8, 4>(network, step, logits);
}

WIDELY_VECTORISED static void score_wide(const Network& network, const Step& step, float* logits) {
    score_in_blocks<16, 8>(network, step, logits);
}

inline void score(const Network& network, const Step& step, float* logits) {
    (has_wide_vectors() ? score_wide : score_narrow)(network, step, logits);
}
