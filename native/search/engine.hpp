// All that the search does for a day. It is compiled once for each set of rules, in the three files beside this one.
#pragma once

#include <cstdint>
#include <vector>

#include "search/outcome.hpp"
#include "search/settings.hpp"
#include "search/survey.hpp"
#include "search/watch.hpp"
#include "start/chooser.hpp"

namespace search {

// Thrown when the kept stops of a given route break a rule by themselves.
struct KeptFault {
    int route = NONE;
    Itinerary kept;
};

struct Start {
    Outcome outcome;
    std::vector<int> repaired;  // the given routes that did not keep all their stops
    bool is_cut_short = false;  // by the clock
};

// Routes that may still break a rule that needs a timetable. The cost includes a price for each order left out.
struct Sketch {
    Itineraries routes;
    double cost = 0;
};

// The number of parts decides the plan, and the number of threads only how soon it is there.
struct Crew {
    int parts = 1;
    int threads = 1;
    bool are_copies = false;  // each part is the whole plan, since it has too few routes to split
};

struct Result {
    Outcome outcome;
    double iterations = 0;
    bool ran_out_of_time = false;  // while it still hoped to serve more
};

struct Engine {
    Sketch (*sketch)(const Survey&, Chooser&, double seconds, Watch&);
    Start (*construct)(const Survey&, const Itineraries& given, uint64_t seed, double seconds, Watch&);
    Result (*improve)(const Survey&, const Outcome& start, const Stages&, Budget, uint64_t seed, Crew, Watch&);
};

Engine engine_for_plain_rules();
Engine engine_for_window_rules();
Engine engine_for_all_rules();

// The one with the narrowest rules that cover the day.
inline Engine engine_for(const ProblemData& data) {
    if (!data.has_alike_fleet) return engine_for_all_rules();
    const bool needs_seconds = data.has_windows || data.fits_a_clock || data.vehicles[0].driving_cost > 0;
    return needs_seconds ? engine_for_window_rules() : engine_for_plain_rules();
}

// The start policy's features depend on its engine, and stored models on those.
inline Engine engine_for_sketch(const ProblemData& data) {
    return data.has_simple_fleet ? engine_for(data) : engine_for_all_rules();
}

}  // namespace search
