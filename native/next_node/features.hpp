// What the next-node policy sees of a partial plan, and the actions that it is offered.
// `policies/next_node/features.py` is its twin.
#pragma once

#include <algorithm>

#include "next_node/layout.hpp"
#include "next_node/state.hpp"

namespace next_node {

constexpr int CANDIDATES = 16;         // the nearest feasible stops
constexpr int SLOTS = CANDIDATES + 1;  // and the depot
constexpr int WATCHED = 8;             // the neighbours of a candidate that tell whether it is being left behind

// Stored models depend on the order and on each meaning: a change needs a new version in `policies/registry.py`.
enum StateFeature {
    FREE,           // the share of the vehicle
    WAITING_SHARE,  // of the places
    WAITING_STOPS,  // their number, against that of the candidates
    WAITING_LOAD,   // against the room in the vehicle
    IS_AT_DEPOT,
    STATE_FEATURES,  // their number
};

enum ActionFeature {
    IS_DEPOT,
    LOAD,                  // its demand over the room in the vehicle
    LEG,                   // to it
    LEG_AGAINST_NEAREST,   // against the leg to the nearest candidate
    LEG_AGAINST_SIDESTEP,  // against the leg to it from the nearest candidate
    AWAY_FROM_DEPOT,       // how straight the leg leads away from there
    AWAY_FROM_PREVIOUS,    // the same, from the place before the current one
    AWAY_FROM_FIRST,       // the same, from the route's first stop
    STRONGEST_PULL,        // how near its nearest waiting neighbour is, against the leg
    TOTAL_PULL,            // how near all its waiting neighbours are, against the leg
    WAITING_NEIGHBOURS,    // their share
    ACTION_FEATURES,       // their number
};

// One decision step. Only the first `count` slots are filled: the stops, nearest first, and then the depot.
struct Observation {
    int current;
    int count;
    int actions[SLOTS];  // places
    float legs[SLOTS];   // to them
    float state_features[STATE_FEATURES];
    float action_features[SLOTS][ACTION_FEATURES];
};

// Compares two positive amounts: -1 if `a` is far smaller, 0 if they are equal, and 1 if it is far larger.
inline float contrast(float a, float b) {
    return (a - b) / (a + b);
}

class Describer {
public:
    Describer(const Layout& layout, const State& state) : layout(layout), state(state) {}

    void observe(Observation& seen) const {
        seen.current = state.current;
        seen.count = nearest_feasible(seen.actions);
        if (layout.reloads && state.current != DEPOT) {
            seen.actions[seen.count] = DEPOT;
            ++seen.count;
        }
        for (int slot = 0; slot < seen.count; ++slot) seen.legs[slot] = layout.leg(state.current, seen.actions[slot]);
        describe_state(seen.state_features);
        for (int slot = 0; slot < seen.count; ++slot) describe_action(seen, slot);
    }

private:
    const Layout& layout;
    const State& state;

    // Without a branch, which would often be mispredicted.
    bool is_feasible(int place) const { return (state.waiting[place] != 0) & (layout.demands[place] <= state.room); }

    // Writes the candidates, and returns how many there are. The list of nearest stops mostly holds enough of them.
    int nearest_feasible(int* stops) const {
        const int32_t* listed = layout.nearest_to(state.current);
        const int wanted = std::min(CANDIDATES, state.waiting_count);
        int count = 0;
        for (size_t rank = 0; rank < layout.listed && count < wanted; ++rank) {
            stops[count] = listed[rank];
            count += is_feasible(listed[rank]);
        }
        const bool all_are_listed = layout.places <= layout.listed;
        return count == wanted || all_are_listed ? count : nearest_feasible_of_all(stops);
    }

    int nearest_feasible_of_all(int* stops) const {
        float legs[CANDIDATES];
        int count = 0;
        for (size_t place = 1; place < layout.places; ++place) {
            if (!is_feasible(place)) continue;
            const float leg = layout.leg(state.current, place);
            const bool is_full = count == CANDIDATES;
            if (is_full && leg >= legs[count - 1]) continue;
            if (!is_full) ++count;
            int slot = count - 1;
            for (; slot > 0 && legs[slot - 1] > leg; --slot) {
                legs[slot] = legs[slot - 1];
                stops[slot] = stops[slot - 1];
            }
            legs[slot] = leg;
            stops[slot] = place;
        }
        return count;
    }

    void describe_state(float* features) const {
        const float free = layout.share(state.room);
        const float waiting = state.waiting_count;
        features[FREE] = free;
        features[WAITING_SHARE] = waiting / layout.places;
        features[WAITING_STOPS] = contrast(waiting, CANDIDATES);
        features[WAITING_LOAD] = contrast(state.waiting_load + 0.05, free + 0.05F);
        features[IS_AT_DEPOT] = state.current == DEPOT;
    }

    void describe_action(Observation& seen, int slot) const {
        const size_t place = seen.actions[slot];
        const float leg = seen.legs[slot];
        // From the distances to some place: 1 if the leg leads straight away from it, and -1 if straight towards it.
        const auto heading = [&](float after, float before) { return std::clamp((after - before) / leg, -1.0F, 1.0F); };
        const auto away_from = [&](int from) {
            return heading(layout.leg(from, place), layout.leg(from, state.current));
        };

        float strongest_pull = 0;
        float total_pull = 0;
        float waiting_neighbours = 0;
        for (int rank = 0; rank < WATCHED; ++rank) {
            const float waits = state.waiting[layout.nearest_to(place)[rank]];
            const float pull = waits / layout.legs_to_neighbours(place)[rank];
            strongest_pull = std::max(strongest_pull, pull);
            total_pull += pull;
            waiting_neighbours += waits;
        }

        float* features = seen.action_features[slot];
        features[IS_DEPOT] = place == DEPOT;
        features[LOAD] = layout.loads[place] / (seen.state_features[FREE] + 1e-3F);
        features[LEG] = contrast(leg, 2);
        features[LEG_AGAINST_NEAREST] = contrast(leg, seen.legs[0]);
        features[LEG_AGAINST_SIDESTEP] = contrast(leg, layout.leg(seen.actions[0], place));
        features[AWAY_FROM_DEPOT] = heading(layout.home[place], layout.home[state.current]);
        features[AWAY_FROM_PREVIOUS] = away_from(state.previous);
        features[AWAY_FROM_FIRST] = away_from(state.first);
        features[STRONGEST_PULL] = contrast(strongest_pull * leg, 1);
        features[TOTAL_PULL] = contrast(total_pull * leg, 4);
        features[WAITING_NEIGHBOURS] = waiting_neighbours / WATCHED;
    }
};

}  // namespace next_node
