// The merges among which one step chooses. `policies/merge/candidates.py` is its twin.
#pragma once

#include <algorithm>

#include "common/simd.hpp"
#include "merge/state.hpp"

namespace merge {

constexpr int PER_END = 5;  // merges proposed by each end of the two routes in focus

// One in each lane. The first is the focus, and lanes past `count` repeat it.
struct Candidates {
    int count;
    int a[LANES];  // an end of a route in focus
    int b[LANES];

    Pair operator[](int lane) const { return {a[lane], b[lane]}; }
};

// Keeps the best of the merges that it is offered, in order, behind the focus.
class Ranking {
public:
    Ranking(Pair focus, Candidates& candidates) : candidates(candidates) {
        std::fill_n(candidates.a, LANES, focus.a);
        std::fill_n(candidates.b, LANES, focus.b);
        candidates.count = 1;
    }

    void offer(Pair pair, float prior) {
        const bool is_full = candidates.count == LANES;
        if (is_full && prior <= priors[LANES - 1]) return;
        if (!is_full) ++candidates.count;
        int lane = candidates.count - 1;
        for (; lane > 1 && priors[lane - 1] < prior; --lane) put(lane, candidates[lane - 1], priors[lane - 1]);
        put(lane, pair, prior);
    }

private:
    Candidates& candidates;
    float priors[LANES];

    void put(int lane, Pair pair, float prior) {
        priors[lane] = prior;
        candidates.a[lane] = pair.a;
        candidates.b[lane] = pair.b;
    }
};

// The focus, then the best by the prior of the merges that its two routes could make instead.
inline void choose_candidates(const State& state, Pair focus, float shape, Candidates& candidates) {
    struct Proposer {
        int end;
        int skipped;     // its mate in the focus, which is a candidate already
        bool is_repeat;  // a route of one stop has one end
        bool is_on_second_route;
    };
    const int far_a = state.ends[focus.a].far;
    const int far_b = state.ends[focus.b].far;
    const Proposer proposers[] = {
        {focus.a, focus.b, false, false},
        {focus.b, focus.a, false, true},
        {far_a, NO_STOP, far_a == focus.a, false},
        {far_b, NO_STOP, far_b == focus.b, true},
    };
    Ranking ranking(focus, candidates);
    for (const Proposer& proposer : proposers) {
        if (proposer.is_repeat) continue;
        const int a = proposer.end;
        int partners[PER_END];
        const int found = state.nearest_ends(a, proposer.skipped, PER_END, partners);
        for (int k = 0; k < found; ++k) {
            const int b = partners[k];
            // A merge of the two routes in focus is proposed by the first of them alone.
            if (proposer.is_on_second_route && (b == focus.a || b == far_a)) continue;
            if (!state.pays(a, b)) continue;
            const float prior = state.saving(a, b) - shape * state.graph.span(a, b);
            ranking.offer({a, b}, prior);
        }
    }
}

}  // namespace merge
