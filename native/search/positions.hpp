// Where an order is tried. A position is the node after which it would go.
#pragma once

#include <array>
#include <vector>

#include "search/workshop.hpp"

namespace search {

// Beside the stop's neighbours, at the cuts, and at the ends of the ruined routes: as many on any size of day.
template <class Rules, class Try>
void try_nearby(const Workshop<Rules>& shop, int stop, int neighbours, Try try_after) {
    const Plan<Rules>& plan = shop.plan;
    std::array<int, Neighbours::MOST> with_room;
    int found = 0;
    for (int beside : shop.survey.neighbours.of(stop)) {
        with_room[found] = beside;
        found += plan.has_room(plan.node(beside).route, stop);
        if (found == neighbours) break;
    }
    for (int k = 0; k < found; ++k) {
        try_after(with_room[k]);
        try_after(plan.node(with_room[k]).previous);
    }
    for (int cut : shop.cuts) {
        if (plan.has_room(plan.node(cut).route, stop)) try_after(cut);
    }
    for (int route : shop.ruined) {
        if (!plan.has_room(route, stop)) continue;
        try_after(plan.start_of(route));
        try_after(plan.node(plan.end_of(route)).previous);
    }
}

// Along whole routes that have room, from a random one on, until about `most` positions and routes have been seen.
template <class Rules, class Try>
void try_anywhere(Workshop<Rules>& shop, int stop, long most, Try try_after) {
    Plan<Rules>& plan = shop.plan;
    long seen = 0;
    const auto try_route = [&](int route) {
        ++seen;
        if (!plan.has_room(route, stop)) return;
        for (int after = plan.start_of(route); after != plan.end_of(route); after = plan.node(after).next) {
            try_after(after);
        }
        seen += plan.route(route).stops;
    };
    const auto try_some = [&](const std::vector<int>& choices, auto try_choice) {
        const size_t first = shop.random.below(choices.size());
        for (size_t k = 0; k < choices.size() && seen < most; ++k) try_choice(choices[(first + k) % choices.size()]);
    };
    for (int route : shop.ruined) try_route(route);
    const auto try_intact = [&](int route) {
        if (!shop.is_ruined(route)) try_route(route);
    };
    if (shop.data.stops[stop].access == NONE) {
        try_some(plan.used_routes(), try_intact);
    } else {
        try_some(shop.survey.vehicles_for(stop), [&](int vehicle) { try_some(plan.routes_of(vehicle), try_intact); });
    }
    plan.nodes_walked += seen;
}

}  // namespace search
