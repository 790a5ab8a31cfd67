// Routes as linked lists, changed in transactions. An edit takes no longer on a long route, except to pass times on.
#pragma once

#include <algorithm>
#include <vector>

#include "search/clock.hpp"
#include "search/inspector.hpp"
#include "search/journal.hpp"
#include "search/problem_data.hpp"

namespace search {

// The search is compiled once for each of these, so that a day pays only for the rules that it has.
struct PlainRules {
    static constexpr bool SIMPLE_FLEET = true;
    static constexpr bool MAY_HAVE_WINDOWS = false;
};
struct WindowRules {
    static constexpr bool SIMPLE_FLEET = true;
    static constexpr bool MAY_HAVE_WINDOWS = true;
};
struct AllRules {
    static constexpr bool SIMPLE_FLEET = false;
    static constexpr bool MAY_HAVE_WINDOWS = true;
};

// A stop, under its own number, or the start or the end of a route.
struct Node {
    int previous = NONE;
    int next = NONE;
    int route = NONE;
    int place = NOWHERE;
    Leg onward;
};

// Unless the vehicle minds its duration, only the prefix's earliest end and the suffix's latest start are kept true.
// Where routes need a timetable, the segments leave out breaks and gaps between windows: they rule out, but not in.
struct NodeTimes {
    TimeSegment prefix;  // from the departure up to and with this node
    TimeSegment suffix;  // from this node to the end
};

// Where a plan has a clock.
struct ClockTimes {
    TwoTimes free;    // after this node
    TwoTimes latest;  // arrival at it
};

// How a plan tells whether a route keeps the rules that need a timetable.
enum class Care {
    NONE,   // a sketch, which may have to be repaired
    CLOCK,  // quickly, where the day fits a clock. Durations are estimates until `measure_durations` is called
    EXACT,
};

struct Route {
    int vehicle = NONE;  // none if the slot is not in use
    int stops = 0;
    int trips = 1;
    int kept_stops = 0;
    int edits = 0;  // since its totals were last summed afresh
    Load load = 0;  // in the first dimension
    Load room = 0;  // for one more stop's demand, or below zero if there may be no more stops
    Totals totals;
    double largest_sum = 0;  // that the totals have held since then
    double estimate = 0;     // its cost as the totals and the segments give it
    double cost = 0;
    double longer_by = 0;  // than its segments say, when its duration was last measured by the clock
    double surcharge = 0;  // in the cost; known only where routes are inspected
};

// What a node's trip carries, in one dimension.
struct NodeLoad {
    Load leaving = 0;
    Load peak_before = 0;  // from the trip's start up to and with `leaving`
    Load peak_after = 0;   // from `leaving` to the trip's end
};

template <class Rules>
class Plan {
public:
    const ProblemData& data;
    Inspector inspector;
    long nodes_walked = 0;  // a measure of work, for the caller to read and reset

    Plan(const ProblemData& data, Care care)
        : data(data),
          inspector(data),
          is_clocked(data.fits_a_clock && (care == Care::CLOCK || (Rules::SIMPLE_FLEET && care != Care::NONE))),
          inspects(data.needs_inspection() && care != Care::NONE && !is_clocked) {
        for (const VehicleType& vehicle : data.vehicles) {
            if (is_clocked) clocks.emplace_back(vehicle, data.traffic);
        }
        if (is_clocked) inspector.times_wanted = Wish::VALID;
        grow_nodes(data.size + 1);
        for (int stop = 1; stop <= data.size; ++stop) nodes.edit(stop).place = stop;
        nodes.commit();
        add_slot();
        routes_by_vehicle.resize(data.vehicles.size());
        spare.grow(data.vehicles.size());
        for (size_t vehicle = 0; vehicle < data.vehicles.size(); ++vehicle)
            set_spare(vehicle, data.vehicles[vehicle].count);
    }

    // Reading.

    bool has_windows() const {
        return Rules::MAY_HAVE_WINDOWS && (Rules::SIMPLE_FLEET || data.has_windows || is_clocked);
    }
    bool has_clock() const { return Rules::MAY_HAVE_WINDOWS && is_clocked; }
    bool is_inspected() const { return !Rules::SIMPLE_FLEET && inspects; }

    const Node& node(int number) const { return nodes[number]; }
    const NodeTimes& times(int number) const { return node_times[number]; }
    const Route& route(int number) const { return routes[number]; }
    const VehicleType& vehicle_of(int route) const {
        return data.vehicles[Rules::SIMPLE_FLEET ? 0 : routes[route].vehicle];
    }

