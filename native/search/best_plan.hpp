// A copy of the best plan so far. Bringing it up to date takes only as long as there were changes since the last time.
#pragma once

#include <vector>

#include "search/plan.hpp"

namespace search {

template <class Rules>
class BestPlan {
public:
    explicit BestPlan(const Plan<Rules>& plan) : plan(plan) {}

    // Just before each commit.
    void note_changes() {
        links.resize(plan.start_of(plan.route_slots()));
        for (const auto& change : plan.changed_nodes()) mark(change.first);
        for (const auto& change : plan.changed_routes()) mark(plan.start_of(change.first));
    }

    // Between transactions.
    void take_over() {
        for (int number : stale) {
            const Node& node = plan.node(number);
            const int vehicle = node.route == NONE ? NONE : plan.route(node.route).vehicle;
            links[number] = {node.next, vehicle, node.onward.reloads, false};
        }
        stale.clear();
    }

    Itineraries itineraries() const {
        Itineraries all;
        for (size_t start = plan.start_of(0); start < links.size(); start += 2) {
            if (links[start].vehicle == NONE) continue;
            all.push_back({links[start].vehicle, {}});
            for (size_t from = start; plan.is_stop(links[from].next); from = links[from].next) {
                all.back().visits.push_back({links[from].next, links[from].reloads});
            }
        }
        return all;
    }

private:
    struct Link {
        int next = NONE;
        int vehicle = NONE;  // read only at a route's start
        bool reloads = false;
        bool is_stale = false;
    };

    const Plan<Rules>& plan;
    std::vector<Link> links;
    std::vector<int> stale;

    void mark(int node) {
        if (!links[node].is_stale) stale.push_back(node);
        links[node].is_stale = true;
    }
};

}  // namespace search
