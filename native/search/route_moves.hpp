// Changes to ruined routes that no insertion of single orders would make: other vehicles, and other tails.
#pragma once

#include <algorithm>
#include <vector>

#include "search/workshop.hpp"

namespace search {

template <class Rules>
class RouteMoves {
public:
    explicit RouteMoves(Workshop<Rules>& shop) : shop(shop), data(shop.data), plan(shop.plan), random(shop.random) {}

    // Gives a ruined route another type of vehicle: a spare one, or that of another route, which gets its own.
    // Stops that then have no place are removed too. False if it fails half way, and the iteration must be undone.
    bool change_vehicle(int wanted) {
        if (shop.ruined.empty()) return true;
        const int route = random.pick(shop.ruined);
        const int own = plan.route(route).vehicle;
        if (own == wanted || plan.route(route).kept_stops > 0) return true;
        const bool takes_spare =
            plan.spare_vehicles(wanted) > 0 && (plan.routes_of(wanted).empty() || random.chance(0.7));
        if (takes_spare) return hand_over(route, wanted);
        if (plan.routes_of(wanted).empty()) return true;
        const int other = random.pick(plan.routes_of(wanted));
        if (plan.route(other).kept_stops > 0) return true;
        return hand_over(route, wanted) && hand_over(other, own);
    }

    // At two of the cuts, two routes swap what follows, or one route is driven backwards between them.
    void rejoin_cuts() {
        if (shop.cuts.size() < 2) return;
        const int one = random.pick(shop.cuts);
        const int other = random.pick(shop.cuts);
        if (one == other || !shop.is_served(one) || !shop.is_served(other)) return;
        const Route& first = plan.route(plan.node(one).route);
        const Route& second = plan.route(plan.node(other).route);
        if (first.kept_stops + second.kept_stops > 0) return;
        // The work grows with the routes, so that long ones get the move less often.
        if (!random.chance(USUAL_STOPS / (1 + first.stops + second.stops))) return;
        if (&first == &second) {
            reverse_between(one, other);
        } else if (may_follow(one, other) && may_follow(other, one)) {
            swap_tails(one, other);
        }
    }

private:
    static constexpr size_t MOST_SHED = 15;
    static constexpr double USUAL_STOPS = 150;

    Workshop<Rules>& shop;
    const ProblemData& data;
    Plan<Rules>& plan;
    Random& random;
    Itinerary first_copy;
    Itinerary second_copy;
    std::vector<Visit> tail;

    bool hand_over(int route, int vehicle) {
        const size_t most_removed = shop.removed.size() + MOST_SHED;
        plan.copy_itinerary(route, first_copy);
        for (const Visit& visit : first_copy.visits) {
            if (!data.may_serve(vehicle, visit.stop)) shop.remove_order(visit.stop);
            if (shop.removed.size() > most_removed) return false;
        }
        // A smaller vehicle sheds a run of stops.
        size_t position = random.below(first_copy.visits.size());
        while (plan.route(route).load > data.vehicles[vehicle].capacity[0]) {
            shop.remove_order(first_copy.visits[position % first_copy.visits.size()].stop);
            ++position;
            if (shop.removed.size() > most_removed) return false;
        }
        plan.copy_itinerary(route, first_copy);
        first_copy.vehicle = vehicle;
        const Inspection inspection = plan.inspector.inspect(first_copy);
        if (!inspection.keeps_rules()) return false;
        plan.rewrite(route, first_copy, inspection);
        if (!shop.is_ruined(route)) shop.ruined.push_back(route);
        return true;
    }

    // A quick test of whether what comes after one cut could come after the other.
    bool may_follow(int head_ends, int cut) const {
        const int next = plan.node(cut).next;
        if (!plan.has_windows() || !plan.is_stop(next)) return true;
        const Node& last = plan.node(head_ends);
        const Leg leg = plan.leg(plan.vehicle_of(last.route), last.place, next);
        return plan.times(head_ends).prefix.lateness_for(leg.seconds, plan.times(next).suffix) <= 0;
    }

    // Copies a cut's route, and returns how many of its stops come before the cut.
    size_t copy_route_of(int cut, Itinerary& into) {
        plan.copy_itinerary(plan.node(cut).route, into);
        return stops_up_to(cut, into);
    }

    size_t stops_up_to(int cut, const Itinerary& itinerary) const {
        if (!plan.is_stop(cut)) return 0;
        const auto is_cut = [&](const Visit& visit) { return visit.stop == cut; };
        return 1 + (std::find_if(itinerary.visits.begin(), itinerary.visits.end(), is_cut) - itinerary.visits.begin());
    }

    void swap_tails(int one, int other) {
        const int first_route = plan.node(one).route;
        const int second_route = plan.node(other).route;
        const size_t first_head = copy_route_of(one, first_copy);
        const size_t second_head = copy_route_of(other, second_copy);
        std::vector<Visit>& first = first_copy.visits;
        std::vector<Visit>& second = second_copy.visits;
        // A whole route that becomes a tail is a trip of its own, where that is allowed.
        if (!first.empty()) first.front().reloads = data.vehicles[second_copy.vehicle].max_trips > 1;
        if (!second.empty()) second.front().reloads = data.vehicles[first_copy.vehicle].max_trips > 1;
        tail.assign(first.begin() + first_head, first.end());
        first.resize(first_head);
        first.insert(first.end(), second.begin() + second_head, second.end());
        second.resize(second_head);
        second.insert(second.end(), tail.begin(), tail.end());
        if (!first.empty()) first.front().reloads = false;
        if (!second.empty()) second.front().reloads = false;

        const Inspection first_inspection = plan.inspector.inspect(first_copy);
        if (!first_inspection.keeps_rules()) return;
        const Inspection second_inspection = plan.inspector.inspect(second_copy);
        if (!second_inspection.keeps_rules()) return;
        plan.rewrite(first_route, first_copy, first_inspection);
        plan.rewrite(second_route, second_copy, second_inspection);
    }

    void reverse_between(int one, int other) {
        if (data.has_pairs || plan.route(plan.node(one).route).trips > 1) return;
        const size_t one_head = copy_route_of(one, first_copy);
        const size_t other_head = stops_up_to(other, first_copy);
        const auto visits = first_copy.visits.begin();
        const size_t from = std::min(one_head, other_head);
        const size_t to = std::max(one_head, other_head);
        std::reverse(visits + from, visits + to);
        const Inspection inspection = plan.inspector.inspect(first_copy);
        if (!inspection.keeps_rules()) return;
        plan.rewrite(plan.node(one).route, first_copy, inspection);
        if (to > from) shop.cuts.push_back(first_copy.visits[to - 1].stop);
    }
};

}  // namespace search
