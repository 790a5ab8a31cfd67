// What the decoder of plain days reads and writes. Python owns the memory; `policies/steps.py` has the same notions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

constexpr int32_t NO_ACTION = -1;

// One plan that is to be built. Each array has an entry for each step.
struct Rollout {
    const float* noise;  // uniform draws
    int32_t* decisions;  // action ids
    float* doubts;       // one less the probability of each decision

    bool is_greedy() const { return noise[0] < 0; }
};

// Several plans that are to be built. Each array is [plans, steps].
struct Rollouts {
    size_t plans;
    size_t steps;
    const float* noise;
    int32_t* decisions;
    float* doubts;

    Rollout of(size_t plan) const {
        const size_t first = plan * steps;
        return {noise + first, decisions + first, doubts + first};
    }

    // A plan may need fewer steps than there is room for. The rest keep these values.
    void pad() const {
        std::fill_n(decisions, plans * steps, NO_ACTION);
        std::fill_n(doubts, plans * steps, 0.0F);
    }
};

// A moment in a plan that was built earlier.
struct StoredStep {
    const int32_t* decisions;  // all of the plan's
    int plan;
    int time;  // how many of them have been made

    // Whether a replay can go on from `earlier`, and need not begin again.
    bool follows(const StoredStep& earlier) const { return plan == earlier.plan && time >= earlier.time; }
};
