// The best departure of a route on steady roads, without trying departures one by one as `sweep_departures` does.
//
// Each way of choosing breaks and windows up to some stop is a label, which sums the choices up as a time segment.
// A label is dropped when another with as many breaks behind it is as good in every respect.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "search/cargo.hpp"
#include "search/course.hpp"

namespace search {

class Timetable {
public:
    Timetable(const ProblemData& data, const Cargo& cargo, double tolerance)
        : data(data), cargo(cargo), tolerance(tolerance) {}

    // The cheapest times that keep every rule, if there are any. A wish takes more labels.
    std::optional<Times> find(const Course& route, Wish among_cheapest) {
        course = &route;
        vehicle = route.vehicle;
        wish = among_cheapest;
        compares_durations = wish != Wish::ANY || vehicle->minds_duration;
        best.reset();
        double ready = route.ready;
        for (; ready <= latest_departure(); ready = vehicle->next_break_to_pass(ready, tolerance)) {
            find_from(ready);
            if (best && !compares_durations) break;  // Leaving later never makes a stop less late.
        }
        return best;
    }

private:
    static constexpr size_t MOST_LABELS = 12;  // for one position and one number of breaks

    struct Label {
        TimeSegment time;  // from the departure to the end of this step
        int parent = NONE;
        double lateness_cost = 0;     // with the earliest departure
        double later_from = ENDLESS;  // the departure after which this step's own lateness grows
        double free_until = ENDLESS;  // the least of those so far
    };

    using Front = std::vector<std::vector<int>>;  // labels, by the number of breaks behind them

    const ProblemData& data;
    const Cargo& cargo;
    const double tolerance;
    const Course* course = nullptr;
    const VehicleType* vehicle = nullptr;
    Wish wish = Wish::ANY;
    bool compares_durations = false;
    double earliest_departure = 0;
    int breaks_before = 0;
    size_t position = 0;
    std::optional<Times> best;
    std::vector<Label> labels;
    Front frontier;
    Front reached;
    std::vector<std::pair<double, double>> rises;

    const Step& step() const { return course->steps[position]; }

    // A bound, so that the breaks are not passed one by one for nothing.
    double latest_departure() const {
        double busy = 0;
        double latest = std::numeric_limits<double>::max();
        for (const Step& each : course->steps) {
            busy += each.seconds;
            const double closes = each.stop == NONE ? vehicle->shift.closes : data.stops[each.stop].window.closes;
            latest = std::min(latest, closes - busy);
            busy += each.visit;
        }
        return std::max(latest + 2 * tolerance, course->ready);
    }

    void find_from(double ready) {
        earliest_departure = ready;
        breaks_before = vehicle->breaks_before(ready, tolerance);
        const int counts = int(vehicle->breaks.size()) + 1;
        frontier.resize(std::max<size_t>(frontier.size(), counts));
        reached.resize(frontier.size());
        for (int breaks = 0; breaks < counts; ++breaks) frontier[breaks].clear();
        labels.assign(1, Label{TimeSegment::visit({ready, vehicle->shift.closes}, 0)});
        frontier[breaks_before].push_back(0);
        for (position = 0; position < course->steps.size(); ++position) {
            const size_t known = labels.size();
            for (int breaks = 0; breaks < counts; ++breaks) reached[breaks].clear();
            for (int breaks = 0; breaks < counts; ++breaks) {
                for (int label : frontier[breaks]) drive_on(label, labels[label].time, breaks, 0);
            }
            if (labels.size() == known) return;
            std::swap(frontier, reached);
        }
        for (int breaks = 0; breaks < counts; ++breaks) {
            for (int label : frontier[breaks]) finish(label, breaks);
        }
    }

