// By how much a route breaks its limits, as a search that passes through such routes needs to know it.
//
// A vehicle that is late is put back to the window's closing, and the seconds count (Nagata, Bräysy and Dullaert,
// 2010). Breaks are placed by a rule of thumb, so only the inspector can say that a route is valid.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "search/cargo.hpp"
#include "search/scales.hpp"

namespace search {

// In usual visits with their legs, usual demands, and counts.
enum Limit { TIME, LOAD, OTHER, LIMITS };
using ByLimit = std::array<double, LIMITS>;

struct Strain {
    static constexpr double LEAST_EXCESS = 0.1;

    double length = 0;  // in usual legs
    ByLimit excess{};

    double total() const { return excess[TIME] + excess[LOAD] + excess[OTHER]; }

    // Any fault at all is worth a little, or a tiny one would stay.
    void round_up() {
        for (double& each : excess) each += each > 1e-6 ? LEAST_EXCESS : 0;
    }

    double priced(const ByLimit& prices) const {
        return length + prices[TIME] * excess[TIME] + prices[LOAD] * excess[LOAD] + prices[OTHER] * excess[OTHER];
    }
};

// What an insertion into a route must know, to be estimated without a pass along it.
struct Outline {
    struct Gap {  // before a visit, or before the route's end
        Leg leg;
        double free = 0;    // from the visit before
        double latest = 0;  // arrival that makes nothing after it any later
        int trip = 0;       // of the visit before
    };

    std::vector<Gap> gaps;
    std::vector<Load> peaks;  // [trips, dimensions]
    Totals totals;
    double duration = 0;
    double resting = 0;
};

class StrainGauge {
public:
    double usual_length = 1;
    double usual_seconds = 1;
    std::vector<double> usual_demands;
    double trip_bonus = 0;  // in usual legs; a full fleet needs its trips, and one that has gone hardly comes back
    long visits_measured = 0;

    StrainGauge(const ProblemData& data, const Scales& scales, double usual_length)
        : usual_length(usual_length),
          usual_seconds(scales.stop_time),
          usual_demands(data.dimensions),
          data(data),
          cargo(data) {
        for (int dimension = 0; dimension < data.dimensions; ++dimension) {
            double sum = 0;
            for (int stop = 1; stop <= data.size; ++stop) {
                sum += double(std::max(data.demand(stop)[dimension], data.collect(stop, dimension)));
            }
            usual_demands[dimension] = std::max(1.0, sum / data.size);
        }
    }

    // With an `outline` to fill in, the route must keep its pairs. Without, its length is endless if it does not.
    Strain measure(const Itinerary& route, Outline* outline = nullptr) {
        const VehicleType& vehicle = data.vehicles[route.vehicle];
        visits_measured += 2 + long(route.visits.size());
        if (outline) {
            outline->gaps.clear();
            outline->peaks.clear();
        }
        if (!outline && cargo.finds_broken_pair(route.visits, [](size_t) { return true; })) return {ENDLESS};
        Strain strain;
        strain.excess[LOAD] = overload(route, outline);
        const Walk walk = drive(route, outline);
        const Totals& totals = walk.totals;
        const double duration = walk.clock + walk.lateness - walk.departure - std::min(walk.waited, walk.slack);
        const double too_long =
            above(duration, vehicle.stated_max_duration) + above(totals.driving, vehicle.max_driving);
        const double too_many =
            above(double(route.visits.size()), vehicle.max_stops) + above(walk.trips, vehicle.max_trips);
        strain.length = totals.length / usual_length + CLOSED_ROAD_LENGTH * totals.closed;
        strain.length -= trip_bonus * std::min(walk.trips - 1, vehicle.max_trips - 1);
        strain.excess[TIME] = (walk.lateness + too_long) / usual_seconds;
        strain.excess[OTHER] =
            walk.barred + totals.closed + too_many + above(totals.length, vehicle.max_distance) / usual_length;
        if (outline) complete(*outline, route, walk, duration);
        return strain;
    }

    static double above(double value, double limit) { return std::max(0.0, value - limit); }

    static constexpr double CLOSED_ROAD_LENGTH = 2;

private:
    struct Walk {
        double departure = 0;
        double clock = 0;
        double lateness = 0;
        double waited = 0;
        double slack = ENDLESS;  // by which the departure could be put off
        double resting = 0;
        size_t breaks = 0;
        int trips = 1;
        int barred = 0;  // stops that the vehicle may not serve
        Totals totals;

        void begin_within(Window window) {
            waited += above(window.opens, clock);
            lateness += above(clock, window.closes);
            clock = std::clamp(clock, window.opens, std::max(window.opens, window.closes));
            slack = std::min(slack, waited + window.closes - clock);
        }
    };

    const ProblemData& data;
    Cargo cargo;

    double overload(const Itinerary& route, Outline* outline) {
        const std::vector<Load>& capacity = data.vehicles[route.vehicle].capacity;
        if (!outline && cargo.fits(route)) return 0;
        cargo.follow(route);
        double sum = 0;
        for (size_t first = 0, end = 0; first < route.visits.size(); first = end) {
            end = end_of_trip(route.visits, first);
            for (int dimension = 0; dimension < data.dimensions; ++dimension) {
                Load peak = cargo.on_arrival(first, dimension);
                for (size_t position = first; position < end && data.has_changing_loads; ++position) {
                    peak = std::max(peak, cargo.on_leaving(position, dimension));
                }
                if (peak > capacity[dimension]) sum += double(peak - capacity[dimension]) / usual_demands[dimension];
                if (outline) outline->peaks.push_back(peak);
            }
        }
        return sum;
    }

