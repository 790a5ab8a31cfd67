// What the steering policy sees: a day's rules and shape, and how much search it is going to get.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "search/scales.hpp"
#include "search/survey.hpp"

namespace search {

// Stored models depend on this order and on each meaning: a change needs a new version of the features.
#define STEERING_FEATURES(FEATURE)                                                      \
    FEATURE(effort)           /* iterations for each stop */                            \
    FEATURE(stops)            /* their number */                                        \
    FEATURE(stops_a_route)    /* as far as the load and the hours allow */              \
    FEATURE(time_before_load) /* by how much sooner time ends a route than load does */ \
    FEATURE(depot_distance)   /* the usual round trip, in spacings */                   \
    FEATURE(clustering)       /* how much the distances to near neighbours vary */      \
    FEATURE(demand_spread)    /* how much the demands vary */                           \
    FEATURE(fleet_slack)      /* the vehicles over those that the stops would take */   \
    FEATURE(has_windows)      /* the share of stops that have one */                    \
    FEATURE(window_width)     /* the mean, as a share of the day's hours */             \
    FEATURE(visit_share)      /* of the time that a stop takes */                       \
    FEATURE(is_tour)          /* there is one vehicle */                                \
    FEATURE(vehicle_types)    /* their number */                                        \
    FEATURE(tied_share)       /* of stops that not every vehicle may serve */           \
    FEATURE(paired_share)     /* of orders that are pairs */                            \
    FEATURE(has_trips)        /* a vehicle may reload */                                \
    FEATURE(needs_timetable)  /* there are breaks, setups, lateness or the like */      \
    FEATURE(fixed_cost)       /* of a vehicle, in spacings */                           \
    FEATURE(pays_for_time)    /* waiting costs something */                             \
    FEATURE(has_table)        /* the roads are a matrix */

struct SteeringFeatures {
#define AS_FIELD(name) float name = 0;
    STEERING_FEATURES(AS_FIELD)
#undef AS_FIELD
};

#define AS_TEXT(name) #name,
inline constexpr std::array STEERING_FEATURE_NAMES{STEERING_FEATURES(AS_TEXT)};
#undef AS_TEXT

inline void describe_orders(const Survey& survey, SteeringFeatures& features) {
    const ProblemData& data = survey.data;
    const Scales& scales = survey.scales;
    const VehicleType& vehicle = data.vehicles.front();
    const float share = 1.0F / float(std::max<size_t>(1, survey.orders.size()));
    for (int order : survey.orders) {
        const Stop& stop = data.stops[order];
        const Window window = scales.within_hours(stop);
        const double demand = double(data.stops[data.last_stop_of(order)].demand);
        features.has_windows += share * (std::min(stop.window.closes, stop.due) < ENDLESS);
        features.window_width += share * float((window.closes - window.opens) / scales.span());
        features.tied_share += share * (stop.access != NONE);
        features.paired_share += share * (stop.delivery != NONE);
        features.demand_spread += share * std::abs(squashed(demand / scales.demand - 1));
        const Neighbours::Row row = survey.neighbours.of(order);
        if (row.size() == 0) continue;
        const Leg leg = vehicle.leg(order, row.begin()[std::min<size_t>(3, row.size() - 1)]);
        features.clustering += share * std::abs(squashed(vehicle.full_cost(leg) / scales.spacing - 1));
    }
    features.window_width = 2 * features.window_width - 1;
    features.demand_spread = 4 * features.demand_spread - 1;
    features.clustering = 5 * features.clustering - 2;
}

inline void describe_fleet(const Survey& survey, SteeringFeatures& features) {
    const ProblemData& data = survey.data;
    const Scales& scales = survey.scales;
    double vehicles = 0;
    double capacity = 0;
    double time = 0;
    double fixed_cost = 0;
    for (const VehicleType& vehicle : data.vehicles) {
        vehicles += vehicle.count;
        capacity += double(vehicle.count) * double(vehicle.capacity[0]) * vehicle.max_trips;
        time += vehicle.count * std::min(vehicle.max_duration, scales.span());
        fixed_cost += vehicle.count * vehicle.fixed_cost;
        if (vehicle.max_trips > 1) features.has_trips = 1;
        if (vehicle.time_cost > 0) features.pays_for_time = 1;
    }
    const double size = data.size;
    const double by_load = capacity > 0 ? std::clamp(capacity / vehicles / scales.demand, 1.0, size) : size;
    const bool takes_time = data.has_windows || data.vehicles.front().max_duration < ENDLESS;
    const double by_time = takes_time ? std::clamp(time / vehicles / scales.stop_time, 1.0, size) : size;
    const double stops_a_route = std::min(by_load, by_time);
    features.stops_a_route = float(std::log(std::min(stops_a_route, 200.0) / 15));
    features.time_before_load = float(std::clamp(std::log(by_load / by_time), -1.5, 1.5));
    features.fleet_slack = float(std::min(3.0, vehicles * stops_a_route / size) - 2);
    features.is_tour = vehicles == 1;
    features.vehicle_types = squashed(double(std::min<size_t>(data.vehicles.size(), 8)) - 1);
    features.fixed_cost = squashed(std::min(100.0, fixed_cost / vehicles / scales.spacing)) / 2;
}

// Beyond the efforts and sizes that a policy is trained on, it is told the nearest that it knows.
inline SteeringFeatures steering_features(const Survey& survey, double effort) {
    const Scales& scales = survey.scales;
    SteeringFeatures features;
    features.effort = float(std::log10(std::clamp(effort, 1.0, 1000.0) / 20) * 1.5);
    features.stops = float(std::log10(std::clamp(survey.data.size, 20, 1000) / 200.0) * 2);
    features.depot_distance = squashed(std::min(300.0, scales.round_trip / scales.spacing)) - 2.5F;
    features.visit_share = float(2 * scales.visit / scales.stop_time - 1);
    features.needs_timetable = survey.data.needs_timetable;
    features.has_table = survey.data.vehicles.front().roads.is_table();
    describe_orders(survey, features);
    describe_fleet(survey, features);
    return features;
}

}  // namespace search
