// Puts one order where it adds least: into a route, or onto a vehicle of its own.
#pragma once

#include <algorithm>
#include <vector>

#include "search/inspecting_placer.hpp"
#include "search/positions.hpp"
#include "search/quick_placer.hpp"
#include "search/workshop.hpp"

namespace search {

template <class Rules>
class Insertion {
public:
    explicit Insertion(Workshop<Rules>& shop)
        : shop(shop), data(shop.data), plan(shop.plan), quick(shop), inspecting(shop) {}

    // False if no place was found that adds less than `worth`. For a first plan it looks further, and opens the
    // vehicles that carry most cheaply.
    bool insert(int order, double worth = ENDLESS, bool is_first_plan = false) {
        if constexpr (!Rules::SIMPLE_FLEET) {
            if (plan.is_inspected()) return insert_with(inspecting, order, worth, is_first_plan);
        }
        return insert_with(quick, order, worth, is_first_plan);
    }

    // Onto a random spare vehicle that can serve it, whatever that costs.
    bool open_any_route(int order) {
        const int vehicle = shop.random.pick(shop.survey.vehicles_for(order));
        if (plan.spare_vehicles(vehicle) <= 0 || cost_alone(vehicle, order, ENDLESS) == ENDLESS) return false;
        open(vehicle, order);
        return true;
    }

    // Onto the spare vehicle that carries most cheaply.
    bool open_thrifty_route(int order) {
        const Opening opening = best_opening(order, ENDLESS, true);
        if (opening.vehicle != NONE) open(opening.vehicle, order);
        return opening.vehicle != NONE;
    }

private:
    static constexpr int VEHICLES_COMPARED = 12;
    static constexpr long LOOK_FOR_A_FIRST_PLAN = 1500;  // positions
    static constexpr long LOOK_AS_A_LAST_RESORT = 600;
    static constexpr long LOOK_FOR_TIED_OR_PAIRED = 120;

    struct Opening {
        int vehicle = NONE;
        double added = ENDLESS;
    };

    Workshop<Rules>& shop;
    const ProblemData& data;
    Plan<Rules>& plan;
    QuickPlacer<Rules> quick;
    InspectingPlacer<Rules> inspecting;
    Inspector inspector{data};
    Itinerary alone;

    template <class Placer>
    bool insert_with(Placer& placer, int order, double worth, bool is_first_plan) {
        const auto try_after = [&](int after) { placer.try_after(after); };
        placer.begin(order);
        try_nearby(shop, order, shop.stage.neighbours, try_after);
        // Neighbours say little about where a stop fits that few vehicles may serve, or whose delivery is elsewhere.
        const bool is_paired = data.stops[order].delivery != NONE || data.stops[order].pickup != NONE;
        const bool is_special = !Rules::SIMPLE_FLEET && (is_hard_to_admit(order) || is_paired);
        if (is_special || shop.survey.is_small()) try_anywhere(shop, order, LOOK_FOR_TIED_OR_PAIRED, try_after);

        Opening opening = best_opening(order, placer.least_added(), is_first_plan);
        const bool has_no_position = placer.least_added() == ENDLESS;
        if (is_first_plan ? has_no_position || opening.vehicle != NONE : has_no_position && opening.vehicle == NONE) {
            try_anywhere(shop, order, is_first_plan ? LOOK_FOR_A_FIRST_PLAN : LOOK_AS_A_LAST_RESORT, try_after);
        }
        if (std::min(opening.added, placer.least_added()) >= worth) return false;
        if (opening.added < placer.least_added()) {
            open(opening.vehicle, order);
            return true;
        }
        placer.place();
        return true;
    }

    bool is_hard_to_admit(int order) const {
        if (data.stops[order].access == NONE) return false;
        int admitting = 0;
        for (int beside : shop.survey.neighbours.of(order)) {
            admitting += shop.is_served(beside) && data.may_serve(plan.route(plan.node(beside).route).vehicle, order);
            if (admitting == 4) return false;
        }
        return true;
    }

    // A spare vehicle on which the order would add less than `to_beat`, if one is found.
    Opening best_opening(int order, double to_beat, bool is_first_plan) {
        const std::vector<int>& vehicles = shop.survey.vehicles_for(order);
        const size_t first = vehicles.size() > 1 ? shop.random.below(vehicles.size()) : 0;
        const size_t most_seen =
            to_beat < ENDLESS ? std::min<size_t>(vehicles.size(), 4 * VEHICLES_COMPARED) : vehicles.size();
        Opening best;
        double least_rate = ENDLESS;
        int compared = 0;
        for (size_t seen = 0; seen < most_seen; ++seen) {
            const int vehicle = vehicles[(first + seen) % vehicles.size()];
            if (plan.spare_vehicles(vehicle) <= 0) continue;
            const double added = cost_alone(vehicle, order, to_beat);
            const double rate = is_first_plan ? added / (1 + double(data.vehicles[vehicle].capacity[0])) : added;
            if (added < to_beat && rate < least_rate) {
                best = {vehicle, added};
                least_rate = rate;
            }
            const bool has_a_place = to_beat < ENDLESS || best.vehicle != NONE;
            ++compared;
            if (compared >= VEHICLES_COMPARED && has_a_place) break;
        }
        return best;
    }

    // Endless if the route would break a rule, and perhaps if it costs `to_beat` or more.
    double cost_alone(int type, int order, double to_beat) {
        const VehicleType& vehicle = data.vehicles[type];
        const Leg out = plan.leg(vehicle, vehicle.start, order);
        const Leg home = plan.leg(vehicle, Rules::SIMPLE_FLEET ? order : data.last_stop_of(order), vehicle.end);
        const double at_least = vehicle.fixed_cost + out.cost + home.cost + shop.route_price();
        const double for_time = Rules::SIMPLE_FLEET ? 0 : vehicle.least_pay(out.seconds + home.seconds);
        if (at_least + for_time >= to_beat) return ENDLESS;
        if constexpr (Rules::SIMPLE_FLEET) {
            return shop.survey.prospects[order].obstacle == NO_OBSTACLE ? at_least : ENDLESS;
        }
        data.write_alone(type, order, alone);
        const Inspection inspection = inspector.inspect(alone);
        if (!inspection.keeps_rules() || (inspection.closed > 0 && !shop.may_use_closed_roads)) return ENDLESS;
        return plan.burden(inspection.cost, inspection.surcharge) + shop.route_price();
    }

    void open(int vehicle, int order) {
        data.write_alone(vehicle, order, alone);
        shop.add_route(alone);
        shop.ruined.push_back(plan.node(order).route);
    }
};

}  // namespace search
