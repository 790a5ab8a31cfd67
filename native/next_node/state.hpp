// A plan that grows one stop at a time. `policies/next_node/partial_plans.py` is its twin.
#pragma once

#include <cstdint>

#include "next_node/layout.hpp"

namespace next_node {

struct State {
    int current = DEPOT;
    int previous = DEPOT;
    int first = DEPOT;        // the first stop of the route being built; DEPOT between routes
    int64_t room;             // in the vehicle, in units of demand
    Floats waiting;           // [places], 1 for a stop that is still to be served, and else 0
    int waiting_count;        // of those stops
    double waiting_load = 0;  // their demands together, in vehicles

    explicit State(const Layout& layout)
        : room(layout.capacity), waiting(layout.places, 1), waiting_count(layout.places - 1) {
        waiting[DEPOT] = 0;
        for (float load : layout.loads) waiting_load += load;
    }

    bool is_finished() const { return waiting_count == 0; }

    void advance(const Layout& layout, int place) {
        if (current == DEPOT || place == DEPOT) first = place;
        previous = current;
        current = place;
        room = place == DEPOT ? layout.capacity : room - layout.demands[place];
        if (place != DEPOT) --waiting_count;
        waiting[place] = 0;
        waiting_load -= layout.loads[place];
    }
};

}  // namespace next_node
