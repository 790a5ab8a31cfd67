// One decision step of the merge process: its candidate merges and their features, a candidate to a lane.
// `policies/merge/features.py` is its twin. A change here is a new feature version in `policies/model.py`.
#pragma once

#include "common/simd.hpp"
#include "merge/merge_state.hpp"

constexpr int PER_END = 5;  // merges proposed by each end of the two routes in focus
constexpr int SUMMARY = 6;  // features of the whole instance
constexpr int FEATURES = 64, TERMS = 4;
constexpr float TINY = 1e-7f;

struct Step {
    int count;
    int a[LANES], b[LANES];          // a is an end of a route in focus; lanes past `count` repeat the focus
    Lanes values[FEATURES + TERMS];  // the features, then the lengths that the network's outputs multiply
};

// The focus, then the best by the prior of the merges that its two routes could make instead.
inline void choose_candidates(const MergeState& state, Pair focus, float shape, Step& step) {
    const MergeGraph& graph = state.graph;
    const int sides[4] = {focus.a, focus.b, state.ends[focus.a].other, state.ends[focus.b].other};
    float priors[LANES];
    std::fill_n(step.a, LANES, focus.a);
    std::fill_n(step.b, LANES, focus.b);
    step.count = 1;
    for (int side = 0; side < 4; ++side) {
        const int a = sides[side];
        if (side >= 2 && a == sides[side - 2]) continue;
        int found[PER_END];
        const int n = state.nearest_ends(a, side < 2 ? sides[1 - side] : 0, PER_END, found);
        for (int k = 0; k < n; ++k) {
            const int b = found[k];
            // A merge of the two routes in focus is proposed by the first of them alone.
            if ((side % 2 && (b == sides[0] || b == sides[2])) || !state.pays(a, b)) continue;
            const float prior = state.saving(a, b) - shape * graph.span(a, b);
            if (step.count == LANES && prior <= priors[LANES - 1]) continue;
            int lane = step.count < LANES ? step.count++ : LANES - 1;
            for (; lane > 1 && priors[lane - 1] < prior; --lane)
                priors[lane] = priors[lane - 1], step.a[lane] = step.a[lane - 1], step.b[lane] = step.b[lane - 1];
            priors[lane] = prior, step.a[lane] = a, step.b[lane] = b;
        }
    }
}

// One place in each lane.
struct Places {
    int id[LANES];
    Lanes x, y, z;

    template <typename Place>
    Places(const MergeGraph& graph, Place place) {
        for (int lane = 0; lane < LANES; ++lane) id[lane] = place(lane);
        if (graph.dense) {
            x = y = z = Lanes{};
            return;
        }
        x = each_lane([&](int lane) { return graph.points[3 * id[lane]]; });
        y = each_lane([&](int lane) { return graph.points[3 * id[lane] + 1]; });
        z = each_lane([&](int lane) { return graph.points[3 * id[lane] + 2]; });
    }

    Lanes of(const float* table) const {
        return each_lane([&](int lane) { return table[id[lane]]; });
    }

    // `value` where the lane holds a stop, and `otherwise` where it holds none.
    Lanes where_found(Lanes value, float otherwise) const {
        return each_lane([&](int lane) { return id[lane]; }) > 0 ? value : splat(otherwise);
    }
};

inline Lanes span(const MergeGraph& graph, const Places& p, const Places& q) {
    if (graph.dense) return each_lane([&](int lane) { return graph.span(p.id[lane], q.id[lane]); });
    const Lanes x = p.x - q.x, y = p.y - q.y, z = p.z - q.z;
    return lanes_sqrt(x * x + y * y + z * z);
}

// One of the two routes of each candidate.
struct Side {
    Places end, far, inner, tip;
    Lanes load, cost;

    Side(const MergeState& state, const int* ends)
        : end(state.graph, [&](int lane) { return ends[lane]; }),
          far(state.graph, [&](int lane) { return state.ends[ends[lane]].other; }),
          inner(state.graph, [&](int lane) { return state.ends[ends[lane]].inner; }),
          tip(state.graph, [&](int lane) { return state.ends[ends[lane]].tip; }),
          load(each_lane([&](int lane) { return state.loads[ends[lane]]; }) / float(state.graph.capacity)),
          cost(each_lane([&](int lane) { return state.ends[ends[lane]].cost; })) {}
};

