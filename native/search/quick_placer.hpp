// Finds a stop's cheapest position where sums and time segments tell everything about a route.
//
// This is where a search spends most of its time. Whether a position is open or cheap cannot be predicted, so the
// positions are first gathered and then weighed, both with hardly a branch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "search/workshop.hpp"

namespace search {

template <class Rules>
class QuickPlacer {
public:
    explicit QuickPlacer(Workshop<Rules>& shop) : shop(shop), data(shop.data), plan(shop.plan) {}

    void begin(int order) {
        stop = order;
        const Window exact = data.stops[order].window;
        window = {exact.opens, exact.closes + data.time_tolerance};
        position = NONE;
        least = ENDLESS;
        gathered = 0;
        weighed = 0;
        ++attempt;
        const size_t nodes = plan.start_of(plan.route_slots());
        if (tried_in.size() >= nodes) return;
        tried_in.resize(nodes);
        positions.resize(nodes + 1);
    }

    // The route has room for the stop.
    void try_after(int after) {
        bool is_open = tried_in[after] != attempt;
        tried_in[after] = attempt;
        if (plan.has_windows()) {
            is_open &= plan.times(after).prefix.earliest_end <= window.closes;
            is_open &= plan.times(plan.node(after).next).suffix.latest_start + data.time_tolerance >= window.opens;
        }
        positions[gathered] = after;
        gathered += is_open;
    }

    // What the best position so far adds; endless if there is none.
    double least_added() {
        if (weighed == gathered) return least;
        weigh();
        // To overlook each position now and then comes to the same as to overlook the best one now and then.
        while (position != NONE && shop.blinks()) {
            gathered = std::remove(positions.begin(), positions.begin() + gathered, position) - positions.begin();
            weighed = 0;
            position = NONE;
            least = ENDLESS;
            weigh();
        }
        return least;
    }

    int best_position() const { return position; }
    void place() { plan.insert(stop, position); }

private:
    Workshop<Rules>& shop;
    const ProblemData& data;
    Plan<Rules>& plan;
    int stop = NONE;
    Window window;  // it closes with the tolerance
    int position = NONE;
    double least = ENDLESS;
    std::vector<int> positions;
    size_t gathered = 0;
    size_t weighed = 0;
    std::vector<uint64_t> tried_in;
    uint64_t attempt = 0;

    void weigh() {
        const double route_price = shop.route_price() + (Rules::SIMPLE_FLEET ? data.vehicles[0].fixed_cost : 0);
        double lowest = least;
        int best = position;
        for (size_t k = weighed; k < gathered; ++k) {
            const int after = positions[k];
            const Node& from = plan.node(after);
            const VehicleType& vehicle = plan.vehicle_of(from.route);
            const Leg in = plan.leg(vehicle, from.place, stop);
            const Leg out = plan.leg(vehicle, stop, plan.node(from.next).place);
            const bool is_new_route = !plan.is_stop(after) & !plan.is_stop(from.next);
            double added = in.cost + out.cost - from.onward.cost;
            const double for_route = is_new_route * route_price;
            bool is_on_time = true;
            if (plan.has_windows()) {
                const double leaves_before = plan.times(after).prefix.earliest_end;
                const double begins = std::max(leaves_before + in.seconds, window.opens);
                const double arrives_next = begins + vehicle.services[stop] + out.seconds;
                is_on_time = begins <= window.closes;
                is_on_time &= arrives_next <= plan.times(from.next).suffix.latest_start + data.time_tolerance;
            }
            if constexpr (!Rules::SIMPLE_FLEET) {
                added += vehicle.visit_price(stop);
                if (!is_on_time || added + for_route + least_cost_of_time(vehicle, from, in, out) >= lowest) continue;
                added = with_vehicle_rules(after, in, out, added + is_new_route * vehicle.fixed_cost);
            }
            if (plan.has_clock() && is_on_time && added + for_route < lowest)
                is_on_time = plan.is_in_time(stop, after, in, out);
            const double weight = is_on_time ? added + for_route : ENDLESS;
            best = weight < lowest ? after : best;
            lowest = std::min(lowest, weight);
        }
        weighed = gathered;
        least = lowest;
        position = best;
    }

    // Where a vehicle waits, a detour may take none of its time.
    double least_cost_of_time(const VehicleType& vehicle, const Node& from, const Leg& in, const Leg& out) const {
        const double detour = in.seconds + out.seconds - from.onward.seconds;
        return vehicle.least_pay(plan.has_windows() ? std::min(0.0, detour) : detour);
    }

    // Adds the costs of time to those of the legs. Endless if the route would break a limit.
    double with_vehicle_rules(int after, const Leg& in, const Leg& out, double added) const {
        const Node& from = plan.node(after);
        const Route& route = plan.route(from.route);
        const VehicleType& vehicle = data.vehicles[route.vehicle];
        if (route.kept_stops > 0 && plan.is_stop(from.next) && data.stops[from.next].is_leading) return ENDLESS;
        if (in.closed + out.closed > from.onward.closed && !shop.may_use_closed_roads) return ENDLESS;
        Totals totals = route.totals;
        totals.subtract(from.onward);
        totals.add(in);
        totals.add(out);
        totals.visiting += vehicle.services[stop];
        totals.visit_prices += vehicle.visit_price(stop);
        double duration = totals.busy();
        if (plan.has_windows() && vehicle.minds_duration) {
            const TimeSegment visit = TimeSegment::visit(data.stops[stop].window, vehicle.services[stop]);
            const TimeSegment head = plan.times(after).prefix.then(in.seconds, visit);
            duration = head.then(out.seconds, plan.times(from.next).suffix).shortest_duration();
        }
        duration += route.longer_by;
        if (!totals.keep_limits(vehicle, duration)) return ENDLESS;
        if (vehicle.highest_time_cost == 0 && vehicle.visit_cost == 0 && !data.balances) return added;
        return plan.burden(totals.cost(vehicle, duration)) - plan.burden(route.cost);
    }
};

}  // namespace search
