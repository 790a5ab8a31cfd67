// The best departure where no formula gives it: in traffic, and on a route that is late whenever it leaves.
//
// A route's cost is linear in its departure up to the horizon of a drive, so only those departures are tried.
#pragma once

#include <algorithm>
#include <optional>

#include "search/drive.hpp"

namespace search {

// The times that overrun least, and then cost least. Without `runs_on`, there are none if all overrun.
inline std::optional<Times> sweep_departures(const ProblemData& data, Drive& drive, const Course& course, Wish wish,
                                             bool runs_on, double tolerance) {
    constexpr double LEAST_STEP = 1e-5;  // it passes a bend that rounding has put just ahead
    constexpr size_t MOST_STEPS = 100'000;
    const VehicleType& vehicle = *course.vehicle;
    const bool seeks_short = wish > Wish::ANY || vehicle.minds_duration;
    std::optional<Times> best;
    double least_overrun = runs_on ? ENDLESS : 0;
    size_t tries_left = std::max<size_t>(2 * vehicle.breaks.size() + 8, MOST_STEPS / course.steps.size());
    for (double departure = course.ready; departure < ENDLESS && tries_left > 0; --tries_left) {
        const bool is_in_time = drive.follow(course, departure, runs_on) && drive.overrun <= least_overrun + tolerance;
        const double excess = drive.times.duration - vehicle.stated_max_duration;
        const double overrun = drive.overrun + (excess > tolerance ? excess : 0);
        if (is_in_time && overrun <= least_overrun + tolerance) {
            const bool is_less_late = !best || overrun < least_overrun - tolerance;
            if (is_less_late || drive.times.are_better_than(*best, vehicle, wish, tolerance)) best = drive.times;
            least_overrun = std::min(least_overrun, overrun);
        }
        if (best && wish == Wish::VALID) break;
        const bool may_gain = is_in_time && seeks_short && (drive.waits || !data.traffic.is_steady());
        const double least_step = std::max(LEAST_STEP, 1e-15 * std::abs(departure));
        const double next_bend = may_gain ? departure + std::max(drive.horizon.distance, least_step) : ENDLESS;
        departure = std::min(next_bend, vehicle.next_break_to_pass(departure, tolerance));
    }
    return best;
}

}  // namespace search
