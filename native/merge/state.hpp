// The state of the merge process: a set of routes, known by their ends. `policies/merge/state.py` is its twin.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "merge/graph.hpp"

namespace merge {

constexpr int64_t CLOSED = INT64_MAX;  // the load at a place that is no route's end, which nothing fits beside
constexpr float ROUNDING = 1e-6F;      // a saving this far below zero is zero
constexpr int LOOK_AHEAD = 20;         // neighbours searched for an end's other options

// A route, as seen from one of its ends.
struct End {
    int far;       // the other end; on a route of one stop, this one
    int inner;     // the next stop inwards; on a route of one stop, this one
    int tip;       // the stop farthest from the depot
    int stops;     // their number
    float arrive;  // the length from the depot, through the far end, to here
    float leave;   // the length from here, through the far end, to the depot
    float cost;    // the round trip, the better way round
};

// The ends among an end's first LOOK_AHEAD neighbours that it could be merged with.
struct Partners {
    int64_t era;     // of the state for which they were found
    uint32_t ranks;  // a bit for each, by its rank as a neighbour
    int nearest[3];  // NO_STOP where there are no more

    int first_but(int skipped) const {
        const bool is_skipped = nearest[0] == skipped;
        return nearest[is_skipped];
    }

    int second_but(int skipped) const {
        const bool one_is_skipped = (nearest[0] == skipped) | (nearest[1] == skipped);
        return nearest[1 + one_is_skipped];
    }
};

inline int lowest_bit(uint32_t bits) {
    return __builtin_ctz(bits);
}

inline uint32_t without_lowest_bit(uint32_t bits) {
    return bits & (bits - 1);
}

// Conditions in the inner loops are joined by `&` and counted with `+=`, since branches on them would be mispredicted.
class State {
public:
    const Graph& graph;
    std::vector<End> ends;       // [places]; stale at a place that is no longer an end
    std::vector<int64_t> loads;  // [places], of the route that ends there, or CLOSED
    int merges = 0;              // so far

    explicit State(const Graph& graph)
        : graph(graph), ends(graph.places), loads(graph.places), known_partners(graph.places) {
        reset();
    }

    // Every stop becomes a route of its own.
    void reset() {
        for (int place = 0; place < graph.places; ++place) {
            End& end = ends[place];
            end.far = place;
            end.inner = place;
            end.tip = place;
            end.stops = 1;
            end.arrive = graph.outward[place];
            end.leave = graph.homeward[place];
            end.cost = end.arrive + end.leave;
            loads[place] = graph.demands[place];
        }
        loads[DEPOT] = CLOSED;
        links.assign(2 * graph.places, DEPOT);
        merges = 0;
        next_edge = 0;
        ++era;
    }

    // Whether they are ends of two routes that one vehicle could carry.
    bool fits(int a, int b) const { return (loads[b] <= graph.capacity - loads[a]) & (ends[a].far != b); }

    float saving(int a, int b) const {
        if (!graph.has_matrix) return graph.radius[a] + graph.radius[b] - graph.straight(a, b);
        return ends[a].cost + ends[b].cost - joined_cost(a, b);
    }

    float prior(Pair pair, float shape) const { return saving(pair.a, pair.b) - shape * graph.span(pair.a, pair.b); }

    // What the merge loses because it turns a route against its better direction.
    float reversal(int a, int b) const {
        if (!graph.has_matrix) return 0;
        const float saved_forward = graph.homeward[a] + graph.outward[b] - graph.leg(a, b);
        const float saved_backward = graph.homeward[b] + graph.outward[a] - graph.leg(b, a);
        return std::max(saved_forward, saved_backward) - saving(a, b);
    }

    // Between points every merge pays. By a matrix it may lose, or turn a route round at too high a price.
    bool pays(int a, int b) const {
        if (!graph.has_matrix) return true;
        return saving(a, b) >= -ROUNDING && reversal(a, b) <= graph.span(a, b) + graph.spacing[a] + ROUNDING;
    }

    // Moves on to the best edge that can still be merged, if there is one.
    std::optional<Pair> find_edge() {
        for (; next_edge < graph.edge_count; ++next_edge) {
            const Pair edge = graph.edge(next_edge);
            if (fits(edge.a, edge.b) && pays(edge.a, edge.b)) return edge;
        }
        return std::nullopt;
    }

    // Of the edge that was found last.
    int edge_rank() const { return next_edge; }

    // Writes up to `most` of the nearest ends that `end` could be merged with, but for `skipped`. Returns how many.
    int nearest_ends(int end, int skipped, int most, int* found) const {
        const int32_t* nearest = graph.nearest(end);
        int count = 0;
        for (uint32_t ranks = partners(end).ranks; ranks && count < most; ranks = without_lowest_bit(ranks)) {
            const int partner = nearest[lowest_bit(ranks)];
            found[count] = partner;
            count += partner != skipped;
        }
        for (int rank = LOOK_AHEAD; rank < graph.width && count < most; ++rank) {
            const int neighbour = nearest[rank];
            found[count] = neighbour;
            count += fits(end, neighbour) & (neighbour != skipped);
        }
        return count;
    }