    bool is_stop(int node) const { return node <= data.size; }
    int start_of(int route) const { return data.size + 1 + 2 * route; }
    int end_of(int route) const { return start_of(route) + 1; }
    int route_slots() const { return int(routes.size()); }

    // As of the last commit.
    const std::vector<int>& used_routes() const { return used; }
    const std::vector<int>& routes_of(int vehicle) const { return routes_by_vehicle[vehicle]; }

    int spare_vehicles(int vehicle) const { return spare[vehicle]; }
    int closed_roads() const { return sums.closed; }
    int closed_roads_at(int stop) const {
        return nodes[stop].route == NONE ? 0 : nodes[nodes[stop].previous].onward.closed + nodes[stop].onward.closed;
    }
    int served_stops() const { return sums.stops; }

    // Since the last commit.
    double cost_change() const {
        return sums.cost_change + (Rules::SIMPLE_FLEET ? data.vehicles[0].fixed_cost * sums.route_change : 0);
    }
    int route_change() const { return sums.route_change; }
    const std::vector<Journal<Node>::Change>& changed_nodes() const { return nodes.changes(); }
    const std::vector<Journal<Route>::Change>& changed_routes() const { return routes.changes(); }

    // Only where routes are inspected.
    const NodeLoad& load_at(int node, int dimension) const {
        return node_loads[size_t(node) * data.dimensions + dimension];
    }
    const TimeSegment& visit_at(int node) const { return node_visits[node]; }
    int first_of_trip(int node) const { return trip_firsts[node]; }

    [[gnu::always_inline]] Leg leg(const VehicleType& vehicle, int from, int to) const {
        if constexpr (!Rules::SIMPLE_FLEET) return vehicle.leg(from, to);
        const double length = vehicle.roads.length(from, to);
        if constexpr (!Rules::MAY_HAVE_WINDOWS) return {length, 0, vehicle.distance_cost * length};
        const double seconds = vehicle.roads.seconds(from, to, length) * pace;
        return {length, seconds, vehicle.distance_cost * length + vehicle.driving_cost * seconds};
    }

    // By the clock, with these legs to and from it.
    bool is_in_time(int stop, int after, const Leg& in, const Leg& out) const {
        const int route = nodes[after].route;
        const Clock& clock = clock_of(route);
        const TwoTimes free = clock.forward(clock_times[after].free, in.seconds, data.stops[stop].window,
                                            vehicle_of(route).services[stop]);
        return clock.is_in_time(free, out.seconds, clock_times[nodes[after].next].latest);
    }

    // Whether there is such a route, and its vehicle may serve the stop and has room for it as far as sums can tell.
    // It is asked of every neighbour, and the answers cannot be predicted, so it does without branches where it can.
    [[gnu::always_inline]] bool has_room(int number, int stop) const {
        const Route& route = routes[std::max(number, 0)];
        const bool fits = (number != NONE) & (data.stops[stop].demand <= route.room);
        if (Rules::SIMPLE_FLEET || (data.stops[stop].access == NONE && data.dimensions == 1)) return fits;
        return fits && data.may_serve(route.vehicle, stop) && has_room_in_further_dimensions(number, stop);
    }

    double summed_legs(int route) const {
        double sum = 0;
        for (int node = start_of(route); node != NONE; node = nodes[node].next) sum += nodes[node].onward.cost;
        return sum;
    }

    void copy_itinerary(int route, Itinerary& into) {
        into.vehicle = routes[route].vehicle;
        into.visits.clear();
        for (int from = start_of(route); is_stop(nodes[from].next); from = nodes[from].next) {
            into.visits.push_back({nodes[from].next, nodes[from].onward.reloads});
        }
        nodes_walked += into.visits.size();
    }

    Itineraries itineraries() {
        Itineraries all(used.size());
        for (size_t k = 0; k < used.size(); ++k) copy_itinerary(used[k], all[k]);
        return all;
    }

    // Changing. A route that loses all its stops keeps its vehicle until the transaction ends.

    void set_spare(int vehicle, int count) {
        spare.edit(vehicle) = count;
        spare.commit();
    }

    int open_route(int vehicle) {
        if (idle.empty()) add_slot();
        const int route = idle.back();
        idle.pop_back();
        opened.push_back(route);
        rewrite(route, {vehicle, {}});
        return route;
    }