    double release_of_trip(const std::vector<Visit>& visits, size_t first) const {
        double release = -ENDLESS;
        for (size_t position = first, end = end_of_trip(visits, first); position < end; ++position) {
            release = std::max(release, data.stops[visits[position].stop].release);
        }
        return release;
    }

    Walk drive(const Itinerary& route, Outline* outline) const {
        const VehicleType& vehicle = data.vehicles[route.vehicle];
        const std::vector<Visit>& visits = route.visits;
        Walk walk;
        walk.clock = vehicle.shift.opens;
        if (data.has_releases && !visits.empty()) walk.clock = std::max(walk.clock, release_of_trip(visits, 0));
        walk.departure = walk.clock;
        int from = vehicle.start;
        for (size_t position = 0; position <= visits.size(); ++position) {
            const bool is_last = position == visits.size();
            const Visit visit = is_last ? Visit{vehicle.end} : visits[position];
            const Leg leg = visits.empty() ? Leg{} : vehicle.leg(from, visit.stop, visit.reloads);
            if (outline) outline->gaps.push_back({leg, walk.clock, 0, walk.trips - 1});
            if (visits.empty()) break;
            walk.totals.add(leg);
            walk.trips += visit.reloads;
            const double seconds =
                is_last ? 0 : data.visit_seconds(vehicle, visit.reloads ? vehicle.depot : from, visit.stop);
            const double free = walk.clock;
            walk.clock = data.traffic.arrival(free, leg.seconds);
            Window window =
                is_last ? Window{-ENDLESS, vehicle.shift.closes} : nearest_window(data.stops[visit.stop], walk.clock);
            if (visit.reloads && data.has_releases) {
                const double with_goods =
                    release_of_trip(visits, position) + vehicle.leg(vehicle.depot, visit.stop).seconds;
                walk.begin_within({with_goods, ENDLESS});
            }
            if (position == 0) walk.breaks = vehicle.breaks_before(std::max(free, window.opens - leg.seconds), 0);
            if (walk.breaks < vehicle.breaks.size() && take_breaks(walk, vehicle, free, window, seconds, is_last) &&
                !is_last) {
                window = nearest_window(data.stops[visit.stop], walk.clock);
            }
            walk.begin_within(window);
            walk.clock += seconds;
            walk.totals.visiting += seconds;
            from = visit.stop;
            if (is_last) break;
            walk.barred +=
                !data.may_serve(route.vehicle, from) || data.is_on_wrong_trip(vehicle, from, walk.trips == 1);
        }
        return walk;
    }

    // The first that is still open, unless the one before it is missed by much less than this one would be waited for.
    static Window nearest_window(const Stop& stop, double arrival) {
        if (stop.windows.empty()) return stop.window;
        const auto is_open = [&](const Window& window) { return arrival <= window.closes; };
        const auto open = std::find_if(stop.windows.begin(), stop.windows.end() - 1, is_open);
        const bool is_just_missed =
            open != stop.windows.begin() && 8 * (arrival - open[-1].closes) < open->opens - arrival;
        return is_just_missed ? open[-1] : *open;
    }

    // A break is taken where it must be, and where a wait covers most of it. Says whether one was.
    static bool take_breaks(Walk& walk, const VehicleType& vehicle, double free, Window next, double visit,
                            bool is_last) {
        const size_t before = walk.breaks;
        for (; walk.breaks < vehicle.breaks.size(); ++walk.breaks) {
            const Break& rest = vehicle.breaks[walk.breaks];
            const double begins = std::max(walk.clock, next.opens);
            const double rested = std::max(walk.clock, rest.windows.front().opens) + rest.duration;
            const bool is_due = is_last ? rest.always || walk.clock > rest.closes() : begins + visit > rest.closes();
            if (!is_due && (rested > begins + rest.duration / 2 || rested > next.closes || is_last)) break;
            walk.slack = std::min(walk.slack, walk.waited + above(rest.closes(), free));
            walk.lateness += above(free, rest.closes());
            walk.waited += rested - rest.duration - walk.clock;
            walk.resting += rest.duration;
            walk.clock = rested;
            free = std::max(free, rest.windows.front().opens) + rest.duration;
        }
        return walk.breaks > before;
    }

    void complete(Outline& outline, const Itinerary& route, const Walk& walk, double duration) const {
        const VehicleType& vehicle = data.vehicles[route.vehicle];
        outline.totals = walk.totals;
        outline.duration = duration;
        outline.resting = walk.resting;
        double latest = vehicle.shift.closes;
        for (size_t position = outline.gaps.size(); position-- > 0;) {
            Outline::Gap& gap = outline.gaps[position];
            if (position < route.visits.size()) {
                const int stop = route.visits[position].stop;
                const Window window = data.stops[stop].window;
                latest = std::max(window.opens, std::min(window.closes, latest - vehicle.services[stop]));
            }
            gap.latest = latest;
            latest = data.traffic.latest_start(latest, gap.leg.seconds);
        }
    }
};

}  // namespace search
