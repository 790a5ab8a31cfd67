// The best times for a route whose order is given: when it leaves, where its breaks fall, and which windows it uses.
//
// Each way of choosing breaks and windows up to some stop is a label, which sums the choices up as a time segment.
// A label is dropped when another with as many breaks behind it is as good in every respect.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "search/cargo.hpp"
#include "search/problem_data.hpp"

namespace search {

// A leg and what it leads to.
struct Step {
    int stop = NONE;  // none at the route's end
    double drive = 0;
    double not_before = -ENDLESS;  // the arrival, since a trip that begins on this leg may have to wait for goods
    double visit = 0;
};

// A route's times, as the caller reads them.
struct Schedule {
    double start = 0;
    double duration = 0;
    std::vector<double> service_starts;
    std::vector<double> waits;
    std::vector<std::pair<int, double>> breaks;  // for each one that is taken, the stops before it and its start
    std::vector<double> reload_departures;
};

class Timetable {
public:
    // Of the best times that were found.
    double departure = 0;
    double duration = 0;
    double lateness_cost = 0;

    Timetable(const ProblemData& data, const Cargo& cargo, double tolerance)
        : data(data), cargo(cargo), tolerance(tolerance) {}

    // Whether there are times that keep every rule. `ready` is the earliest departure. The best times are the cheapest,
    // and with `prefers_short` also the shortest of those, which takes more labels.
    bool find(const VehicleType& type, const std::vector<Step>& route, double ready, bool prefers_short) {
        vehicle = &type;
        steps = &route;
        earliest_departure = ready;
        compares_durations = prefers_short || type.minds_duration;
        labels.assign(1, Label{TimeSegment::visit({ready, type.shift.closes}, 0)});
        frontier.assign(1, 0);
        for (position = 0; position < route.size() && !frontier.empty(); ++position) {
            reached.clear();
            for (int label : frontier) drive_on(label, labels[label].time, labels[label].breaks, 0);
            std::swap(frontier, reached);
        }
        best = NONE;
        for (int label : frontier) finish(label);
        return best != NONE;
    }

    // The times that `find` chose. Reloads are left to the caller.
    Schedule schedule() const {
        std::vector<int> breaks_by(steps->size());
        int label = best;
        for (size_t step = steps->size(); step-- > 0; label = labels[label].parent)
            breaks_by[step] = labels[label].breaks;

        Schedule result;
        result.start = departure;
        double clock = departure;
        for (size_t step = 0; step < steps->size(); ++step) {
            const Step& next = (*steps)[step];
            double without_waiting = clock + next.drive;
            while (int(result.breaks.size()) < breaks_by[step]) {
                const Break& rest = vehicle->breaks[result.breaks.size()];
                const double begins = first_start(rest.windows, clock);
                result.breaks.emplace_back(int(step), begins);
                clock = begins + rest.duration;
                without_waiting += rest.duration;
            }
            clock = std::max({clock, without_waiting, next.not_before});
            if (next.stop == NONE) break;
            const Stop& stop = data.stops[next.stop];
            clock = stop.windows.empty() ? std::max(clock, stop.window.opens) : first_start(stop.windows, clock);
            result.service_starts.push_back(clock);
            result.waits.push_back(clock - without_waiting);
            clock += next.visit;
        }
        result.duration = clock - departure;
        return result;
    }

private:
    static constexpr int MOST_LABELS = 12;  // for one position and one number of breaks

    struct Label {
        TimeSegment time;  // from the departure to the end of this step
        int breaks = 0;
        int parent = NONE;
        double lateness_cost = 0;     // with the earliest departure
        double later_from = ENDLESS;  // the departure after which this step's own lateness grows
        double free_until = ENDLESS;  // the least of those so far
    };