    // The caller has made sure that the stop fits there. Not for routes that are inspected.
    void insert(int stop, int after) {
        const int route = nodes[after].route;
        const int before = nodes[after].next;
        nodes.edit(stop).route = route;
        count_stop(route, stop, +1);
        link(route, after, stop);
        link(route, stop, before);
        if (has_windows()) {
            const TimeSegment visit = visit_of(stop);
            NodeTimes& own = node_times.edit(stop);
            own.prefix = node_times[after].prefix.then(nodes[after].onward.seconds, visit);
            own.suffix = visit.then(nodes[stop].onward.seconds, node_times[before].suffix);
            pass_times_forward(stop, false);
            pass_times_backward(stop, false);
        }
        if (has_clock()) wind_clock(after, before, stop);
        if constexpr (!Rules::SIMPLE_FLEET) reprice(route);
    }

    // Leaves the route's times and cost behind, until `close_gap` and `settle` are called.
    void remove(int stop) {
        const Node old = nodes[stop];
        count_stop(old.route, stop, -1);
        const bool is_inside = is_stop(old.previous) && is_stop(old.next);
        const bool reloads = is_inside && (old.onward.reloads || nodes[old.previous].onward.reloads);
        set_onward(old.route, stop, {});
        nodes.edit(stop).route = NONE;
        link(old.route, old.previous, old.next, reloads);
    }

    // Passes times across a gap after a node. False if a stop is now late, as it can be where roads have shortcuts.
    bool close_gap(int after) {
        if (!has_windows() || is_inspected()) return true;
        pass_times_backward(nodes[after].next, false);
        if (has_clock()) wind_clock(after, nodes[after].next, NONE);
        return pass_times_forward(after, false);
    }

    // Replaces the estimated durations of the changed routes. False if one is too long.
    bool measure_durations() {
        if (Rules::SIMPLE_FLEET || !has_clock()) return true;
        const auto keeps_limits = [&](const auto& change) {
            if (routes[change.first].stops > 0) measure_duration(change.first);
            return reprice(change.first);
        };
        return std::all_of(routes.changes().begin(), routes.changes().end(), keeps_limits);
    }

    // Prices a route that has lost stops. False if it breaks a rule.
    bool settle(int number) {
        const Route& route = routes[number];
        if (has_clock() && route.stops > 0 && clock_of(number).end_of(clock_times[end_of(number)].free) == ENDLESS)
            return false;
        if constexpr (Rules::SIMPLE_FLEET) return true;
        if (!is_inspected() && !has_drifted(route)) return reprice(number);
        copy_itinerary(number, scratch);
        const Inspection inspection = inspector.inspect(scratch);
        if (inspection.keeps_rules()) extend(number, scratch, inspection);
        return inspection.keeps_rules();
    }

    // Gives a route another vehicle or other stops, which keep the rules. Stops that leave it must be put into another
    // route, or have been removed.
    void rewrite(int number, const Itinerary& itinerary, const Inspection& inspection = {}) {
        clear_route(number, itinerary.vehicle);
        const VehicleType& vehicle = vehicle_of(number);
        int last = start_of(number);
        reset_node(last, number, vehicle.start);
        reset_node(end_of(number), number, vehicle.end);
        for (const Visit& visit : itinerary.visits) {
            reset_node(visit.stop, number, visit.stop);
            count_stop(number, visit.stop, +1);
            link(number, last, visit.stop, visit.reloads);
            routes.edit(number).trips += visit.reloads;
            last = visit.stop;
        }
        link(number, last, end_of(number));
        routes.edit(number).edits = 0;
        describe(number, itinerary, inspection);
    }

    // The same, and quicker, for an itinerary that has all the route's stops in their order, and its vehicle.
    void extend(int number, const Itinerary& itinerary, const Inspection& inspection) {
        if (has_drifted(routes[number])) return rewrite(number, itinerary, inspection);
        int last = start_of(number);
        int trips = 1;
        for (const Visit& visit : itinerary.visits) {
            if (nodes[visit.stop].route != number) {
                reset_node(visit.stop, number, visit.stop);
                count_stop(number, visit.stop, +1);
            }
            const bool is_linked = nodes[last].next == visit.stop && nodes[last].onward.reloads == visit.reloads;
            if (!is_linked) link(number, last, visit.stop, visit.reloads);
            trips += visit.reloads;
            last = visit.stop;
        }
        if (nodes[last].next != end_of(number)) link(number, last, end_of(number));
        routes.edit(number).trips = trips;
        describe(number, itinerary, inspection);
    }

