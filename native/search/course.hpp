// A route as its times are worked out: its steps, the times that are chosen for it, and the rules that it breaks.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "search/problem_data.hpp"

namespace search {

// A leg and what it leads to.
struct Step {
    int stop = NONE;     // none at the route's end
    double seconds = 0;  // of the whole leg, with its reload
    double visit = 0;

    // Only if the leg passes the depot.
    bool reloads = false;
    double outward = 0;         // the drive from the depot
    double release = -ENDLESS;  // of the trip that begins here
};

struct Course {
    const VehicleType* vehicle = nullptr;
    std::vector<Step> steps;
    double ready = 0;  // the earliest departure
};

// Which of a route's times are wanted.
enum class Wish {
    VALID,      // at any cost
    ANY,        // of the cheapest, as are the next two
    SHORT,      // the shortest, and then the earliest
    EARLY_END,  // the earliest end, and then the shortest
};

struct Times {
    double departure = 0;
    double duration = 0;
    double lateness_cost = 0;
    int breaks_before = 0;  // not taken, because their windows have closed by the departure

    // A route is not put off to the afternoon only to save a break that costs nothing.
    bool are_better_than(const Times& other, const Prices& prices, Wish wish, double tolerance) const {
        const double other_cost = prices.pay(other.duration) + other.lateness_cost;
        const double extra_cost = prices.pay(duration) + lateness_cost - other_cost;
        if (std::abs(extra_cost) > 1e-9 * other_cost) return extra_cost < 0;
        const double ends_later_by = (departure - other.departure) + (duration - other.duration);
        const bool compares_ends = wish == Wish::EARLY_END || breaks_before != other.breaks_before;
        if (compares_ends && std::abs(ends_later_by) > tolerance) return ends_later_by < 0;
        if (std::abs(duration - other.duration) > tolerance) return duration < other.duration;
        return departure < other.departure;
    }
};

struct TakenBreak {
    int number = 0;  // among its vehicle's
    int after = 0;   // so many stops
    double start = 0;
};

// A route's times, as the caller reads them.
struct Schedule {
    double start = 0;
    double duration = 0;
    std::vector<double> service_starts;
    std::vector<double> waits;
    std::vector<double> late;
    std::vector<TakenBreak> breaks;
    std::vector<double> reload_departures;
};

// `FAULT_NAMES` follows this order.
enum class Fault {
    NO_FAULT,
    CLOSED_ROAD,
    NOT_ALLOWED,
    PAIR,
    NOT_LOADED,
    CAPACITY,
    MAX_STOPS,
    MAX_TRIPS,
    MAX_DISTANCE,
    MAX_DRIVING,
    TIME_WINDOW,
    BREAK,
    SHIFT,
    MAX_DURATION,
};

constexpr const char* FAULT_NAMES[] = {
    "",          "closed_road",  "not_allowed", "pair",        "not_loaded", "capacity", "max_stops",
    "max_trips", "max_distance", "max_driving", "time_window", "break",      "shift",    "max_duration"};

struct Violation {
    Fault fault = Fault::NO_FAULT;
    int position = NONE;  // of a visit or a leg, or the number of a break
    double amount = 0;    // by how much; not for loads
    int trip = NONE;      // these two only for the capacity
    int dimension = NONE;
};

}  // namespace search