    const ProblemData& data;
    const Cargo& cargo;
    const double tolerance;
    const VehicleType* vehicle = nullptr;
    const std::vector<Step>* steps = nullptr;
    double earliest_departure = 0;
    bool compares_durations = false;
    size_t position = 0;
    int best = NONE;
    std::vector<Label> labels;
    std::vector<int> frontier;
    std::vector<int> reached;
    std::vector<std::pair<double, double>> rises;

    double first_start(const std::vector<Window>& windows, double clock) const {
        for (const Window& window : windows) {
            if (clock <= window.closes + tolerance) return std::max(clock, window.opens);
        }
        return clock;
    }

    // `rested` ends with the breaks that this leg has so far, which take `resting` seconds. A break may interrupt the
    // drive, so it has only to begin after the last visit, and the drive fills any wait for its window.
    void drive_on(int parent, TimeSegment rested, int breaks, double resting) {
        const Step& step = (*steps)[position];
        TimeSegment arrived = labels[parent].time.then(step.drive + resting, TimeSegment{});
        arrived.earliest_end = std::max({arrived.earliest_end, rested.earliest_end, step.not_before});
        arrived.latest_start = rested.latest_start;
        if (!arrive(parent, arrived, breaks)) return;
        if (breaks == int(vehicle->breaks.size())) return;
        const Break& rest = vehicle->breaks[breaks];
        if (!is_light_enough(rest)) return;
        for (const Window& window : rest.windows) {
            const TimeSegment pause = TimeSegment::visit(window, rest.duration);
            if (rested.lateness_for(0, pause) > tolerance) continue;
            drive_on(parent, rested.then(0, pause), breaks + 1, resting + rest.duration);
            if (!compares_durations || breaks > 2) return;  // Many breaks with many windows each would multiply.
        }
    }

    bool is_light_enough(const Break& rest) const {
        for (size_t dimension = 0; dimension < rest.max_load.size(); ++dimension) {
            if (cargo.on_arrival(position, dimension) > rest.max_load[dimension]) return false;
        }
        return true;
    }

    // False if it is too late, as it then is with one more break too.
    bool arrive(int parent, const TimeSegment& arrived, int breaks) {
        const Step& step = (*steps)[position];
        if (step.stop == NONE) return serve(parent, arrived, breaks, {-ENDLESS, vehicle->shift.closes});
        const Stop& stop = data.stops[step.stop];
        if (stop.windows.empty()) return serve(parent, arrived, breaks, stop.window);
        bool is_on_time = false;
        for (const Window& window : stop.windows) {
            is_on_time |= serve(parent, arrived, breaks, window);
            if (is_on_time && !compares_durations) break;
        }
        return is_on_time;
    }

    bool serve(int parent, const TimeSegment& arrived, int breaks, Window window) {
        const Step& step = (*steps)[position];
        const TimeSegment visit = TimeSegment::visit(window, step.visit);
        if (arrived.lateness_for(0, visit) > tolerance) return false;
        Label label = labels[parent];
        label.time = arrived.then(0, visit);
        label.breaks = breaks;
        label.parent = parent;
        label.later_from = ENDLESS;
        if (step.stop != NONE && data.stops[step.stop].due < ENDLESS) {
            const Stop& stop = data.stops[step.stop];
            const double begins = std::max(arrived.earliest_end, window.opens);
            label.lateness_cost += stop.late_cost * std::max(0.0, begins - stop.due);
            label.later_from = std::max(begins, stop.due) - arrived.busy;
            label.free_until = std::min(label.free_until, label.later_from);
        }
        if (!has_missed_a_break(label)) keep(label);
        return true;
    }

    bool has_missed_a_break(const Label& label) const {
        if (label.breaks == int(vehicle->breaks.size())) return false;
        return label.time.earliest_end > vehicle->breaks[label.breaks].windows.back().closes + tolerance;
    }