// Features of one route: its shape, what its end gives up by this merge, and how it could go on afterwards.
inline Lanes* describe_side(const MergeState& state, int count, const Side& own, const Side& partner, Lanes length,
                            Lanes room, float per_scale, Lanes* out) {
    const MergeGraph& graph = state.graph;
    int rivals[LANES][2] = {}, fallbacks[LANES] = {}, followers[LANES] = {};
    for (int lane = 0; lane < count; ++lane) {
        const int end = own.end.id[lane], mate = partner.end.id[lane];
        const Partners& others = state.partners(end);
        const int rival = rivals[lane][0] = others.first_but(mate);
        rivals[lane][1] = others.second_but(mate);
        fallbacks[lane] = state.partners(rival).first_but(end);  // the depot, which stands for none, has no partners
        followers[lane] = state.follower(end, mate);
    }
    const Places rival(graph, [&](int lane) { return rivals[lane][0]; });
    const Places second(graph, [&](int lane) { return rivals[lane][1]; });
    const Places fallback(graph, [&](int lane) { return fallbacks[lane]; });
    const Places follower(graph, [&](int lane) { return followers[lane]; });
    const auto load_of = [&](const Places& ends) {
        return each_lane([&](int lane) { return ends.id[lane] ? state.loads[ends.id[lane]] : 0; }) /
               float(graph.capacity);
    };
    const Lanes radius = own.end.of(graph.radius), far_radius = own.far.of(graph.radius);
    const Lanes stops = each_lane([&](int lane) { return state.ends[own.end.id[lane]].stops; });
    const Lanes last_leg = span(graph, own.inner, own.end), to_rival = span(graph, own.end, rival);

    *out++ = own.load;
    *out++ = 1.0f / stops;
    *out++ = squash((own.cost - radius - far_radius) * (per_scale / 4));
    *out++ = squash((radius - far_radius) * per_scale);
    *out++ = squash((own.tip.of(graph.radius) - radius) * per_scale);
    *out++ = squash(own.end.of(graph.spacing) * per_scale);
    *out++ = squash(span(graph, own.end, own.far) * per_scale);
    *out++ = squash((span(graph, own.far, partner.end) - length) * per_scale);
    *out++ = squash(last_leg * per_scale);
    *out++ = squash(2 * (span(graph, own.inner, partner.end) - length) / (last_leg + 0.01f / per_scale));
    *out++ = rival.where_found(squash((to_rival - length) * per_scale), 1);
    *out++ = rival.where_found(squash((span(graph, rival, partner.end) - length) * per_scale), 1);
    *out++ = rival.where_found(squash((rival.of(graph.radius) - radius) * per_scale), 0);
    *out++ = load_of(rival);
    *out++ =
        rival.where_found(fallback.where_found(squash((span(graph, rival, fallback) - to_rival) * per_scale), 1), 0);
    *out++ = second.where_found(squash((span(graph, own.end, second) - length) * per_scale), 1);
    *out++ = follower.where_found(squash(span(graph, own.far, follower) * per_scale), 1);
    *out++ = follower.where_found(squash((follower.of(graph.radius) - far_radius) * per_scale), 0);
    *out++ = load_of(follower) / (room + 1e-3f);
    return out;
}

// Rollouts and teacher forcing share this one compiled body, so that both see the same candidates to the last bit.
VECTORISED static void observe(const MergeState& state, Pair focus, float shape, Step& step) {
    choose_candidates(state, focus, shape, step);
    if (step.count == 1) {
        for (Lanes& value : step.values) value = Lanes{};
        return;
    }
    const MergeGraph& graph = state.graph;
    const Side a(state, step.a), b(state, step.b);
    const Lanes length = span(graph, a.end, b.end), radius_a = a.end.of(graph.radius),
                radius_b = b.end.of(graph.radius);
    const Lanes saving = graph.dense ? each_lane([&](int lane) { return state.saving(step.a[lane], step.b[lane]); })
                                     : radius_a + radius_b - length;
    float total = 0;
    for (int lane = 0; lane < step.count; ++lane) total += length[lane];
    const float per_scale = 1 / (total / step.count + TINY), mean_demand = graph.summary[0];
    const Lanes prior = saving - shape * length;
    const Lanes lead = lanes_min(lanes_max((prior - prior[0]) * per_scale, splat(-8)), splat(8));
    const Lanes room = lanes_max(1.0f - a.load - b.load, Lanes{});
    const Lanes tip_a = a.tip.of(graph.radius), tip_b = b.tip.of(graph.radius);
    const Lanes tips = span(graph, a.tip, b.tip), fars = span(graph, a.far, b.far);
    const int far_a = state.ends[focus.a].other, far_b = state.ends[focus.b].other;
    const auto in_focus = [&](int end) { return end == focus.a || end == focus.b || end == far_a || end == far_b; };

    Lanes* out = step.values;
    *out++ = squash(lead * 2);
    *out++ = squash(length * per_scale);
    *out++ = Lanes{1};
    *out++ = each_lane([&](int lane) { return step.a[lane] == focus.a || step.a[lane] == focus.b; });
    *out++ = each_lane([&](int lane) { return in_focus(step.b[lane]); });
    *out++ = each_lane([&](int lane) {  // whether the focus could still be merged afterwards
        const int end = step.a[lane], mate = step.b[lane];
        const bool closes = (end == focus.a || end == focus.b) && state.ends[end].stops > 1;
        return !closes && !in_focus(mate) &&
               state.loads[mate] <= graph.capacity - state.loads[focus.a] - state.loads[focus.b];
    });
    *out++ = splat(a.load[0] + b.load[0]);
    *out++ = splat(squash(length * per_scale)[0]);
    *out++ = squash(room / (mean_demand + 1e-3f));
    *out++ = squash(room * 8);
    *out++ = squash((radius_a - radius_b) * per_scale);
    *out++ = squash(radius_a * (per_scale / 4));
    *out++ = squash(radius_a);
    *out++ = squash(fars * per_scale);
    *out++ = squash(2 * fars / (a.far.of(graph.radius) + b.far.of(graph.radius) + TINY));
    *out++ = squash(tips * (per_scale / 2));
    *out++ = squash(2 * tips / (tip_a + tip_b + TINY));
    *out++ = squash((a.cost + b.cost - saving) / (2 * lanes_max(tip_a, tip_b) + TINY) - 1.0f);
    *out++ = squash(each_lane([&](int lane) { return state.reversal(step.a[lane], step.b[lane]); }) * per_scale);
    *out++ = splat(float(state.merges) / graph.places);
    for (int k = 0; k < SUMMARY; ++k) *out++ = splat(graph.summary[k]);
    out = describe_side(state, step.count, a, b, length, room, per_scale, out);
    out = describe_side(state, step.count, b, a, length, room, per_scale, out);

    *out++ = lead;
    *out++ = length * per_scale;
    *out++ = splat(1);
    *out++ = splat(std::min(4.0f, radius_a[0] * per_scale * mean_demand));
}
