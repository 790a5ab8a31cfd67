// A first plan: given routes get vehicles and are repaired, and then every other order is inserted.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "search/engine.hpp"
#include "search/insertion.hpp"
#include "search/outcome.hpp"
#include "search/repair.hpp"
#include "search/workshop.hpp"

namespace search {

template <class Rules>
class Construction {
public:
    Construction(const Survey& survey, uint64_t seed, Watch& watch)
        : shop(survey, seed, care_for(survey)), watch(watch) {
        shop.stage.blink = 0;
        shop.stage.neighbours = Neighbours::MOST / 2;
    }

    // A given route's vehicle may be `NONE`. The `seconds` are of the thread's own time. Throws `KeptFault`.
    Start build(const Itineraries& given, double seconds) {
        Start start;
        for (int position : in_order_of_claim(given)) {
            if (!add_given(given[position], position)) start.repaired.push_back(position);
        }
        std::vector<int> orders;
        for (int order : shop.survey.orders) {
            if (!shop.is_served(order)) orders.push_back(order);
        }
        // With no routes to join, no optional order might pay for a vehicle alone.
        insert_all(orders, seconds, given.empty(), start);
        return start;
    }

    // Also serves the waiting orders of a valid plan that fit, where need be over closed roads.
    Outcome force_in(const Outcome& outcome, double seconds) {
        for (const Itinerary& route : outcome.routes) shop.add_route(route);
        plan.commit();
        shop.may_use_closed_roads = true;
        Start start;
        insert_all(outcome.waiting, seconds, false, start);
        return start.outcome;
    }

private:
    static constexpr size_t VEHICLES_COMPARED = 64;
    static constexpr size_t LARGE_DAY = 1500;

    Workshop<Rules> shop;
    Watch& watch;
    const ProblemData& data = shop.data;
    Plan<Rules>& plan = shop.plan;
    Insertion<Rules> insertion{shop};
    Repair repair{data, watch};

    // The clock only estimates durations, which will do unless one has a limit.
    static Care care_for(const Survey& survey) {
        const std::vector<VehicleType>& vehicles = survey.data.vehicles;
        const auto has_limit = [](const VehicleType& vehicle) { return vehicle.stated_max_duration < ENDLESS; };
        return survey.is_small() || std::any_of(vehicles.begin(), vehicles.end(), has_limit) ? Care::EXACT
                                                                                             : Care::CLOCK;
    }

    bool has_kept_stops(const Itinerary& route) const {
        const auto is_kept = [&](const Visit& visit) { return data.stops[visit.stop].is_kept; };
        return std::any_of(route.visits.begin(), route.visits.end(), is_kept);
    }

    // Kept routes have the first claim to a vehicle, then those that name one, then the long ones.
    std::vector<int> in_order_of_claim(const Itineraries& given) const {
        std::vector<std::tuple<bool, bool, size_t>> claims;
        for (const Itinerary& route : given)
            claims.emplace_back(has_kept_stops(route), route.vehicle != NONE, route.visits.size());
        std::vector<int> positions(given.size());
        std::iota(positions.begin(), positions.end(), 0);
        std::stable_sort(positions.begin(), positions.end(),
                         [&](int one, int other) { return claims[one] > claims[other]; });
        return positions;
    }

    // Whether it has kept all its stops.
    bool add_given(Itinerary route, int position) {
        watch.read();
        const size_t stops = route.visits.size();
        if (route.vehicle == NONE || plan.spare_vehicles(route.vehicle) <= 0) route.vehicle = vehicle_for(route);
        if (route.vehicle == NONE) return stops == 0;
        const Inspection inspection = repair.mend(route);
        if (!inspection.is_drivable()) throw KeptFault{position, route};
        if (!route.visits.empty()) shop.add_route(route);
        plan.commit();
        return route.visits.size() == stops;
    }

