// Plain savings on the routes that have no neighbour left to merge with. The policy has no say here.
#pragma once

#include <algorithm>
#include <vector>

#include "merge/state.hpp"

namespace merge {

constexpr size_t LEFTOVER_WINDOW = 64;  // a round pairs each route with this many of the next

struct LeftoverOption {
    float saving;
    Pair pair;
};

// One end of each route that has room for the lightest, the farthest routes first.
inline std::vector<int> leftover_routes(const State& state) {
    const Graph& graph = state.graph;
    const int64_t lightest = *std::min_element(state.loads.begin(), state.loads.end());
    std::vector<int> routes;
    for (int place = 1; place < graph.places; ++place) {
        const bool has_room = state.loads[place] <= graph.capacity - lightest;
        if (has_room && place <= state.ends[place].far) routes.push_back(place);
    }
    const auto reach = [&](int end) { return graph.radius[state.ends[end].tip]; };
    std::stable_sort(routes.begin(), routes.end(), [&](int one, int other) { return reach(one) > reach(other); });
    return routes;
}

// The best first.
inline std::vector<LeftoverOption> leftover_options(const State& state) {
    const std::vector<int> routes = leftover_routes(state);
    std::vector<LeftoverOption> options;
    for (size_t one = 0; one < routes.size(); ++one) {
        const size_t window_end = std::min(routes.size(), one + 1 + LEFTOVER_WINDOW);
        for (size_t other = one + 1; other < window_end; ++other) {
            if (!state.fits(routes[one], routes[other])) continue;
            for (int a : {routes[one], state.ends[routes[one]].far}) {
                for (int b : {routes[other], state.ends[routes[other]].far}) {
                    options.push_back({state.saving(a, b), {a, b}});
                }
            }
        }
    }
    const auto saves_more = [](const auto& one, const auto& other) { return one.saving > other.saving; };
    std::stable_sort(options.begin(), options.end(), saves_more);
    return options;
}

// Goes on in rounds until one merges nothing. A tour must become one route, whatever that costs.
inline void merge_leftovers(State& state, int32_t* decisions) {
    bool has_merged = true;
    while (has_merged) {
        has_merged = false;
        for (const LeftoverOption& option : leftover_options(state)) {
            const auto [a, b] = option.pair;
            if (!state.fits(a, b)) continue;
            const bool is_wanted = state.graph.is_tour || state.saving(a, b) >= -ROUNDING;
            if (!is_wanted) continue;
            decisions[state.merges] = state.graph.action_of(option.pair);
            state.merge(option.pair);
            has_merged = true;
        }
    }
}

}  // namespace merge
