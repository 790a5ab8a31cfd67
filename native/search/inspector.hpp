// Judges a whole route by every rule. This is where a rule is defined: the search, the report of a plan, the check of
// an edited one and the reasons for unassigned stops all ask here.
#pragma once

#include <optional>
#include <vector>

#include "search/cargo.hpp"
#include "search/course.hpp"
#include "search/departure.hpp"
#include "search/timetable.hpp"

namespace search {

// A closed road is no fault here: it is counted, and has its cost.
struct Inspection {
    Fault fault = Fault::NO_FAULT;  // the first that was found; of times, only that there is one
    double cost = 0;
    double surcharge = 0;  // the part of the cost that is not the objective: preferences, and lateness that comes first
    int closed = 0;

    bool keeps_rules() const { return fault == Fault::NO_FAULT; }
    bool is_drivable() const { return keeps_rules() && closed == 0; }
};

struct Evaluation {
    Schedule schedule;
    double distance = 0;
    double cost = 0;                       // at the prices that were asked for, with lateness and without preferences
    std::vector<std::vector<Load>> peaks;  // by trip and dimension
    std::vector<Violation> violations;
};

class Inspector {
public:
    // For a route that has passed once already, with its sums taken in another order.
    static constexpr double LENIENT = 2;

    // `Wish::VALID` is much quicker in traffic, where an inspection's cost is not read.
    Wish times_wanted = Wish::ANY;

    // `leniency` multiplies the tolerance for rounding errors in times.
    explicit Inspector(const ProblemData& data, double leniency = 1)
        : data(data),
          tolerance(leniency * data.time_tolerance),
          cargo(data),
          timetable(data, cargo, tolerance),
          drive(data, cargo, tolerance) {}

    // For the search: it ends at the first fault.
    Inspection inspect(const Itinerary& itinerary) { return inspect(itinerary, own_legs(itinerary)); }

    // The same, with legs from `leg_between(from, to, reloads)`.
    template <class LegBetween>
    Inspection inspect(const Itinerary& itinerary, LegBetween leg_between) {
        if (itinerary.visits.empty()) return {};
        Fault fault = Fault::NO_FAULT;
        const auto is_last = [&](const Violation& found) {
            if (found.fault != Fault::CLOSED_ROAD) fault = found.fault;
            return fault != Fault::NO_FAULT;
        };
        if (finds_fault(itinerary, leg_between, is_last)) return {fault};
        const std::optional<Times> times = find_times();
        if (!times) return {Fault::TIME_WINDOW};
        const double cost = totals.cost(*course.vehicle, times->duration) + times->lateness_cost;
        const double lateness_first = data.lateness_weight == 1 ? 0 : times->lateness_cost;
        return {Fault::NO_FAULT, cost, lateness_first + (data.balances ? preferences_of(itinerary) : 0), totals.closed};
    }

    // For people: it runs on after a fault, and finds the times that they would want. The route must have a stop.
    // With a `departure`, it leaves then, or as soon after as it may.
    Evaluation evaluate(const Itinerary& itinerary, const Prices& prices, Wish wish, std::optional<double> departure) {
        return evaluate(itinerary, prices, wish, departure, own_legs(itinerary));
    }

    template <class LegBetween>
    Evaluation evaluate(const Itinerary& itinerary, const Prices& prices, Wish wish, std::optional<double> departure,
                        LegBetween leg_between) {
        Evaluation result;
        cargo.follow(itinerary);
        finds_fault(itinerary, leg_between, [&](const Violation& found) {
            if (found.fault == Fault::CAPACITY) cargo.follow(itinerary);
            if (found.fault != Fault::CAPACITY) result.violations.push_back(found);
            return false;
        });
        weigh_trips(itinerary, result);
        result.distance = totals.length;
        double lateness_cost = 0;
        if (schedule(wish, departure, result)) lateness_cost = drive.times.lateness_cost / data.lateness_weight;
        const double for_roads = prices.distance_cost * totals.length + prices.driving_cost * totals.driving;
        const double for_time = prices.pay(result.schedule.duration) + prices.visit_cost * totals.visiting;
        result.cost = prices.fixed_cost + for_roads + tolls_of(itinerary) + for_time + lateness_cost;
        return result;
    }

private:
    const ProblemData& data;
    const double tolerance;
    Cargo cargo;
    Timetable timetable;
    Drive drive;
    Course course;
    Totals totals;

