// What the merge policy saw at steps of earlier plans, for training on them.
#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include "common/steps.hpp"
#include "merge/describer.hpp"

namespace merge {

constexpr int VALUE_COUNT = FEATURE_COUNT + TERM_COUNT;

// Repeats the plan's merges, from where the state is up to the step.
inline void replay_until(const StoredStep& step, State& state) {
    while (state.merges < step.time) {
        const int32_t action = step.decisions[state.merges];
        const Pair pair = state.graph.pair_of(action);
        const bool names_two_places = action >= 0 && pair.a < pair.b;
        if (!names_two_places || !state.fits(pair.a, pair.b)) {
            throw std::invalid_argument("the decisions are not merges of this instance");
        }
        // With a matrix, which edges are passed over depends on when they are met.
        if (state.graph.has_matrix) state.find_edge();
        state.merge(pair);
    }
}

// `actions` is [LANES], and `values` [LANES, VALUE_COUNT]: each candidate's features, and then its terms.
inline void write_observation(const Graph& graph, const Observation& seen, int32_t* actions, float* values) {
    const Lanes* features = in_order(seen.features);
    const Lanes* terms = in_order(seen.terms);
    for (int lane = 0; lane < LANES; ++lane) {
        actions[lane] = lane < seen.candidates.count ? graph.action_of(seen.candidates[lane]) : NO_ACTION;
        float* row = values + lane * VALUE_COUNT;
        for (int feature = 0; feature < FEATURE_COUNT; ++feature) row[feature] = features[feature][lane];
        for (int term = 0; term < TERM_COUNT; ++term) row[FEATURE_COUNT + term] = terms[term][lane];
    }
}

// `actions` is [steps, LANES], and `values` [steps, LANES, VALUE_COUNT].
inline void observe_steps(const Graph& graph, float shape, const std::vector<StoredStep>& steps, int32_t* actions,
                          float* values) {
    State state(graph);
    PassingEnds passing(state);
    Observation seen;
    for (size_t k = 0; k < steps.size(); ++k) {
        if (k > 0 && !steps[k].follows(steps[k - 1])) {
            state.reset();
            passing.reset();
        }
        replay_until(steps[k], state);
        const std::optional<Pair> focus = find_focus(state, passing, shape);
        if (!focus) throw std::invalid_argument("the policy decides nothing at this step");
        observe(state, passing, *focus, shape, seen);
        write_observation(graph, seen, actions + k * LANES, values + k * LANES * VALUE_COUNT);
    }
}

}  // namespace merge
