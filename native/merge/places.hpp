// A place for each candidate of a step, so that the features of all are worked out at once.
#pragma once

#include "common/simd.hpp"
#include "merge/graph.hpp"

namespace merge {

struct Places {
    int id[LANES];
    Lanes x;  // The coordinates are 0 on a day with a matrix.
    Lanes y;
    Lanes z;

    template <typename PlaceOfLane>
    Places(const Graph& graph, PlaceOfLane place_of) {
        for (int lane = 0; lane < LANES; ++lane) id[lane] = place_of(lane);
        if (graph.has_matrix) {
            x = Lanes{};
            y = Lanes{};
            z = Lanes{};
            return;
        }
        x = each_lane([&](int lane) { return graph.points[3 * id[lane]]; });
        y = each_lane([&](int lane) { return graph.points[3 * id[lane] + 1]; });
        z = each_lane([&](int lane) { return graph.points[3 * id[lane] + 2]; });
    }

    // Their entries in a table of all places.
    Lanes of(const float* table) const {
        return each_lane([&](int lane) { return table[id[lane]]; });
    }

    // `value` where the lane holds a stop, and `otherwise` where it holds NO_STOP.
    Lanes where_found(Lanes value, float otherwise) const {
        const Lanes ids = each_lane([&](int lane) { return id[lane]; });
        return ids > 0 ? value : splat(otherwise);
    }
};

inline Lanes span(const Graph& graph, const Places& one, const Places& other) {
    if (graph.has_matrix) return each_lane([&](int lane) { return graph.span(one.id[lane], other.id[lane]); });
    const Lanes x = one.x - other.x;
    const Lanes y = one.y - other.y;
    const Lanes z = one.z - other.z;
    return lanes_sqrt(x * x + y * y + z * z);
}

}  // namespace merge
