// Which orders no plan can serve, and why.
#pragma once

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "search/inspector.hpp"
#include "search/problem_data.hpp"
#include "search/watch.hpp"

namespace search {

// In the order in which they are named. `wellworn.solver.reasons` follows it.
enum Obstacle { NO_VEHICLE, UNREACHABLE, EXCEEDS_CAPACITY, TIME_WINDOW, ROUTE_LIMIT, NO_OBSTACLE };

// An order may be hopeful in spite of its obstacle, since a way through other stops can beat the direct road.
struct Prospect {
    Obstacle obstacle = NO_OBSTACLE;  // to serving it alone
    bool is_hopeful = true;
};

class Obstacles {
public:
    Obstacles(const ProblemData& data, Watch& watch) : data(data), watch(watch), inspector(data) {}

    // For each stop. The two stops of a pair share theirs.
    std::vector<Prospect> prospects() {
        std::vector<Prospect> found(data.size + 1);
        for (int stop = 1; stop <= data.size; ++stop) {
            if (stop % 16 == 0) watch.read();
            if (data.order_of(stop) != stop) continue;
            found[stop] = prospect_of(stop);
            found[data.last_stop_of(stop)] = found[stop];
        }
        return found;
    }

private:
    using Rules = unsigned;  // a bit for each obstacle
    using WaysKey = std::tuple<const double*, const double*, const double*, double, bool, int, bool>;

    // The least length and the least seconds between one place and each other.
    struct Ways {
        std::vector<double> lengths;
        std::vector<double> seconds;
    };

    const ProblemData& data;
    Watch& watch;
    Inspector inspector;
    Itinerary alone;
    std::map<WaysKey, Ways> known_ways;
    double legs_left = 6e7;  // for finding shortest ways, after which they are taken to have no length

    Prospect prospect_of(int order) {
        const Obstacle direct =
            obstacle_to(order, [&](const VehicleType& vehicle, int from, int to) { return vehicle.leg(from, to); });
        if (direct == NO_OBSTACLE || direct == NO_VEHICLE) return {direct, direct == NO_OBSTACLE};
        if (is_about_time(direct) && may_be_helped(order)) return {direct, true};
        if (direct == EXCEEDS_CAPACITY && !is_carried_by_any(order)) return {direct, false};
        const Obstacle at_best = obstacle_to(
            order, [&](const VehicleType& vehicle, int from, int to) { return best_leg(vehicle, from, to); });
        if (at_best != NO_OBSTACLE) return {at_best, is_about_time(at_best) && may_be_helped(order)};
        return {is_about_time(direct) ? direct : NO_OBSTACLE, true};
    }

    static bool is_about_time(Obstacle obstacle) { return obstacle == TIME_WINDOW || obstacle == ROUTE_LIMIT; }

    // Whether it may be easier to serve with other stops than alone.
    bool may_be_helped(int order) const { return may_share_setup(order) || may_take_later_trip(order); }

    // The first rule that bars every vehicle. Where different rules bar different ones, that of the last to drop out.
    template <class LegBetween>
    Obstacle obstacle_to(int order, LegBetween leg_between) {
        Rules on_all = ~0U;
        Obstacle furthest = NO_VEHICLE;
        for (size_t vehicle = 0; vehicle < data.vehicles.size(); ++vehicle) {
            if (!data.may_serve(vehicle, order) || !data.may_serve(vehicle, data.last_stop_of(order))) continue;
            const Rules broken = rules_broken(int(vehicle), order, leg_between);
            if (!broken) return NO_OBSTACLE;
            on_all &= broken;
            furthest = std::max(furthest, first_of(broken));
        }
        return on_all ? first_of(on_all) : furthest;
    }

    static Obstacle first_of(Rules rules) {
        int first = 0;
        while (!(rules >> first & 1)) ++first;
        return Obstacle(first);
    }

    template <class LegBetween>
    Rules rules_broken(int type, int order, LegBetween leg_between) {
        const VehicleType& vehicle = data.vehicles[type];
        data.write_alone(type, order, alone);
        const auto leg = [&](int from, int to, bool) { return leg_between(vehicle, from, to); };
        const Inspection inspection = inspector.inspect(alone, leg);
        if (inspection.is_drivable()) return 0;

        Rules broken = 1U << (inspection.fault == Fault::CAPACITY ? EXCEEDS_CAPACITY : ROUTE_LIMIT);
        const double release = std::max(data.stops[order].release, data.stops[data.last_stop_of(order)].release);
        double clock = std::max(vehicle.shift.opens, release);
        int from = vehicle.start;
        for (const Visit& visit : alone.visits) {
            const Leg there = leg(from, visit.stop, false);
            if (there.closed) broken |= 1U << UNREACHABLE;
            clock = data.stops[visit.stop].first_start(clock + there.seconds, data.time_tolerance);
            if (clock == ENDLESS) broken |= 1U << TIME_WINDOW;
            clock += data.visit_seconds(vehicle, from, visit.stop);
            from = visit.stop;
        }
        if (leg(from, vehicle.end, false).closed) broken |= 1U << UNREACHABLE;
        return broken;
    }

