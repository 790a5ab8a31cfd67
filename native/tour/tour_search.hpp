// The search for one tour through all places, with no rule but its length.
#pragma once

#include <cstdint>
#include <vector>

#include "search/roads.hpp"
#include "search/watch.hpp"

namespace tour {

// With endless `iterations`, the search plans its work by the clock. Otherwise `seconds` only cut it short.
struct Budget {
    double seconds;
    double iterations;
};

struct Result {
    std::vector<int> places;
    double iterations;
};

// `start` has every place once, and no closed road. The result begins with the same place, and is no longer.
Result improve(const search::Roads& roads, const std::vector<int>& start, const Budget& budget, uint64_t seed,
               int threads, search::Watch& watch);

}  // namespace tour
