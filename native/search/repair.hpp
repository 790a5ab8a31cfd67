// Makes a given route keep the rules, by adding reloads or else by leaving out as few stops as it readily can.
#pragma once

#include <algorithm>
#include <vector>

#include "search/inspector.hpp"
#include "search/problem_data.hpp"
#include "search/watch.hpp"

namespace search {

class Repair {
public:
    Repair(const ProblemData& data, Watch& watch)
        : data(data), watch(watch), inspector(data), cargo(data), is_taken(data.size + 1), is_given(data.size + 1) {}

    // Whether the route can be driven as it is, or with more reloads, which are then added to it.
    Inspection judge(Itinerary& route) {
        visits_left -= long(route.visits.size());
        const Inspection as_it_is = inspector.inspect(route);
        const bool may_lack_reload = as_it_is.fault == Fault::CAPACITY || as_it_is.fault == Fault::NOT_LOADED;
        if (!may_lack_reload || data.vehicles[route.vehicle].max_trips == 1) return as_it_is;
        Itinerary reloading = with_reloads(route);
        const Inspection inspection = inspector.inspect(reloading);
        if (inspection.keeps_rules()) route = std::move(reloading);
        return inspection.keeps_rules() ? inspection : as_it_is;
    }

    // What is wrong with the route that remains: something only if its kept stops break a rule by themselves.
    Inspection mend(Itinerary& route) {
        inspector.times_wanted = Wish::VALID;
        const Inspection inspection = leave_stops_out(route);
        inspector.times_wanted = Wish::ANY;
        return inspection;
    }

private:
    static constexpr long VISITS_A_STOP = 400;  // to inspect; the rest of a very long route is left to insertion
    static constexpr size_t LONGEST_SKIP = 50;

    const ProblemData& data;
    Watch& watch;
    Inspector inspector;
    Cargo cargo;
    Itinerary given;
    std::vector<int> candidates;  // orders
    std::vector<bool> is_taken;
    std::vector<bool> is_given;
    long visits_left = 0;

    Inspection leave_stops_out(Itinerary& route) {
        if (const Inspection whole = judge(route); whole.is_drivable()) return whole;
        given = route;
        visits_left = VISITS_A_STOP * long(given.visits.size());
        for (const Visit& visit : given.visits) {
            is_given[visit.stop] = true;
            is_taken[visit.stop] = data.stops[visit.stop].is_kept;
        }
        list_candidates();
        // What is on board fits as a whole, and may not fit half by half.
        const auto is_foremost = [&](int stop) { return data.stops[stop].rank == data.stops[candidates[0]].rank; };
        const bool is_under_way = data.vehicles[given.vehicle].is_under_way();
        const size_t on_board = is_under_way ? std::count_if(candidates.begin(), candidates.end(), is_foremost) : 0;
        take_what_fits(0, on_board);
        take_what_fits(on_board, candidates.size());
        route = taken_route();
        for (const Visit& visit : given.visits) is_given[visit.stop] = false;
        return judge(route);
    }

    // Higher ranks first, and otherwise in the route's order.
    void list_candidates() {
        candidates.clear();
        for (int stop : data.has_closed_roads ? longest_open_way() : given_stops()) {
            const bool is_whole = data.order_of(stop) == stop && is_given[data.last_stop_of(stop)];
            if (is_whole && !is_taken[stop] && data.can_carry(given.vehicle, stop)) candidates.push_back(stop);
        }
        const auto ranks_higher = [&](int one, int other) { return data.stops[one].rank > data.stops[other].rank; };
        std::stable_sort(candidates.begin(), candidates.end(), ranks_higher);
    }

    std::vector<int> given_stops() const {
        std::vector<int> stops;
        for (const Visit& visit : given.visits) stops.push_back(visit.stop);
        return stops;
    }

    // The most stops that can be driven in their order on open roads.
    std::vector<int> longest_open_way() const {
        const VehicleType& vehicle = data.vehicles[given.vehicle];
        const std::vector<int> stops = given_stops();
        std::vector<int> counts(stops.size(), 0);
        std::vector<int> parents(stops.size(), NONE);
        int last = NONE;
        for (size_t to = 0; to < stops.size(); ++to) {
            counts[to] = !vehicle.leg(vehicle.start, stops[to]).closed;
            for (size_t from = to - std::min(to, LONGEST_SKIP); from < to; ++from) {
                if (counts[from] == 0 || counts[from] < counts[to] || vehicle.leg(stops[from], stops[to]).closed)
                    continue;
                counts[to] = counts[from] + 1;
                parents[to] = int(from);
            }
            const bool can_end = counts[to] > 0 && !vehicle.leg(stops[to], vehicle.end).closed;
            if (can_end && (last == NONE || counts[to] > counts[last])) last = int(to);
        }
        std::vector<int> way;
        for (int position = last; position != NONE; position = parents[position]) way.push_back(stops[position]);
        std::reverse(way.begin(), way.end());
        return way;
    }

    // Takes these candidates all at once if they fit, and otherwise half by half.
    void take_what_fits(size_t first, size_t end) {
        if (first == end || visits_left < 0) return;
        watch.read();
        set_taken(first, end, true);
        Itinerary trial = taken_route();
        if (judge(trial).is_drivable()) return;
        set_taken(first, end, false);
        if (end - first == 1) return;
        take_what_fits(first, (first + end) / 2);
        take_what_fits((first + end) / 2, end);
    }

    void set_taken(size_t first, size_t end, bool value) {
        for (size_t k = first; k < end; ++k) {
            is_taken[candidates[k]] = value;
            is_taken[data.last_stop_of(candidates[k])] = value;
        }
    }

    Itinerary taken_route() {
        visits_left -= long(given.visits.size()) / 8;
        Itinerary route{given.vehicle, {}};
        bool reloads = false;
        int trips = 1;
        for (const Visit& visit : given.visits) {
            reloads |= visit.reloads;
            if (!is_taken[visit.stop]) continue;
            reloads = reloads && !route.visits.empty() && trips < data.vehicles[given.vehicle].max_trips;
            route.visits.push_back({visit.stop, reloads});
            trips += reloads;
            reloads = false;
        }
        return route;
    }

    // Each trip is as long as it can be. It can end only where no pair is on board.
    Itinerary with_reloads(const Itinerary& route) {
        const VehicleType& vehicle = data.vehicles[route.vehicle];
        Itinerary result = route;
        Itinerary trip{route.vehicle, {}};
        size_t last_chance = 0;
        int on_board = 0;
        for (size_t position = 0; position < route.visits.size(); ++position) {
            const int stop = route.visits[position].stop;
            if (route.visits[position].reloads) trip.visits.clear();
            if (on_board == 0) last_chance = position;
            on_board += (data.stops[stop].delivery != NONE) - (data.stops[stop].pickup != NONE);
            trip.visits.push_back({stop});
            const bool lacks_goods = trip.visits[0].stop == vehicle.outset && data.needs_depot_first(vehicle, stop);
            if (last_chance == 0 || (!lacks_goods && cargo.fits(trip))) continue;
            result.visits[last_chance].reloads = true;
            trip.visits.erase(trip.visits.begin(), trip.visits.end() - (position + 1 - last_chance));
        }
        return result;
    }
};

}  // namespace search
