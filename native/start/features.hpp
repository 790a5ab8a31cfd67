// What the start policy sees of an action. Costs are in the day's spacing, and times in its time for a stop.
#pragma once

#include <array>

namespace search {

// Stored models depend on this order and on each meaning: a change needs a new version of the features.
#define START_FEATURES(FEATURE)                                                                  \
    FEATURE(closes_route)        /* the action is to take no more stops */                       \
    FEATURE(opens_route)         /* the stop would be a new route's first */                     \
    FEATURE(detour)              /* what the stop adds to the route's cost */                    \
    FEATURE(behind_best)         /* by how much the prior prefers another action */              \
    FEATURE(beyond_first_stop)   /* how much farther from the depot it is than the first stop */ \
    FEATURE(remoteness)          /* its round trip over the usual one */                         \
    FEATURE(shorter_leg)         /* to or from its place in the route */                         \
    FEATURE(way_to_first_stop)   /* the leg between the two */                                   \
    FEATURE(comes_first)         /* in the route */                                              \
    FEATURE(comes_last)          /* in the route */                                              \
    FEATURE(isolation)           /* the leg to its nearest neighbour that is not served yet */   \
    FEATURE(unserved_neighbours) /* their share */                                               \
    FEATURE(neighbours_in_route) /* their share */                                               \
    FEATURE(demand)              /* over the usual one */                                        \
    FEATURE(load_share)          /* of the capacity, with the stop */                            \
    FEATURE(room_left)           /* in usual demands, with the stop */                           \
    FEATURE(wait)                /* before the stop */                                           \
    FEATURE(delay)               /* of the next visit */                                         \
    FEATURE(slack)               /* by how much the visit could still be put off */              \
    FEATURE(idle_time)           /* that the route has at this position without the stop */      \
    FEATURE(window_width)        /* as a share of the day's hours */                             \
    FEATURE(time_of_day)         /* the middle of the window, within the day's hours */          \
    FEATURE(rush)                /* how many of the unserved stops are due at that time */       \
    FEATURE(visit)               /* its length */                                                \
    FEATURE(is_tied)             /* not every vehicle may serve it */                            \
    FEATURE(busy_share)          /* of the route's time, or else of its distance */              \
    FEATURE(route_stops)         /* so far */                                                    \
    FEATURE(choices)             /* how many stops near the route still fit */                   \
    FEATURE(progress)            /* the share of the day's stops that are served */              \
    FEATURE(fleet_slack)         /* the spare vehicles over those that the rest would take */    \
    FEATURE(routes_to_go)        /* how many the rest would take */                              \
    FEATURE(depot_distance)      /* the usual round trip */

struct StartFeatures {
#define AS_FIELD(name) float name = 0;
    START_FEATURES(AS_FIELD)
#undef AS_FIELD
};

#define AS_TEXT(name) #name,
inline constexpr std::array START_FEATURE_NAMES{START_FEATURES(AS_TEXT)};
#undef AS_TEXT

}  // namespace search