    bool is_carried_by_any(int order) const {
        for (size_t vehicle = 0; vehicle < data.vehicles.size(); ++vehicle) {
            if (data.can_carry(int(vehicle), order)) return true;
        }
        return false;
    }

    bool may_share_setup(int order) const {
        if (!data.has_setups) return false;
        const VehicleType& vehicle = data.vehicles.front();
        const int last = data.last_stop_of(order);
        for (int other = DEPOT; other <= data.size; ++other) {
            if (other != order && data.is_one_site(vehicle, other, order)) return true;
            if (other != last && data.is_one_site(vehicle, other, last)) return true;
        }
        return false;
    }

    // A first trip waits for its goods at the start. A later one does so at the depot, and with breaks behind it.
    bool may_take_later_trip(int order) const {
        const double release = std::max(data.stops[order].release, data.stops[data.last_stop_of(order)].release);
        if (release == -ENDLESS || release > data.stops[order].window.closes + data.time_tolerance) return false;
        for (size_t type = 0; type < data.vehicles.size(); ++type) {
            const VehicleType& vehicle = data.vehicles[type];
            const bool gains = vehicle.start != DEPOT || !vehicle.breaks.empty();
            if (vehicle.max_trips > 1 && gains && data.can_carry(int(type), order)) return true;
        }
        return false;
    }

    // No way through other stops is shorter or quicker than this.
    Leg best_leg(const VehicleType& vehicle, int from, int to) {
        if (from == NOWHERE || to == NOWHERE || !vehicle.roads.has_shortcuts()) return vehicle.leg(from, to);
        const bool is_homeward = to == vehicle.end;
        const Ways* ways = ways_of(vehicle, is_homeward ? to : from, is_homeward);
        if (!ways) return vehicle.roads.is_table() ? Leg{} : vehicle.leg(from, to);
        const int far_end = is_homeward ? from : to;
        if (ways->lengths[far_end] == ENDLESS) return {0, 0, 0, 1, false};
        return {ways->lengths[far_end], ways->seconds[far_end] / vehicle.speed_factor, 0, 0, false};
    }

    const Ways* ways_of(const VehicleType& vehicle, int place, bool is_homeward) {
        const Roads& roads = vehicle.roads;
        // Visits on the way take time too. They are left out where they would be mistaken for driving, or be sped up.
        const bool counts_visits = vehicle.max_driving == ENDLESS && vehicle.speed_factor == 1;
        const double* services = counts_visits ? vehicle.services : nullptr;
        const bool passes_depot = vehicle.max_trips > 1;
        const WaysKey key{roads.lengths, roads.durations, services, roads.speed, passes_depot, place, is_homeward};
        if (const auto known = known_ways.find(key); known != known_ways.end()) return &known->second;
        legs_left -= double(data.size) * data.size;
        if (legs_left < 0) return nullptr;

        const auto length = [&](int near, int far) {
            return is_homeward ? roads.length(far, near) : roads.length(near, far);
        };
        const auto seconds = [&](int near, int far) {
            const double road = length(near, far);
            if (road == ENDLESS) return ENDLESS;
            const double visit = services && near != place ? services[near] : 0;
            return visit + (is_homeward ? roads.seconds(far, near, road) : roads.seconds(near, far, road));
        };
        Ways& ways = known_ways[key];
        ways.lengths = least_sums(place, passes_depot, length);
        ways.seconds = least_sums(place, passes_depot, seconds);
        return &ways;
    }

    // Dijkstra's search from a place, through the stops.
    template <class Step>
    std::vector<double> least_sums(int origin, bool passes_depot, Step step) {
        std::vector<double> sums(data.size + 1, ENDLESS);
        std::vector<int> open;
        for (int place = passes_depot ? DEPOT : 1; place <= data.size; ++place) open.push_back(place);
        int settled = origin;
        double settled_sum = 0;
        while (!open.empty() && settled_sum < ENDLESS) {
            if (open.size() % 64 == 0) watch.read();
            size_t nearest = 0;
            for (size_t k = 0; k < open.size(); ++k) {
                sums[open[k]] = std::min(sums[open[k]], settled_sum + step(settled, open[k]));
                if (sums[open[k]] < sums[open[nearest]]) nearest = k;
            }
            settled = open[nearest];
            settled_sum = sums[settled];
            open.erase(open.begin() + nearest);
        }
        return sums;
    }
};

}  // namespace search