    // `rested` ends with the breaks that this leg has so far, which take `resting` seconds. A break may interrupt the
    // drive, so it has only to begin after the last visit, and the drive fills any wait for its window.
    void drive_on(int parent, TimeSegment rested, int breaks, double resting) {
        TimeSegment arrived = labels[parent].time.then(step().seconds + resting, TimeSegment{});
        arrived.earliest_end = std::max({arrived.earliest_end, rested.earliest_end, step().release + step().outward});
        // A vehicle that has waited for its goods does not leave the depot until its breaks on this leg are over.
        const double held_until = std::min(rested.earliest_end, step().release + resting);
        if (held_until + step().outward > arrived.earliest_end)
            arrived.earliest_end = rested.earliest_end + step().outward;
        arrived.latest_start = rested.latest_start;
        if (!arrive(parent, arrived, breaks)) return;
        if (breaks == int(vehicle->breaks.size())) return;
        const Break& rest = vehicle->breaks[breaks];
        if (!cargo.allows(rest, position) || can_put_off(rest, arrived, breaks)) return;
        for (const Window& window : rest.windows) {
            const TimeSegment pause = TimeSegment::visit(window, rest.duration);
            if (rested.lateness_for(0, pause) > tolerance) continue;
            const TimeSegment longer = rested.then(0, pause);
            const double longer_resting = resting + rest.duration;
            if (!has_rival(parent, longer, breaks + 1, longer_resting))
                drive_on(parent, longer, breaks + 1, longer_resting);
            if (!compares_durations || breaks > 2) return;  // Many breaks with many windows each would multiply.
        }
    }

    // Whether the next leg is as good for the remaining breaks, since there is no wait here for them to fill.
    bool can_put_off(const Break& rest, const TimeSegment& arrived, int breaks) const {
        if (step().stop == NONE || step().reloads || rest.windows.size() > 1 || data.limits_break_loads) return false;
        const Stop& stop = data.stops[step().stop];
        if (!stop.windows.empty() || arrived.earliest_end < stop.window.opens) return false;
        const double latest_arrival =
            compares_durations ? std::min(arrived.latest_start + arrived.busy, stop.window.closes) : 0;
        const double arrival =
            compares_durations ? std::max(latest_arrival, arrived.earliest_end) : arrived.earliest_end;
        return arrival + step().visit <= vehicle->breaks[breaks].put_off_until;
    }

    // Whether a label that took these breaks on earlier legs does all that taking them on this one could do.
    bool has_rival(int parent, const TimeSegment& rested, int breaks, double resting) const {
        Label own = labels[parent];
        own.time = {own.time.busy + resting, own.time.earliest_end + resting + tolerance / 1000, rested.latest_start};
        own.time.busy += tolerance / 1000;
        const auto is_rival = [&](int label) { return is_as_good(labels[label], own); };
        return std::any_of(frontier[breaks].begin(), frontier[breaks].end(), is_rival);
    }

    // False if it is too late, as it then is with one more break too.
    bool arrive(int parent, const TimeSegment& arrived, int breaks) {
        if (step().stop == NONE) return serve(parent, arrived, breaks, {-ENDLESS, vehicle->shift.closes});
        const Stop& stop = data.stops[step().stop];
        if (stop.windows.empty()) return serve(parent, arrived, breaks, stop.window);
        bool is_on_time = false;
        for (const Window& window : stop.windows) {
            is_on_time |= serve(parent, arrived, breaks, window);
            if (is_on_time && !compares_durations) break;
        }
        return is_on_time;
    }

    bool serve(int parent, const TimeSegment& arrived, int breaks, Window window) {
        const TimeSegment visit = TimeSegment::visit(window, step().visit);
        if (arrived.lateness_for(0, visit) > tolerance) return false;
        Label label = labels[parent];
        label.time = arrived.then(0, visit);
        label.parent = parent;
        label.later_from = ENDLESS;
        if (step().stop != NONE && data.stops[step().stop].due < ENDLESS) {
            const Stop& stop = data.stops[step().stop];
            const double begins = std::max(arrived.earliest_end, window.opens);
            label.lateness_cost += stop.late_cost * std::max(0.0, begins - stop.due);
            label.later_from = std::max(begins, stop.due) - arrived.busy;
            label.free_until = std::min(label.free_until, label.later_from);
        }
        const bool has_missed_a_break = breaks < int(vehicle->breaks.size()) &&
                                        label.time.earliest_end > vehicle->breaks[breaks].closes() + tolerance;
        if (!has_missed_a_break) keep(label, reached[breaks]);
        return true;
    }