    bool is_as_good(const Label& one, const Label& other) const {
        if (one.time.earliest_end > other.time.earliest_end || one.lateness_cost > other.lateness_cost) return false;
        if (!compares_durations) return true;
        // Leaving later than it takes to avoid all waiting may still spare waiting further on.
        return one.time.busy <= other.time.busy && one.time.latest_start >= other.time.latest_start &&
               one.free_until >= other.free_until;
    }

    void keep(const Label& label) {
        int alike = 0;
        size_t slowest = 0;
        for (size_t slot = 0; slot < reached.size();) {
            const Label& other = labels[reached[slot]];
            if (other.breaks == label.breaks && is_as_good(other, label)) return;
            if (other.breaks == label.breaks && is_as_good(label, other)) {
                reached[slot] = reached.back();
                reached.pop_back();
                continue;
            }
            if (other.breaks == label.breaks) {
                if (alike == 0 || other.time.earliest_end > labels[reached[slowest]].time.earliest_end) slowest = slot;
                ++alike;
            }
            ++slot;
        }
        if (alike < MOST_LABELS) {
            reached.push_back(int(labels.size()));
            labels.push_back(label);
        } else if (label.time.earliest_end < labels[reached[slowest]].time.earliest_end) {
            labels[reached[slowest]] = label;
        }
    }

    // Chooses the departure for a label that has reached the route's end, and keeps it if it is the best so far.
    void finish(int last) {
        const Label& label = labels[last];
        TimeSegment whole = label.time;
        for (size_t skipped = label.breaks; skipped < vehicle->breaks.size(); ++skipped) {
            const Break& rest = vehicle->breaks[skipped];
            const TimeSegment deadline = TimeSegment::visit({-ENDLESS, rest.windows.back().closes}, 0);
            if (rest.always || whole.lateness_for(0, deadline) > tolerance) return;
            whole = whole.then(0, deadline);
        }
        const double latest_useful = std::min(whole.latest_start, whole.start_without_waiting());
        double leaves = std::max(earliest_departure, std::min(latest_useful, label.free_until));
        double lateness = label.lateness_cost;
        if (leaves < latest_useful && vehicle->minds_duration) {
            const double needed = whole.earliest_end - vehicle->max_duration + data.time_tolerance;
            lateness += postpone(last, leaves, std::min(needed, latest_useful), latest_useful);
        }
        const double takes = std::max(whole.busy, whole.earliest_end - leaves);
        if (takes > vehicle->max_duration + (tolerance - data.time_tolerance)) return;
        if (best != NONE && !is_better(leaves, takes, lateness)) return;
        best = last;
        departure = leaves;
        duration = takes;
        lateness_cost = lateness;
    }

    bool is_better(double leaves, double takes, double lateness) const {
        const double extra_cost = vehicle->time_cost * (takes - duration) + (lateness - lateness_cost);
        if (std::abs(extra_cost) > 1e-9 * (vehicle->time_cost * duration + lateness_cost)) return extra_cost < 0;
        if (std::abs(takes - duration) > tolerance) return takes < duration;
        return leaves < departure;
    }

    // Leaving later spares waiting, and makes stops later. It moves `leaves` on to `needed` at least, and then for as
    // long as that pays, up to `latest`. Returns what the added lateness costs.
    double postpone(int last, double& leaves, double needed, double latest) {
        rises.clear();
        int label = last;
        for (size_t step = steps->size(); step-- > 0; label = labels[label].parent) {
            const double from = labels[label].later_from;
            if (from < latest) rises.emplace_back(from, data.stops[(*steps)[step].stop].late_cost);
        }
        std::sort(rises.begin(), rises.end());
        double cheapest = latest;
        double rate = 0;
        for (const auto& [from, late_cost] : rises) {
            rate += late_cost;
            if (rate < vehicle->time_cost) continue;
            cheapest = from;
            break;
        }
        leaves = std::max({leaves, needed, cheapest});
        double added = 0;
        for (const auto& [from, late_cost] : rises) added += late_cost * std::max(0.0, leaves - from);
        return added;
    }
};

}  // namespace search
