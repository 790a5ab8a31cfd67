// A plan whose routes may break limits, each at its own prices, and the changes that can be made to it.
#pragma once

#include <algorithm>
#include <vector>

#include "common/random.hpp"
#include "search/inspector.hpp"
#include "search/matching.hpp"
#include "search/strain.hpp"
#include "search/survey.hpp"

namespace search {

// A vehicle, with its route or without one.
struct StrainedRoute {
    Itinerary itinerary;
    ByLimit prices{};
    Strain strain;
    Outline outline;
    bool is_valid = true;
    bool has_kept_stops = false;

    double cost() const { return strain.priced(prices); }
    int trips() const { return 1 + outline.gaps.back().trip; }
};

// Some of a route's visits in a row, or none.
struct Slice {
    int route = NONE;
    size_t first = 0;
    size_t end = 0;
};

class StrainedPlan {
public:
    std::vector<StrainedRoute> routes;
    std::vector<int> route_of;  // by stop
    StrainGauge gauge;
    long gaps_weighed = 0;

    StrainedPlan(const Survey& survey, double usual_length, Random& random)
        : route_of(survey.data.size + 1, NONE),
          gauge(survey.data, survey.scales, usual_length),
          survey(survey),
          random(random) {
        inspector.times_wanted = Wish::VALID;
    }

    void add_route(Itinerary itinerary, const ByLimit& prices) {
        routes.emplace_back().prices = prices;
        edit(int(routes.size()) - 1) = std::move(itinerary);
        measure(int(routes.size()) - 1);
    }

    // The route must be measured afterwards.
    Itinerary& edit(int number) {
        if (std::find(changed.begin(), changed.end(), number) == changed.end()) {
            if (saved.size() == changed.size()) saved.emplace_back();
            saved[changed.size()] = routes[number];
            changed.push_back(number);
        }
        return routes[number].itinerary;
    }

    void measure(int number) {
        StrainedRoute& route = routes[number];
        std::vector<Visit>& visits = route.itinerary.visits;
        if (!visits.empty()) visits.front().reloads = false;
        route.strain = gauge.measure(route.itinerary, &route.outline);
        route.has_kept_stops = false;
        for (const Visit& visit : visits) {
            route_of[visit.stop] = number;
            route.has_kept_stops |= data.stops[visit.stop].is_kept;
        }
    }

    const std::vector<int>& changed_routes() const { return changed; }

    double cost_change() const {
        double change = 0;
        for (size_t k = 0; k < changed.size(); ++k) change += routes[changed[k]].cost() - saved[k].cost();
        return change;
    }

    // The inspector has the last word on the changed routes.
    void inspect_changes() {
        for (int number : changed) {
            StrainedRoute& route = routes[number];
            const bool may_be_valid = route.strain.excess[LOAD] + route.strain.excess[OTHER] < 1e-3;
            route.is_valid = may_be_valid && inspector.inspect(route.itinerary).is_drivable();
            if (route.is_valid) route.strain.excess = {};
            route.strain.round_up();
            if (!route.is_valid && route.strain.total() == 0) route.strain.excess[TIME] = UNSEEN_EXCESS;
        }
    }

    void commit() { changed.clear(); }

    void undo() {
        for (size_t k = 0; k < changed.size(); ++k) {
            std::swap(routes[changed[k]], saved[k]);
            for (const Visit& visit : routes[changed[k]].itinerary.visits) route_of[visit.stop] = changed[k];
        }
        commit();
    }

    // The route must be measured afterwards.
    void remove(int stop) {
        std::vector<Visit>& visits = edit(route_of[stop]).visits;
        const auto visit =
            std::find_if(visits.begin(), visits.end(), [&](const Visit& each) { return each.stop == stop; });
        if (visit + 1 != visits.end()) visit[1].reloads |= visit->reloads;
        visits.erase(visit);
        route_of[stop] = NONE;
    }

    void remove_order(int order) {
        remove(order);
        if (data.last_stop_of(order) != order) remove(data.last_stop_of(order));
    }

