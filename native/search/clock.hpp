// Whether a route is on time, with one break and in traffic, in one step for each stop.
//
// The search keeps these times beside the segments, which know neither and so only rule positions out.
#pragma once

#include <algorithm>

#include "search/problem_data.hpp"

namespace search {

// A time for a vehicle whose break is still to come, and one for a vehicle that has it behind it or needs none.
struct TwoTimes {
    double unrested = 0;
    double rested = 0;

    bool operator==(const TwoTimes& other) const { return unrested == other.unrested && rested == other.rested; }
};

class Clock {
public:
    Clock(const VehicleType& vehicle, const Traffic& traffic) : shift(vehicle.shift), traffic(&traffic) {
        if (vehicle.breaks.empty()) return;
        rest = vehicle.breaks[0].windows[0];
        duration = vehicle.breaks[0].duration;
        is_always_taken = vehicle.breaks[0].always;
    }

    // The earliest departures from a time on. One after the break's window needs no break.
    TwoTimes leaving_from(double time) const {
        return {time <= rest.closes ? time : ENDLESS, is_always_taken ? ENDLESS : std::max(time, rest.closes)};
    }

    // The latest arrivals at the route's end, to be there by a time.
    TwoTimes ending_by(double time) const { return {is_always_taken ? -ENDLESS : std::min(time, rest.closes), time}; }

    TwoTimes departures() const { return leaving_from(shift.opens); }
    TwoTimes endings() const { return ending_by(shift.closes); }

    // When the vehicle is free again after a drive and a visit. Endless where it is too late.
    TwoTimes forward(TwoTimes free, double drive, Window window, double visit) const {
        const auto after_visit = [&](double arrival) {
            return arrival <= window.closes + TOLERANCE ? std::max(arrival, window.opens) + visit : ENDLESS;
        };
        const TwoTimes arrivals = arrive(free, drive);
        const double unrested = after_visit(arrivals.unrested);
        return {unrested <= rest.closes + TOLERANCE ? unrested : ENDLESS, after_visit(arrivals.rested)};
    }

    // The latest arrivals at a visit, to drive on and arrive by `latest`. Minus endless where none is early enough.
    TwoTimes backward(TwoTimes latest, double drive, Window window, double visit) const {
        const auto before_visit = [&](double free) {
            const double begins = std::min(free - visit, window.closes);
            return begins >= window.opens - TOLERANCE ? begins : -ENDLESS;
        };
        const double unrested =
            std::max(traffic->latest_start(latest.unrested, drive), latest_with_break(latest.rested, drive));
        return {before_visit(std::min(unrested, rest.closes)),
                before_visit(traffic->latest_start(latest.rested, drive))};
    }

    bool is_in_time(TwoTimes free, double drive, TwoTimes latest) const {
        const TwoTimes arrivals = arrive(free, drive);
        const auto is_by = [](double time, double limit) { return time < ENDLESS && time <= limit + TOLERANCE; };
        return is_by(arrivals.unrested, latest.unrested) || is_by(arrivals.rested, latest.rested);
    }

    // Of the times with which a vehicle reaches its end, the first at which it may stop there.
    double end_of(TwoTimes arrivals) const {
        return std::min(is_always_taken ? ENDLESS : arrivals.unrested, arrivals.rested);
    }

    // Of the latest times at which a vehicle may leave, the last that is open to it.
    double departure_of(TwoTimes latest) const {
        return !is_always_taken && latest.rested >= rest.closes ? latest.rested : latest.unrested;
    }

private:
    static constexpr double TOLERANCE = 5e-8;

    Window shift;
    const Traffic* traffic;
    Window rest{ENDLESS, -ENDLESS};  // with no break, every departure is after its window
    double duration = 0;
    bool is_always_taken = false;

    TwoTimes arrive(TwoTimes free, double drive) const {
        const double rested = traffic->arrival(free.rested, drive);
        if (free.unrested == ENDLESS) return {ENDLESS, rested};
        const double unrested = traffic->arrival(free.unrested, drive);
        const double begins = std::max(free.unrested, rest.opens);
        if (unrested <= begins || traffic->is_steady())
            return {unrested, std::min(rested, std::max(unrested, begins) + duration)};
        return {unrested,
                std::min(rested, traffic->arrival(begins + duration, traffic->driven_between(begins, unrested)))};
    }

    // The vehicle drives until the break may begin.
    double latest_with_break(double arrival, double drive) const {
        const double earliest_end = rest.opens + duration;
        if (!(earliest_end <= arrival + TOLERANCE)) return -ENDLESS;
        const double at_once = traffic->latest_start(arrival, drive) - duration;
        if (at_once >= rest.opens || traffic->is_steady()) return at_once;
        return traffic->latest_start(rest.opens, drive - traffic->driven_between(earliest_end, arrival));
    }
};

}  // namespace search