    struct OwnLegs {
        const VehicleType& vehicle;
        Leg operator()(int from, int to, bool reloads) const { return vehicle.leg(from, to, reloads); }
    };

    OwnLegs own_legs(const Itinerary& itinerary) const { return {data.vehicles[itinerary.vehicle]}; }

    // Lays the route out, and calls `is_last` with each broken rule that is not about times, until it returns true.
    template <class LegBetween, class IsLast>
    bool finds_fault(const Itinerary& itinerary, LegBetween leg_between, IsLast is_last) {
        const VehicleType& vehicle = data.vehicles[itinerary.vehicle];
        const std::vector<Visit>& visits = itinerary.visits;
        const auto exceeds = [&](Fault fault, double value, double limit, double allowed) {
            return value > limit + allowed && is_last({fault, NONE, value - limit});
        };
        int trips = 1;
        for (int position = 0; position < int(visits.size()); ++position) {
            const int stop = visits[position].stop;
            trips += visits[position].reloads;
            if (!data.may_serve(itinerary.vehicle, stop) && is_last({Fault::NOT_ALLOWED, position})) return true;
            const bool lacks_goods = data.is_on_wrong_trip(vehicle, stop, trips == 1);
            if (lacks_goods && is_last({Fault::NOT_LOADED, position})) return true;
        }
        if (cargo.finds_broken_pair(visits, [&](int position) { return is_last({Fault::PAIR, position}); }))
            return true;
        if (!cargo.fits(itinerary) && is_last({Fault::CAPACITY})) return true;
        if (exceeds(Fault::MAX_STOPS, double(visits.size()), vehicle.max_stops, 0)) return true;
        if (exceeds(Fault::MAX_TRIPS, trips, vehicle.max_trips, 0)) return true;

        lay_out(itinerary, leg_between, is_last);
        // The vehicle's limits include the tolerance once.
        const double rounding = tolerance > data.time_tolerance ? 4e-16 * double(visits.size()) : 0;
        const auto passes = [&](Fault fault, double value, double limit) {
            return value > limit && exceeds(fault, value, limit - data.time_tolerance, tolerance + rounding * value);
        };
        return passes(Fault::MAX_DISTANCE, totals.length, vehicle.max_distance) ||
               passes(Fault::MAX_DRIVING, totals.driving, vehicle.max_driving);
    }

    template <class LegBetween, class Note>
    void lay_out(const Itinerary& itinerary, LegBetween leg_between, Note note) {
        const VehicleType& vehicle = data.vehicles[itinerary.vehicle];
        course.vehicle = &vehicle;
        course.steps.clear();
        course.ready = vehicle.shift.opens;
        totals = {};
        int from = vehicle.start;
        const auto add_leg = [&](int to, bool reloads) {
            const Leg leg = leg_between(from, to, reloads);
            if (leg.closed) note({Fault::CLOSED_ROAD, int(course.steps.size())});
            totals.add(leg);
            return leg.seconds;
        };
        double* release = &course.ready;
        course.steps.reserve(itinerary.visits.size() + 1);
        for (const Visit& visit : itinerary.visits) {
            const double seconds = add_leg(visit.stop, visit.reloads);
            const double at_stop = data.visit_seconds(vehicle, visit.reloads ? vehicle.depot : from, visit.stop);
            totals.visiting += at_stop;
            totals.visit_prices += vehicle.visit_price(visit.stop);
            Step& step = course.steps.emplace_back(Step{visit.stop, seconds, at_stop, visit.reloads});
            if (visit.reloads) {
                step.outward = leg_between(vehicle.depot, visit.stop, false).seconds;
                release = &step.release;
            }
            if (data.has_releases) *release = std::max(*release, data.stops[visit.stop].release);
            from = visit.stop;
        }
        course.steps.push_back({NONE, add_leg(vehicle.end, false)});
    }

