// The lengths and travel times between places. Coordinates never cost memory for each pair.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace search {

constexpr double ENDLESS = std::numeric_limits<double>::infinity();

// A view of arrays that Python owns. Tables are [from, to], and hold `ENDLESS` where a road is closed.
struct Roads {
    enum Kind { PLANE, ROUNDED_PLANE, GLOBE, TABLE };

    Kind kind = PLANE;
    size_t places = 0;
    const double* points = nullptr;     // [places, 3], unless the kind is `TABLE`
    const double* lengths = nullptr;    // only if it is
    const double* durations = nullptr;  // without them, a leg takes its length over `speed`
    const double* tolls = nullptr;      // what a leg costs beside its length and its time, if anything
    double speed = ENDLESS;

    size_t cell(int from, int to) const { return size_t(from) * places + size_t(to); }

    [[gnu::always_inline]] double length(int from, int to) const {
        if (kind == TABLE) return lengths[cell(from, to)];
        const double straight = straight_line(from, to);
        if (kind == PLANE) return straight;
        return kind == ROUNDED_PLANE ? rounded(straight, from, to) : arc_over(straight);
    }

    double seconds(int from, int to, double length) const {
        return durations ? durations[cell(from, to)] : length / speed;
    }

    bool is_table() const { return kind == TABLE || durations; }

    // Whether a way through another place can be shorter or quicker than the direct road.
    bool has_shortcuts() const { return is_table() || kind == ROUNDED_PLANE; }

private:
    static constexpr double EARTH_DIAMETER = 2 * 6371008.8;

    double straight_line(int from, int to) const {
        const double* here = points + 3 * size_t(from);
        const double* there = points + 3 * size_t(to);
        const double x = here[0] - there[0];
        const double y = here[1] - there[1];
        const double z = here[2] - there[2];
        return std::sqrt(x * x + y * y + z * z);
    }

    double rounded(double straight, int from, int to) const {
        const double raised = straight + 0.5;
        const double whole = double(int64_t(std::min(raised, 1e15)));
        return std::abs(raised - whole - 0.5) < 0.5 - 1e-7 ? whole : rounded_with_care(from, to);
    }

    // At a half, the last digit decides, and the check of a plan takes it from `hypot`.
    [[gnu::noinline]] double rounded_with_care(int from, int to) const {
        const double* here = points + 3 * size_t(from);
        const double* there = points + 3 * size_t(to);
        return std::floor(std::hypot(here[0] - there[0], here[1] - there[1]) + 0.5);
    }

    // The great-circle distance. Up to 250 km, four terms of the arcsine's series are as exact as the function.
    static double arc_over(double chord) {
        const double sine = chord * (1 / EARTH_DIAMETER);
        if (sine > 0.02) return EARTH_DIAMETER * std::asin(std::min(1.0, sine));
        const double square = sine * sine;
        return chord * (1 + square * (1.0 / 6 + square * (3.0 / 40 + square * (15.0 / 336))));
    }
};

}  // namespace search
