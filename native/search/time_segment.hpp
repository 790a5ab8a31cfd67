// The search's one piece of window arithmetic.
#pragma once

#include <algorithm>

#include "search/roads.hpp"

namespace search {

// Times at which something may start, both included.
struct Window {
    double opens = -ENDLESS;
    double closes = ENDLESS;
};

// A run of visits, summed up. Begun at a time up to `latest_start`, it ends at max(that time + `busy`, `earliest_end`).
struct TimeSegment {
    double busy = 0;                 // seconds of driving and visiting, without waiting
    double earliest_end = -ENDLESS;  // however early it begins
    double latest_start = ENDLESS;   // any later, and a window is missed

    static TimeSegment visit(Window window, double seconds) { return {seconds, window.opens + seconds, window.closes}; }

    // By how much this run, begun as early as it can be, comes too late for `next`. Not positive if it is on time.
    double lateness_for(double drive, const TimeSegment& next) const {
        return earliest_end + drive - next.latest_start;
    }

    // This run, a drive, and `next`. The result means something only if the lateness for `next` is not positive.
    TimeSegment then(double drive, const TimeSegment& next) const {
        const double end_without_more_waiting = earliest_end + drive + next.busy;
        const double start_to_reach_next = next.latest_start - drive - busy;
        return {busy + drive + next.busy, std::max(end_without_more_waiting, next.earliest_end),
                std::min(latest_start, start_to_reach_next)};
    }

    // With the waiting that no choice of start avoids.
    double shortest_duration() const { return std::max(busy, earliest_end - latest_start); }

    // The earliest start from which there is no waiting.
    double start_without_waiting() const { return earliest_end - busy; }
};

}  // namespace search