    // Where it adds least at the routes' prices. False if no vehicle may serve it.
    bool insert(int order) {
        shortlist.clear();
        ++attempt;
        seen_in.resize(routes.size());
        const long enough = gaps_weighed + GAPS_WEIGHED;
        for (int number : changed) weigh_route(number, order);
        for (int beside : survey.neighbours.of(order)) {
            if (route_of[beside] != NONE && gaps_weighed < enough) weigh_route(route_of[beside], order);
        }
        const size_t first = random.below(routes.size());
        for (size_t k = 0; k < routes.size() && (gaps_weighed < enough || shortlist.empty()); ++k) {
            weigh_route(int((first + k) % routes.size()), order);
        }
        const Placement* best = nullptr;
        double least = ENDLESS;
        for (const Placement& placement : shortlist) {
            if (placement.estimate >= least) break;
            const StrainedRoute& route = routes[placement.route];
            trial = route.itinerary;
            apply(placement, order, trial);
            const double added = gauge.measure(trial).priced(route.prices) - route.cost();
            if (added < least) best = &placement;
            least = std::min(least, added);
        }
        if (!best) return false;
        apply(*best, order, edit(best->route));
        measure(best->route);
        return true;
    }

    // Takes one reload out or none, and puts one in or none, wherever that is cheapest.
    void move_reloads(int number) {
        StrainedRoute& route = routes[number];
        const int most_trips = data.vehicles[route.itinerary.vehicle].max_trips;
        const int size = int(route.itinerary.visits.size());
        if (size < 2 || (most_trips == 1 && route.trips() == 1)) return;
        trial = route.itinerary;
        int dropped = NONE;
        const bool drops = route.trips() >= most_trips || random.chance(0.5);
        for (int position = 1, seen = 0; position < size && drops; ++position) {
            if (trial.visits[position].reloads && random.below(++seen) == 0) dropped = position;
        }
        if (dropped != NONE) trial.visits[dropped].reloads = false;
        double least = dropped == NONE ? route.cost() : gauge.measure(trial).priced(route.prices);
        int added = NONE;
        const int centre = dropped == NONE ? int(random.below(size)) : dropped;
        for (int position = std::max(1, centre - RELOAD_REACH); position < std::min(size, centre + RELOAD_REACH);
             ++position) {
            if (trial.visits[position].reloads) continue;
            trial.visits[position].reloads = true;
            const double cost = gauge.measure(trial).priced(route.prices);
            trial.visits[position].reloads = false;
            if (cost < least) added = position;
            least = std::min(least, cost);
        }
        if (added == dropped) return;
        if (added != NONE) trial.visits[added].reloads = true;
        edit(number) = trial;
        measure(number);
    }

    // Shares these slices out anew among their routes, one to each, as cheaply as can be. With whole routes as slices,
    // that matches routes to vehicles. With `keeps_reloads`, a slice begins a trip if the one that it replaces did.
    void exchange(const std::vector<Slice>& slices, bool keeps_reloads) {
        const auto write = [&](const Slice& guest, const Slice& host, Itinerary& into) {
            const std::vector<Visit>& own = routes[host.route].itinerary.visits;
            const std::vector<Visit>& other = routes[guest.route].itinerary.visits;
            into.vehicle = routes[host.route].itinerary.vehicle;
            into.visits.assign(own.begin(), own.begin() + host.first);
            into.visits.insert(into.visits.end(), other.begin() + guest.first, other.begin() + guest.end);
            into.visits.insert(into.visits.end(), own.begin() + host.end, own.end());
            if (host.first == into.visits.size()) return;
            const bool host_reloads = host.first < host.end && own[host.first].reloads;
            bool& reloads = into.visits[host.first].reloads;
            if (keeps_reloads && host.first < host.end) reloads = host_reloads || (guest.first == guest.end && reloads);
            reloads &= host.first > 0;
        };
        std::vector<double> costs;
        for (const Slice& guest : slices) {
            for (const Slice& host : slices) {
                write(guest, host, trial);
                const StrainedRoute& route = routes[host.route];
                Strain strain = &guest == &host ? route.strain : gauge.measure(trial);
                if (&guest != &host) strain.round_up();
                costs.push_back(std::min(1e12, strain.priced(route.prices)) + NOISE * random.uniform());
            }
        }
        const int size = int(slices.size());
        const std::vector<int> guest_of = cheapest_matching(costs, size);
        gaps_weighed += long(size) * size * size / 50;
        Itineraries exchanged(size);
        for (int host = 0; host < size; ++host) write(slices[guest_of[host]], slices[host], exchanged[host]);
        for (int host = 0; host < size; ++host) {
            if (guest_of[host] == host) continue;
            edit(slices[host].route) = exchanged[host];
            measure(slices[host].route);
        }
    }

private:
    static constexpr long GAPS_WEIGHED = 60;      // for one insertion, at least
    static constexpr size_t SHORTLIST = 2;        // placements that are measured in full
    static constexpr double UNSEEN_EXCESS = 0.3;  // of a route whose fault only the inspector finds
    static constexpr double BLINK = 0.03;
    static constexpr double NOISE = 0.3;  // in usual legs, so that an exchange does not always settle ties one way
    static constexpr int RELOAD_REACH = 12;

