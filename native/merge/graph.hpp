// A view of `wellworn.policies.graph.Graph`, which documents the fields and owns the memory.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

struct Graph {
    int places, width;
    bool tour, dense;
    int64_t capacity;
    float quantum;
    const float *points, *legs, *spans, *outward, *homeward, *radius, *spacing, *reaches;
    const int32_t* neighbours;
    const int64_t* demands;

    float straight(int i, int j) const {
        const float *p = points + 3 * i, *q = points + 3 * j;
        const float x = p[0] - q[0], y = p[1] - q[1], z = p[2] - q[2];
        return std::sqrt(x * x + y * y + z * z);
    }
    float leg(int from, int to) const { return dense ? legs[size_t(from) * places + to] : straight(from, to); }
    float span(int i, int j) const { return dense ? spans[size_t(i) * places + j] : straight(i, j); }

    // The leg as the caller's metric counts it.
    float billed(int from, int to) const { return rounded(leg(from, to)); }
    float rounded(float length) const { return quantum > 0 ? quantum * std::floor(length / quantum + 0.5f) : length; }
    const int32_t* nearest(int place) const { return neighbours + size_t(place) * width; }
};
