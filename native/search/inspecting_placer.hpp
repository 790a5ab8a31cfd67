// Finds an order's cheapest placement where only a pass along a route can judge it: with pairs, collections, trips,
// releases, breaks, setups, lateness or several windows. Quick tests make a shortlist, and the inspector decides.
//
// A position first enters the shortlist with its detour alone. Most are never looked at again, since a placement that
// keeps the rules is found before their turn comes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "search/workshop.hpp"

namespace search {

template <class Rules>
class InspectingPlacer {
public:
    explicit InspectingPlacer(Workshop<Rules>& shop) : shop(shop), data(shop.data), plan(shop.plan) {}

    void begin(int new_order) {
        order = new_order;
        last_stop = data.last_stop_of(order);
        delivery = last_stop == order ? NONE : last_stop;
        release = std::max(data.stops[order].release, data.stops[last_stop].release);
        least = ENDLESS;
        shortlist.clear();
        tried_in.resize(plan.start_of(plan.route_slots()));
        ++attempt;
    }

    void try_after(int after) {
        if (tried_in[after] == attempt) return;
        tried_in[after] = attempt;
        const Node& from = plan.node(after);
        if (!is_within_hours(after, from.next)) return;
        const Route& route = plan.route(from.route);
        if (route.kept_stops > 0 && plan.is_stop(from.next) && data.stops[from.next].is_leading) return;
        const int kept_pickup = data.stops[order].pickup;
        if (kept_pickup != NONE && plan.node(kept_pickup).route != from.route) return;
        vehicle = &data.vehicles[route.vehicle];
        if (delivery != NONE && (route.stops + 2 > vehicle->max_stops || !data.may_serve(route.vehicle, delivery)))
            return;
        Placement rough{least_added_after(from), after};
        rough.is_rough = true;
        shortlist.push_back(rough);
    }

    // What the best placement so far adds; endless if there is none.
    double least_added() {
        std::make_heap(shortlist.begin(), shortlist.end());
        const bool tries_all = shop.survey.is_small();
        for (int inspected = 0; !shortlist.empty();) {
            const Placement placement = shortlist.front();
            const bool has_enough =
                placement.estimate >= least || inspected >= (least < ENDLESS ? ENOUGH : MOST_INSPECTED);
            if (has_enough && !tries_all) break;
            std::pop_heap(shortlist.begin(), shortlist.end());
            shortlist.pop_back();
            if (placement.is_rough) {
                work_out(placement.after);
                continue;
            }
            if (!shop.blinks()) inspect(placement);
            ++inspected;
        }
        shortlist.clear();
        return least;
    }

    void place() { plan.extend(chosen_route, chosen, chosen_inspection); }

private:
    static constexpr int ENOUGH = 6;
    static constexpr int MOST_INSPECTED = 20;
    static constexpr int MOST_STOPS_ON_BOARD = 60;  // between a pickup and its delivery
    static constexpr double SPLIT_CHANCE = 0.05;

    struct Placement {
        double estimate = 0;
        int after = NONE;
        int delivery_after = NONE;  // none if the order's stops are in a row
        bool reloads_before = false;
        bool reloads_after = false;
        bool is_rough = false;  // only the position is known, and the estimate is the least that it can add

        // A heap has the cheapest on top.
        bool operator<(const Placement& other) const { return estimate > other.estimate; }
    };

    // A route's head that has been led on to the order, and perhaps beyond it.
    struct Head {
        TimeSegment time;
        Totals totals;  // of the whole route, with the legs changed so far
        double lateness_cost = 0;
        int place = NOWHERE;
    };

    Workshop<Rules>& shop;
    const ProblemData& data;
    Plan<Rules>& plan;
    const VehicleType* vehicle = nullptr;
    int order = NONE;
    int delivery = NONE;
    int last_stop = NONE;
    double release = -ENDLESS;
    std::vector<Placement> shortlist;
    std::vector<uint64_t> tried_in;
    uint64_t attempt = 0;

    double least = ENDLESS;
    int chosen_route = NONE;
    Inspection chosen_inspection;
    Itinerary chosen;
    Itinerary trial;

    bool is_within_hours(int after, int before) const {
        if (!plan.has_windows()) return true;
        const bool is_reached =
            plan.times(after).prefix.earliest_end <= data.stops[order].window.closes + data.time_tolerance;
        return is_reached && may_precede(order, before);
    }

