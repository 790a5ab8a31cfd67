// Judges a whole route by every rule, in one pass along it.
#pragma once

#include <optional>
#include <vector>

#include "search/cargo.hpp"
#include "search/problem_data.hpp"
#include "search/timetable.hpp"

namespace search {

// The first kind of rule that a route breaks. A closed road is none of them: it is counted, and has its cost.
enum class Fault { NO_FAULT, NOT_ALLOWED, PAIR, CAPACITY, TIME, LIMIT };

struct Inspection {
    Fault fault = Fault::NO_FAULT;
    double cost = 0;
    int closed = 0;

    bool keeps_rules() const { return fault == Fault::NO_FAULT; }
    bool is_drivable() const { return keeps_rules() && closed == 0; }
};

class Inspector {
public:
    // For a route that has passed once already, with its sums taken in another order.
    static constexpr double LENIENT = 2;

    // `leniency` multiplies the tolerance for rounding errors in times.
    explicit Inspector(const ProblemData& data, double leniency = 1)
        : data(data), tolerance(leniency * data.time_tolerance), cargo(data), timetable(data, cargo, tolerance) {}

    Inspection inspect(const Itinerary& itinerary) {
        return inspect(itinerary, [&](int from, int to, bool reloads) {
            return data.vehicles[itinerary.vehicle].leg(from, to, reloads);
        });
    }

    // The same, with legs from `leg_between(from, to, reloads)`.
    template <class LegBetween>
    Inspection inspect(const Itinerary& itinerary, LegBetween leg_between) {
        if (itinerary.visits.empty()) return {};
        const VehicleType& vehicle = data.vehicles[itinerary.vehicle];
        int trips = 1;
        for (const Visit& visit : itinerary.visits) {
            if (!data.may_serve(itinerary.vehicle, visit.stop)) return {Fault::NOT_ALLOWED};
            trips += visit.reloads;
        }
        if (!cargo.keeps_pairs(itinerary.visits)) return {Fault::PAIR};
        if (!cargo.fits(itinerary)) return {Fault::CAPACITY};
        if (trips > vehicle.max_trips || int(itinerary.visits.size()) > vehicle.max_stops) return {Fault::LIMIT};

        lay_out(itinerary, leg_between);
        if (!totals.keep_limits(vehicle, totals.busy())) return {Fault::LIMIT};
        if (data.needs_timetable) {
            if (!timetable.find(vehicle, steps, ready, false)) return {Fault::TIME};
            const double cost = totals.cost(vehicle, timetable.duration) + timetable.lateness_cost;
            return {Fault::NO_FAULT, cost, totals.closed};
        }
        const std::optional<double> duration = data.has_windows ? duration_with_windows(vehicle) : totals.busy();
        if (!duration) return {Fault::TIME};
        if (*duration > vehicle.max_duration) return {Fault::LIMIT};
        return {Fault::NO_FAULT, totals.cost(vehicle, *duration), totals.closed};
    }

    // The best times for a route, if any keep the rules about time. Other rules may be broken.
    std::optional<Schedule> schedule(const Itinerary& itinerary) {
        const VehicleType& vehicle = data.vehicles[itinerary.vehicle];
        cargo.fits(itinerary);
        lay_out(itinerary, [&](int from, int to, bool reloads) { return vehicle.leg(from, to, reloads); });
        // Comparing durations takes more labels than there may be room for.
        if (!timetable.find(vehicle, steps, ready, true) && !timetable.find(vehicle, steps, ready, false)) return {};
        Schedule result = timetable.schedule();
        for (size_t position = 1; position < itinerary.visits.size(); ++position) {
            if (!itinerary.visits[position].reloads) continue;
            result.reload_departures.push_back(reload_departure(itinerary, result, position));
        }
        return result;
    }

    // Of the last route that was inspected.
    const Cargo& loads() const { return cargo; }

private:
    const ProblemData& data;
    const double tolerance;
    Cargo cargo;
    Timetable timetable;
    std::vector<Step> steps;
    Totals totals;
    double ready = 0;  // the earliest departure

    template <class LegBetween>
    void lay_out(const Itinerary& itinerary, LegBetween leg_between) {
        const VehicleType& vehicle = data.vehicles[itinerary.vehicle];
        steps.clear();
        totals = {};
        int from = vehicle.start;
        for (const Visit& visit : itinerary.visits) {
            const Leg leg = leg_between(from, visit.stop, visit.reloads);
            const double seconds = data.visit_seconds(vehicle, visit.reloads ? DEPOT : from, visit.stop);
            totals.add(leg);
            totals.visiting += seconds;
            steps.push_back({visit.stop, leg.seconds, -ENDLESS, seconds});
            from = visit.stop;
        }
        const Leg home = leg_between(from, vehicle.end, false);
        totals.add(home);
        steps.push_back({NONE, home.seconds, -ENDLESS, 0});
        ready = vehicle.shift.opens;
        if (data.has_releases) hold_trips_back(itinerary);
    }

    void hold_trips_back(const Itinerary& itinerary) {
        const VehicleType& vehicle = data.vehicles[itinerary.vehicle];
        double release = -ENDLESS;
        for (size_t position = itinerary.visits.size(); position-- > 0;) {
            const Visit& visit = itinerary.visits[position];
            release = std::max(release, data.stops[visit.stop].release);
            if (!visit.reloads) continue;
            steps[position].not_before = release + vehicle.leg(DEPOT, visit.stop).seconds;
            release = -ENDLESS;
        }
        ready = std::max(ready, release);
    }

    std::optional<double> duration_with_windows(const VehicleType& vehicle) const {
        TimeSegment so_far = TimeSegment::visit(vehicle.shift, 0);
        for (const Step& step : steps) {
            const Window window = step.stop == NONE ? vehicle.shift : data.stops[step.stop].window;
            const TimeSegment visit = TimeSegment::visit(window, step.visit);
            if (so_far.lateness_for(step.drive, visit) > tolerance) return {};
            so_far = so_far.then(step.drive, visit);
        }
        return so_far.shortest_duration();
    }

    // As early as the reloading, the goods and the breaks before it allow.
    double reload_departure(const Itinerary& itinerary, const Schedule& times, size_t position) const {
        const VehicleType& vehicle = data.vehicles[itinerary.vehicle];
        const double outward = vehicle.leg(DEPOT, itinerary.visits[position].stop).seconds;
        const double last_visit_ends = times.service_starts[position - 1] + steps[position - 1].visit;
        const double released = steps[position].not_before - outward;
        double loaded = last_visit_ends + steps[position].drive - outward;
        for (size_t taken = 0; taken < times.breaks.size(); ++taken) {
            const auto [after, begins] = times.breaks[taken];
            if (after != int(position) || begins > std::max(loaded, released)) continue;
            loaded = std::max(loaded, begins) + vehicle.breaks[taken].duration;
        }
        return std::min(std::max(loaded, released), times.service_starts[position] - outward);
    }
};

}  // namespace search