    void commit() {
        for (const auto& [number, before] : routes.changes()) {
            if (routes[number].stops == 0 && routes[number].vehicle != NONE) release(number);
            if (routes[number].vehicle != before.vehicle) relist(number, before.vehicle);
        }
        opened.clear();
        nodes.commit();
        node_times.commit();
        clock_times.commit();
        routes.commit();
        further_loads.commit();
        spare.commit();
        sums.cost_change = 0;
        sums.route_change = 0;
        committed_sums = sums;
    }

    void undo() {
        restored.clear();
        if (is_inspected()) {
            for (const auto& change : routes.changes()) restored.push_back(change.first);
        }
        idle.insert(idle.end(), opened.begin(), opened.end());
        opened.clear();
        nodes.undo();
        node_times.undo();
        clock_times.undo();
        routes.undo();
        further_loads.undo();
        spare.undo();
        sums = committed_sums;
        for (int route : restored) {
            if (routes[route].vehicle == NONE) continue;
            copy_itinerary(route, scratch);
            describe_trips(route, scratch);
        }
    }

    // Balancing. The search is led towards a short longest route by a steep price on what lies above a target.

    void set_balance(double target, double scale) {
        balance_target = target;
        balance_scale = scale;
    }

    double burden(double cost, double surcharge = 0) const {
        if (Rules::SIMPLE_FLEET || !data.balances) return cost;
        const double excess = std::max(0.0, cost - surcharge - balance_target);
        return cost + excess * (2 + 30 * excess / balance_scale);
    }

private:
    struct Sums {
        double cost_change = 0;
        int route_change = 0;
        int closed = 0;
        int stops = 0;
    };

    const bool is_clocked;
    const bool inspects;
    const double pace = 1 / data.vehicles[0].speed_factor;
    std::vector<Clock> clocks;  // by vehicle type
    Journal<ClockTimes> clock_times;
    Journal<Node> nodes;
    Journal<NodeTimes> node_times;
    Journal<Route> routes;
    Journal<Load> further_loads;  // [routes, dimensions]
    Journal<int> spare;           // for each vehicle type
    Sums sums;
    Sums committed_sums;

    std::vector<int> used;
    std::vector<int> idle;
    std::vector<int> opened;
    std::vector<std::vector<int>> routes_by_vehicle;

    // These are not journalled, but worked out again after an undo.
    std::vector<NodeLoad> node_loads;
    std::vector<TimeSegment> node_visits;
    std::vector<int> trip_firsts;

    std::vector<int> restored;
    Itinerary scratch;
    Cargo cargo{data};
    double balance_target = 0;
    double balance_scale = 1;

    bool has_room_in_further_dimensions(int number, int stop) const {
        for (int dimension = 1; dimension < data.dimensions && !data.has_changing_loads; ++dimension) {
            const Load load = further_loads[number * data.dimensions + dimension];
            if (load + data.demand(stop)[dimension] > vehicle_of(number).capacity[dimension]) return false;
        }
        return true;
    }

    void grow_nodes(size_t count) {
        nodes.grow(count);
        if (has_windows()) node_times.grow(count);
        if (has_clock()) clock_times.grow(count);
        if (!is_inspected()) return;
        node_loads.resize(count * data.dimensions);
        node_visits.resize(count);
        trip_firsts.resize(count);
    }

    void add_slot() {
        idle.push_back(route_slots());
        routes.grow(routes.size() + 1);
        further_loads.grow(routes.size() * data.dimensions, 0);
        grow_nodes(nodes.size() + 2);
    }

    void release(int route) {
        ++spare.edit(routes[route].vehicle);
        routes.edit(route).vehicle = NONE;
        idle.push_back(route);
    }

    void relist(int route, int former_vehicle) {
        const auto strike = [&](std::vector<int>& list) {
            *std::find(list.begin(), list.end(), route) = list.back();
            list.pop_back();
        };
        const int vehicle = routes[route].vehicle;
        if (former_vehicle == NONE) used.push_back(route);
        if (former_vehicle != NONE) strike(routes_by_vehicle[former_vehicle]);
        if (vehicle == NONE) strike(used);
        if (vehicle != NONE) routes_by_vehicle[vehicle].push_back(route);
    }

