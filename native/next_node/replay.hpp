// What the next-node policy saw at steps of earlier plans, for training on them.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "common/steps.hpp"
#include "next_node/features.hpp"
#include "next_node/state.hpp"

namespace next_node {

// The fields of Python's `NextNodeObservation`, which owns the memory. There the depot always has the last slot.
struct ObservationArrays {
    int64_t* current;        // [steps]
    int64_t* actions;        // [steps, SLOTS]
    float* legs;             // [steps, SLOTS]
    float* state_features;   // [steps, STATE_FEATURES]
    float* action_features;  // [steps, SLOTS, ACTION_FEATURES]

    void write(size_t step, const Observation& seen) const {
        current[step] = seen.current;
        std::copy_n(seen.state_features, STATE_FEATURES, state_features + step * STATE_FEATURES);

        const size_t first_slot = step * SLOTS;
        std::fill_n(actions + first_slot, SLOTS, NO_ACTION);
        std::fill_n(legs + first_slot, SLOTS, 1.0F);  // The network takes their logarithms.
        std::fill_n(action_features + first_slot * ACTION_FEATURES, SLOTS * ACTION_FEATURES, 0.0F);
        for (int filled = 0; filled < seen.count; ++filled) {
            const size_t slot = first_slot + (seen.actions[filled] == DEPOT ? SLOTS - 1 : filled);
            actions[slot] = seen.actions[filled];
            legs[slot] = seen.legs[filled];
            std::copy_n(seen.action_features[filled], ACTION_FEATURES, action_features + slot * ACTION_FEATURES);
        }
    }
};

inline void repeat_decision(const Layout& layout, int place, State& state) {
    if (place < 0 || size_t(place) >= layout.places) throw std::invalid_argument("a decision is not a place");
    if (place != DEPOT && state.waiting[place] == 0) throw std::invalid_argument("the decisions serve a stop twice");
    state.advance(layout, place);
}

inline void observe_steps(const Layout& layout, const std::vector<StoredStep>& steps, const ObservationArrays& arrays) {
    const State start(layout);
    State state = start;
    int time = 0;
    for (size_t k = 0; k < steps.size(); ++k) {
        if (k > 0 && !steps[k].follows(steps[k - 1])) {
            state = start;
            time = 0;
        }
        for (; time < steps[k].time; ++time) repeat_decision(layout, steps[k].decisions[time], state);
        Observation seen;
        Describer(layout, state).observe(seen);
        arrays.write(k, seen);
    }
}

}  // namespace next_node