    // It needs no leg. A stop at the same site may spare the next one its setup.
    bool may_precede(int stop, int next) const {
        if (!plan.has_windows()) return true;
        const double spared = data.has_setups && plan.is_stop(next) ? plan.visit_at(next).busy : 0;
        return data.stops[stop].window.opens <= plan.times(next).suffix.latest_start + spared + data.time_tolerance;
    }

    // The detour to the order's first stop, where that is a fair bound.
    double least_added_after(const Node& from) const {
        if (shop.survey.is_small() || from.onward.reloads || plan.route(from.route).stops == 0) return -ENDLESS;
        const Leg in = vehicle->leg(from.place, order);
        const Leg out = vehicle->leg(order, plan.node(from.next).place);
        if (delivery != NONE && from.onward.closed + out.closed > 0) return -ENDLESS;
        const double service = vehicle->services[order];
        const double delay = in.seconds + service + out.seconds - from.onward.seconds;
        const double longer_by = plan.has_windows() ? std::min(0.0, delay) : delay;
        const double for_visit = vehicle->visit_cost * service + vehicle->visit_price(order);
        return in.cost + out.cost - from.onward.cost + for_visit + vehicle->least_pay(longer_by);
    }

    // Shortlists the placements that begin at a position.
    void work_out(int after) {
        vehicle = &plan.vehicle_of(plan.node(after).route);
        if (vehicle->max_trips > 1) return try_with_reloads(after);
        try_in_a_row(after, false, false);
        if (delivery != NONE) try_apart(after, false);
    }

    // Whether the order would be on the wrong trip of a vehicle that is under way, or would push a stop onto one.
    bool mixes_trips(int after, bool reloads_before, bool reloads_after) const {
        if (!vehicle->is_under_way()) return false;
        const bool is_first_trip = !reloads_before && plan.first_of_trip(after) == vehicle->outset;
        const int next = plan.node(after).next;
        if (plan.is_stop(next) && data.is_on_wrong_trip(*vehicle, next, is_first_trip && !reloads_after)) return true;
        return data.is_on_wrong_trip(*vehicle, order, is_first_trip);
    }

    void try_with_reloads(int after) {
        const Node& from = plan.node(after);
        const bool has_head = plan.is_stop(after);
        const bool has_tail = plan.is_stop(from.next);
        const bool is_within_trip = has_head && has_tail && !from.onward.reloads;
        const bool may_split = !is_within_trip || shop.survey.is_small() || shop.random.chance(SPLIT_CHANCE);
        const int trips_left = may_split ? vehicle->max_trips - plan.route(from.route).trips : 0;
        const int most_reloads = from.onward.reloads + trips_left;
        for (int before = 0; before <= int(has_head) && before <= most_reloads; ++before) {
            for (int behind = 0; behind <= int(has_tail) && before + behind <= most_reloads; ++behind) {
                const bool joins_trips = from.onward.reloads && before + behind == 0;
                if (!joins_trips || shop.survey.is_small() || shop.random.chance(SPLIT_CHANCE)) {
                    try_in_a_row(after, before, behind);
                }
            }
            if (delivery != NONE && (before || !from.onward.reloads)) try_apart(after, before);
        }
    }

    void try_in_a_row(int after, bool reloads_before, bool reloads_after) {
        if (mixes_trips(after, reloads_before, reloads_after)) return;
        if (!may_precede(last_stop, plan.node(after).next) || !might_carry(after, reloads_before, reloads_after))
            return;
        Head head;
        if (!lead_to_order(head, after, reloads_before)) return;
        if (delivery != NONE && !lead_to(head, delivery, false)) return;
        finish(head, after, {0, after, NONE, reloads_before, reloads_after});
    }

