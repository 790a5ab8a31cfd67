// Follows a route from one departure, through traffic, and does everything as early as it can.
//
// Each way of placing the breaks up to some stop is a run. A run is dropped when another with as many breaks behind it
// is as good in every respect.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "search/cargo.hpp"
#include "search/course.hpp"
#include "search/traffic.hpp"

namespace search {

class Drive {
public:
    // Of the best run.
    Times times;
    double overrun = 0;  // seconds past the closing of windows, breaks and the shift, summed
    bool waits = false;  // a later departure would not make it end as much later
    Horizon horizon;

    Drive(const ProblemData& data, const Cargo& cargo, double tolerance)
        : data(data), cargo(cargo), tolerance(tolerance) {}

    // With `runs_on`, the clock runs on after a window is missed. Otherwise it is false then.
    bool follow(const Course& route, double departure, bool runs_on) {
        course = &route;
        vehicle = route.vehicle;
        may_overrun = runs_on;
        horizon = {};
        Run first;
        first.free = {departure, 1};
        first.breaks = vehicle->breaks_before(departure, tolerance);
        runs.assign(1, first);
        frontier.assign(1, 0);
        for (position = 0; position < route.steps.size() && !frontier.empty(); ++position) {
            reached.clear();
            for (int run : frontier) branch_from(run);
            std::swap(frontier, reached);
        }
        if (frontier.empty()) return false;
        choose_ending();
        return true;
    }

    // Of the best run. What it misses is added to `violations`.
    Schedule schedule(std::vector<Violation>& violations) {
        std::vector<Run> path(course->steps.size() + 1);
        for (int step = int(path.size()) - 1, run = best; step >= 0; --step, run = runs[run].parent) {
            path[step] = runs[run];
        }
        Schedule result{times.departure, times.duration, {}, {}, {}, {}, {}};
        for (position = 0; position + 1 < path.size(); ++position)
            record_step(path[position], path[position + 1], result);

        const double rounding = tolerance + 4e-16 * double(path.size()) * std::abs(path.back().free.value);
        const auto note = [&](Fault fault, int number, double past_limit, double amount) {
            if (past_limit > rounding) violations.push_back({fault, number, amount});
        };
        for (size_t visit = 0; visit < result.late.size(); ++visit) {
            const double past_limit =
                result.service_starts[visit] - data.stops[course->steps[visit].stop].window.closes;
            note(Fault::TIME_WINDOW, int(visit), past_limit, result.late[visit]);
            if (result.late[visit] <= rounding) result.late[visit] = 0;
        }
        for (const TakenBreak& taken : result.breaks) {
            const double late = taken.start - vehicle->breaks[taken.number].closes();
            note(Fault::BREAK, taken.number, late, late);
        }
        const double overtime = path.back().free.value - vehicle->shift.closes;
        note(Fault::SHIFT, NONE, overtime, overtime);
        const double excess = times.duration - vehicle->stated_max_duration;
        note(Fault::MAX_DURATION, NONE, excess, excess);
        return result;
    }

private:
    static constexpr int MOST_RUNS = 8;  // for one position and one number of breaks

    // Up to the end of a visit, or of the route.
    struct Run {
        Moving free;
        Moving overrun;
        Moving lateness_cost;
        double begins = 0;  // its last visit
        int breaks = 0;
        int parent = NONE;
    };

    // A leg that has been begun.
    struct Way {
        enum Part { TO_DEPOT, RELOADING, ONWARD, PARTS };
        std::array<Moving, PARTS> left;
        int part = ONWARD;
        Moving clock;
        Moving overrun;
        double idle = 0;          // waiting for a break to open, with no more of the leg to go
        Moving rested{-ENDLESS};  // when its last break has ended
        double resting = 0;
        double loaded = 0;  // when the reloading has ended
    };

    const ProblemData& data;
    const Cargo& cargo;
    const double tolerance;
    const Course* course = nullptr;
    const VehicleType* vehicle = nullptr;
    bool may_overrun = false;
    size_t position = 0;
    int best = NONE;
    std::vector<Run> runs;
    std::vector<int> frontier;
    std::vector<int> reached;

