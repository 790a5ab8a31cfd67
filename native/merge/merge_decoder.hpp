// The loop that builds a plan with the merge policy. `policies/merge/torch_decoder.py` is its twin.
#pragma once

#include "merge/merge_network.hpp"

// Builds one plan, and returns its length. `noise` has a uniform draw for each step, or starts below 0 for greedy.
inline double build_plan(const Network& network, MergeState& state, const float* noise, int32_t* decisions,
                         float* doubts) {
    const bool greedy = noise[0] < 0;
    state.reset();
    Step step;
    for (Pair focus; state.find_focus(focus);) {
        observe(state, focus, network.shape, step);
        int lane = 0;
        if (step.count > 1) {
            float odds[LANES], total = 0;
            score(network, step, odds);
            lane = std::max_element(odds, odds + step.count) - odds;
            const float top = odds[lane];
            for (int k = 0; k < step.count; ++k) total += odds[k] = std::exp(std::max(odds[k] - top, -40.0f));
            if (!greedy) {
                float rest = noise[state.merges] * total;
                for (lane = 0; lane + 1 < step.count && (rest -= odds[lane]) >= 0;) ++lane;
            }
            doubts[state.merges] = 1 - odds[lane] / total;
        }
        const Pair chosen{step.a[lane], step.b[lane]};
        decisions[state.merges] = state.action(chosen);
        state.merge(chosen);
    }
    state.merge_leftovers(decisions);
    return state.length();
}
