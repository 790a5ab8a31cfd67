// The merge policy's network, without gradients. `policies/merge/network.py` is its twin, and explains it.
#pragma once

#include <cmath>
#include <vector>

#include "common/simd.hpp"
#include "merge/describer.hpp"
#include "merge/layer.hpp"

namespace merge {

struct Network {
    std::vector<Layer> layers;  // The last has an output for each term.
    float shape;                // the prior is a merge's saving less this many times its length
    float temperature;          // divides the logits
    float bound;                // the network adds at most this many times each term
};

template <int WIDTH, int ROWS>
inline void score_in_blocks(const Network& network, const Observation& seen, float* logits) {
    const int count = seen.candidates.count;
    const size_t last = network.layers.size() - 1;
    alignas(64) float buffers[2][LANES * ROW_STRIDE];  // Each layer reads the one that the layer before it wrote.
    for (size_t depth = 0; depth <= last; ++depth) {
        const Layer& layer = network.layers[depth];
        const float floor = depth < last ? 0 : -INFINITY;  // Hidden units are rectified.
        float* outputs = buffers[depth % 2];
        if (depth == 0) {
            const InLanes features{reinterpret_cast<const float*>(in_order(seen.features))};
            layer.apply<WIDTH, ROWS>(features, count, floor, outputs);
        } else {
            const InRows hidden{buffers[1 - depth % 2]};
            layer.apply<WIDTH, ROWS>(hidden, count, floor, outputs);
        }
    }

    const InRows outputs{buffers[last % 2]};
    const Lanes* terms = in_order(seen.terms);
    Lanes sum = seen.terms.lead;
    for (int term = 0; term < TERM_COUNT; ++term) {
        // Rows past the candidates may not have been written.
        const Lanes output = each_lane([&](int lane) { return outputs(lane < count ? lane : 0, term); });
        sum += network.bound * squash(output) * terms[term];
    }
    for (int lane = 0; lane < LANES; ++lane) logits[lane] = sum[lane] / network.temperature;
}

VECTORISED static void score_narrow(const Network& network, const Observation& seen, float* logits) {
    score_in_blocks<8, 4>(network, seen, logits);
}

WIDELY_VECTORISED static void score_wide(const Network& network, const Observation& seen, float* logits) {
    score_in_blocks<16, 8>(network, seen, logits);
}

// Writes a logit for each lane.
inline void score(const Network& network, const Observation& seen, float* logits) {
    if (has_wide_vectors()) {
        score_wide(network, seen, logits);
    } else {
        score_narrow(network, seen, logits);
    }
}

}  // namespace merge
