// Looks for a plan that serves everyone, by way of plans that do but break limits.
//
// Each route has a price for each limit, which rises for as long as the route breaks it. So a fault is driven from
// route to route, until it reaches one that has room.
#pragma once

#include <cstdint>

#include "search/outcome.hpp"
#include "search/settings.hpp"
#include "search/survey.hpp"
#include "search/watch.hpp"

namespace search {

enum class Manner {
    SETTLE,  // quick, and near the given plan; it ends by the budget's patience
    ANNEAL,  // thorough; it may take all of the budget's iterations
};

// What the orders of `least_rank` and above take of the room on all trips of all vehicles, where that is most.
double fullness(const Survey& survey, int least_rank);

struct Squeezed {
    Itineraries routes;  // the least strained that were found
    double iterations = 0;
};

// Only the orders of `least_rank` and above are in the result. The budget's seconds are of the thread's own time.
Squeezed squeeze(const Survey& survey, const Outcome& valid, int least_rank, Manner manner, const Budget& budget,
                 uint64_t seed, Watch& watch);

}  // namespace search