    const Step& step() const { return course->steps[position]; }

    Way set_out(const Run& run) const {
        Way way;
        way.clock = run.free;
        way.overrun = run.overrun;
        way.left[Way::ONWARD] = {step().reloads ? step().outward : step().seconds};
        if (!step().reloads) return way;
        way.part = Way::TO_DEPOT;
        way.left[Way::TO_DEPOT] = {step().seconds - vehicle->reload_time - step().outward};
        way.left[Way::RELOADING] = {vehicle->reload_time};
        return way;
    }

    void go_on(Way& way, Moving until) {
        static const Traffic STANDING;
        for (; way.part < Way::PARTS; ++way.part) {
            const Traffic& pace = way.part == Way::RELOADING ? STANDING : data.traffic;
            way.clock = pace.drive(way.clock, way.left[way.part], until, horizon);
            if (way.left[way.part].value != 0) return;
            if (way.part == Way::RELOADING) way.loaded = way.clock.value;
        }
    }

    // The first time in one of these windows, or else the time itself, which then adds to `overrun`.
    template <class Windows>
    Moving first_start(const Windows& windows, Moving clock, Moving& overrun) {
        for (const Window& window : windows) {
            if (!horizon.is_after(clock, {window.closes}, tolerance)) return horizon.later(clock, {window.opens});
        }
        overrun = overrun + clock - Moving{windows.back().closes};
        return clock;
    }

    // The vehicle goes on until the break may begin. Returns that time.
    double take_break(Way& way, const Break& rest) {
        const Moving begins = first_start(rest.windows, way.clock, way.overrun);
        go_on(way, begins);
        way.idle += begins.value - way.clock.value;
        way.clock = begins + Moving{rest.duration};
        way.rested = way.clock;
        way.resting += rest.duration;
        return begins.value;
    }

    void branch_from(int parent) {
        Way way = set_out(runs[parent]);
        for (int breaks = runs[parent].breaks; arrive(parent, way, breaks); ++breaks) {
            if (breaks == int(vehicle->breaks.size())) return;
            if (!cargo.allows(vehicle->breaks[breaks], position)) return;
            take_break(way, vehicle->breaks[breaks]);
        }
    }

    Moving from_depot(Moving leaves) {
        Moving outward{step().outward};
        return data.traffic.drive(leaves, outward, {ENDLESS}, horizon);
    }

    // The earliest departure with the trip's goods. A vehicle that has waited for them stays until its breaks are over.
    Moving with_goods(const Way& finished) {
        const Moving release{step().release};
        if (step().release == -ENDLESS || !horizon.is_after(finished.rested, release)) return release;
        const Moving after_resting{step().release + finished.resting};
        const Moving held_until = horizon.is_after(finished.rested, after_resting) ? after_resting : finished.rested;
        return horizon.is_after(from_depot(held_until), finished.clock, tolerance) ? finished.rested : release;
    }

    // False if it is too late, as it then is with one more break too.
    bool arrive(int parent, Way way, int breaks) {
        go_on(way, {ENDLESS});
        Moving begins = way.clock;
        if (step().release > -ENDLESS) begins = horizon.later(begins, from_depot(with_goods(way)));
        Run run{{}, way.overrun, runs[parent].lateness_cost, 0, breaks, parent};
        if (step().stop == NONE) {
            first_start(std::array{Window{-ENDLESS, vehicle->shift.closes}}, begins, run.overrun);
        } else {
            const Stop& stop = data.stops[step().stop];
            begins = stop.windows.empty() ? first_start(std::array{stop.window}, begins, run.overrun)
                                          : first_start(stop.windows, begins, run.overrun);
            if (stop.late_cost > 0 && horizon.is_after(begins, {stop.due})) {
                run.lateness_cost = run.lateness_cost + (begins - Moving{stop.due}) * stop.late_cost;
            }
        }
        if (run.overrun.value > 0 && !may_overrun) return false;
        run.begins = begins.value;
        run.free = begins + Moving{step().visit};
        if (!misses_a_break(run)) keep(run);
        return true;
    }