    // The pickup goes here, and the delivery after each later stop of the trip in turn.
    void try_apart(int after, bool reloads_before) {
        int passed = plan.node(after).next;
        Head head;
        if (!plan.is_stop(passed) || !lead_to_order(head, after, reloads_before)) return;
        Leg leg = vehicle->leg(order, passed);
        head.totals.add(leg);
        // On a small day it is worth seeing whether the delivery makes up the time, as a shortcut can.
        if (!shop.survey.is_small() && is_late_for_tail(head, leg, passed, false)) return;
        for (int on_board = 0; on_board < MOST_STOPS_ON_BOARD; ++on_board) {
            if (plan.has_windows()) {
                const TimeSegment visit = visit_after(head.place, passed);
                if (head.time.lateness_for(leg.seconds, visit) > data.time_tolerance) return;
                head.time = head.time.then(leg.seconds, visit);
                if (head.time.earliest_end > data.stops[delivery].window.closes + data.time_tolerance) return;
            }
            if (!reloads_before && !has_room_on_leaving(passed)) return;
            const Node& node = plan.node(passed);
            head.place = passed;
            if (may_precede(delivery, node.next)) {
                deliver(head, {0, after, passed, reloads_before, node.onward.reloads});
            }
            if (!plan.is_stop(node.next) || node.onward.reloads) return;
            leg = node.onward;
            passed = node.next;
        }
    }

    void deliver(Head head, const Placement& placement) {
        head.totals.subtract(plan.node(placement.delivery_after).onward);
        if (lead_to(head, delivery, false)) finish(head, placement.delivery_after, placement);
    }

    bool lead_to_order(Head& head, int after, bool reloads) const {
        const Node& from = plan.node(after);
        if (plan.has_windows()) {
            head.time = plan.times(after).prefix;
            if (head.time.earliest_end > data.stops[order].window.closes + data.time_tolerance) return false;
            if (data.has_releases && !reloads && !hold_trip_back(head.time, after)) return false;
        }
        head.totals = plan.route(from.route).totals;
        head.totals.subtract(from.onward);
        head.place = from.place;
        return lead_to(head, order, reloads);
    }

    // The trip that the order joins waits for its goods. False if a stop on the way is then late.
    bool hold_trip_back(TimeSegment& time, int after) const {
        if (!plan.is_stop(after)) {
            time.earliest_end = std::max(time.earliest_end, release);
            return true;
        }
        const int first = plan.first_of_trip(after);
        const int origin = plan.is_stop(plan.node(first).previous) ? vehicle->depot : vehicle->start;
        const double arrival = release + vehicle->leg(origin, first).seconds;
        const double under_way = time.busy - plan.times(first).prefix.busy + plan.visit_at(first).busy;
        time.earliest_end = std::max(time.earliest_end, arrival + under_way);
        const bool may_be_spared = vehicle->roads.has_shortcuts() && shop.survey.is_small();
        return may_be_spared || arrival <= plan.times(first).suffix.latest_start + data.time_tolerance;
    }

    bool lead_to(Head& head, int stop, bool reloads) const {
        const Leg leg = vehicle->leg(head.place, stop, reloads);
        const double seconds = data.visit_seconds(*vehicle, reloads ? vehicle->depot : head.place, stop);
        head.totals.add(leg);
        head.totals.visiting += vehicle->services[stop];
        head.totals.visit_prices += vehicle->visit_price(stop);
        head.place = stop;
        if (!plan.has_windows()) return true;
        const Stop& rules = data.stops[stop];
        double arrival = head.time.earliest_end + leg.seconds;
        if (reloads && data.has_releases)
            arrival = std::max(arrival, release + vehicle->leg(vehicle->depot, stop).seconds);
        const double begins = rules.first_start(arrival, data.time_tolerance);
        if (begins == ENDLESS) return false;
        if (begins > rules.due) head.lateness_cost += rules.late_cost * (begins - rules.due);
        head.time = head.time.then(leg.seconds, TimeSegment::visit({begins, rules.window.closes}, seconds));
        return true;
    }

    // A stop that is in the route, for a vehicle that now comes from another place.
    TimeSegment visit_after(int place, int stop) const {
        return TimeSegment::visit(data.stops[stop].window, data.visit_seconds(*vehicle, place, stop));
    }

    // The leg from the head to a node of the route, less the setup that the node is then spared.
    double seconds_to_tail(const Head& head, const Leg& leg, int tail, bool reloads) const {
        if (!data.has_setups || !plan.is_stop(tail)) return leg.seconds;
        const double visit = data.visit_seconds(*vehicle, reloads ? vehicle->depot : head.place, tail);
        return leg.seconds - std::max(0.0, plan.visit_at(tail).busy - visit);
    }

    bool is_late_for_tail(const Head& head, const Leg& leg, int tail, bool reloads) const {
        if (!plan.has_windows()) return false;
        const double seconds = seconds_to_tail(head, leg, tail, reloads);
        return head.time.lateness_for(seconds, plan.times(tail).suffix) > data.time_tolerance;
    }