    void clear_route(int number, int vehicle) {
        Route& route = routes.edit(number);
        if (route.vehicle != NONE) ++spare.edit(route.vehicle);
        --spare.edit(vehicle);
        sums.cost_change -= burden(route.cost, route.surcharge);
        sums.route_change -= route.stops > 0;
        sums.closed -= route.totals.closed;
        sums.stops -= route.stops;
        route = Route{};
        route.vehicle = vehicle;
        measure_room(route);
        for (int dimension = 1; dimension < data.dimensions; ++dimension) {
            further_loads.edit(number * data.dimensions + dimension) = 0;
        }
    }

    void measure_room(Route& route) const {
        const VehicleType& vehicle = data.vehicles[route.vehicle];
        route.room = route.stops < vehicle.max_stops ? vehicle.capacity[0] - route.load : -1;
    }

    void reset_node(int node, int route, int place) { nodes.edit(node) = {NONE, NONE, route, place, {}}; }

    void count_stop(int number, int stop, int sign) {
        Route& route = routes.edit(number);
        sums.route_change -= route.stops > 0;
        route.stops += sign;
        sums.route_change += route.stops > 0;
        sums.stops += sign;
        if (Rules::SIMPLE_FLEET || !data.has_changing_loads) route.load += sign * data.stops[stop].demand;
        measure_room(route);
        if constexpr (Rules::SIMPLE_FLEET) return;
        ++route.edits;
        route.kept_stops += sign * data.stops[stop].is_kept;
        route.totals.visiting += sign * vehicle_of(number).services[stop];
        route.totals.visit_prices += sign * vehicle_of(number).visit_price(stop);
        for (int dimension = 1; dimension < data.dimensions && !data.has_changing_loads; ++dimension) {
            further_loads.edit(number * data.dimensions + dimension) += sign * data.demand(stop)[dimension];
        }
    }

    // An empty route is not driven.
    void link(int route, int from, int to, bool reloads = false) {
        nodes.edit(from).next = to;
        nodes.edit(to).previous = from;
        const VehicleType& vehicle = vehicle_of(route);
        if (!is_stop(from) && !is_stop(to)) return set_onward(route, from, {});
        if (!Rules::SIMPLE_FLEET && reloads) return set_onward(route, from, vehicle.leg(from, to, true));
        set_onward(route, from, leg(vehicle, nodes[from].place, nodes[to].place));
    }

    void set_onward(int number, int from, const Leg& leg) {
        Leg& onward = nodes.edit(from).onward;
        Route& route = routes.edit(number);
        if constexpr (Rules::SIMPLE_FLEET) {
            sums.cost_change += leg.cost - onward.cost;
            route.cost += leg.cost - onward.cost;
        } else {
            sums.closed += leg.closed - onward.closed;
            route.totals.subtract(onward);
            route.totals.add(leg);
            route.largest_sum = std::max(route.largest_sum, magnitude(route.totals));
        }
        onward = leg;
    }

    static double magnitude(const Totals& totals) {
        return totals.length + totals.busy() + totals.leg_costs + totals.visit_prices;
    }

    // Rounding errors add up in totals that are only ever adjusted, and a huge leg leaves a huge one behind.
    static bool has_drifted(const Route& route) {
        return route.edits > 64 * (route.stops + 1) || route.largest_sum > 1000 * magnitude(route.totals);
    }

    double duration_of(int number) const { return duration_by_segments(number) + routes[number].longer_by; }

    double duration_by_segments(int number) const {
        if (!has_windows() || !vehicle_of(number).minds_duration) return routes[number].totals.busy();
        return node_times[end_of(number)].prefix.shortest_duration();
    }

    double estimate_of(int number) const {
        const Route& route = routes[number];
        return route.stops == 0 ? 0 : route.totals.cost(vehicle_of(number), duration_of(number));
    }

    bool reprice(int number) {
        const double cost = estimate_of(number);
        set_cost(number, cost, cost);
        return routes[number].stops == 0 || routes[number].totals.keep_limits(vehicle_of(number), duration_of(number));
    }

    void set_cost(int number, double estimate, double cost, double surcharge = 0) {
        Route& route = routes.edit(number);
        sums.cost_change += burden(cost, surcharge) - burden(route.cost, route.surcharge);
        route.estimate = estimate;
        route.cost = cost;
        route.surcharge = surcharge;
    }

