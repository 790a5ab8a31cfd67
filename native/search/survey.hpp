// What is worked out about a day once, and then shared by all its searches and their threads.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "search/neighbours.hpp"
#include "search/obstacles.hpp"
#include "search/problem_data.hpp"
#include "search/scales.hpp"
#include "search/settings.hpp"

namespace search {

// On a day this small, the search can afford to try everything.
constexpr int SMALL_DAY = 12;

struct Survey {
    const ProblemData& data;
    const Neighbours neighbours;
    const std::vector<Prospect> prospects;          // by order
    std::vector<int> orders;                        // that some plan might serve
    std::vector<int> all_vehicles;                  // every type's number
    std::array<std::vector<float>, SORTINGS> keys;  // by order; the largest goes first
    Scales scales;

    Survey(const ProblemData& data, std::vector<Prospect> of_stops, Nearby nearby, Watch& watch)
        : data(data), neighbours(data, nearby, watch), prospects(std::move(of_stops)) {
        for (size_t vehicle = 0; vehicle < data.vehicles.size(); ++vehicle) all_vehicles.push_back(int(vehicle));
        for (int stop = 1; stop <= data.size; ++stop) {
            const bool might_be_served = prospects[stop].is_hopeful || data.stops[stop].is_kept;
            if (data.order_of(stop) == stop && might_be_served) orders.push_back(stop);
        }
        fill_keys();
        scales = Scales(data, neighbours, orders, keys[FARTHEST]);
    }

    bool is_small() const { return data.size <= SMALL_DAY; }

    // The types that may serve a stop.
    const std::vector<int>& vehicles_for(int stop) const {
        const int access = data.stops[stop].access;
        return access == NONE ? all_vehicles : data.admitted[access];
    }

private:
    static constexpr size_t VEHICLES_COMPARED = 8;
    static constexpr double LARGEST_KEY = 1e30;

    void fill_keys() {
        std::vector<Load> largest(data.dimensions, 1);
        for (const VehicleType& vehicle : data.vehicles) {
            for (int k = 0; k < data.dimensions; ++k) largest[k] = std::max(largest[k], vehicle.capacity[k]);
        }
        for (std::vector<float>& column : keys) column.resize(data.size + 1);
        for (int order : orders) {
            const Window window = data.stops[order].window;
            const double closes = std::min({window.closes, data.stops[order].due, LARGEST_KEY});
            const double remoteness = std::min(round_trip_cost(order), LARGEST_KEY);
            keys[LARGEST][order] = float(share_of_vehicle(order, largest));
            keys[FARTHEST][order] = float(remoteness);
            keys[NEAREST][order] = float(-remoteness);
            keys[NARROWEST][order] = float(window.opens - closes);
            keys[EARLIEST][order] = float(-closes);
            keys[LATEST][order] = float(window.opens);
        }
    }

    double share_of_vehicle(int order, const std::vector<Load>& largest) const {
        double share = 0;
        for (int k = 0; k < data.dimensions; ++k) {
            const Load load = std::max(data.demand(data.last_stop_of(order))[k], data.collect(order, k));
            share = std::max(share, double(load) / double(largest[k]));
        }
        return share;
    }

    double round_trip_cost(int order) const {
        const std::vector<int>& admitted = vehicles_for(order);
        double least = ENDLESS;
        for (size_t k = 0; k < std::min(admitted.size(), VEHICLES_COMPARED); ++k) {
            const VehicleType& vehicle = data.vehicles[admitted[k]];
            const Leg out = vehicle.leg(vehicle.start, order);
            const Leg home = vehicle.leg(data.last_stop_of(order), vehicle.end);
            least = std::min(least, vehicle.full_cost(out) + vehicle.full_cost(home));
        }
        return least;
    }
};

}  // namespace search
