// A day as the search reads it. `wellworn.search.problem_data` fills it in, and nothing changes it afterwards.
//
// Place 0 is the depot, places 1 to `size` are the stops, and the vehicles' own places follow. Loads are whole units.
// Times are seconds from an origin within the day, so that Unix times cost no precision.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "search/roads.hpp"
#include "search/time_segment.hpp"

namespace search {

using Load = int64_t;

constexpr int NONE = -1;
constexpr int DEPOT = 0;
constexpr int NOWHERE = -1;  // the start or end of a route that has none

struct Stop {
    Window window;         // from its first opening to its last closing, which is endless if lateness is allowed
    Load demand = 0;       // in the first dimension, which has a quick path
    double due = ENDLESS;  // after this time, service is late
    double late_cost = 0;
    double release = -ENDLESS;
    std::vector<Window> windows;  // only if it has several

    // Leaving it out is worse than leaving out any stops of lower rank. Within a rank, the weights add up.
    // A pair is served or left out as a whole, so its pickup is given the higher of its two ranks.
    int rank = 0;
    int64_t weight = 1;

    int pickup = NONE;    // if it is a pair's delivery
    int delivery = NONE;  // if it is a pair's pickup
    int access = NONE;    // a row of `ProblemData::admitted`, unless every vehicle may serve it

    int earlier_route = NONE;  // a position in `ProblemData::earlier_routes`

    bool is_kept = false;     // it stays on its route, in its order among the other kept stops
    bool is_leading = false;  // one of its route's first stops, before which nothing may be put

    // When service starts for a vehicle that arrives at this time. Endless if it is too late.
    double first_start(double arrival, double tolerance) const {
        for (const Window& each : windows) {
            if (arrival <= each.closes + tolerance) return std::max(arrival, each.opens);
        }
        return arrival <= window.closes + tolerance ? std::max(arrival, window.opens) : ENDLESS;
    }
};

struct Break {
    double duration = 0;
    std::vector<Window> windows;
    bool always = false;
    std::vector<Load> max_load;  // empty if any load may be on board
};

// The way from one stop of a route to the next.
struct Leg {
    double length = 0;
    double seconds = 0;
    double cost = 0;
    int closed = 0;        // closed roads on it, each of which has a high cost
    bool reloads = false;  // it passes the depot
};

// What a closed road is taken to be on a `LenientDay`.
struct WayRound {
    float length = 0;
    float seconds = 0;
};

// `count` vehicles that no rule tells apart. The costs are those of the objective, and not always the caller's.
struct VehicleType {
    int count = 1;
    int start = DEPOT;
    int end = DEPOT;
    Roads roads;
    double speed_factor = 1;
    const double* services = nullptr;  // [places]
    const double* setups = nullptr;    // [places]

    std::vector<Load> capacity;
    Window shift;
    double max_distance = ENDLESS;
    double max_duration = ENDLESS;  // no more than the shift is long
    double max_driving = ENDLESS;
    int max_stops = 0;
    int max_trips = 1;
    double reload_time = 0;
    std::vector<Break> breaks;

    double fixed_cost = 0;
    double distance_cost = 1;
    double driving_cost = 0;
    double time_cost = 0;
    double visit_cost = 0;
    double closed_road_cost = 0;

    bool minds_duration = false;  // waiting costs something, or can break `max_duration`

    // Only on a `LenientDay`.
    const WayRound* ways_round = nullptr;  // [places, places]
    const double* penalties = nullptr;     // [places]

    [[gnu::always_inline]] Leg leg(int from, int to) const {
        if (from == NOWHERE || to == NOWHERE) return {};
        const double length = roads.length(from, to);
        if (length == ENDLESS) return closed_leg(from, to);
        const double seconds = roads.seconds(from, to, length) / speed_factor;
        const double toll = roads.tolls ? roads.tolls[roads.cell(from, to)] : 0;
        return {length, seconds, distance_cost * length + driving_cost * seconds + toll, 0, false};
    }

    [[gnu::always_inline]] Leg leg(int from, int to, bool reloads) const {
        return reloads ? leg_with_reload(from, to) : leg(from, to);
    }

    [[gnu::noinline]] Leg closed_leg(int from, int to) const {
        if (!ways_round) return {0, 0, closed_road_cost, 1, false};
        const WayRound way = ways_round[roads.cell(from, to)];
        const double penalty = (penalties[from] + penalties[to]) / 2;
        return {way.length, way.seconds / speed_factor, way.length + penalty, 1, false};
    }

    [[gnu::noinline]] Leg leg_with_reload(int from, int to) const {
        const Leg back = leg(from, DEPOT);
        const Leg out = leg(DEPOT, to);
        const double seconds = back.seconds + reload_time + out.seconds;
        return {back.length + out.length, seconds, back.cost + out.cost, back.closed + out.closed, true};
    }

