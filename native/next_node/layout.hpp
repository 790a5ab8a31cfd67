// A plain day as the next-node policy reads it: a view of Python's `NextNodeLayout`, which owns the memory.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace next_node {

constexpr int DEPOT = 0;
constexpr int NEIGHBOURS = 16;  // the stops that a place attends to
constexpr int NODE_FEATURES = 14;
constexpr int EDGE_FEATURES = 3;
constexpr double FLOOR = 0.05;  // is part of every leg, so that stops at one point can be compared by ratio

using Floats = std::vector<float>;

// Legs are in units of the usual distance between neighbouring stops.
struct Layout {
    size_t places;
    size_t listed;  // the length of each place's list of nearest stops
    bool has_table;
    bool reloads;  // a plan may return to the depot before its end
    int64_t capacity;
    const int64_t* demands;       // [places]
    const float* table;           // [from, to], if it has one
    const double* points;         // [places, 3], if not
    const int32_t* nearest;       // [places, listed], padded with the depot
    const float* neighbour_legs;  // [places, NEIGHBOURS]
    const float* node_features;   // [places, NODE_FEATURES]
    const float* edge_features;   // [places, NEIGHBOURS, EDGE_FEATURES]
    Floats loads;                 // [places], each demand as a share of the capacity
    Floats home;                  // [places], the leg to the depot

    // Works out `loads` and `home` from the other fields.
    void measure_places() {
        for (size_t place = 0; place < places; ++place) {
            if (demands[place] > capacity) throw std::invalid_argument("a demand is above the capacity");
            loads.push_back(share(demands[place]));
            home.push_back(leg(place, DEPOT));
        }
    }

    float share(int64_t demand) const { return float(demand) / float(capacity); }
    const int32_t* nearest_to(size_t place) const { return nearest + place * listed; }
    const float* legs_to_neighbours(size_t place) const { return neighbour_legs + place * NEIGHBOURS; }

    float leg(size_t from, size_t to) const {
        if (has_table) return table[from * places + to];
        const double* here = points + 3 * from;
        const double* there = points + 3 * to;
        const double x = here[0] - there[0];
        const double y = here[1] - there[1];
        const double z = here[2] - there[2];
        return float(std::sqrt(x * x + y * y + z * z) + FLOOR);
    }
};

}  // namespace next_node
