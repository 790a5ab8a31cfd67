// Keeps a route that is mostly one of an earlier plan on the type of vehicle that it had there.
#pragma once

#include <algorithm>
#include <vector>

#include "search/plan.hpp"

namespace search {

template <class Rules>
class Loyalty {
public:
    explicit Loyalty(const Plan<Rules>& plan) : plan(plan), data(plan.data) {}

    // Whether the changes since the last commit put one more such route on another type.
    bool is_broken() const {
        if (!applies()) return false;
        for (const auto& change : plan.changed_routes()) {
            const size_t route = change.first;
            const bool had_left = route < has_left.size() && has_left[route];
            if (!had_left && is_on_another_type(int(route))) return true;
        }
        return false;
    }

    // Before each commit. A route may have had to leave, so that the plan is valid or serves more.
    void note_changes() {
        if (!applies()) return;
        has_left.resize(plan.route_slots());
        for (const auto& change : plan.changed_routes()) has_left[change.first] = is_on_another_type(change.first);
    }

private:
    const Plan<Rules>& plan;
    const ProblemData& data;
    std::vector<bool> has_left;  // by route

    bool applies() const { return !Rules::SIMPLE_FLEET && !data.earlier_routes.empty(); }

    // Two routes are mostly the same if they share over two thirds of the stops of each.
    bool is_on_another_type(int route) const {
        const int earlier = likeliest_earlier_route(route);
        if (earlier == NONE || data.earlier_routes[earlier].vehicle == plan.route(route).vehicle) return false;
        int shared = 0;
        for (int stop = first_stop(route); plan.is_stop(stop); stop = plan.node(stop).next) {
            shared += data.stops[stop].earlier_route == earlier;
        }
        return 3 * shared > 2 * std::max(plan.route(route).stops, data.earlier_routes[earlier].stops);
    }

    // Boyer and Moore's vote, which finds the majority if there is one.
    int likeliest_earlier_route(int route) const {
        int leader = NONE;
        int lead = 0;
        if (plan.route(route).stops == 0) return NONE;
        for (int stop = first_stop(route); plan.is_stop(stop); stop = plan.node(stop).next) {
            if (lead == 0) leader = data.stops[stop].earlier_route;
            lead += data.stops[stop].earlier_route == leader ? 1 : -1;
        }
        return leader;
    }

    int first_stop(int route) const { return plan.node(plan.start_of(route)).next; }
};

}  // namespace search
