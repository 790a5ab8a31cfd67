// A day as the search reads it. `wellworn.search.problem_data` fills it in, and nothing changes it afterwards.
//
// Place 0 is the depot, places 1 to `size` are the stops, and the vehicles' own places follow. Loads are whole units.
// Times are seconds from an origin within the day, so that Unix times cost no precision.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "search/prices.hpp"
#include "search/roads.hpp"
#include "search/time_segment.hpp"
#include "search/traffic.hpp"

namespace search {

using Load = int64_t;

constexpr int NONE = -1;
constexpr int DEPOT = 0;
constexpr int NOWHERE = -1;  // the start or end of a route that has none

// Where a stop's goods are. It matters only to a vehicle that is under way.
enum class Goods { AT_DEPOT, ON_BOARD, ELSEWHERE };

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
    double skip_cost = ENDLESS;  // of its whole order, which has no weight if it may be left out at a price

    int pickup = NONE;    // if it is a pair's delivery
    int delivery = NONE;  // if it is a pair's pickup
    int access = NONE;    // a row of `ProblemData::admitted`, unless every vehicle may serve it
    Goods goods = Goods::AT_DEPOT;

    int earlier_route = NONE;  // a position in `ProblemData::earlier_routes`

    bool is_kept = false;     // it stays on its route, in its order among the other kept stops
    bool is_leading = false;  // one of its route's first stops, before which nothing may be put

    bool is_optional() const { return skip_cost < ENDLESS; }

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
    double put_off_until = 0;    // the latest start at which this break and all later ones can be taken in a row

    double closes() const { return windows.back().closes; }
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
struct VehicleType : Prices {
    int count = 1;
    int start = DEPOT;
    int end = DEPOT;
    int depot = DEPOT;  // where it reloads
    int outset = NONE;  // if it is under way: a kept first stop, which stands for its day so far
    Roads roads;
    double speed_factor = 1;
    const double* services = nullptr;  // [places]
    const double* setups = nullptr;    // [places]

    std::vector<Load> capacity;
    Window shift;
    double max_distance = ENDLESS;
    double max_duration = ENDLESS;  // no more than the shift is long
    double stated_max_duration = ENDLESS;
    double max_driving = ENDLESS;
    int max_stops = 0;
    int max_trips = 1;
    double reload_time = 0;
    std::vector<Break> breaks;

    double closed_road_cost = 0;
    const SparsePrices* leg_prices = nullptr;    // [from, to]
    const SparsePrices* visit_prices = nullptr;  // [stop, `price_column`]
    int price_column = NONE;

    bool minds_duration = false;  // waiting costs something, or can break `max_duration`

    // Only on a `LenientDay`.
    const WayRound* ways_round = nullptr;  // [places, places]
    const double* penalties = nullptr;     // [places]

    bool is_under_way() const { return outset != NONE; }
    double visit_price(int stop) const { return visit_prices ? visit_prices->at(stop, price_column) : 0; }

    // The breaks that a route does not need because it leaves when their windows have closed.
    int breaks_before(double departure, double tolerance) const {
        const auto is_needed = [&](const Break& rest) { return rest.always || departure < rest.closes() - tolerance; };
        return int(std::find_if(breaks.begin(), breaks.end(), is_needed) - breaks.begin());
    }

    // The first later departure with one more such break; endless if there is none.
    double next_break_to_pass(double departure, double tolerance) const {
        const size_t next = breaks_before(departure, tolerance);
        return next == breaks.size() || breaks[next].always ? ENDLESS : breaks[next].closes();
    }

