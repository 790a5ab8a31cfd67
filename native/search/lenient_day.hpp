// A copy of a day on which only serving counts. Orders may wait, and closed roads may be driven, for a penalty.
//
// Its routes cost their length and nothing else, since short routes have room.
#pragma once

#include <algorithm>
#include <vector>

#include "search/problem_data.hpp"
#include "search/watch.hpp"

namespace search {

class LenientDay {
public:
    ProblemData data;
    std::vector<double> penalties;  // by place

    LenientDay(const ProblemData& strict, Watch& watch) : data(strict) {
        // Only a request with one table of roads can close some.
        const Roads& roads = strict.vehicles.front().roads;
        penalties.resize(roads.places);
        ways_round.resize(roads.places * roads.places);
        for (int from = 0; from < int(roads.places); ++from) {
            watch.read();
            find_ways_round(roads, from);
        }
        data.balances = false;
        data.penalties = penalties.data();
        for (Stop& stop : data.stops) {
            stop.late_cost = 0;
            if (stop.is_optional()) stop.skip_cost = 0;
        }
        for (VehicleType& vehicle : data.vehicles) charge_for_length(vehicle);
    }

    LenientDay(const LenientDay&) = delete;

private:
    static constexpr size_t PLACES_PASSED = 12;
    static constexpr double LONGEST = 1e30;

    // A closed road that took no time would be relied on as a shortcut. One that took all the time of a way round it
    // would keep out stops that fit.
    static constexpr double SHARE_OF_WAY_ROUND = 0.6;

    std::vector<WayRound> ways_round;

    void charge_for_length(VehicleType& vehicle) const {
        static_cast<Prices&>(vehicle) = {};
        vehicle.leg_prices = nullptr;
        vehicle.visit_prices = nullptr;
        vehicle.roads.tolls = nullptr;
        vehicle.minds_duration &= vehicle.max_duration < vehicle.shift.closes - vehicle.shift.opens;
        vehicle.ways_round = ways_round.data();
        vehicle.penalties = penalties.data();
    }

    // Through one of the nearest places. Where none of them leads on, the way is left with no length.
    void find_ways_round(const Roads& roads, int from) {
        const std::vector<int> nearest = nearest_places(roads, from);
        for (int to = 0; to < int(roads.places); ++to) {
            if (roads.length(from, to) < ENDLESS) continue;
            int best = NONE;
            double least = LONGEST;
            for (int passed : nearest) {
                const double length = roads.length(from, passed) + roads.length(passed, to);
                best = length < least ? passed : best;
                least = std::min(least, length);
            }
            if (best == NONE) continue;
            const double there = roads.seconds(from, best, roads.length(from, best));
            const double onward = roads.seconds(best, to, roads.length(best, to));
            const double seconds = std::min(there + onward, LONGEST);
            ways_round[roads.cell(from, to)] = {float(SHARE_OF_WAY_ROUND * least), float(SHARE_OF_WAY_ROUND * seconds)};
        }
    }

    static std::vector<int> nearest_places(const Roads& roads, int from) {
        std::vector<int> places;
        for (int place = 0; place < int(roads.places); ++place) {
            if (place != from) places.push_back(place);
        }
        const size_t count = std::min(PLACES_PASSED, places.size());
        const auto is_nearer = [&](int one, int other) { return roads.length(from, one) < roads.length(from, other); };
        std::partial_sort(places.begin(), places.begin() + count, places.end(), is_nearer);
        places.resize(count);
        return places;
    }
};

}  // namespace search