    bool is_as_good(const Label& one, const Label& other) const {
        if (one.time.earliest_end > other.time.earliest_end || one.lateness_cost > other.lateness_cost) return false;
        if (!compares_durations) return true;
        // Leaving later than it takes to avoid all waiting may still spare waiting further on.
        return one.time.busy <= other.time.busy && one.time.latest_start >= other.time.latest_start &&
               one.free_until >= other.free_until;
    }

    void keep(const Label& label, std::vector<int>& alike) {
        if (std::any_of(alike.begin(), alike.end(), [&](int other) { return is_as_good(labels[other], label); }))
            return;
        const auto is_beaten = [&](int other) { return is_as_good(label, labels[other]); };
        alike.erase(std::remove_if(alike.begin(), alike.end(), is_beaten), alike.end());
        if (alike.size() < MOST_LABELS) {
            alike.push_back(int(labels.size()));
            labels.push_back(label);
            return;
        }
        const auto ends_sooner = [&](int one, int other) {
            return labels[one].time.earliest_end < labels[other].time.earliest_end;
        };
        Label& slowest = labels[*std::max_element(alike.begin(), alike.end(), ends_sooner)];
        if (label.time.earliest_end < slowest.time.earliest_end) slowest = label;
    }

    // Chooses the departure for a label that has reached the route's end, and keeps it if it is the best so far.
    void finish(int last, int breaks) {
        const Label& label = labels[last];
        TimeSegment whole = label.time;
        for (size_t skipped = breaks; skipped < vehicle->breaks.size(); ++skipped) {
            const Break& rest = vehicle->breaks[skipped];
            const TimeSegment deadline = TimeSegment::visit({-ENDLESS, rest.closes()}, 0);
            if (rest.always || whole.lateness_for(0, deadline) > tolerance) return;
            whole = whole.then(0, deadline);
        }
        const double latest_useful = std::min(whole.latest_start, whole.start_without_waiting());
        double leaves = std::max(earliest_departure, std::min(latest_useful, label.free_until));
        double lateness = label.lateness_cost;
        if (leaves < latest_useful && vehicle->minds_duration) lateness += postpone(last, whole, leaves, latest_useful);
        const double takes = std::max(whole.busy, whole.earliest_end - leaves);
        if (takes > vehicle->max_duration + (tolerance - data.time_tolerance)) return;
        const Times times{leaves, takes, lateness, breaks_before};
        if (!best || times.are_better_than(*best, *vehicle, wish, tolerance)) best = times;
    }

    // Leaving later spares waiting, and makes stops later. It moves `leaves` on as far as `max_duration` needs, and
    // then for as long as that pays, up to `latest`. Returns what the added lateness costs.
    double postpone(int last, const TimeSegment& whole, double& leaves, double latest) {
        const auto for_each_late_stop = [&](auto visit) {
            int label = last;
            for (size_t number = course->steps.size(); number-- > 0; label = labels[label].parent) {
                const double from = labels[label].later_from;
                if (from < latest) visit(from, data.stops[course->steps[number].stop].late_cost);
            }
        };
        // From each of these departures on, a second later costs so much more, or saves so much less.
        rises.clear();
        for_each_late_stop([&](double from, double late_cost) { rises.emplace_back(from, late_cost); });
        for (const PayRise& rise : vehicle->pay_rises) rises.emplace_back(whole.earliest_end - rise.after, rise.price);
        std::sort(rises.begin(), rises.end());
        double cheapest = latest;
        double rate = 0;
        for (const auto& [from, price] : rises) {
            rate += price;
            if (rate < vehicle->highest_time_cost * (1 - 1e-12)) continue;
            cheapest = std::min(from, latest);
            break;
        }
        const double needed = whole.earliest_end - vehicle->max_duration + data.time_tolerance;
        leaves = std::max({leaves, std::min(needed, latest), cheapest});
        double added = 0;
        for_each_late_stop([&](double from, double late_cost) { added += late_cost * std::max(0.0, leaves - from); });
        return added;
    }
};

}  // namespace search
