// What is on board along a route.
#pragma once

#include <algorithm>
#include <vector>

#include "search/problem_data.hpp"

namespace search {

class Cargo {
public:
    explicit Cargo(const ProblemData& data) : data(data) {}

    // Follows the load, and says whether it always fits. The loads on the legs are complete only if it does.
    bool fits(const Itinerary& itinerary) {
        const std::vector<Load>& capacity = data.vehicles[itinerary.vehicle].capacity;
        if (!data.has_changing_loads) return sums_fit(itinerary, capacity);
        const size_t visits = itinerary.visits.size();
        arriving.resize((visits + 1) * data.dimensions);
        leaving.resize(visits * data.dimensions);
        for (int dimension = 0; dimension < data.dimensions; ++dimension) {
            if (!follow(itinerary.visits, dimension, capacity[dimension])) return false;
        }
        return true;
    }

    // Whether each pair is whole, in order, and on one trip.
    bool keeps_pairs(const std::vector<Visit>& visits) {
        if (!data.has_pairs) return true;
        on_board.clear();
        for (const Visit& visit : visits) {
            if (visit.reloads && !on_board.empty()) return false;
            const Stop& stop = data.stops[visit.stop];
            if (stop.delivery != NONE) on_board.push_back(visit.stop);
            if (stop.pickup == NONE) continue;
            const auto picked_up = std::find(on_board.rbegin(), on_board.rend(), stop.pickup);
            if (picked_up == on_board.rend()) return false;
            *picked_up = on_board.back();
            on_board.pop_back();
        }
        return on_board.empty();
    }

    // The load with which the vehicle reaches a position; one past the last visit is the route's end.
    Load on_arrival(size_t position, int dimension) const { return arriving[position * data.dimensions + dimension]; }
    Load on_leaving(size_t position, int dimension) const { return leaving[position * data.dimensions + dimension]; }

private:
    const ProblemData& data;
    std::vector<Load> arriving;
    std::vector<Load> leaving;
    std::vector<int> on_board;

    // Every sum is checked as it grows, so that none can overflow.
    bool sums_fit(const Itinerary& itinerary, const std::vector<Load>& capacity) const {
        for (int dimension = 0; dimension < data.dimensions; ++dimension) {
            Load load = 0;
            for (const Visit& visit : itinerary.visits) {
                load += data.demand(visit.stop)[dimension];
                if (load > capacity[dimension]) return false;
            }
        }
        return true;
    }

    bool follow(const std::vector<Visit>& visits, int dimension, Load capacity) {
        Load load = 0;
        for (size_t position = 0; position < visits.size(); ++position) {
            if (position == 0 || visits[position].reloads)
                load = taken_from_depot(visits, position, dimension, capacity);
            if (load > capacity) return false;
            arriving[position * data.dimensions + dimension] = load;
            const int stop = visits[position].stop;
            const int delivery = data.stops[stop].delivery;
            load += data.collect(stop, dimension) - data.demand(stop)[dimension];
            if (delivery != NONE) load += data.demand(delivery)[dimension];
            if (load > capacity) return false;
            leaving[position * data.dimensions + dimension] = load;
        }
        arriving[visits.size() * data.dimensions + dimension] = load;
        return true;
    }

    Load taken_from_depot(const std::vector<Visit>& visits, size_t first, int dimension, Load capacity) const {
        Load load = 0;
        for (size_t position = first; position < visits.size() && load <= capacity; ++position) {
            if (position > first && visits[position].reloads) break;
            const int stop = visits[position].stop;
            if (data.stops[stop].pickup == NONE) load += data.demand(stop)[dimension];
        }
        return load;
    }
};

}  // namespace search
