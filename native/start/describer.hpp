// Works out the features of the start policy's actions.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "search/scales.hpp"
#include "search/workshop.hpp"
#include "start/candidates.hpp"
#include "start/features.hpp"

namespace search {

template <class Rules>
class Describer {
public:
    explicit Describer(Workshop<Rules>& shop)
        : shop(shop),
          data(shop.data),
          plan(shop.plan),
          scales(shop.survey.scales),
          remoteness(shop.survey.keys[FARTHEST]) {
        for (int stop : shop.survey.orders) count_unserved(stop, +1);
        for (const VehicleType& vehicle : data.vehicles) vehicles += vehicle.count;
    }

    void note_served(int stop) { count_unserved(stop, -1); }

    double spare_vehicles() const { return vehicles - double(plan.used_routes().size()); }

    // What all actions of a step share. Between two routes, `first_stop` is `NONE`.
    void begin_step(int first_stop, size_t choices) {
        first = first_stop;
        const double orders = double(shop.survey.orders.size());
        const double routes = double(plan.used_routes().size());
        const double stops_a_route = (orders - unserved + stops_a_load()) / (routes + 1);
        const double routes_to_go = unserved / stops_a_route;
        shared = {};
        shared.progress = float(1 - unserved / orders);
        shared.routes_to_go = squashed(routes_to_go) / 2;
        shared.fleet_slack = float(std::min(2.0, (spare_vehicles() + 1) / (routes_to_go + 1)) - 1);
        shared.depot_distance = squashed(scales.round_trip / scales.spacing) - 2;
        shared.choices = squashed(double(choices)) / 2;
        if (first == NONE) return;
        const Route& route = plan.route(plan.node(first).route);
        const VehicleType& vehicle = data.vehicles[route.vehicle];
        const double time = std::min(vehicle.max_duration, data.has_windows ? scales.span() : ENDLESS);
        const double busy = Rules::SIMPLE_FLEET ? route.stops * scales.stop_time : route.totals.busy();
        shared.busy_share = float(std::min(2.0, std::max(busy / time, route.totals.length / vehicle.max_distance)));
        shared.route_stops = squashed(route.stops) / 2;
    }

    StartFeatures of_opening(int stop) const {
        StartFeatures features = shared;
        features.opens_route = 1;
        describe_stop(stop, features);
        return features;
    }

    // It is judged by the best stop that the route would forgo.
    StartFeatures of_closing(StartFeatures best) const {
        best.closes_route = 1;
        return best;
    }

    StartFeatures of_insertion(const Candidate& candidate, double best_merit) const {
        const int stop = candidate.stop;
        const Node& from = plan.node(candidate.after);
        const VehicleType& vehicle = plan.vehicle_of(from.route);
        const Leg in = plan.leg(vehicle, from.place, stop);
        const Leg out = plan.leg(vehicle, stop, plan.node(from.next).place);
        const double load = double(plan.route(from.route).load + data.stops[stop].demand);
        const double capacity = double(vehicle.capacity[0]);

        StartFeatures features = shared;
        describe_stop(stop, features);
        features.detour = in_spacings(candidate.added);
        features.behind_best = in_spacings(best_merit - candidate.merit);
        features.beyond_first_stop = in_spacings((remoteness[stop] - remoteness[first]) / 2);
        features.shorter_leg = in_spacings(std::min(vehicle.full_cost(in), vehicle.full_cost(out)));
        features.way_to_first_stop = in_spacings(vehicle.full_cost(plan.leg(vehicle, stop, first)));
        features.comes_first = !plan.is_stop(candidate.after);
        features.comes_last = !plan.is_stop(from.next);
        features.load_share = float(load / std::max(capacity, 1.0));
        features.room_left = squashed(std::min(100.0, (capacity - load) / scales.demand)) / 2;
        if (plan.has_windows()) describe_times(candidate, in, out, features);
        return features;
    }

private:
    static constexpr int PERIODS = 12;
    static constexpr size_t NEAR = 16;

    Workshop<Rules>& shop;
    const ProblemData& data;
    const Plan<Rules>& plan;
    const Scales& scales;
    const std::vector<float>& remoteness;
    double vehicles = 0;
    double unserved = 0;
    std::array<double, PERIODS> due_in{};  // the unserved stops, each spread over the periods of its window
    int first = NONE;
    StartFeatures shared;