    // Works out the loads, the times and the cost of a route that has just been linked.
    void describe(int number, const Itinerary& itinerary, const Inspection& inspection) {
        nodes_walked += itinerary.visits.size();
        if (is_inspected()) describe_trips(number, itinerary);
        if (has_windows()) time_afresh(number);
        if (has_clock()) set_clock(number);
        if constexpr (Rules::SIMPLE_FLEET) return;
        const double estimate = estimate_of(number);
        set_cost(number, estimate, is_inspected() ? inspection.cost : estimate, inspection.surcharge);
    }

    TimeSegment visit_of(int node) const {
        const VehicleType& vehicle = vehicle_of(nodes[node].route);
        if (!is_stop(node)) return TimeSegment::visit(vehicle.shift, 0);
        if (is_inspected()) return node_visits[node];
        return TimeSegment::visit(data.stops[node].window, vehicle.services[node]);
    }

    void time_afresh(int route) {
        node_times.edit(start_of(route)).prefix = visit_of(start_of(route));
        node_times.edit(end_of(route)).suffix = visit_of(end_of(route));
        pass_times_forward(start_of(route), true);
        pass_times_backward(end_of(route), true);
    }

    const Clock& clock_of(int route) const { return clocks[Rules::SIMPLE_FLEET ? 0 : routes[route].vehicle]; }

    TwoTimes step_forward(TwoTimes free, int from) const {
        const int node = nodes[from].next;
        const VehicleType& vehicle = vehicle_of(nodes[from].route);
        const Window window = is_stop(node) ? data.stops[node].window : vehicle.shift;
        return clock_of(nodes[from].route)
            .forward(free, nodes[from].onward.seconds, window, is_stop(node) ? vehicle.services[node] : 0);
    }

    TwoTimes step_backward(TwoTimes latest, int node) const {
        const VehicleType& vehicle = vehicle_of(nodes[node].route);
        const Window window = is_stop(node) ? data.stops[node].window : vehicle.shift;
        return clock_of(nodes[node].route)
            .backward(latest, nodes[node].onward.seconds, window, is_stop(node) ? vehicle.services[node] : 0);
    }

    // Passes the clock's times on from one node and back from another, for as long as they change.
    void wind_clock(int from, int to, int new_node, bool whole_route = false) {
        for (int node = nodes[from].next; node != NONE; from = node, node = nodes[node].next) {
            const TwoTimes free = step_forward(clock_times[from].free, from);
            if (free == clock_times[node].free && node != new_node && !whole_route) break;
            clock_times.edit(node).free = free;
        }
        for (int node = nodes[to].previous; node != NONE; to = node, node = nodes[node].previous) {
            const TwoTimes latest = step_backward(clock_times[to].latest, node);
            if (latest == clock_times[node].latest && node != new_node && !whole_route) break;
            clock_times.edit(node).latest = latest;
        }
    }

    void set_clock(int route) {
        clock_times.edit(start_of(route)).free = clock_of(route).departures();
        clock_times.edit(end_of(route)).latest = clock_of(route).endings();
        wind_clock(start_of(route), end_of(route), NONE, true);
        if (!Rules::SIMPLE_FLEET && routes[route].stops > 0) measure_duration(route);
    }

    // The best of a few departures: the last that ends no later than the first, the last of all, and in between those
    // at which the traffic eases.
    void measure_duration(int route) {
        if (!vehicle_of(route).minds_duration) return;
        const Clock& clock = clock_of(route);
        const auto takes_from = [&](double departure) {
            TwoTimes free = clock.leaving_from(departure);
            for (int node = start_of(route); node != end_of(route); node = nodes[node].next)
                free = step_forward(free, node);
            return clock.end_of(free) - departure;
        };
        const double earliest_end = clock.end_of(clock_times[end_of(route)].free);
        TwoTimes latest = clock.ending_by(earliest_end);
        for (int node = nodes[end_of(route)].previous; node != NONE; node = nodes[node].previous)
            latest = step_backward(latest, node);
        const double first = std::max(clock.departure_of(latest), vehicle_of(route).shift.opens);
        const double last = clock.departure_of(clock_times[start_of(route)].latest);
        double duration = earliest_end - first;
        if (first < last && last < ENDLESS) duration = std::min(duration, takes_from(last));
        const Traffic& traffic = data.traffic;
        for (size_t change = traffic.period_at(first);
             change < traffic.changes.size() && traffic.changes[change] < last; ++change) {
            if (traffic.factors[change + 1] < traffic.factors[change])
                duration = std::min(duration, takes_from(traffic.changes[change]));
        }
        routes.edit(route).longer_by = duration < ENDLESS ? duration - duration_by_segments(route) : 0;
    }