    // The order goes into a gap, and a pair's delivery into that gap or a later one.
    struct Placement {
        double estimate = 0;
        int route = NONE;
        int gap = 0;
        int last_gap = 0;
        bool reloads_before = false;
        bool reloads_after = false;
    };

    const Survey& survey;
    const ProblemData& data = survey.data;
    Random& random;
    Inspector inspector{data};
    std::vector<int> changed;
    std::vector<StrainedRoute> saved;
    std::vector<Placement> shortlist;  // the cheapest first
    std::vector<long> seen_in;
    long attempt = 0;
    Itinerary trial;

    double to_beat() const { return shortlist.size() < SHORTLIST ? ENDLESS : shortlist.back().estimate; }

    void offer(const Placement& placement) {
        if (placement.estimate >= to_beat() || (!shortlist.empty() && random.chance(BLINK))) return;
        if (shortlist.size() == SHORTLIST) shortlist.pop_back();
        const auto is_dearer = [&](const Placement& other) { return other.estimate > placement.estimate; };
        shortlist.insert(std::find_if(shortlist.begin(), shortlist.end(), is_dearer), placement);
    }

    void apply(const Placement& placement, int order, Itinerary& route) const {
        std::vector<Visit>& visits = route.visits;
        if (placement.gap < int(visits.size())) visits[placement.gap].reloads = false;
        if (placement.last_gap < int(visits.size())) visits[placement.last_gap].reloads = placement.reloads_after;
        const int delivery = data.last_stop_of(order);
        if (delivery != order) visits.insert(visits.begin() + placement.last_gap, {delivery});
        visits.insert(visits.begin() + placement.gap, {order, placement.reloads_before});
    }

    // On a trip of its own if `trip` is `NONE`.
    double price_of_load(const StrainedRoute& route, int trip, int order) const {
        const std::vector<Load>& capacity = data.vehicles[route.itinerary.vehicle].capacity;
        double excess = 0;
        for (int dimension = 0; dimension < data.dimensions; ++dimension) {
            const bool is_empty = trip == NONE || route.outline.peaks.empty();
            const double peak = is_empty ? 0 : double(route.outline.peaks[size_t(trip) * data.dimensions + dimension]);
            const double load =
                double(std::max(data.demand(data.last_stop_of(order))[dimension], data.collect(order, dimension)));
            const double over = std::clamp(peak + load - double(capacity[dimension]), 0.0, load);
            excess += over / gauge.usual_demands[dimension];
        }
        // A load that is on board for only a part of the trip may miss its peak.
        const bool may_miss_peak = data.has_pairs || data.collects;
        return route.prices[LOAD] * excess * (may_miss_peak ? 0.5 : 1);
    }

