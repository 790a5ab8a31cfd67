// Works out the features that `merge/features.hpp` lists and explains. `policies/merge/features.py` is its twin.
#pragma once

#include <algorithm>

#include "common/simd.hpp"
#include "merge/candidates.hpp"
#include "merge/features.hpp"
#include "merge/places.hpp"
#include "merge/state.hpp"

namespace merge {

constexpr float TINY = 1e-7F;   // keeps a divisor above zero
constexpr float MOST_LEAD = 8;  // in either direction
constexpr float MOST_STOP_WORTH = 4;

// What the policy sees at one step.
struct Observation {
    Candidates candidates;
    Features features;
    Terms terms;
};

// One of the two routes of each candidate.
struct Side {
    Places end;
    Places far;
    Places inner;
    Places tip;
    Lanes load;  // as a share of the capacity
    Lanes cost;

    Side(const State& state, const int* ends)
        : end(state.graph, [&](int lane) { return ends[lane]; }),
          far(state.graph, [&](int lane) { return state.ends[ends[lane]].far; }),
          inner(state.graph, [&](int lane) { return state.ends[ends[lane]].inner; }),
          tip(state.graph, [&](int lane) { return state.ends[ends[lane]].tip; }),
          load(each_lane([&](int lane) { return state.loads[ends[lane]]; }) / float(state.graph.capacity)),
          cost(each_lane([&](int lane) { return state.ends[ends[lane]].cost; })) {}
};

// What else the route on one side of each candidate could be merged with. NO_STOP where there is nothing.
struct Alternatives {
    int rival[LANES] = {};
    int second_rival[LANES] = {};
    int fallback[LANES] = {};  // the rival's nearest partner, other than this end
    int follower[LANES] = {};

    Alternatives(const State& state, int count, const Side& own, const Side& mate) {
        for (int lane = 0; lane < count; ++lane) {
            const int end = own.end.id[lane];
            const int mates_end = mate.end.id[lane];
            const Partners& partners = state.partners(end);
            rival[lane] = partners.first_but(mates_end);
            second_rival[lane] = partners.second_but(mates_end);
            fallback[lane] = state.partners(rival[lane]).first_but(end);  // NO_STOP has no partners.
            follower[lane] = state.follower(end, mates_end);
        }
    }
};

class Describer {
public:
    Describer(const State& state, const Candidates& candidates)
        : state(state),
          graph(state.graph),
          candidates(candidates),
          a(state, candidates.a),
          b(state, candidates.b),
          leg(span(graph, a.end, b.end)),
          length(leg - each_lane([&](int lane) { return candidates.on_the_way[lane]; })),
          room(lanes_max(1.0F - a.load - b.load, Lanes{})),
          per_scale(1 / (mean_length() + TINY)) {}

    void describe(float shape, Features& features, Terms& terms) const {
        const Lanes saving = savings();
        const Lanes prior = saving - shape * length;
        const Lanes lead = lanes_clamp((prior - prior[0]) * per_scale, -MOST_LEAD, MOST_LEAD);

        features.lead = squash(lead * 2);
        features.length = in_scale(length);
        features.progress = splat(float(state.merges) / graph.places);
        describe_bearing_on_focus(features);
        describe_merged_route(saving, features);
        describe_day(features.day);
        describe_route(a, b, features.a);
        describe_route(b, a, features.b);

        const float focus_radius = graph.radius[candidates.a[0]];
        terms.lead = lead;
        terms.length = length * per_scale;
        terms.scale = splat(1);
        terms.stop_worth = splat(std::min(MOST_STOP_WORTH, focus_radius * per_scale * graph.summary.mean_demand));
    }

private:
    const State& state;
    const Graph& graph;
    const Candidates& candidates;
    const Side a;
    const Side b;
    const Lanes leg;        // between the two ends
    const Lanes length;     // of that leg, less what a passing van would drive anyway
    const Lanes room;       // the share of the capacity that the merged route leaves free
    const float per_scale;  // one over the step's unit of length

    float mean_length() const {
        float total = 0;
        for (int lane = 0; lane < candidates.count; ++lane) total += length[lane];
        return total / candidates.count;
    }

    Lanes in_scale(Lanes distance) const { return squash(distance * per_scale); }
    Lanes radius(const Places& places) const { return places.of(graph.radius); }

    Lanes savings() const {
        if (!graph.has_matrix) return radius(a.end) + radius(b.end) - leg;
        return each_lane([&](int lane) { return state.saving(candidates.a[lane], candidates.b[lane]); });
    }

    // 0 for NO_STOP.
    Lanes load_of(const Places& ends) const {
        const Lanes loads = each_lane([&](int lane) { return ends.id[lane] ? state.loads[ends.id[lane]] : 0; });
        return loads / float(graph.capacity);
    }

    void describe_bearing_on_focus(Features& features) const {
        const Pair focus = candidates[0];
        const int far_a = state.ends[focus.a].far;
        const int far_b = state.ends[focus.b].far;
        const int64_t focus_room = graph.capacity - state.loads[focus.a] - state.loads[focus.b];
        const auto is_focus_end = [&](int end) { return end == focus.a || end == focus.b; };
        const auto is_on_focus_route = [&](int end) { return is_focus_end(end) || end == far_a || end == far_b; };
        const auto keeps_focus = [&](int lane) {
            const int end = candidates.a[lane];
            const int mate = candidates.b[lane];
            const bool closes_focus_end = is_focus_end(end) && state.ends[end].stops > 1;
            return !closes_focus_end && !is_on_focus_route(mate) && state.loads[mate] <= focus_room;
        };
        features.is_focus = Lanes{1};  // The other lanes are 0.
        features.uses_focus_end = each_lane([&](int lane) { return is_focus_end(candidates.a[lane]); });
        features.joins_focus_routes = each_lane([&](int lane) { return is_on_focus_route(candidates.b[lane]); });
        features.keeps_focus = each_lane(keeps_focus);
        features.focus_load = splat(a.load[0] + b.load[0]);
        features.focus_length = splat(in_scale(length)[0]);
    }

