// A plain day as the merge process reads it: a view of Python's `MergeGraph` and `Graph`, which own the memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "merge/features.hpp"

namespace merge {

constexpr int DEPOT = 0;
constexpr int NO_STOP = DEPOT;  // The depot is no route's end, so it can stand for a stop that was not found.

// Two route ends, to be joined.
struct Pair {
    int a;
    int b;
};

// Lengths are in units of the mean distance from the depot.
struct Graph {
    int places;
    int width;  // the neighbours listed for each place
    int edge_count;
    int passing_count;
    bool is_tour;
    bool has_matrix;
    int64_t capacity;
    int64_t least_demand;
    float quantum;                 // legs are billed in whole multiples of it; 0 if they are not rounded
    const int64_t* demands;        // [places]
    const float* points;           // [places, 3], without a matrix
    const float* legs;             // [from, to], with a matrix
    const float* spans;            // [places, places], with a matrix: the shorter of the two directions
    const float* outward;          // [places], from the depot
    const float* homeward;         // [places], to the depot
    const float* radius;           // [places], the shorter of those two
    const float* spacing;          // [places], the mean span to the five nearest stops
    const int32_t* neighbours;     // [places, width], nearest first
    const int32_t* edges;          // [edge_count, 2], the best by the prior first
    const int32_t* passing_stops;  // [passing_count], in the order in which they are passed
    const int32_t* passing_ranks;  // [passing_count], of the edge from which on each is
    DaySummary summary;

    float straight(int from, int to) const {
        const float* here = points + 3 * from;
        const float* there = points + 3 * to;
        const float x = here[0] - there[0];
        const float y = here[1] - there[1];
        const float z = here[2] - there[2];
        return std::sqrt(x * x + y * y + z * z);
    }

    float leg(int from, int to) const { return has_matrix ? legs[size_t(from) * places + to] : straight(from, to); }
    float span(int a, int b) const { return has_matrix ? spans[size_t(a) * places + b] : straight(a, b); }

    // The leg as the caller's metric counts it.
    float billed(int from, int to) const {
        const float length = leg(from, to);
        return quantum > 0 ? quantum * std::floor(length / quantum + 0.5F) : length;
    }

    const int32_t* nearest(int place) const { return neighbours + size_t(place) * width; }
    Pair edge(int rank) const { return {edges[2 * rank], edges[2 * rank + 1]}; }

    int32_t action_of(Pair pair) const { return std::min(pair.a, pair.b) * places + std::max(pair.a, pair.b); }
    Pair pair_of(int32_t action) const { return {action / places, action % places}; }
};

}  // namespace merge
