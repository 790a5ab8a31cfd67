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
    Obstacles(const ProblemData& data, Watch& watch)
        : data(data), watch(watch), inspector(data), largest(data.dimensions) {
        for (const VehicleType& vehicle : data.vehicles) {
            for (int k = 0; k < data.dimensions; ++k) largest[k] = std::max(largest[k], vehicle.capacity[k]);
        }
    }

    // For each stop. The two stops of a pair share theirs. After so many seconds, an order is tried on a few vehicles
    // only, and given up with no known obstacle if none of them can serve it.
    std::vector<Prospect> prospects(double seconds) {
        std::vector<Prospect> found(data.size + 1);
        for (int stop = 1; stop <= data.size; ++stop) {
            if (stop % 16 == 0) is_hurried = watch.read() > seconds && watch.read_core() > seconds;
            if (data.order_of(stop) != stop) continue;
            found[stop] = prospect_of(stop);
            found[data.last_stop_of(stop)] = found[stop];
        }
        return found;
    }

private:
    static constexpr size_t FEW_VEHICLES = 4;

    using Rules = unsigned;  // a bit for each obstacle
    using WaysKey = std::tuple<const double*, const double*, const double*, double, int, int, bool>;

    // The least length and the least seconds between one place and each other.
    struct Ways {
        std::vector<double> lengths;
        std::vector<double> seconds;
    };

    const ProblemData& data;
    Watch& watch;
    Inspector inspector;
    std::vector<Load> largest;  // capacity, in each dimension
    bool is_hurried = false;
    Itinerary alone;
    std::map<WaysKey, Ways> known_ways;
    double legs_left = 6e7;  // for finding shortest ways, after which they are taken to have no length

    Prospect prospect_of(int order) {
        const Stop& stop = data.stops[order];
        if (stop.is_kept || stop.pickup != NONE || stop.goods == Goods::ON_BOARD) return {};  // It has its route.
        if (is_too_large(order) && !data.has_closed_roads && is_admitted_with_partner(order))
            return {EXCEEDS_CAPACITY, false};
        const Obstacle direct =
            obstacle_to(order, [&](const VehicleType& vehicle, int from, int to) { return vehicle.leg(from, to); });
        if (is_hurried && direct != NO_OBSTACLE)
            return {data.vehicles.size() > FEW_VEHICLES ? NO_OBSTACLE : direct, false};
        if (direct == NO_OBSTACLE || direct == NO_VEHICLE) return {direct, direct == NO_OBSTACLE};
        if (is_about_time(direct) && may_be_helped(order)) return {direct, true};
        if (direct == EXCEEDS_CAPACITY && !is_carried_by_any(order)) return {direct, false};
        const Obstacle at_best = obstacle_to(
            order, [&](const VehicleType& vehicle, int from, int to) { return best_leg(vehicle, from, to); });
        if (at_best != NO_OBSTACLE) return {at_best, is_about_time(at_best) && may_be_helped(order)};
        return {is_about_time(direct) ? direct : NO_OBSTACLE, true};
    }

    bool is_too_large(int order) const {
        const Load* demand = data.demand(data.last_stop_of(order));
        return !std::equal(largest.begin(), largest.end(), demand, std::greater_equal<>());
    }

    bool is_admitted_with_partner(int order) const {
        return data.stops[order].access == NONE && data.stops[data.last_stop_of(order)].access == NONE;
    }

    static bool is_about_time(Obstacle obstacle) { return obstacle == TIME_WINDOW || obstacle == ROUTE_LIMIT; }

    // Whether it may be easier to serve with other stops than alone.
    bool may_be_helped(int order) const { return may_share_setup(order) || may_take_later_trip(order); }

    // The first rule that bars every vehicle. Where different rules bar different ones, that of the last to drop out.
    template <class LegBetween>
    Obstacle obstacle_to(int order, LegBetween leg_between) {
        Rules on_all = ~0U;
        Obstacle furthest = NO_VEHICLE;
        size_t tried = 0;
        for (size_t vehicle = 0; vehicle < data.vehicles.size() && !(is_hurried && tried == FEW_VEHICLES); ++vehicle) {
            if (!data.may_serve(vehicle, order) || !data.may_serve(vehicle, data.last_stop_of(order))) continue;
            const Rules broken = rules_broken(int(vehicle), order, leg_between);
            if (!broken) return NO_OBSTACLE;
            ++tried;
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
        const auto leg = [&](int from, int to, bool reloads) {
            return reloads ? vehicle.leg(from, to, true) : leg_between(vehicle, from, to);
        };
        const Inspection inspection = inspector.inspect(alone, leg);
        if (inspection.is_drivable()) return 0;
        Rules broken = 1U << (inspection.fault == Fault::CAPACITY ? EXCEEDS_CAPACITY : ROUTE_LIMIT);
        for (const Violation& violation : inspector.evaluate(alone, vehicle, Wish::ANY, {}, leg).violations) {
            broken |= 1U << obstacle_of(violation.fault);
        }
        return broken;
    }

    static Obstacle obstacle_of(Fault fault) {
        if (fault == Fault::CLOSED_ROAD) return UNREACHABLE;
        if (fault == Fault::CAPACITY) return EXCEEDS_CAPACITY;
        return fault == Fault::TIME_WINDOW ? TIME_WINDOW : ROUTE_LIMIT;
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
        for (int other = DEPOT; other < int(vehicle.roads.places); ++other) {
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
            const bool gains = vehicle.start != vehicle.depot || !vehicle.breaks.empty();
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
        const int depot = vehicle.max_trips > 1 ? vehicle.depot : NOWHERE;
        const WaysKey key{roads.lengths, roads.durations, services, roads.speed, depot, place, is_homeward};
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
        ways.lengths = least_sums(place, depot, length);
        ways.seconds = least_sums(place, depot, seconds);
        return &ways;
    }

    // Dijkstra's search from a place, through the stops and perhaps a depot.
    template <class Hop>
    std::vector<double> least_sums(int origin, int depot, Hop step) {
        std::vector<double> sums(data.vehicles.front().roads.places, ENDLESS);
        std::vector<int> open(depot != NOWHERE, depot);
        for (int place = 1; place <= data.size; ++place) open.push_back(place);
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