    [[gnu::always_inline]] Leg leg(int from, int to) const {
        if (from == NOWHERE || to == NOWHERE) return {};
        const double length = roads.length(from, to);
        if (length == ENDLESS) return closed_leg(from, to);
        const double seconds = roads.seconds(from, to, length) / speed_factor;
        const double toll = roads.tolls ? roads.tolls[roads.cell(from, to)] : 0;
        const double preference = leg_prices ? leg_prices->at(from, to) : 0;
        return {length, seconds, distance_cost * length + driving_cost * seconds + toll + preference, 0, false};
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
        const Leg back = leg(from, depot);
        const Leg out = leg(depot, to);
        const double seconds = back.seconds + reload_time + out.seconds;
        return {back.length + out.length, seconds, back.cost + out.cost, back.closed + out.closed, true};
    }

    // What a leg adds to a route's cost if it brings no waiting.
    double full_cost(const Leg& leg) const { return leg.cost + usual_time_cost * leg.seconds; }
};

// What a route's legs and visits add up to.
struct Totals {
    double length = 0;
    double driving = 0;
    double leg_costs = 0;
    double visiting = 0;
    double visit_prices = 0;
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
        return vehicle.fixed_cost + leg_costs + vehicle.pay(duration) + vehicle.visit_cost * visiting + visit_prices;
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

    Traffic traffic;
    std::shared_ptr<const SparsePrices> leg_prices;  // the vehicles point to these
    std::shared_ptr<const SparsePrices> visit_prices;

    double lateness_weight = 1;  // in the stops' `late_cost`; far above 1 where lateness comes before the objective
    double time_tolerance = 0;   // for rounding errors; the limits of vehicles include theirs
    bool balances = false;       // the dearest route counts first, and only then the sum

    const double* penalties = nullptr;  // [places], only on a `LenientDay`

    // Which rules are in use. They choose the code path.
    bool has_windows = false;
    bool has_closed_roads = false;
    bool has_pairs = false;
    bool has_setups = false;
    bool has_releases = false;
    bool has_optional_orders = false;
    bool limits_break_loads = false;
    bool has_changing_loads = false;  // a route's load is not simply the sum of its demands
    bool needs_timetable = false;     // time segments alone cannot tell whether a route is on time, or what it costs
    bool fits_a_clock = false;        // all that needs a timetable is traffic, or one break
    bool has_alike_fleet = false;   // like `has_simple_fleet`, but it may have a clock and prices for a route and a leg
    bool has_simple_fleet = false;  // one type, from the depot and back, that minds only load, distance and windows

    bool needs_inspection() const { return has_changing_loads || needs_timetable; }

    const Load* demand(int stop) const { return demands + size_t(stop) * dimensions; }
    Load collect(int stop, int dimension) const {
        return collects ? collects[size_t(stop) * dimensions + dimension] : 0;
    }

    bool may_serve(int vehicle, int stop) const {
        const int access = stops[stop].access;
        return access == NONE || is_admitted[size_t(access) * vehicles.size() + vehicle];
    }

    bool needs_depot_first(const VehicleType& vehicle, int stop) const {
        return vehicle.is_under_way() && stops[stop].goods == Goods::AT_DEPOT;
    }

    // A vehicle that is under way finishes its present trip before it loads anything at the depot.
    bool is_on_wrong_trip(const VehicleType& vehicle, int stop, bool is_first_trip) const {
        return is_first_trip ? needs_depot_first(vehicle, stop) : stops[stop].goods == Goods::ON_BOARD;
    }

    // A pair is moved as one order, under the number of its pickup. If only the pickup is kept, each is an order.
    int order_of(int stop) const { return moves_with(stop, stops[stop].pickup); }
    int last_stop_of(int order) const { return moves_with(order, stops[order].delivery); }
    int moves_with(int stop, int partner) const {
        return partner == NONE || stops[partner].is_kept != stops[stop].is_kept ? stop : partner;
    }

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
        into.visits.clear();
        const int outset = vehicles[vehicle].outset;
        if (outset != NONE && outset != order) into.visits.push_back({outset});
        into.visits.push_back({order, needs_depot_first(vehicles[vehicle], order)});
        if (last_stop_of(order) != order) into.visits.push_back({last_stop_of(order)});
    }
};

}  // namespace search