    bool passes_all_times(int node) const {
        return !Rules::SIMPLE_FLEET && vehicle_of(nodes[node].route).minds_duration;
    }

    // A wait takes up a change, so that the rest of the route need not hear of it. Says whether all are on time.
    bool pass_times_forward(int from, bool to_the_end) {
        to_the_end = to_the_end || passes_all_times(from);
        TimeSegment prefix = node_times[from].prefix;
        bool is_on_time = true;
        for (int node = nodes[from].next; node != NONE; node = nodes[node].next) {
            const TimeSegment visit = visit_of(node);
            const double drive = nodes[from].onward.seconds;
            is_on_time &= prefix.lateness_for(drive, visit) <= data.time_tolerance;
            prefix = prefix.then(drive, visit);
            if (!to_the_end && prefix.earliest_end == node_times[node].prefix.earliest_end) break;
            node_times.edit(node).prefix = prefix;
            ++nodes_walked;
            from = node;
        }
        return is_on_time;
    }

    void pass_times_backward(int from, bool to_the_start) {
        to_the_start = to_the_start || passes_all_times(from);
        TimeSegment suffix = node_times[from].suffix;
        for (int node = nodes[from].previous; node != NONE; node = nodes[node].previous) {
            suffix = visit_of(node).then(nodes[node].onward.seconds, suffix);
            if (!to_the_start && suffix.latest_start == node_times[node].suffix.latest_start) break;
            node_times.edit(node).suffix = suffix;
            ++nodes_walked;
        }
    }

    // Works out what the quick tests of an insertion read: each visit as a segment, and each trip's loads.
    void describe_trips(int route, const Itinerary& itinerary) {
        const std::vector<Visit>& visits = itinerary.visits;
        if (data.has_changing_loads) {
            cargo.fits(itinerary);
            for (int dimension = 0; dimension < data.dimensions; ++dimension) load_of(start_of(route), dimension) = {};
        }
        for (size_t first = 0, end = 0; first < visits.size(); first = end) {
            end = end_of_trip(visits, first);
            describe_visits(route, visits, first, end);
            for (int dimension = 0; dimension < data.dimensions && data.has_changing_loads; ++dimension) {
                describe_loads(route, visits, first, end, dimension);
            }
        }
    }

    NodeLoad& load_of(int node, int dimension) { return node_loads[size_t(node) * data.dimensions + dimension]; }

    void describe_visits(int route, const std::vector<Visit>& visits, size_t first, size_t end) {
        const VehicleType& vehicle = vehicle_of(route);
        const int origin = first == 0 ? vehicle.start : vehicle.depot;
        double release = -ENDLESS;
        int from = origin;
        for (size_t position = first; position < end; ++position) {
            const int stop = visits[position].stop;
            node_visits[stop] = TimeSegment::visit(data.stops[stop].window, data.visit_seconds(vehicle, from, stop));
            trip_firsts[stop] = visits[first].stop;
            release = std::max(release, data.stops[stop].release);
            from = stop;
        }
        if (!data.has_releases) return;
        TimeSegment& opening = node_visits[visits[first].stop];
        const double arrival = release + vehicle.leg(origin, visits[first].stop).seconds;
        opening.earliest_end = std::max(opening.earliest_end, arrival + opening.busy);
    }

    void describe_loads(int route, const std::vector<Visit>& visits, size_t first, size_t end, int dimension) {
        const Load from_depot = cargo.on_arrival(first, dimension);
        Load peak = from_depot;
        for (size_t position = first; position < end; ++position) {
            const Load leaving = cargo.on_leaving(position, dimension);
            peak = std::max(peak, leaving);
            load_of(visits[position].stop, dimension) = {leaving, peak, 0};
        }
        if (first == 0) load_of(start_of(route), dimension) = {from_depot, from_depot, peak};
        peak = 0;
        for (size_t position = end; position-- > first;) {
            NodeLoad& load = load_of(visits[position].stop, dimension);
            peak = std::max(peak, load.leaving);
            load.peak_after = peak;
        }
    }
};

}  // namespace search