    // A step asks about each of a few ends many times, so the answer is kept until the next merge.
    const Partners& partners(int end) const {
        Partners& found = known_partners[end];
        if (found.era == era) return found;
        const int32_t* nearest = graph.nearest(end);
        const int64_t room = graph.capacity - loads[end];
        const int far = ends[end].far;
        uint32_t ranks = 0;
        for (int rank = std::min(LOOK_AHEAD, graph.width) - 1; rank >= 0; --rank) {
            const bool is_partner = (loads[nearest[rank]] <= room) & (nearest[rank] != far);
            ranks = 2 * ranks + is_partner;
        }
        found.era = era;
        found.ranks = ranks;
        for (int& partner : found.nearest) {
            const bool is_left = ranks != 0;
            const int rank = is_left ? lowest_bit(ranks) : 0;
            partner = nearest[rank] * is_left;  // or else NO_STOP, which is 0
            ranks = without_lowest_bit(ranks);
        }
        return found;
    }

    // The nearest end that the far end of `end` could be merged with, once `end` has been merged with `mate`.
    int follower(int end, int mate) const {
        const int far = ends[end].far;
        const int mates_far = ends[mate].far;
        const int64_t room = graph.capacity - loads[end] - loads[mate];
        for (uint32_t ranks = partners(far).ranks; ranks; ranks = without_lowest_bit(ranks)) {
            const int partner = graph.nearest(far)[lowest_bit(ranks)];
            if ((loads[partner] <= room) & (partner != mate) & (partner != mates_far)) return partner;
        }
        return NO_STOP;
    }

    void merge(Pair pair) {
        const auto [a, b] = pair;
        // Forward, the merged route runs first, …, a, b, …, last.
        const int first = ends[a].far;
        const int last = ends[b].far;
        const float forward = through(a, b);
        const float backward = through(b, a);
        const int64_t load = loads[a] + loads[b];

        End both{};
        both.tip = graph.radius[ends[a].tip] >= graph.radius[ends[b].tip] ? ends[a].tip : ends[b].tip;
        both.stops = ends[a].stops + ends[b].stops;
        both.cost = std::min(forward, backward);

        End at_first = both;
        at_first.far = last;
        at_first.inner = first == a ? b : ends[first].inner;
        at_first.arrive = backward - graph.homeward[first];
        at_first.leave = forward - graph.outward[first];

        End at_last = both;
        at_last.far = first;
        at_last.inner = last == b ? a : ends[last].inner;
        at_last.arrive = forward - graph.homeward[last];
        at_last.leave = backward - graph.outward[last];

        ends[first] = at_first;
        ends[last] = at_last;
        // In this order, since the one stop of a route stays an end.
        loads[a] = CLOSED;
        loads[b] = CLOSED;
        loads[first] = load;
        loads[last] = load;
        link(a, b);
        link(b, a);
        ++merges;
        ++era;
    }

    // The plan's length, with each route driven the better way round.
    double length() const {
        double total = 0;
        for (int place = 1; place < graph.places; ++place) {
            const bool is_first_end = loads[place] != CLOSED && place <= ends[place].far;
            if (is_first_end) total += route_length(place);
        }
        return total;
    }

private:
    int next_edge = 0;       // edges before it have been merged or passed over
    std::vector<int> links;  // [places, 2], the places on either side of each stop
    int64_t era = 0;         // rises with each change
    mutable std::vector<Partners> known_partners;

    // The round trip that drives a's route to a, and then b's from b.
    float through(int a, int b) const { return ends[a].arrive + graph.leg(a, b) + ends[b].leave; }
    float joined_cost(int a, int b) const { return std::min(through(a, b), through(b, a)); }

    void link(int stop, int beside) {
        const bool has_a_link = links[2 * stop] != DEPOT;
        links[2 * stop + has_a_link] = beside;
    }

    // The place beside `stop` that is not `previous`.
    int place_after(int previous, int stop) const { return links[2 * stop] + links[2 * stop + 1] - previous; }

    double route_length(int first) const {
        double forward = 0;
        double backward = 0;
        int from = DEPOT;
        int to = first;
        while (true) {
            forward += graph.billed(from, to);
            if (graph.has_matrix) backward += graph.billed(to, from);
            if (to == DEPOT) break;
            const int next = place_after(from, to);
            from = to;
            to = next;
        }
        return graph.has_matrix ? std::min(forward, backward) : forward;
    }
};

}  // namespace merge
