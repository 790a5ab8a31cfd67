// The merges among which one step chooses. `policies/merge/candidates.py` is its twin.
#pragma once

#include <algorithm>

#include "common/simd.hpp"
#include "merge/passing.hpp"
#include "merge/state.hpp"

namespace merge {

constexpr int PER_END = 5;  // merges with neighbours that each end of the two routes in focus proposes

// One in each lane. The first is the focus, and lanes past `count` repeat it.
struct Candidates {
    int count;
    int a[LANES];  // an end of a route in focus
    int b[LANES];
    float on_the_way[LANES];  // how much of the leg from b to a the van of a passing b would drive anyway

    Pair operator[](int lane) const { return {a[lane], b[lane]}; }
};

// Keeps the best of the merges that it is offered, in order, behind the focus.
class Ranking {
public:
    Ranking(Pair focus, Candidates& candidates) : candidates(candidates) {
        std::fill_n(candidates.a, LANES, focus.a);
        std::fill_n(candidates.b, LANES, focus.b);
        std::fill_n(candidates.on_the_way, LANES, 0.0F);
        candidates.count = 1;
    }

    void offer(Pair pair, float prior, float on_the_way) {
        const bool is_full = candidates.count == LANES;
        if (is_full && prior <= priors[LANES - 1]) return;
        if (!is_full) ++candidates.count;
        int lane = candidates.count - 1;
        for (; lane > 1 && priors[lane - 1] < prior; --lane) {
            put(lane, candidates[lane - 1], priors[lane - 1], candidates.on_the_way[lane - 1]);
        }
        put(lane, pair, prior, on_the_way);
    }

private:
    Candidates& candidates;
    float priors[LANES];

    void put(int lane, Pair pair, float prior, float on_the_way) {
        priors[lane] = prior;
        candidates.a[lane] = pair.a;
        candidates.b[lane] = pair.b;
        candidates.on_the_way[lane] = on_the_way;
    }
};

// An end of a route in focus.
struct Proposer {
    int end;
    int skipped;     // its mate in the focus, which is a candidate already
    bool is_repeat;  // a route of one stop has one end
    bool is_on_second_route;
    int partners[PER_END] = {};  // the neighbours that it could be merged with, and then NO_STOP
};

inline void propose_neighbours(const State& state, Pair focus, Proposer& proposer, float shape, Ranking& ranking) {
    const int a = proposer.end;
    const int found = state.nearest_ends(a, proposer.skipped, PER_END, proposer.partners);
    std::fill(proposer.partners + found, proposer.partners + PER_END, NO_STOP);
    for (int k = 0; k < found; ++k) {
        const int b = proposer.partners[k];
        // A merge of the two routes in focus is proposed by the first of them alone.
        if (proposer.is_on_second_route && (b == focus.a || b == state.ends[focus.a].far)) continue;
        if (state.pays(a, b)) ranking.offer({a, b}, state.prior({a, b}, shape), 0);
    }
}

// The prior counts only the part of the leg that is out of the van's way.
inline void propose_passing_route(const State& state, const PassingEnds& passing, Pair focus, const Proposer& proposer,
                                  float shape, Ranking& ranking) {
    const auto is_excluded = [&](int end) {
        const int far = state.ends[end].far;
        const bool is_in_focus = end == focus.a || end == focus.b || far == focus.a || far == focus.b;
        return is_in_focus || std::count(proposer.partners, proposer.partners + PER_END, end) > 0;
    };
    const int a = proposer.end;
    const int b = passing.best_partner(a, is_excluded);
    if (b == NO_STOP) return;
    const Graph& graph = state.graph;
    const float span = graph.span(a, b);
    const float on_the_way = std::clamp(graph.radius[b] - graph.radius[a], 0.0F, span);
    ranking.offer({a, b}, state.saving(a, b) - shape * (span - on_the_way), on_the_way);
}

// The focus, then the best by the prior of the merges that its two routes could make instead.
inline void choose_candidates(const State& state, const PassingEnds& passing, Pair focus, float shape,
                              Candidates& candidates) {
    const int far_a = state.ends[focus.a].far;
    const int far_b = state.ends[focus.b].far;
    Proposer proposers[] = {
        {focus.a, focus.b, false, false},
        {focus.b, focus.a, false, true},
        {far_a, NO_STOP, far_a == focus.a, false},
        {far_b, NO_STOP, far_b == focus.b, true},
    };
    Ranking ranking(focus, candidates);
    for (Proposer& proposer : proposers) {
        if (!proposer.is_repeat) propose_neighbours(state, focus, proposer, shape, ranking);
    }
    propose_passing_route(state, passing, focus, proposers[0], shape, ranking);
    propose_passing_route(state, passing, focus, proposers[1], shape, ranking);
}

}  // namespace merge