    // The cheapest times that keep the rules, if there are any.
    std::optional<Times> find_times() {
        if (totals.busy() > course.vehicle->max_duration + (tolerance - data.time_tolerance)) return {};
        if (!data.traffic.is_steady()) return sweep_departures(data, drive, course, times_wanted, false, tolerance);
        if (data.needs_timetable) return timetable.find(course, Wish::ANY);
        if (!data.has_windows) return Times{course.ready, totals.busy()};
        TimeSegment so_far = TimeSegment::visit(course.vehicle->shift, 0);
        for (const Step& step : course.steps) {
            const Window window = step.stop == NONE ? course.vehicle->shift : data.stops[step.stop].window;
            const TimeSegment visit = TimeSegment::visit(window, step.visit);
            if (so_far.lateness_for(step.seconds, visit) > tolerance) return {};
            so_far = so_far.then(step.seconds, visit);
        }
        if (so_far.shortest_duration() > course.vehicle->max_duration) return {};
        return Times{course.ready, so_far.shortest_duration()};
    }

    // False if the breaks fit nowhere, because the vehicle is never light enough for one.
    bool schedule(Wish wish, std::optional<double> departure, Evaluation& result) {
        std::optional<Times> times;
        if (departure) times = Times{std::max(*departure, course.ready)};
        if (data.traffic.is_steady() && !times) times = timetable.find(course, wish);
        // Comparing durations takes more labels than there may be room for.
        if (data.traffic.is_steady() && !times) times = timetable.find(course, Wish::ANY);
        if (!times) times = sweep_departures(data, drive, course, wish, true, tolerance);
        if (!times || !drive.follow(course, times->departure, true)) {
            result.violations.push_back({Fault::BREAK});
            return false;
        }
        result.schedule = drive.schedule(result.violations);
        return true;
    }

    // An overload is named at the visit where the load grows too large, or at none if the trip begins with it.
    void weigh_trips(const Itinerary& itinerary, Evaluation& result) const {
        const std::vector<Load>& capacity = course.vehicle->capacity;
        for (size_t first = 0, end = 0; first < itinerary.visits.size(); first = end) {
            end = end_of_trip(itinerary.visits, first);
            const int trip = int(result.peaks.size());
            std::vector<Load>& peaks = result.peaks.emplace_back();
            for (int dimension = 0; dimension < data.dimensions; ++dimension) {
                Load peak = cargo.on_arrival(first, dimension);
                int overloaded_at = NONE;
                for (size_t position = first; position < end; ++position) {
                    const Load load = cargo.on_leaving(position, dimension);
                    if (load > capacity[dimension] && peak <= capacity[dimension]) overloaded_at = int(position);
                    peak = std::max(peak, load);
                }
                peaks.push_back(peak);
                if (peak > capacity[dimension])
                    result.violations.push_back({Fault::CAPACITY, overloaded_at, 0, trip, dimension});
            }
        }
    }

    template <class OfHop>
    double summed_over_hops(const Itinerary& itinerary, OfHop of_hop) const {
        const VehicleType& vehicle = *course.vehicle;
        double sum = 0;
        int from = vehicle.start;
        const auto go_to = [&](int to) {
            if (from != NOWHERE && to != NOWHERE) sum += of_hop(from, to);
            from = to;
        };
        for (const Visit& visit : itinerary.visits) {
            if (visit.reloads) go_to(vehicle.depot);
            go_to(visit.stop);
        }
        go_to(vehicle.end);
        return sum;
    }

    double tolls_of(const Itinerary& itinerary) const {
        const Roads& roads = course.vehicle->roads;
        if (!roads.tolls) return 0;
        return summed_over_hops(itinerary, [&](int from, int to) { return roads.tolls[roads.cell(from, to)]; });
    }

    double preferences_of(const Itinerary& itinerary) const {
        const SparsePrices* prices = course.vehicle->leg_prices;
        if (!prices) return totals.visit_prices;
        return totals.visit_prices +
               summed_over_hops(itinerary, [&](int from, int to) { return prices->at(from, to); });
    }
};

}  // namespace search
