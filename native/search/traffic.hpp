// Driving whose pace depends on the time of day, and how its times move with a route's departure.
#pragma once

#include <algorithm>
#include <vector>

#include "search/roads.hpp"

namespace search {

// Seconds, and by how much they grow for each second that the route leaves later.
struct Moving {
    double value = 0;
    double slope = 0;

    Moving operator+(Moving other) const { return {value + other.value, slope + other.slope}; }
    Moving operator-(Moving other) const { return {value - other.value, slope - other.slope}; }
    Moving operator*(double factor) const { return {value * factor, slope * factor}; }
};

// Compares moving times, and keeps track of how much later the route can leave before any answer changes.
// Up to there, everything that was worked out from the answers is linear in the departure.
struct Horizon {
    double distance = ENDLESS;

    bool is_after(Moving one, Moving other, double tolerance = 0) {
        const Moving gap = one - other;
        const bool is_ahead = gap.value > tolerance;
        const bool is_closing = is_ahead ? gap.slope < -LEAST_SLOPE : gap.slope > LEAST_SLOPE;
        if (is_closing) distance = std::min(distance, std::max(0.0, -gap.value / gap.slope));
        return is_ahead;
    }

    Moving later(Moving one, Moving other) { return is_after(one, other) ? one : other; }

private:
    static constexpr double LEAST_SLOPE = 1e-9;
};

// No factor is below 1: the vehicles' speeds are those of the best hour. So a leg's own seconds are a lower bound.
struct Traffic {
    std::vector<double> changes;     // in order of time
    std::vector<double> factors{1};  // before each change, and after the last

    bool is_steady() const { return changes.empty(); }

    size_t period_at(double time) const {
        if (changes.size() > 12) return std::upper_bound(changes.begin(), changes.end(), time) - changes.begin();
        return std::count_if(changes.begin(), changes.end(), [&](double change) { return change <= time; });
    }

    // Drives from `clock` until nothing is `left`, in seconds of the best hour, or until `until`. Returns the time
    // then.
    Moving drive(Moving clock, Moving& left, Moving until, Horizon& horizon) const {
        for (size_t period = period_at(clock.value);; ++period) {
            const Moving change{period < changes.size() ? changes[period] : ENDLESS};
            horizon.is_after(clock, change);
            const bool is_last_period = !horizon.is_after(until, change);
            const Moving limit = is_last_period ? until : change;
            const Moving arrival = clock + left * factors[period];
            if (!horizon.is_after(arrival, limit)) {
                left = {};
                return arrival;
            }
            left = left - (limit - clock) * (1 / factors[period]);
            clock = limit;
            if (is_last_period) return clock;
        }
    }

    // When a drive of so many seconds of the best hour ends.
    double arrival(double start, double seconds) const {
        if (is_steady()) return start + seconds;
        size_t period = period_at(start);
        for (; period < changes.size() && start + seconds * factors[period] > changes[period]; ++period) {
            seconds -= (changes[period] - start) / factors[period];
            start = changes[period];
        }
        return start + seconds * factors[period];
    }

    // The seconds of the best hour that are driven between two times.
    double driven_between(double start, double end) const {
        double seconds = 0;
        size_t period = period_at(start);
        for (; period < changes.size() && changes[period] < end; ++period) {
            seconds += (changes[period] - start) / factors[period];
            start = changes[period];
        }
        return seconds + (end - start) / factors[period];
    }

    // When a drive must begin, to end at this time.
    double latest_start(double arrival, double seconds) const {
        if (is_steady()) return arrival - seconds;
        size_t period = period_at(arrival);
        for (; period > 0 && arrival - seconds * factors[period] < changes[period - 1]; --period) {
            seconds -= (arrival - changes[period - 1]) / factors[period];
            arrival = changes[period - 1];
        }
        return arrival - seconds * factors[period];
    }
};

}  // namespace search
