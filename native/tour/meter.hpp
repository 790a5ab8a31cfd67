// How much of its budget one thread has used.
#pragma once

#include <cstdint>

#include "tour/map.hpp"
#include "tour/tour_search.hpp"

namespace tour {

// Work is counted in steps, each about the time of trying one leg.
class Meter {
public:
    Meter(const Budget& budget, search::Watch& watch) : budget(budget), watch(watch), began(watch.read()) {}

    void count(int64_t more) { steps += more; }
    double iterations() const { return double(steps) / STEPS_AN_ITERATION; }
    bool is_spent() { return used() >= 1; }

    // As a share. Throws `search::Cancelled` if the search is no longer wanted.
    double used() {
        if (steps >= next_reading) {
            next_reading = steps + STEPS_A_READING;
            elapsed = watch.read();
        }
        if (elapsed >= budget.seconds || iterations() >= budget.iterations) return 1;
        if (budget.iterations < ENDLESS) return iterations() / budget.iterations;
        return (elapsed - began) / (budget.seconds - began);
    }

    // At the speed so far.
    double iterations_left() {
        const double share = used();
        return share > 0 ? iterations() * (1 - share) / share : 0;
    }

private:
    static constexpr double STEPS_AN_ITERATION = 250;  // So it lasts as long as an iteration of the general search.
    static constexpr int STEPS_A_READING = 2000;

    const Budget budget;
    search::Watch& watch;
    const double began;
    int64_t steps = 0;
    int64_t next_reading = 0;
    double elapsed = 0;
};

}  // namespace tour