    // The cheapest spare vehicle that can drive the route, or else the one that could take most of its stops.
    int vehicle_for(const Itinerary& route) {
        if (route.visits.empty()) return NONE;
        if (data.vehicles.size() == 1) return plan.spare_vehicles(0) > 0 ? 0 : NONE;
        int chosen = NONE;
        std::tuple<size_t, double, double> best_merit;
        size_t compared = 0;
        for (int vehicle : likely_vehicles(route)) {
            if (plan.spare_vehicles(vehicle) <= 0) continue;
            Itinerary trial{vehicle, route.visits};
            const Inspection inspection = repair.judge(trial);
            const double capacity = double(data.vehicles[vehicle].capacity[0]);
            const auto merit = inspection.is_drivable()
                                   ? std::tuple(route.visits.size() + 1, -inspection.cost, -capacity)
                                   : std::tuple(stops_admitted(vehicle, route), capacity, 0.0);
            if (chosen == NONE || merit > best_merit) {
                chosen = vehicle;
                best_merit = merit;
            }
            ++compared;
            if (compared == VEHICLES_COMPARED) break;
        }
        return chosen;
    }

    // Those that the route's most particular stop admits.
    const std::vector<int>& likely_vehicles(const Itinerary& route) const {
        const std::vector<int>* fewest = &shop.survey.all_vehicles;
        if (fewest->size() <= VEHICLES_COMPARED) return *fewest;
        for (const Visit& visit : route.visits) {
            const std::vector<int>& admitted = shop.survey.vehicles_for(visit.stop);
            if (admitted.size() < fewest->size()) fewest = &admitted;
        }
        return *fewest;
    }

    size_t stops_admitted(int vehicle, const Itinerary& route) const {
        const auto is_admitted = [&](const Visit& visit) { return data.may_serve(vehicle, visit.stop); };
        return std::count_if(route.visits.begin(), route.visits.end(), is_admitted);
    }

    void insert_all(std::vector<int> orders, double seconds, bool at_any_price, Start& start) {
        sort_for_insertion(orders);
        for (size_t done = 0; done < orders.size(); ++done) {
            if (done % 4 == 0 && !start.is_cut_short)
                start.is_cut_short = watch.read() > seconds && watch.read_core() > seconds;
            shop.begin_iteration();
            const double worth = at_any_price ? ENDLESS : data.stops[orders[done]].skip_cost;
            if (start.is_cut_short || !insertion.insert(orders[done], worth, true))
                start.outcome.waiting.push_back(orders[done]);
            plan.commit();
        }
        start.outcome.routes = plan.itineraries();
        start.outcome.reprice(data);
    }

    // By rank, then those with the fewest vehicles to choose from, and then from the outside in.
    void sort_for_insertion(std::vector<int>& orders) {
        const std::vector<float>& remoteness = shop.survey.keys[FARTHEST];
        shop.random.shuffle(orders);
        std::stable_sort(orders.begin(), orders.end(),
                         [&](int one, int other) { return remoteness[one] > remoteness[other]; });
        if (orders.size() > LARGE_DAY) orders = neighbour_by_neighbour(orders);
        const auto urgency = [&](int order) {
            return std::pair(data.stops[order].rank, -long(shop.survey.vehicles_for(order).size()));
        };
        std::stable_sort(orders.begin(), orders.end(),
                         [&](int one, int other) { return urgency(one) > urgency(other); });
    }

    // A large day has too many routes to look through, so an order must find its neighbours served already.
    std::vector<int> neighbour_by_neighbour(const std::vector<int>& orders) const {
        std::vector<bool> is_due(data.size + 1);
        for (int order : orders) is_due[order] = true;
        std::vector<int> spread;
        const auto add = [&](int order) {
            if (is_due[order]) spread.push_back(order);
            is_due[order] = false;
        };
        for (int seed : orders) {
            if (!is_due[seed]) continue;
            add(seed);
            for (int beside : shop.survey.neighbours.of(seed)) add(beside);
        }
        return spread;
    }
};

}  // namespace search
