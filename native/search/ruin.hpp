// Takes strings of stops out of routes that pass near one another, after SISR (Christiaens and Vanden Berghe, 2020).
#pragma once

#include <algorithm>
#include <vector>

#include "search/workshop.hpp"

namespace search {

template <class Rules>
class Ruin {
public:
    explicit Ruin(Workshop<Rules>& shop) : shop(shop), plan(shop.plan), random(shop.random) {}

    // A string from each of a few routes near a stop. A long route may lose several.
    void around(int centre) {
        const double stops_a_route = double(plan.served_stops()) / std::max<size_t>(1, plan.used_routes().size());
        longest = std::clamp(stops_a_route, 1.0, shop.stage.longest_string);
        const double most_strings = 4 * shop.stage.mean_removed / (1 + longest) - 1;
        int strings = 1 + int(random.uniform() * std::max(1.0, most_strings));
        const bool has_long_routes = stops_a_route >= LONG_ROUTE || plan.used_routes().size() == 1;
        const auto cut_at = [&](int stop) {
            if (!shop.is_served(stop)) return;
            const bool is_again = shop.is_ruined(plan.node(stop).route);
            if (is_again && !(has_long_routes && random.chance(AGAIN_CHANCE))) return;
            remove_string(stop);
            --strings;
        };
        cut_at(centre);
        for (int stop : shop.survey.neighbours.of(centre)) {
            if (strings == 0) break;
            cut_at(stop);
        }
    }

    // Makes room for an order that is left out. The routes that may serve it need not pass anywhere near it.
    void for_waiting(int order) {
        const int stop = random.chance(0.5) ? order : shop.data.last_stop_of(order);
        int centre = random.chance(NEARBY_CHANCE) ? admitting_neighbour(stop) : NONE;
        if (centre == NONE) centre = rival_on_any_route(stop);
        around(centre == NONE ? stop : centre);
    }

    // Any of these stops, wherever they are.
    void scatter(const std::vector<int>& stops) {
        const double share = random.uniform();
        shop.remove_order(random.pick(stops));
        for (int stop : stops) {
            if (random.chance(share)) shop.remove_order(stop);
        }
    }

    // The whole of a stop's route, unless it is long.
    void empty_route(int stop) {
        if (!shop.is_served(stop)) return;
        const int route = plan.node(stop).route;
        if (plan.route(route).stops > LONG_ROUTE) return;
        collect(plan.node(plan.start_of(route)).next, plan.route(route).stops);
        for (int member : string) shop.remove_order(member);
    }

private:
    static constexpr int LONG_ROUTE = 30;
    static constexpr int MOST_SPARED = 12;
    static constexpr double AGAIN_CHANCE = 0.3;
    static constexpr double NEARBY_CHANCE = 0.7;

    Workshop<Rules>& shop;
    Plan<Rules>& plan;
    Random& random;
    double longest = 1;
    std::vector<int> string;

    // Half of the strings spare a run of stops in their middle.
    void remove_string(int stop) {
        const int stops = plan.route(plan.node(stop).route).stops;
        const int length = 1 + int(random.uniform() * std::min(longest, double(stops)));
        const int others = stops - length;
        const bool spares = length > 1 && others > 0 && random.chance(0.5);
        const int spared = spares ? 1 + random.below(std::min(others, MOST_SPARED)) : 0;
        const int spared_from = spares ? 1 + random.below(length - 1) : length;
        collect(first_of_span(stop, length + spared), length + spared);
        for (int k = 0; k < int(string.size()); ++k) {
            if (k < spared_from || k >= spared_from + spared) shop.remove_order(string[k]);
        }
    }

    // The first of so many stops in a row, among which this one has a random place.
    int first_of_span(int stop, int span) {
        int reach = 1;
        int last = stop;
        for (int ahead = random.below(span); ahead > 0 && plan.is_stop(plan.node(last).next); --ahead) {
            last = plan.node(last).next;
            ++reach;
        }
        for (; reach < span && plan.is_stop(plan.node(stop).previous); ++reach) stop = plan.node(stop).previous;
        return stop;
    }

    void collect(int first, int count) {
        string.clear();
        for (int stop = first; int(string.size()) < count && plan.is_stop(stop); stop = plan.node(stop).next) {
            string.push_back(stop);
        }
    }

    // Nearer ones are likelier.
    int admitting_neighbour(int stop) {
        int found = NONE;
        for (int other : shop.survey.neighbours.of(stop)) {
            if (!shop.is_served(other)) continue;
            if (!shop.data.may_serve(plan.route(plan.node(other).route).vehicle, stop)) continue;
            found = other;
            if (random.chance(0.25)) break;
        }
        return found;
    }

    // A stop of a random route that may serve this one: as a rule, one that is served when this one would have to be.
    int rival_on_any_route(int stop) {
        const std::vector<int>& vehicles = shop.survey.vehicles_for(stop);
        const bool is_tied = shop.data.stops[stop].access != NONE;
        const std::vector<int>& routes = is_tied ? plan.routes_of(random.pick(vehicles)) : plan.used_routes();
        if (routes.empty()) return NONE;
        const int route = random.pick(routes);
        collect(plan.node(plan.start_of(route)).next, plan.route(route).stops);
        plan.nodes_walked += string.size();
        if (string.empty()) return NONE;
        const Window window = shop.data.stops[stop].window;
        if (!plan.has_windows() || window.closes == ENDLESS || random.chance(0.3)) return random.pick(string);
        const double time = window.opens + random.uniform() * (window.closes - window.opens);
        const auto is_later = [&](int member) { return plan.times(member).prefix.earliest_end >= time; };
        return *std::find_if(string.begin(), string.end() - 1, is_later);
    }
};

}  // namespace search
