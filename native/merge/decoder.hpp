// Builds plans with the merge policy. `policies/merge/torch_decoder.py` is its twin.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <vector>

#include "common/steps.hpp"
#include "merge/leftovers.hpp"
#include "merge/network.hpp"

namespace merge {

constexpr float LEAST_LOGIT = -40;  // below the highest; the exponential of a far lower one is slow

struct Choice {
    int lane = 0;
    float doubt = 0;  // one less its probability
};

// The lane in whose stretch `point` falls, when the odds are laid end to end.
inline int lane_at(const float* odds, int count, float point) {
    for (int lane = 0; lane + 1 < count; ++lane) {
        point -= odds[lane];
        const bool lies_beyond = point >= 0;
        if (!lies_beyond) return lane;
    }
    return count - 1;
}

inline Choice choose(const Network& network, const Observation& seen, bool is_greedy, float draw) {
    const int count = seen.candidates.count;
    if (count == 1) return {};
    float logits[LANES];
    score(network, seen, logits);
    const int likeliest = std::max_element(logits, logits + count) - logits;
    float odds[LANES];
    float total = 0;
    for (int lane = 0; lane < count; ++lane) {
        odds[lane] = std::exp(std::max(logits[lane] - logits[likeliest], LEAST_LOGIT));
        total += odds[lane];
    }
    const int lane = is_greedy ? likeliest : lane_at(odds, count, draw * total);
    return {lane, 1 - odds[lane] / total};
}

// Returns the plan's length.
inline double build_plan(const Network& network, State& state, Rollout rollout) {
    state.reset();
    PassingEnds passing(state);
    Observation seen;
    while (const std::optional<Pair> focus = find_focus(state, passing, network.shape)) {
        const int time = state.merges;
        observe(state, passing, *focus, network.shape, seen);
        const Choice choice = choose(network, seen, rollout.is_greedy(), rollout.noise[time]);
        const Pair chosen = seen.candidates[choice.lane];
        rollout.decisions[time] = state.graph.action_of(chosen);
        rollout.doubts[time] = choice.doubt;
        state.merge(chosen);
    }
    merge_leftovers(state, rollout.decisions);
    return state.length();
}

// Writes each plan's length. A plan depends on its noise alone, so it does not matter which thread builds it.
inline void build_plans(const Network& network, const Graph& graph, const Rollouts& rollouts, int threads,
                        double* lengths) {
    rollouts.pad();
    std::atomic<size_t> next_plan = 0;
    const auto work = [&] {
        State state(graph);
        while (true) {
            const size_t plan = next_plan.fetch_add(1);
            if (plan >= rollouts.plans) return;
            lengths[plan] = build_plan(network, state, rollouts.of(plan));
        }
    };
    std::vector<std::future<void>> others;
    for (int thread = 1; thread < threads; ++thread) others.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& other : others) other.get();
}

}  // namespace merge