    float in_spacings(double cost) const { return squashed(cost / scales.spacing); }
    float in_stop_times(double seconds) const {
        return squashed(std::min(seconds, scales.span()) / scales.stop_time) / 2;
    }

    double stops_a_load() const {
        const double by_load = double(data.vehicles.front().capacity[0]) / scales.demand;
        return std::clamp(std::min(by_load, scales.span() / scales.stop_time), 1.0, 100.0);
    }

    // The first and the last period that a stop's window touches.
    std::pair<int, int> periods_of(int stop) const {
        const Window window = scales.within_hours(data.stops[stop]);
        const double period = scales.span() / PERIODS;
        const int opens = std::min(PERIODS - 1, int((window.opens - scales.hours.opens) / period));
        return {opens, std::clamp(int((window.closes - scales.hours.opens) / period - 0.01), opens, PERIODS - 1)};
    }

    void count_unserved(int stop, int sign) {
        unserved += sign;
        const auto [opens, closes] = periods_of(stop);
        for (int period = opens; period <= closes; ++period) due_in[period] += double(sign) / (1 + closes - opens);
    }

    void describe_stop(int stop, StartFeatures& features) const {
        const VehicleType& vehicle = data.vehicles.front();
        features.remoteness = squashed(remoteness[stop] / scales.round_trip - 1);
        features.demand = squashed(double(data.stops[stop].demand) / scales.demand - 1);
        features.visit = squashed(vehicle.services[stop] / scales.stop_time);
        features.is_tied = data.stops[stop].access != NONE;
        describe_neighbours(stop, features);
        if (!plan.has_windows()) return;
        const Window window = scales.within_hours(data.stops[stop]);
        features.window_width = float(2 * (window.closes - window.opens) / scales.span() - 1);
        features.time_of_day = float((window.opens + window.closes - 2 * scales.hours.opens) / scales.span() - 1);
        const auto [opens, closes] = periods_of(stop);
        const double quietest = *std::min_element(due_in.begin() + opens, due_in.begin() + closes + 1);
        features.rush = squashed(PERIODS * quietest / unserved - 1);
    }

    void describe_neighbours(int stop, StartFeatures& features) const {
        const Neighbours::Row row = shop.survey.neighbours.of(stop);
        const int own_route = first == NONE ? NONE - 1 : plan.node(first).route;
        int unserved_near = 0;
        int in_route = 0;
        for (size_t k = 0; k < std::min(NEAR, row.size()); ++k) {
            const int route = plan.node(row.begin()[k]).route;
            unserved_near += route == NONE;
            in_route += route == own_route;
        }
        features.unserved_neighbours = 2.0F * unserved_near / NEAR - 1;
        features.neighbours_in_route = 4.0F * in_route / NEAR;
        const int* nearest = std::find_if(row.begin(), row.end(), [&](int other) { return !shop.is_served(other); });
        const VehicleType& vehicle = data.vehicles.front();
        features.isolation =
            nearest == row.end() ? 3 : in_spacings(vehicle.full_cost(plan.leg(vehicle, stop, *nearest)));
    }

    void describe_times(const Candidate& candidate, const Leg& in, const Leg& out, StartFeatures& features) const {
        const Node& from = plan.node(candidate.after);
        const Window window = data.stops[candidate.stop].window;
        const bool comes_first = !plan.is_stop(candidate.after);
        const double next_opens = plan.is_stop(from.next) ? data.stops[from.next].window.opens : -ENDLESS;
        const double leaves_before = plan.times(candidate.after).prefix.earliest_end;
        const double begins = std::max(leaves_before + in.seconds, window.opens);
        const double arrives_next = begins + plan.vehicle_of(from.route).services[candidate.stop] + out.seconds;
        const double arrived_next = leaves_before + from.onward.seconds;
        const double slack_of_next = plan.times(from.next).suffix.latest_start - arrives_next;
        features.wait = comes_first ? 0 : in_stop_times(begins - leaves_before - in.seconds);
        features.delay = in_stop_times(std::max(arrives_next, next_opens) - std::max(arrived_next, next_opens));
        features.slack = in_stop_times(std::min(window.closes - begins, slack_of_next));
        features.idle_time = comes_first ? 0 : in_stop_times(std::max(0.0, next_opens - arrived_next));
    }
};

}  // namespace search
