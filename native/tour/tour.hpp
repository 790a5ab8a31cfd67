// A tour, and the one way to change it: cut some legs, and join the loose ends anew.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "tour/map.hpp"

namespace tour {

// Consecutive positions, which may run on past the last to the first.
struct Span {
    int first;
    int count;
};

// One side of a node.
struct End {
    int node;
    int side;

    int number() const { return 2 * node + side; }
};

struct Tour {
    std::vector<int> nodes;
    std::vector<int> positions;
    std::vector<double> legs;  // From each position to the next.

    Tour(const Map& map, std::vector<int> order) : nodes(std::move(order)), positions(size()), legs(size()) {
        for (int position = 0; position < size(); ++position) {
            put(position, nodes[position], map.length(nodes[position], nodes[wrapped(position + 1)]));
        }
    }

    int size() const { return int(nodes.size()); }
    double length() const { return std::accumulate(legs.begin(), legs.end(), 0.0); }
    int wrapped(int position) const { return position + (position < 0 ? size() : position >= size() ? -size() : 0); }
    int beside(int node, int side) const { return nodes[wrapped(positions[node] + 2 * side - 1)]; }
    double leg(int node, int side) const { return legs[wrapped(positions[node] + side - 1)]; }

    bool has_leg(const Map& map, End end, int other) const {
        return beside(end.node, end.side) == other || (!map.is_directed && beside(end.node, 1 - end.side) == other);
    }

    void put(int position, int node, double leg) {
        nodes[position] = node;
        positions[node] = position;
        legs[position] = leg;
    }

    void copy(const Tour& other, Span span) {
        for (int offset = 0; offset < span.count; ++offset) {
            const int position = wrapped(span.first + offset);
            put(position, other.nodes[position], other.legs[position]);
        }
    }
};

// Nodes of which the first two lose the leg between them, the second and third get one, and so on round to the first.
using Cycle = std::vector<int>;

// A change that is being weighed. Its cuts part the tour into stretches, and its joins link those into loops.
class Exchange {
public:
    std::vector<std::pair<End, End>> joins;
    double gain = 0;

    explicit Exchange(const Map& map) : map(map), partners(2 * map.size(), End{NONE, 0}) {}

    void begin(Tour& changed) {
        for (const auto& [one, other] : joins) partners[one.number()].node = partners[other.number()].node = NONE;
        joins.clear();
        gain = 0;
        tour = &changed;
    }

    // Cuts the legs at both ends. The other ends of those legs must be joined too.
    void join(End one, End other) {
        joins.emplace_back(one, other);
        partners[one.number()] = other;
        partners[other.number()] = one;
        gain -= map.length(one.node, one.side, other.node);
        if (one.side == AHEAD) gain += tour->leg(one.node, AHEAD);
        if (other.side == AHEAD) gain += tour->leg(other.node, AHEAD);
    }

    void join(const Cycle& cycle) {
        const auto end_at = [&](size_t index) {
            return End{cycle[index], tour->beside(cycle[index], AHEAD) == cycle[index ^ 1] ? AHEAD : BEHIND};
        };
        for (size_t index = 1; index < cycle.size(); index += 2) {
            join(end_at(index), end_at(index + 1 == cycle.size() ? 0 : index + 1));
        }
    }

    bool is_cut(End end) const { return partners[end.number()].node != NONE; }

    // What follows holds for the joins that were made before this call.
    void find_stretches() {
        cuts.clear();
        for (const auto& [one, other] : joins) {
            if (one.side == AHEAD) cuts.push_back(tour->positions[one.node]);
            if (other.side == AHEAD) cuts.push_back(tour->positions[other.node]);
        }
        std::sort(cuts.begin(), cuts.end());
        longest = 0;
        for (int stretch = 1; stretch < stretches(); ++stretch) {
            if (span_of(stretch).count > span_of(longest).count) longest = stretch;
        }
    }

    int stretches() const { return int(cuts.size()); }

    int stretch_of(int node) const {
        const int stretch = int(std::lower_bound(cuts.begin(), cuts.end(), tour->positions[node]) - cuts.begin());
        return stretch == stretches() ? 0 : stretch;
    }

    Span span_of(int stretch) const {
        const int before = stretch == 0 ? cuts.back() - tour->size() : cuts[stretch - 1];
        return {tour->wrapped(before + 1), cuts[stretch] - before};
    }

    // Calls `visit(stretch, side by which it is entered)` for the others in the loop of this stretch, in order.
    template <class Visit>
    void follow(int first, Visit visit) const {
        for (End entry = after(first, BEHIND);;) {
            const int stretch = stretch_of(entry.node);
            if (stretch == first) return;
            visit(stretch, entry.side);
            entry = after(stretch, entry.side);
        }
    }

    // The positions that `apply` wrote. The longest stretch stays where it is.
    Span moved() const { return {cuts[longest], tour->size() - span_of(longest).count + 1}; }

    // The stretches must form one loop.
    void apply() {
        find_stretches();
        written.assign(1, {tour->nodes[cuts[longest]], 0});
        follow(longest, [&](int stretch, int side) {
            const Span span = span_of(stretch);
            const bool is_forward = side == BEHIND;
            const size_t last = written.size() - 1;
            for (int offset = 0; offset < span.count; ++offset) {
                const int position = tour->wrapped(span.first + (is_forward ? offset : span.count - 1 - offset));
                written.emplace_back(tour->nodes[position], tour->legs[tour->wrapped(position - !is_forward)]);
            }
            written[last].second = map.length(written[last].first, written[last + 1].first);
        });
        written.back().second = map.length(written.back().first, tour->nodes[span_of(longest).first]);
        int position = cuts[longest];
        for (const auto& [node, leg] : written) {
            tour->put(position, node, leg);
            position = tour->wrapped(position + 1);
        }
    }

private:
    const Map& map;
    Tour* tour = nullptr;
    std::vector<End> partners;
    std::vector<int> cuts;  // The last position of each stretch.
    int longest = 0;
    std::vector<std::pair<int, double>> written;

    End after(int stretch, int entered_by) const {
        const int last = entered_by == BEHIND ? cuts[stretch] : span_of(stretch).first;
        return partners[End{tour->nodes[last], 1 - entered_by}.number()];
    }
};

}  // namespace tour
