// Finds a stop's cheapest position where sums and time segments tell everything about a route.
#pragma once

#include <algorithm>

#include "search/workshop.hpp"

namespace search {

template <class Rules>
class QuickPlacer {
public:
    explicit QuickPlacer(Workshop<Rules>& shop) : shop(shop), data(shop.data), plan(shop.plan) {}

    void begin(int order) {
        stop = order;
        window = data.stops[order].window;
        position = NONE;
        least = ENDLESS;
        delay_price = shop.stage.delay_price * shop.survey.cost_a_second;
    }

    void try_after(int after) {
        const Node& from = plan.node(after);
        if (plan.has_windows() && is_out_of_hours(after, from.next)) return;
        const VehicleType& vehicle = plan.vehicle_of(from.route);
        const Leg in = plan.leg(vehicle, from.place, stop);
        const Leg out = plan.leg(vehicle, stop, plan.node(from.next).place);
        double added = in.cost + out.cost - from.onward.cost;
        const bool is_new_route = !plan.is_stop(after) && !plan.is_stop(from.next);
        if (is_new_route) added += shop.route_price() + vehicle.fixed_cost;
        if (added >= least && (Rules::SIMPLE_FLEET || vehicle.time_cost == 0)) return;

        double delay = 0;
        if (plan.has_windows()) {
            const double leaves_before = plan.times(after).prefix.earliest_end;
            const double begins = std::max(leaves_before + in.seconds, window.opens);
            const double arrives_next = begins + vehicle.services[stop] + out.seconds;
            if (begins > window.closes + data.time_tolerance) return;
            if (arrives_next > plan.times(from.next).suffix.latest_start + data.time_tolerance) return;
            if (plan.is_stop(after)) delay = begins + out.seconds - leaves_before - from.onward.seconds;
        }
        if constexpr (!Rules::SIMPLE_FLEET) added = with_vehicle_rules(after, in, out, added);
        added += delay_price * delay;
        if (added >= least || shop.blinks()) return;
        least = added;
        position = after;
    }

    // What the best position so far adds; endless if there is none.
    double least_added() const { return least; }

    void place() { plan.insert(stop, position); }

private:
    Workshop<Rules>& shop;
    const ProblemData& data;
    Plan<Rules>& plan;
    int stop = NONE;
    Window window;
    int position = NONE;
    double least = ENDLESS;
    double delay_price = 0;

    // It needs no leg, and rules out most positions on a day of slots.
    bool is_out_of_hours(int after, int before) const {
        return plan.times(after).prefix.earliest_end > window.closes + data.time_tolerance ||
               plan.times(before).suffix.latest_start < window.opens - data.time_tolerance;
    }

    // Adds the costs of time to those of the legs. Endless if the route would break a limit.
    double with_vehicle_rules(int after, const Leg& in, const Leg& out, double added) const {
        const Node& from = plan.node(after);
        const Route& route = plan.route(from.route);
        const VehicleType& vehicle = data.vehicles[route.vehicle];
        if (plan.is_stop(from.next) && data.stops[from.next].is_leading) return ENDLESS;
        if (in.closed + out.closed > from.onward.closed && !shop.may_use_closed_roads) return ENDLESS;
        Totals totals = route.totals;
        totals.subtract(from.onward);
        totals.add(in);
        totals.add(out);
        totals.visiting += vehicle.services[stop];
        double duration = totals.busy();
        if (plan.has_windows() && vehicle.minds_duration) {
            const TimeSegment visit = TimeSegment::visit(window, vehicle.services[stop]);
            const TimeSegment head = plan.times(after).prefix.then(in.seconds, visit);
            duration = head.then(out.seconds, plan.times(from.next).suffix).shortest_duration();
        }
        if (!totals.keep_limits(vehicle, duration)) return ENDLESS;
        if (vehicle.time_cost == 0 && vehicle.visit_cost == 0 && !data.balances) return added;
        const double steering = route.stops == 0 ? shop.route_price() : 0;
        return plan.burden(totals.cost(vehicle, duration)) - plan.burden(route.cost) + steering;
    }
};

}  // namespace search
