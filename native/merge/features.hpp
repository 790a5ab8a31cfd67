// What the merge policy sees of a candidate merge: the one table of its features. `merge/describer.hpp` and
// `policies/merge/features.py` both work them out by these names.
//
// A candidate joins the end a, of a route in focus, to the end b of another route. Lengths are in the step's scale,
// which is the mean length of its candidates, and loads are shares of the capacity. Most are squashed into (-1, 1).
//
//   radius      a stop's distance from the depot
//   far end     a route's other end
//   tip         its stop with the largest radius
//   mate        the end that a route's end would be joined to
//   rival       the nearest other end that it could be joined to instead
//   follower    the nearest end that its far end could be joined to afterwards
//   on the way  the part of a leg that a passing van would drive anyway; see `merge/passing.hpp`
#pragma once

#include <array>
#include <cstddef>

#include "common/simd.hpp"

namespace merge {

// Stored models depend on the order and on each meaning: a change needs a new version in `policies/registry.py`.
#define MERGE_CANDIDATE_FEATURES(FEATURE)                                                          \
    FEATURE(lead)               /* its prior less that of the focus */                             \
    FEATURE(length)             /* of the leg between a and b, less what is on the way */          \
    FEATURE(is_focus)           /* it is the focus itself */                                       \
    FEATURE(uses_focus_end)     /* a is an end of the focus, and not a far end */                  \
    FEATURE(joins_focus_routes) /* b too is on a route in focus */                                 \
    FEATURE(keeps_focus)        /* the focus could still be merged afterwards */                   \
    FEATURE(focus_load)         /* of the two routes in focus together */                          \
    FEATURE(focus_length)       /* of the focus's leg */                                           \
    FEATURE(room_in_stops)      /* left on the merged route, in mean demands */                    \
    FEATURE(room)               /* left on the merged route */                                     \
    FEATURE(a_beyond_b)         /* the radius of a less that of b */                               \
    FEATURE(radius)             /* of a */                                                         \
    FEATURE(remoteness)         /* the radius of a over the day's mean radius */                   \
    FEATURE(far_gap)            /* between the two far ends */                                     \
    FEATURE(far_angle)          /* that gap over their mean radius */                              \
    FEATURE(tip_gap)            /* between the two tips */                                         \
    FEATURE(tip_angle)          /* that gap over their mean radius */                              \
    FEATURE(winding)            /* the merged route's length over a round trip to its tip */       \
    FEATURE(reversal)           /* what is lost by driving a route against its better direction */ \
    FEATURE(progress)           /* the merges so far, over the places */

// They are the same at every step, and `policies/merge/graph.py` works them out for both decoders.
#define MERGE_DAY_FEATURES(FEATURE)                                                 \
    FEATURE(mean_demand)   /* as a share of the capacity */                         \
    FEATURE(demand_level)  /* the same, on a scale that tells small shares apart */ \
    FEATURE(demand_spread) /* how much the demands vary */                          \
    FEATURE(least_demand)  /* over the mean */                                      \
    FEATURE(spare_room)    /* with the fewest vehicles that could carry all */      \
    FEATURE(stops)         /* their number */

// They come twice: for the route of a, named with "a_", and then for the route of b, with "b_".
#define MERGE_ROUTE_FEATURES(FEATURE)                                                                       \
    FEATURE(load)                /* of the route */                                                         \
    FEATURE(fewness)             /* one over its number of stops */                                         \
    FEATURE(inner_length)        /* its length without the legs at the depot */                             \
    FEATURE(end_beyond_far)      /* the radius of the end less that of the far end */                       \
    FEATURE(tip_beyond_end)      /* the radius of the tip less that of the end */                           \
    FEATURE(spacing)             /* of the stops around the end */                                          \
    FEATURE(opening)             /* the gap between the end and the far end */                              \
    FEATURE(far_detour)          /* how much farther the mate is from the far end than from the end */      \
    FEATURE(last_leg)            /* from the stop before the end to the end */                              \
    FEATURE(straightness)        /* how nearly the new leg goes on in that leg's direction */               \
    FEATURE(rival_detour)        /* how much farther the rival is from the end than the mate is */          \
    FEATURE(rival_to_mate)       /* how much farther the rival is from the mate than the end is */          \
    FEATURE(rival_beyond_end)    /* the radius of the rival less that of the end */                         \
    FEATURE(rival_load)          /* of its route */                                                         \
    FEATURE(rival_regret)        /* how much farther the rival must go for another partner than this end */ \
    FEATURE(second_rival_detour) /* as `rival_detour`, for the next nearest */                              \
    FEATURE(follower_leg)        /* from the far end to the follower */                                     \
    FEATURE(follower_beyond_far) /* the radius of the follower less that of the far end */                  \
    FEATURE(follower_load)       /* of its route, over the room left on the merged one */

// The network does not read these lengths. Each of its outputs multiplies one, and the sum is added to the first.
#define MERGE_TERMS(TERM)                                               \
    TERM(lead)       /* the candidate's prior less that of the focus */ \
    TERM(length)     /* as the feature */                               \
    TERM(scale)      /* the unit itself, so 1 */                        \
    TERM(stop_worth) /* a mean demand's share of the way from the depot to the focus */

struct DaySummary {
#define AS_FIELD(name) float name;
    MERGE_DAY_FEATURES(AS_FIELD)
#undef AS_FIELD
};

// From here on, each field holds one candidate in each lane.
#define AS_FIELD(name) Lanes name;
struct DayFeatures {
    MERGE_DAY_FEATURES(AS_FIELD)
};

struct RouteFeatures {
    MERGE_ROUTE_FEATURES(AS_FIELD)
};

struct Features {
    MERGE_CANDIDATE_FEATURES(AS_FIELD)
    DayFeatures day;
    RouteFeatures a;
    RouteFeatures b;
};

struct Terms {
    MERGE_TERMS(AS_FIELD)
};
#undef AS_FIELD

#define AS_TEXT(name) #name,
#define AS_TEXT_OF_A(name) "a_" #name,
#define AS_TEXT_OF_B(name) "b_" #name,
// clang-format off
inline constexpr std::array FEATURE_NAMES{
    MERGE_CANDIDATE_FEATURES(AS_TEXT)
    MERGE_DAY_FEATURES(AS_TEXT)
    MERGE_ROUTE_FEATURES(AS_TEXT_OF_A)
    MERGE_ROUTE_FEATURES(AS_TEXT_OF_B)
};
// clang-format on
inline constexpr std::array DAY_FEATURE_NAMES{MERGE_DAY_FEATURES(AS_TEXT)};
inline constexpr std::array TERM_NAMES{MERGE_TERMS(AS_TEXT)};
#undef AS_TEXT
#undef AS_TEXT_OF_A
#undef AS_TEXT_OF_B

constexpr int FEATURE_COUNT = FEATURE_NAMES.size();
constexpr int TERM_COUNT = TERM_NAMES.size();

// The network and Python read them by position.
static_assert(sizeof(Features) == FEATURE_COUNT * sizeof(Lanes));
static_assert(sizeof(Terms) == TERM_COUNT * sizeof(Lanes));
inline const Lanes* in_order(const Features& features) {
    return reinterpret_cast<const Lanes*>(&features);
}
inline const Lanes* in_order(const Terms& terms) {
    return reinterpret_cast<const Lanes*>(&terms);
}

}  // namespace merge
