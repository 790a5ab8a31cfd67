// Routes with room left, whose neighbours are all planned. `policies/merge/passing.py` is its twin.
//
// Merges go from the outskirts towards the depot. Once they have moved beyond all of an end's neighbours, the end is
// *passing*: its van drives home past stops that are still open, and could take some of them.
#pragma once

#include <optional>
#include <vector>

#include "merge/state.hpp"

namespace merge {

constexpr int MOST_PASSING = 16;  // ends that a step looks at, so that it takes no longer on a large day

// Iterates over the latest MOST_PASSING ends that have room, the latest first.
class PassingEnds {
public:
    explicit PassingEnds(const State& state) : state(state), graph(state.graph) {}

    auto begin() const { return ends.rbegin(); }
    auto end() const { return ends.rbegin() + in_view; }

    void reset() {
        ends.clear();
        in_view = 0;
        passed = 0;
    }

    // Catches up with the state, after that has found its best edge.
    void update() {
        for (; passed < graph.passing_count && graph.passing_ranks[passed] <= state.edge_rank(); ++passed) {
            ends.push_back(graph.passing_stops[passed]);
        }
        drop_full_ends();
    }

    // The merge of two passing routes that saves most, if that is more than `least`.
    std::optional<Pair> best_pair(float least) const {
        std::optional<Pair> best;
        for (const int a : *this) {
            const bool is_at_most_half_full = state.loads[a] <= graph.capacity - state.loads[a];
            if (!is_at_most_half_full) continue;  // One of any two that fit is.
            for (const int b : *this) {
                if (b == a || !state.fits(a, b)) continue;
                const float saving = state.saving(a, b);
                if (saving <= least || !state.pays(a, b)) continue;
                least = saving;
                best = Pair{a, b};
            }
        }
        return best;
    }

    // The passing end whose merge with `end` saves most, or NO_STOP. It is none that `is_excluded`.
    template <class IsExcluded>
    int best_partner(int end, IsExcluded is_excluded) const {
        int best = NO_STOP;
        float most_saved = 0;
        for (const int other : *this) {
            if (!state.fits(end, other)) continue;
            const float saving = state.saving(end, other);
            if (saving <= most_saved || is_excluded(other) || !state.pays(end, other)) continue;
            most_saved = saving;
            best = other;
        }
        return best;
    }

private:
    const State& state;
    const Graph& graph;
    std::vector<int> ends;  // in the order in which they were passed; those that are not in view may be full by now
    int in_view = 0;        // the last so many of them
    int passed = 0;         // how many of the graph's `passing_stops` have been added

    // Works back from the latest, until the view is filled with ends that have room.
    void drop_full_ends() {
        const int64_t most_load = graph.capacity - graph.least_demand;
        auto kept = ends.rbegin();
        auto next = ends.rbegin();
        for (in_view = 0; next != ends.rend() && in_view < MOST_PASSING; ++next) {
            if (state.loads[*next] > most_load) continue;
            *kept++ = *next;
            ++in_view;
        }
        ends.erase(next.base(), kept.base());
    }
};

// The merge that a step is about: the best edge, unless two passing routes save more than its prior.
inline std::optional<Pair> find_focus(State& state, PassingEnds& passing, float shape) {
    const std::optional<Pair> edge = state.find_edge();
    if (!edge) return std::nullopt;
    passing.update();
    return passing.best_pair(state.prior(*edge, shape)).value_or(*edge);
}

}  // namespace merge
