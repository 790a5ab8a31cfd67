// On a day with closed roads, looks for a plan that serves everyone by way of plans with defects: orders that wait, and
// roads that are closed.
//
// A defect has a penalty, which rises for as long as it stays at one stop. So it is driven from stop to stop, until it
// reaches one where it can be mended. That also serves stops that can be reached only through one another.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>

#include "search/annealer.hpp"
#include "search/construction.hpp"
#include "search/lenient_day.hpp"
#include "search/parts.hpp"
#include "search/usual_leg.hpp"

namespace search {

template <class Rules>
class Mending {
public:
    double iterations = 0;

    Mending(const Survey& strict, uint64_t seed, Watch& watch)
        : day(strict.data, watch), survey(day.data, strict.prospects, Nearby{}, watch), random(seed), watch(watch) {}

    // The routes with the fewest defects that were found from this valid plan. They may use closed roads.
    Itineraries mend(Outcome outcome, const Stage& stage, const Budget& budget) {
        outcome.reprice(day.data);
        usual_leg = usual_leg_of(survey, outcome);
        least_penalty = LEAST_PENALTY * (usual_leg > 0 ? usual_leg : 1);
        std::fill(day.penalties.begin(), day.penalties.end(), least_penalty);
        outcome = Construction<Rules>(survey, random.bits(), watch).force_in(outcome, budget.core_seconds);
        best = outcome.routes;
        while (fewest_defects > 0 && iterations < std::min(budget.iterations, last_progress + budget.patience)) {
            if (watch.is_past(budget)) break;
            outcome = search_a_round(outcome, stage, budget);
        }
        return best;
    }

private:
    static constexpr double LEAST_PENALTY = 6;     // in usual legs
    static constexpr double HEAT = 0.17;           // in least penalties
    static constexpr double RISE = 0.12;           // the same, in a round
    static constexpr double MEMORY = 0.99;         // the share of its rise that a penalty keeps in a round
    static constexpr double SHORTEST_ROUND = 100;  // iterations

    LenientDay day;
    const Survey survey;
    Random random;
    Watch& watch;
    double usual_leg = 1;
    double least_penalty = 1;
    Itineraries best;
    int fewest_defects = INT_MAX;
    double last_progress = 0;

    Outcome search_a_round(const Outcome& outcome, const Stage& stage, const Budget& budget) {
        Annealer<Rules> annealer(survey, whole_plan(day.data, outcome), usual_leg, random.bits());
        annealer.shop.stage = for_mending(stage);
        const double length = std::min(std::max(SHORTEST_ROUND, day.data.size / 4.0), budget.iterations - iterations);
        while (annealer.defects() > 0 && annealer.iterations < length && !watch.is_past(budget)) {
            annealer.iterate(Aim::MEND, HEAT * least_penalty);
        }
        iterations += annealer.iterations;
        Outcome latest = annealer.current_outcome();
        if (annealer.defects() < fewest_defects) {
            fewest_defects = annealer.defects();
            last_progress = iterations;
            best = latest.routes;
        }
        raise_penalties(annealer.shop.plan, latest.waiting);
        return latest;
    }

    // The sortings stay those of the day.
    static Stage for_mending(const Stage& given) {
        Stage stage;
        stage.mean_removed = 12;
        stage.neighbours = 20;
        stage.tail_swap_chance = 0.2;
        stage.new_route_chance = given.new_route_chance;
        stage.sorting_weights = given.sorting_weights;
        return stage;
    }

    void raise_penalties(const Plan<Rules>& plan, const std::vector<int>& waiting) {
        for (double& penalty : day.penalties) penalty = least_penalty + MEMORY * (penalty - least_penalty);
        for (int order : waiting) day.penalties[order] += RISE * least_penalty;
        for (int stop = 1; stop <= day.data.size; ++stop) {
            day.penalties[stop] += RISE * least_penalty * plan.closed_roads_at(stop);
        }
    }
};

}  // namespace search