    // What a leg adds to a route's cost if it brings no waiting.
    double full_cost(const Leg& leg) const { return leg.cost + time_cost * leg.seconds; }
};

// What a route's legs and visits add up to.
struct Totals {
    double length = 0;
    double driving = 0;
    double leg_costs = 0;
    double visiting = 0;
    int closed = 0;

    void add(const Leg& leg) {
        length += leg.length;
        driving += leg.seconds;
        leg_costs += leg.cost;
        closed += leg.closed;
    }

    void subtract(const Leg& leg) {
        length -= leg.length;
        driving -= leg.seconds;
        leg_costs -= leg.cost;
        closed -= leg.closed;
    }

    double busy() const { return driving + visiting; }

    bool keep_limits(const VehicleType& vehicle, double duration) const {
        return length <= vehicle.max_distance && driving <= vehicle.max_driving && duration <= vehicle.max_duration;
    }

    // Without lateness.
    double cost(const VehicleType& vehicle, double duration) const {
        return vehicle.fixed_cost + leg_costs + vehicle.time_cost * duration + vehicle.visit_cost * visiting;
    }
};

struct Visit {
    int stop;
    bool reloads = false;  // the vehicle passes the depot on its way here
};

// A route as plain data.
struct Itinerary {
    int vehicle = NONE;
    std::vector<Visit> visits;
};

using Itineraries = std::vector<Itinerary>;

// A route of an earlier plan, which is to stay on its type of vehicle.
struct EarlierRoute {
    int vehicle = NONE;
    int stops = 0;
};

struct ProblemData {
    int size = 0;
    std::vector<Stop> stops;  // by place, so that the first entry is unused
    std::vector<VehicleType> vehicles;
    std::vector<EarlierRoute> earlier_routes;

    int dimensions = 1;
    const Load* demands = nullptr;   // [places, dimensions]; a pair's is in its delivery's row
    const Load* collects = nullptr;  // the same, or null
    const int64_t* sites = nullptr;  // [places], or null where a site is what lies no distance away

    std::vector<std::vector<int>> admitted;  // lists of vehicle types
    std::vector<bool> is_admitted;           // the same, as [lists, vehicle types]

    double time_tolerance = 0;  // for rounding errors; the limits of vehicles include theirs
    bool balances = false;      // the dearest route counts first, and only then the sum

    const double* penalties = nullptr;  // [places], only on a `LenientDay`

    // Which rules are in use. They choose the code path.
    bool has_windows = false;
    bool has_closed_roads = false;
    bool has_pairs = false;
    bool has_setups = false;
    bool has_releases = false;
    bool has_changing_loads = false;  // a route's load is not simply the sum of its demands
    bool needs_timetable = false;     // time segments alone cannot tell whether a route is on time, or what it costs
    bool has_simple_fleet = false;    // one type, from the depot and back, that minds only load, distance and windows

    bool needs_inspection() const { return has_changing_loads || needs_timetable; }

    const Load* demand(int stop) const { return demands + size_t(stop) * dimensions; }
    Load collect(int stop, int dimension) const {
        return collects ? collects[size_t(stop) * dimensions + dimension] : 0;
    }

    bool may_serve(int vehicle, int stop) const {
        const int access = stops[stop].access;
        return access == NONE || is_admitted[size_t(access) * vehicles.size() + vehicle];
    }

    // A pair is moved as one order, under the number of its pickup.
    int order_of(int stop) const { return stops[stop].pickup == NONE ? stop : stops[stop].pickup; }
    int last_stop_of(int order) const { return stops[order].delivery == NONE ? order : stops[order].delivery; }

    // Whether an empty vehicle of this type may serve the order, and has room for it.
    bool can_carry(int vehicle, int order) const {
        const int delivery = last_stop_of(order);
        if (!may_serve(vehicle, order) || !may_serve(vehicle, delivery)) return false;
        for (int dimension = 0; dimension < dimensions; ++dimension) {
            if (demand(delivery)[dimension] > vehicles[vehicle].capacity[dimension]) return false;
        }
        return true;
    }

    bool is_one_site(const VehicleType& vehicle, int from, int to) const {
        if (from == NOWHERE || to == NOWHERE) return false;
        return sites ? sites[from] == sites[to] : vehicle.roads.length(from, to) == 0;
    }

    // The setup and the service at a stop, for a vehicle that comes from a place.
    double visit_seconds(const VehicleType& vehicle, int from, int stop) const {
        const bool sets_up = has_setups && !is_one_site(vehicle, from, stop);
        return vehicle.services[stop] + (sets_up ? vehicle.setups[stop] : 0);
    }

    // The shortest route that serves an order.
    void write_alone(int vehicle, int order, Itinerary& into) const {
        into.vehicle = vehicle;
        into.visits.assign(1, {order});
        if (stops[order].delivery != NONE) into.visits.push_back({stops[order].delivery});
    }
};

}  // namespace search