    // The next break must still be possible. At the route's end, none may be left that is due.
    bool misses_a_break(const Run& run) {
        const bool has_ended = step().stop == NONE;
        for (size_t number = run.breaks; number < vehicle->breaks.size(); ++number) {
            const Break& rest = vehicle->breaks[number];
            const bool is_due = horizon.is_after(run.free, {rest.closes()}, tolerance) || (has_ended && rest.always);
            if (is_due || !has_ended) return is_due;
        }
        return false;
    }

    bool is_as_good(const Run& one, const Run& other) {
        return !horizon.is_after(one.overrun, other.overrun, tolerance) &&
               !horizon.is_after(one.lateness_cost, other.lateness_cost) &&
               !horizon.is_after(one.free, other.free, tolerance / 1000);
    }

    void keep(const Run& run) {
        int alike = 0;
        for (size_t slot = reached.size(); slot-- > 0;) {
            const Run& other = runs[reached[slot]];
            if (other.breaks != run.breaks) continue;
            if (is_as_good(other, run)) return;
            const bool makes_way =
                is_as_good(run, other) || (++alike == MOST_RUNS && run.free.value < other.free.value);
            if (makes_way) reached.erase(reached.begin() + slot);
            if (alike == MOST_RUNS && !makes_way) return;
            alike -= alike == MOST_RUNS;
        }
        reached.push_back(int(runs.size()));
        runs.push_back(run);
    }

    void choose_ending() {
        const Run& first = runs.front();
        double least_overrun = ENDLESS;
        waits = false;
        for (int number : frontier) {
            const Run& run = runs[number];
            const Moving duration = run.free - first.free;
            for (const PayRise& rise : vehicle->pay_rises) horizon.is_after(duration, {rise.after});
            const bool is_too_long = horizon.is_after(duration, {vehicle->stated_max_duration}, tolerance);
            const double all_overrun =
                run.overrun.value + (is_too_long ? duration.value - vehicle->stated_max_duration : 0);
            const Times own{first.free.value, duration.value, run.lateness_cost.value, first.breaks};
            waits |= duration.slope < 0;
            if (all_overrun > least_overrun + tolerance) continue;
            const bool is_as_late = all_overrun > least_overrun - tolerance;
            if (is_as_late && !own.are_better_than(times, *vehicle, Wish::SHORT, tolerance)) continue;
            best = number;
            times = own;
            overrun = run.overrun.value;
            least_overrun = all_overrun;
        }
    }

    void record_step(const Run& before, const Run& after, Schedule& schedule) {
        Way way = set_out(before);
        const size_t first_break = schedule.breaks.size();
        for (int number = before.breaks; number < after.breaks; ++number) {
            schedule.breaks.push_back({number, int(position), take_break(way, vehicle->breaks[number])});
        }
        go_on(way, {ENDLESS});
        if (step().stop == NONE) return;
        const Stop& stop = data.stops[step().stop];
        const double wait = after.begins - way.clock.value + way.idle;
        schedule.service_starts.push_back(after.begins);
        schedule.waits.push_back(wait > tolerance ? wait : 0);
        schedule.late.push_back(after.begins - std::min(stop.due, stop.window.closes));
        if (!step().reloads) return;
        // As early as the reloading, the goods and the breaks that begin at the depot allow.
        double leaves = std::max(way.loaded, with_goods(way).value);
        for (size_t taken = first_break; taken < schedule.breaks.size(); ++taken) {
            const TakenBreak& rest = schedule.breaks[taken];
            if (rest.start <= leaves) leaves = std::max(leaves, rest.start + vehicle->breaks[rest.number].duration);
        }
        schedule.reload_departures.push_back(std::min(leaves, data.traffic.latest_start(after.begins, step().outward)));
    }
};

}  // namespace search