    // Leads the head back into the route after a node, and shortlists the placement unless that rules it out.
    void finish(Head& head, int after, Placement placement) {
        const Node& from = plan.node(after);
        const Route& route = plan.route(from.route);
        const Leg leg = vehicle->leg(head.place, plan.node(from.next).place, placement.reloads_after);
        head.totals.add(leg);
        if (head.totals.closed > route.totals.closed && !shop.may_use_closed_roads) return;
        if (is_late_for_tail(head, leg, from.next, placement.reloads_after)) return;
        double duration = head.totals.busy();
        if (plan.has_windows() && vehicle->minds_duration) {
            const double seconds = seconds_to_tail(head, leg, from.next, placement.reloads_after);
            duration = head.time.then(seconds, plan.times(from.next).suffix).shortest_duration();
        }
        if (!head.totals.keep_limits(*vehicle, head.totals.busy())) return;
        const double cost = route.cost + head.totals.cost(*vehicle, duration) - route.estimate + head.lateness_cost;
        placement.estimate = added_by(route, cost, route.surcharge);
        shortlist.push_back(placement);
        std::push_heap(shortlist.begin(), shortlist.end());
    }

    double added_by(const Route& route, double cost, double surcharge) const {
        const double for_route = route.stops == 0 ? shop.route_price() : 0;
        return plan.burden(cost, surcharge) - plan.burden(route.cost, route.surcharge) + for_route;
    }

    // Rules out what the trip's loads rule out. Where trips are split or joined, only the inspector can tell.
    bool might_carry(int after, bool reloads_before, bool reloads_after) const {
        const Node& from = plan.node(after);
        if (!data.has_changing_loads || reloads_before + reloads_after != int(from.onward.reloads)) return true;
        if (data.stops[order].pickup != NONE) return true;  // Its load is on board already.
        if (delivery != NONE) return reloads_before || has_room_on_leaving(after);
        for (int dimension = 0; dimension < data.dimensions; ++dimension) {
            const Load room = vehicle->capacity[dimension];
            const NodeLoad& load = plan.load_at(reloads_before ? from.next : after, dimension);
            const Load before = reloads_before ? load_on_reaching(from.next, dimension) : load.peak_before;
            if (before + data.demand(order)[dimension] > room) return false;
            if (load.peak_after + data.collect(order, dimension) > room) return false;
        }
        return true;
    }

    Load load_on_reaching(int stop, int dimension) const {
        const int own_delivery = data.stops[stop].delivery;
        const Load picked_up = own_delivery == NONE ? 0 : data.demand(own_delivery)[dimension];
        const Load change = picked_up + data.collect(stop, dimension) - data.demand(stop)[dimension];
        return plan.load_at(stop, dimension).leaving - change;
    }

    bool has_room_on_leaving(int node) const {
        for (int dimension = 0; dimension < data.dimensions; ++dimension) {
            const Load load = plan.load_at(node, dimension).leaving + data.demand(delivery)[dimension];
            if (load > vehicle->capacity[dimension]) return false;
        }
        return true;
    }

    void inspect(const Placement& placement) {
        const int route = plan.node(placement.after).route;
        const int last_after = placement.delivery_after == NONE ? placement.after : placement.delivery_after;
        trial.vehicle = plan.route(route).vehicle;
        trial.visits.clear();
        for (int node = plan.start_of(route); node != plan.end_of(route); node = plan.node(node).next) {
            bool reloads = plan.node(node).onward.reloads;
            if (node == placement.after) {
                trial.visits.push_back({order, placement.reloads_before});
                reloads = false;
            }
            if (node == last_after) {
                if (delivery != NONE) trial.visits.push_back({delivery, false});
                reloads = placement.reloads_after;
            }
            if (plan.is_stop(plan.node(node).next)) trial.visits.push_back({plan.node(node).next, reloads});
        }
        plan.nodes_walked += trial.visits.size();
        const Inspection inspection = plan.inspector.inspect(trial);
        const double added = added_by(plan.route(route), inspection.cost, inspection.surcharge);
        if (!inspection.keeps_rules() || added >= least) return;
        least = added;
        chosen_route = route;
        chosen_inspection = inspection;
        std::swap(chosen, trial);
    }
};

}  // namespace search
