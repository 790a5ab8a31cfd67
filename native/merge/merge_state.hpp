// The state of the merge process: a set of routes, known by their ends. `policies/merge/state.py` is its twin.
#pragma once

#include <algorithm>
#include <vector>

#include "merge/graph.hpp"

constexpr int64_t CLOSED = INT64_MAX;  // the load at a place that is no route's end, which nothing fits beside
constexpr float ROUNDING = 1e-6f;      // a saving this far below zero is zero
constexpr int LEFTOVER_WINDOW = 64;
constexpr int LOOK_AHEAD = 20;  // neighbours searched for an end's other options

// A view of `wellworn.policies.merge.graph.MergeGraph`.
struct MergeGraph : Graph {
    int edge_count;
    const int32_t* edges;
    const float* summary;
};

// A route, as seen from one of its ends.
struct End {
    int other, inner, tip, stops;  // the far end, the next stop inwards, and the stop farthest from the depot
    float arrive, leave, cost;  // depot → far end → here; here → far end → depot; the round trip, the better way round
};

struct Pair {
    int a, b;
};

// The ends among an end's first LOOK_AHEAD neighbours that it could be merged with.
struct Partners {
    int64_t era;     // the state that they are of
    uint32_t ranks;  // a bit for each, by its rank as a neighbour
    int nearest[3];  // 0 where there are no more

    int first_but(int skip) const { return nearest[nearest[0] == skip]; }
    int second_but(int skip) const { return nearest[1 + ((nearest[0] == skip) | (nearest[1] == skip))]; }
};

class MergeState {
public:
    const MergeGraph& graph;
    std::vector<End> ends;
    std::vector<int64_t> loads;
    int merges = 0;

    explicit MergeState(const MergeGraph& graph)
        : graph(graph), ends(graph.places), loads(graph.places), known(graph.places) {
        reset();
    }

    void reset() {
        for (int i = 0; i < graph.places; ++i) {
            ends[i] = {i, i, i, 1, graph.outward[i], graph.homeward[i], graph.outward[i] + graph.homeward[i]};
            loads[i] = graph.demands[i];
        }
        loads[0] = CLOSED;
        merges = cursor = 0;
        ++era;
        links.assign(2 * graph.places, 0);
    }

    int32_t action(Pair pair) const { return std::min(pair.a, pair.b) * graph.places + std::max(pair.a, pair.b); }

    bool fits(int a, int b) const { return (loads[b] <= graph.capacity - loads[a]) & (ends[a].other != b); }

    float saving(int a, int b) const {
        if (!graph.dense) return graph.radius[a] + graph.radius[b] - graph.straight(a, b);
        return ends[a].cost + ends[b].cost - joined_cost(a, b);
    }

    // What the merge loses because it turns a route against its better direction.
    float reversal(int a, int b) const {
        if (!graph.dense) return 0;
        return std::max(graph.homeward[a] + graph.outward[b] - graph.leg(a, b),
                        graph.homeward[b] + graph.outward[a] - graph.leg(b, a)) -
               saving(a, b);
    }

    bool pays(int a, int b) const {
        return !graph.dense ||
               (saving(a, b) >= -ROUNDING && reversal(a, b) <= graph.span(a, b) + graph.spacing[a] + ROUNDING);
    }

    // Moves on to the best edge that can still be merged. False when there is none.
    bool find_focus(Pair& focus) {
        for (; cursor < graph.edge_count; ++cursor) {
            const int a = graph.edges[2 * cursor], b = graph.edges[2 * cursor + 1];
            if (fits(a, b) && pays(a, b)) return focus = {a, b}, true;
        }
        return false;
    }

    // Up to `count` of the nearest ends that `end` could be merged with, but for `skip`.
    int nearest_ends(int end, int skip, int count, int* found) const {
        const int32_t* nearest = graph.nearest(end);
        int n = 0;
        for (uint32_t ranks = partners(end).ranks; ranks && n < count; ranks &= ranks - 1)
            n += (found[n] = nearest[__builtin_ctz(ranks)]) != skip;
        for (int k = LOOK_AHEAD; k < graph.width && n < count; ++k)
            n += fits(end, found[n] = nearest[k]) & (nearest[k] != skip);
        return n;
    }

    // A step asks about each of a few ends many times, so the answer is kept until the next merge.
    const Partners& partners(int end) const {
        Partners& found = known[end];
        if (found.era == era) return found;
        const int32_t* nearest = graph.nearest(end);
        const int64_t room = graph.capacity - loads[end];
        const int far = ends[end].other;
        uint32_t ranks = 0;
        for (int k = std::min(LOOK_AHEAD, graph.width); k--;)
            ranks = 2 * ranks + ((loads[nearest[k]] <= room) & (nearest[k] != far));
        found.era = era, found.ranks = ranks;
        for (int& partner : found.nearest) {
            partner = nearest[ranks ? __builtin_ctz(ranks) : 0] * (ranks != 0);
            ranks &= ranks - 1;
        }
        return found;
    }