    // Of the stops from `first` to `last`, which are one stop or a pair in a row, without their load.
    double price_of_visit(const StrainedRoute& route, int position, int first, int last, bool reloads_before,
                          bool reloads_after) {
        ++gaps_weighed;
        const VehicleType& vehicle = data.vehicles[route.itinerary.vehicle];
        const std::vector<Visit>& visits = route.itinerary.visits;
        const Outline& outline = route.outline;
        const Outline::Gap& gap = outline.gaps[position];
        Totals added;
        added.subtract(gap.leg);
        double clock = gap.free;
        double lateness = 0;
        const auto visit = [&](int from, int stop, bool reloads) {
            const Leg leg = vehicle.leg(from, stop, reloads);
            const Window window = data.stops[stop].window;
            added.add(leg);
            added.visiting += vehicle.services[stop];
            clock = std::max(clock + leg.seconds, window.opens);
            lateness += StrainGauge::above(clock, window.closes);
            clock = std::min(clock, window.closes) + vehicle.services[stop];
        };
        visit(position == 0 ? vehicle.start : visits[position - 1].stop, first, reloads_before);
        if (last != first) visit(first, last, false);
        const Leg out =
            vehicle.leg(last, position == int(visits.size()) ? vehicle.end : visits[position].stop, reloads_after);
        added.add(out);
        const auto rise = [](double before, double after, double limit) {
            return StrainGauge::above(after, limit) - StrainGauge::above(before, limit);
        };
        lateness += rise(gap.free + gap.leg.seconds, clock + out.seconds, gap.latest);
        const double duration = std::max(outline.duration, outline.totals.busy() + outline.resting + added.busy());
        lateness += rise(outline.duration, duration, vehicle.stated_max_duration);
        const double too_far = rise(outline.totals.length, outline.totals.length + added.length, vehicle.max_distance);
        const double length = added.length / gauge.usual_length + StrainGauge::CLOSED_ROAD_LENGTH * added.closed;
        const double other = added.closed + too_far / gauge.usual_length;
        return length + route.prices[TIME] * lateness / gauge.usual_seconds + route.prices[OTHER] * other;
    }

    void weigh_route(int number, int order) {
        if (std::exchange(seen_in[number], attempt) == attempt) return;
        ++gaps_weighed;
        const StrainedRoute& route = routes[number];
        const int type = route.itinerary.vehicle;
        const int last = data.last_stop_of(order);
        if (!data.may_serve(type, order) || !data.may_serve(type, last)) return;
        const std::vector<Visit>& visits = route.itinerary.visits;
        const int size = int(visits.size());
        const bool has_trip_left = route.trips() < data.vehicles[type].max_trips && size > 0;
        const double for_count = size >= data.vehicles[type].max_stops ? route.prices[OTHER] : 0;
        Placement pickup{ENDLESS, number};  // the cheapest so far on this trip
        double for_load = for_count + price_of_load(route, 0, order);
        for (int gap = 0; gap <= size; ++gap) {
            const bool reloads = gap < size && visits[gap].reloads;
            const auto weigh = [&](bool before, bool after, double for_route) {
                if (for_route >= to_beat()) return;
                offer({for_route + price_of_visit(route, gap, order, last, before, after), number, gap, gap, before,
                       after});
            };
            if (gap < size && data.stops[visits[gap].stop].is_leading) continue;
            weigh(false, reloads, for_load);
            if (pickup.estimate < ENDLESS) {
                const double estimate = pickup.estimate + price_of_visit(route, gap, last, last, false, reloads);
                offer({estimate, number, pickup.gap, gap, pickup.reloads_before, reloads});
            }
            if (has_trip_left && (reloads || gap == 0 || gap == size))
                weigh(gap > 0, gap < size, for_count + price_of_load(route, NONE, order));
            if (reloads) {
                for_load = for_count + price_of_load(route, route.outline.gaps[gap].trip + 1, order);
                pickup.estimate = ENDLESS;
                weigh(true, false, for_load);
            }
            if (last == order || gap == size || for_load >= to_beat()) continue;
            const double estimate = for_load + price_of_visit(route, gap, order, order, reloads, false);
            if (estimate < pickup.estimate) pickup = {estimate, number, gap, gap, reloads};
        }
    }
};

}  // namespace search
