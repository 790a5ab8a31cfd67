// What is on board along a route.
#pragma once

#include <algorithm>
#include <vector>

#include "search/problem_data.hpp"

namespace search {

// The position at which the next trip begins, or the number of visits.
inline size_t end_of_trip(const std::vector<Visit>& visits, size_t first) {
    size_t end = first + 1;
    while (end < visits.size() && !visits[end].reloads) ++end;
    return end;
}

class Cargo {
public:
    explicit Cargo(const ProblemData& data) : data(data) {}

    // Whether the load always fits. Where loads change along a route, and it does fit, they can be read afterwards.
    bool fits(const Itinerary& itinerary) {
        return data.has_changing_loads ? follow(itinerary, false) : sums_fit(itinerary);
    }

    // The same, but the loads can always be read.
    bool follow(const Itinerary& itinerary, bool runs_on = true) {
        const size_t visits = itinerary.visits.size();
        arriving.resize((visits + 1) * data.dimensions);
        leaving.resize(visits * data.dimensions);
        bool always_fits = true;
        for (int dimension = 0; dimension < data.dimensions && (always_fits || runs_on); ++dimension) {
            always_fits &= follow_dimension(itinerary, dimension, runs_on);
        }
        return always_fits;
    }

    // Calls `is_last(position)` for each stop whose pair is not whole, in order and on one trip, until it returns true.
    // The delivery of a kept pickup moves alone, and so may be missing for a while.
    template <class IsLast>
    bool finds_broken_pair(const std::vector<Visit>& visits, IsLast is_last) {
        for (size_t first = 0, end = 0; first < visits.size() && data.has_pairs; first = end) {
            end = end_of_trip(visits, first);
            pickups.clear();
            for (size_t position = first; position < end; ++position) {
                const Stop& stop = data.stops[visits[position].stop];
                if (stop.delivery != NONE) pickups.push_back(position);
                if (stop.pickup == NONE) continue;
                const auto is_own = [&](size_t earlier) { return visits[earlier].stop == stop.pickup; };
                const auto own = std::find_if(pickups.rbegin(), pickups.rend(), is_own);
                if (own != pickups.rend()) {
                    pickups.erase(std::next(own).base());
                } else if (is_last(position)) {
                    return true;
                }
            }
            for (size_t position : pickups) {
                const int pickup = visits[position].stop;
                const auto is_own = [&](const Visit& visit) { return visit.stop == data.stops[pickup].delivery; };
                const bool is_named_already = std::any_of(visits.begin() + first, visits.begin() + position, is_own);
                if (data.last_stop_of(pickup) != pickup && !is_named_already && is_last(position)) return true;
            }
        }
        return false;
    }

    // The load with which the vehicle reaches a position; one past the last visit is the route's end.
    Load on_arrival(size_t position, int dimension) const { return arriving[position * data.dimensions + dimension]; }
    Load on_leaving(size_t position, int dimension) const { return leaving[position * data.dimensions + dimension]; }

    // Whether the vehicle is light enough for a break on the leg to a position.
    bool allows(const Break& rest, size_t position) const {
        for (size_t dimension = 0; dimension < rest.max_load.size(); ++dimension) {
            if (on_arrival(position, dimension) > rest.max_load[dimension]) return false;
        }
        return true;
    }

private:
    static constexpr Load HUGE_LOAD = Load(3) << 60;  // above any capacity, and any two demands can be added to it

    const ProblemData& data;
    std::vector<Load> arriving;
    std::vector<Load> leaving;
    std::vector<size_t> pickups;  // positions

    // Every sum is checked as it grows, so that none can overflow.
    bool sums_fit(const Itinerary& itinerary) const {
        const std::vector<Load>& capacity = data.vehicles[itinerary.vehicle].capacity;
        for (int dimension = 0; dimension < data.dimensions; ++dimension) {
            Load load = 0;
            for (const Visit& visit : itinerary.visits) {
                load += data.demand(visit.stop)[dimension];
                if (load > capacity[dimension]) return false;
            }
        }
        return true;
    }

    bool follow_dimension(const Itinerary& itinerary, int dimension, bool runs_on) {
        const std::vector<Visit>& visits = itinerary.visits;
        const Load capacity = data.vehicles[itinerary.vehicle].capacity[dimension];
        Load load = 0;
        Load peak = 0;
        for (size_t position = 0; position < visits.size() && (peak <= capacity || runs_on); ++position) {
            if (position == 0 || visits[position].reloads) load = at_departure(visits, position, dimension);
            arriving[position * data.dimensions + dimension] = load;
            const int stop = visits[position].stop;
            const int delivery = data.stops[stop].delivery;
            const Load picked_up = delivery == NONE ? 0 : data.demand(delivery)[dimension];
            const Load change = picked_up + data.collect(stop, dimension) - data.demand(stop)[dimension];
            peak = std::max({peak, load, load + change});
            load = std::clamp(load + change, -HUGE_LOAD, HUGE_LOAD);
            leaving[position * data.dimensions + dimension] = load;
        }
        arriving[visits.size() * data.dimensions + dimension] = load;
        return peak <= capacity;
    }

    // The goods of the trip that begins at a position.
    Load at_departure(const std::vector<Visit>& visits, size_t first, int dimension) const {
        Load load = 0;
        for (size_t position = first, end = end_of_trip(visits, first); position < end; ++position) {
            const int stop = visits[position].stop;
            if (data.stops[stop].pickup == NONE) load = std::min(load + data.demand(stop)[dimension], HUGE_LOAD);
        }
        return load;
    }
};

}  // namespace search