    // The nearest end that the far end of `end` could be merged with, once `end` has been merged with `mate`; or 0.
    int follower(int end, int mate) const {
        const int far = ends[end].other, mates_far = ends[mate].other;
        const int64_t room = graph.capacity - loads[end] - loads[mate];
        for (uint32_t ranks = partners(far).ranks; ranks; ranks &= ranks - 1) {
            const int next = graph.nearest(far)[__builtin_ctz(ranks)];
            if ((loads[next] <= room) & (next != mate) & (next != mates_far)) return next;
        }
        return 0;
    }

    void merge(Pair pair) {
        const auto [a, b] = pair;
        const End from = ends[a], to = ends[b];
        const int64_t load = loads[a] + loads[b];
        const float cost = joined_cost(a, b), there = graph.leg(a, b), back = graph.leg(b, a);
        const float forward = from.arrive + there + to.leave, backward = to.arrive + back + from.leave;
        const int tip = graph.radius[from.tip] >= graph.radius[to.tip] ? from.tip : to.tip,
                  stops = from.stops + to.stops;
        const int first = from.other, last = to.other;
        ends[first] = {last,  first == a ? b : ends[first].inner, tip,
                       stops, backward - graph.homeward[first],   forward - graph.outward[first],
                       cost};
        ends[last] = {first, last == b ? a : ends[last].inner, tip,
                      stops, forward - graph.homeward[last],   backward - graph.outward[last],
                      cost};
        loads[a] = loads[b] = CLOSED;
        loads[first] = loads[last] = load;
        links[2 * a + (links[2 * a] != 0)] = b;
        links[2 * b + (links[2 * b] != 0)] = a;
        ++merges, ++era;
    }

    // Plain savings on the routes that have no neighbour left. Each round pairs a route with the next few only.
    void merge_leftovers(int32_t* decisions) {
        struct Option {
            float saving;
            Pair pair;
        };
        for (int before = -1; before != merges;) {
            before = merges;
            const std::vector<int> firsts = first_ends();
            std::vector<Option> options;
            for (size_t p = 0; p < firsts.size(); ++p)
                for (size_t q = p + 1; q < std::min(firsts.size(), p + 1 + LEFTOVER_WINDOW); ++q)
                    if (fits(firsts[p], firsts[q]))
                        for (int a : {firsts[p], ends[firsts[p]].other})
                            for (int b : {firsts[q], ends[firsts[q]].other}) options.push_back({saving(a, b), {a, b}});
            std::stable_sort(options.begin(), options.end(), [](auto& x, auto& y) { return x.saving > y.saving; });
            for (const auto& [unused, pair] : options)
                if (fits(pair.a, pair.b) && (graph.tour || saving(pair.a, pair.b) >= -ROUNDING)) {
                    decisions[merges] = action(pair);
                    merge(pair);
                }
        }
    }

    // The plan's length, with each route driven the better way round.
    double length() const {
        double total = 0;
        for (int first = 1; first < graph.places; ++first) {
            if (loads[first] == CLOSED || ends[first].other < first) continue;
            double forward = 0, backward = 0;
            for (int from = 0, to = first;;) {
                forward += graph.billed(from, to);
                if (graph.dense) backward += graph.billed(to, from);
                if (to == 0) break;
                const int next = links[2 * to] ^ links[2 * to + 1] ^ from;
                from = to, to = next;
            }
            total += graph.dense ? std::min(forward, backward) : forward;
        }
        return total;
    }

private:
    int cursor = 0;          // edges before it have been merged or passed over
    std::vector<int> links;  // each stop's two neighbours in its route; 0 is the depot
    int64_t era = 0;         // rises with each change
    mutable std::vector<Partners> known;

    float joined_cost(int a, int b) const {
        return std::min(ends[a].arrive + graph.leg(a, b) + ends[b].leave,
                        ends[b].arrive + graph.leg(b, a) + ends[a].leave);
    }

    // One end of each route that has room for the lightest, the farthest routes first.
    std::vector<int> first_ends() const {
        const int64_t lightest = *std::min_element(loads.begin(), loads.end());
        std::vector<int> firsts;
        for (int i = 1; i < graph.places; ++i)
            if (loads[i] <= graph.capacity - lightest && i <= ends[i].other) firsts.push_back(i);
        std::stable_sort(firsts.begin(), firsts.end(),
                         [&](int i, int j) { return graph.radius[ends[i].tip] > graph.radius[ends[j].tip]; });
        return firsts;
    }
};
