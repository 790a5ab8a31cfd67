// A day's usual sizes. Policies see everything in these units, so that the caller's own units make no difference.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "search/averages.hpp"
#include "search/neighbours.hpp"
#include "search/problem_data.hpp"

namespace search {

struct Scales {
    double spacing = 1;     // the cost of a leg to a near neighbour
    double round_trip = 1;  // the cost of the legs to an order and back
    double stop_time = 1;   // a visit and a leg to a near neighbour
    double visit = 0;
    double demand = 1;   // in the first dimension
    Window hours{0, 1};  // from the first opening to the last closing

    Scales() = default;

    Scales(const ProblemData& data, const Neighbours& neighbours, const std::vector<int>& orders,
           const std::vector<float>& round_trips) {
        const VehicleType& vehicle = data.vehicles.front();
        std::vector<double> costs;
        std::vector<double> drives;
        std::vector<double> trips;
        std::vector<double> visits;
        std::vector<double> demands;
        const size_t stride = 1 + orders.size() / SAMPLE;
        for (size_t k = 0; k < orders.size(); k += stride) {
            const int order = orders[k];
            trips.push_back(round_trips[order]);
            visits.push_back(vehicle.services[order]);
            demands.push_back(double(data.stops[data.last_stop_of(order)].demand));
            const Neighbours::Row row = neighbours.of(order);
            if (row.size() == 0) continue;
            const Leg leg = vehicle.leg(order, row.begin()[std::min(k / stride % NEAR, row.size() - 1)]);
            costs.push_back(vehicle.full_cost(leg));
            drives.push_back(leg.seconds);
        }
        round_trip = positive(usual(trips), 1);
        spacing = positive(usual(costs), round_trip);
        visit = usual(visits);
        stop_time = positive(visit + usual(drives), 1);
        demand = positive(usual(demands), 1);
        measure_hours(data, orders);
    }

    double span() const { return hours.closes - hours.opens; }

    // The part of a stop's window that lies within the hours.
    Window within_hours(const Stop& stop) const {
        const double opens = std::clamp(stop.window.opens, hours.opens, hours.closes);
        return {opens, std::clamp(std::min(stop.window.closes, stop.due), opens, hours.closes)};
    }

private:
    static constexpr size_t SAMPLE = 500;
    static constexpr size_t NEAR = 8;

    static double positive(double value, double otherwise) { return value > 0 ? value : otherwise; }

    static double usual(const std::vector<double>& values) { return capped_mean(values, UPPER_QUARTILE, 10); }

    void measure_hours(const ProblemData& data, const std::vector<int>& orders) {
        Window found{ENDLESS, -ENDLESS};
        for (int order : orders) {
            const Stop& stop = data.stops[order];
            const double closes = std::min(stop.window.closes, stop.due);
            if (closes == ENDLESS) continue;
            found = {std::min(found.opens, stop.window.opens), std::max(found.closes, closes)};
        }
        Window shifts{ENDLESS, -ENDLESS};
        for (const VehicleType& vehicle : data.vehicles) {
            shifts = {std::min(shifts.opens, vehicle.shift.opens), std::max(shifts.closes, vehicle.shift.closes)};
        }
        hours = {std::max(found.opens, shifts.opens), std::min(found.closes, shifts.closes)};
        if (!(hours.opens < hours.closes)) hours = {shifts.opens, shifts.closes};
        hours.closes = std::min(hours.closes, hours.opens + 1000 * stop_time);
        hours.closes = std::max(hours.closes, std::nextafter(hours.opens + stop_time, ENDLESS));
    }
};

// For features: near zero it changes nothing, and large values grow only as their logarithm does.
inline float squashed(double value) {
    const float bounded = float(std::clamp(value, -1e4, 1e4));
    return std::copysign(std::log(1 + std::abs(bounded)), bounded);
}

}  // namespace search
