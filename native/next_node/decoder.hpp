// Builds plans with the next-node policy. `policies/next_node/torch_decoder.py` is its twin.
#pragma once

#include <algorithm>

#include "common/simd.hpp"
#include "common/steps.hpp"
#include "next_node/features.hpp"
#include "next_node/network.hpp"
#include "next_node/state.hpp"

namespace next_node {

constexpr float LEAST_DRAW = 1e-12F;  // so that a draw of 0 does not take a missing road

inline int likeliest_slot(const float* probs, int count) {
    return std::max_element(probs, probs + count) - probs;
}

// The first slot at which the cumulative probability reaches the draw.
inline int drawn_slot(const float* probs, int count, float draw) {
    float total = 0;
    for (int slot = 0; slot < count; ++slot) total += probs[slot];
    const float wanted = std::clamp(draw, LEAST_DRAW, 1.0F) * total;
    float cumulative = 0;
    for (int slot = 0; slot + 1 < count; ++slot) {
        cumulative += probs[slot];
        const bool falls_short = cumulative < wanted;
        if (!falls_short) return slot;
    }
    return count - 1;
}

inline void build_plan(const Network& network, const Layout& layout, const Encoded& encoded, Rollout rollout) {
    State state(layout);
    for (size_t time = 0; !state.is_finished(); ++time) {
        Observation seen;
        Describer(layout, state).observe(seen);
        float probs[SLOTS] = {1};  // of a forced action
        if (seen.count > 1) network.score(encoded, seen, probs);
        const int slot = rollout.is_greedy() ? likeliest_slot(probs, seen.count)
                                             : drawn_slot(probs, seen.count, rollout.noise[time]);
        rollout.decisions[time] = seen.actions[slot];
        rollout.doubts[time] = 1 - probs[slot];
        state.advance(layout, seen.actions[slot]);
    }
}

VECTORISED static void build_plans(const Network& network, const Layout& layout, const Rollouts& rollouts) {
    const Encoded encoded = network.encode(layout);
    rollouts.pad();
    for (size_t plan = 0; plan < rollouts.plans; ++plan) build_plan(network, layout, encoded, rollouts.of(plan));
}

}  // namespace next_node