    void describe_merged_route(Lanes saving, Features& features) const {
        const Lanes radius_a = radius(a.end);
        const Lanes tip_radius_a = radius(a.tip);
        const Lanes tip_radius_b = radius(b.tip);
        const Lanes far_gap = span(graph, a.far, b.far);
        const Lanes tip_gap = span(graph, a.tip, b.tip);
        const Lanes merged_cost = a.cost + b.cost - saving;
        const Lanes trip_to_tip = 2 * lanes_max(tip_radius_a, tip_radius_b);
        const Lanes reversal =
            each_lane([&](int lane) { return state.reversal(candidates.a[lane], candidates.b[lane]); });

        features.room_in_stops = squash(room / (graph.summary.mean_demand + 1e-3F));
        features.room = squash(room * 8);
        features.a_beyond_b = in_scale(radius_a - radius(b.end));
        features.radius = squash(radius_a * (per_scale / 4));
        features.remoteness = squash(radius_a);
        features.far_gap = in_scale(far_gap);
        features.far_angle = squash(2 * far_gap / (radius(a.far) + radius(b.far) + TINY));
        features.tip_gap = squash(tip_gap * (per_scale / 2));
        features.tip_angle = squash(2 * tip_gap / (tip_radius_a + tip_radius_b + TINY));
        features.winding = squash(merged_cost / (trip_to_tip + TINY) - 1.0F);
        features.reversal = in_scale(reversal);
    }

    void describe_day(DayFeatures& features) const {
#define IN_EVERY_LANE(name) features.name = splat(graph.summary.name);
        MERGE_DAY_FEATURES(IN_EVERY_LANE)
#undef IN_EVERY_LANE
    }

    void describe_route(const Side& own, const Side& mate, RouteFeatures& features) const {
        const Alternatives alternatives(state, candidates.count, own, mate);
        describe_shape(own, mate, features);
        describe_rivals(own, mate, alternatives, features);
        describe_follower(own, alternatives, features);
    }

    void describe_shape(const Side& own, const Side& mate, RouteFeatures& features) const {
        const Lanes end_radius = radius(own.end);
        const Lanes far_radius = radius(own.far);
        const Lanes stops = each_lane([&](int lane) { return state.ends[own.end.id[lane]].stops; });
        const Lanes last_leg = span(graph, own.inner, own.end);
        const Lanes inner_detour = span(graph, own.inner, mate.end) - length;

        features.load = own.load;
        features.fewness = 1.0F / stops;
        features.inner_length = squash((own.cost - end_radius - far_radius) * (per_scale / 4));
        features.end_beyond_far = in_scale(end_radius - far_radius);
        features.tip_beyond_end = in_scale(radius(own.tip) - end_radius);
        features.spacing = in_scale(own.end.of(graph.spacing));
        features.opening = in_scale(span(graph, own.end, own.far));
        features.far_detour = in_scale(span(graph, own.far, mate.end) - length);
        features.last_leg = in_scale(last_leg);
        features.straightness = squash(2 * inner_detour / (last_leg + 0.01F / per_scale));
    }

    // What the end gives up by this merge.
    void describe_rivals(const Side& own, const Side& mate, const Alternatives& alternatives,
                         RouteFeatures& features) const {
        const Places rival(graph, [&](int lane) { return alternatives.rival[lane]; });
        const Places second(graph, [&](int lane) { return alternatives.second_rival[lane]; });
        const Places fallback(graph, [&](int lane) { return alternatives.fallback[lane]; });
        const Lanes to_rival = span(graph, own.end, rival);
        const Lanes regret = fallback.where_found(in_scale(span(graph, rival, fallback) - to_rival), 1);

        features.rival_detour = rival.where_found(in_scale(to_rival - length), 1);
        features.rival_to_mate = rival.where_found(in_scale(span(graph, rival, mate.end) - length), 1);
        features.rival_beyond_end = rival.where_found(in_scale(radius(rival) - radius(own.end)), 0);
        features.rival_load = load_of(rival);
        features.rival_regret = rival.where_found(regret, 0);
        features.second_rival_detour = second.where_found(in_scale(span(graph, own.end, second) - length), 1);
    }

    // How the route could go on afterwards.
    void describe_follower(const Side& own, const Alternatives& alternatives, RouteFeatures& features) const {
        const Places follower(graph, [&](int lane) { return alternatives.follower[lane]; });
        features.follower_leg = follower.where_found(in_scale(span(graph, own.far, follower)), 1);
        features.follower_beyond_far = follower.where_found(in_scale(radius(follower) - radius(own.far)), 0);
        features.follower_load = load_of(follower) / (room + 1e-3F);
    }
};

// Rollouts and teacher forcing share this one compiled body, so that both see the same candidates to the last bit.
VECTORISED static void observe(const State& state, const PassingEnds& passing, Pair focus, float shape,
                               Observation& seen) {
    choose_candidates(state, passing, focus, shape, seen.candidates);
    if (seen.candidates.count == 1) {  // There is nothing to choose.
        seen.features = Features{};
        seen.terms = Terms{};
        return;
    }
    Describer(state, seen.candidates).describe(shape, seen.features, seen.terms);
}

}  // namespace merge
