// A whole search: first it serves as many orders as it can, and then it shortens the plan under simulated annealing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "search/annealer.hpp"
#include "search/parts.hpp"
#include "search/serving.hpp"
#include "search/usual_leg.hpp"

namespace search {

template <class Rules>
class Search {
public:
    Search(const Survey& survey, const Stages& stages, Budget budget, uint64_t seed, Watch& watch)
        : survey(survey), data(survey.data), stages(stages), budget(budget), random(seed), watch(watch) {}

    Result improve(const Outcome& start, Crew crew) {
        result.outcome = start;
        if (start.missing(data) > 0)
            Serving<Rules>(survey, stages.stage_at(0), budget, random, watch, result).serve_most();
        usual_leg = usual_leg_of(survey, result.outcome);
        // What serving has taken beyond the extra iterations is missing here.
        const double iterations = budget.iterations - std::max(0.0, result.iterations - budget.extra_iterations);
        const Stretch whole{0, 1, watch.read(), budget.seconds, iterations};
        if (data.balances) {
            balance(whole);
        } else if (crew.parts > 1) {
            shorten_in_parts(whole, crew);
        } else {
            offer(shorten(whole_plan(data, result.outcome), whole, random.bits(), result.iterations));
        }
        return result;
    }

private:
    static constexpr int MOST_ROUNDS = 100;
    static constexpr int MOST_ROUNDS_OF_COPIES = 24;

    // A piece of the annealing: from one progress to another, within its own time and iterations.
    struct Stretch {
        double first;
        double last;
        double begins;
        double ends;
        double iterations;

        Stretch between(double from, double to) const {
            const double seconds = ends - begins;
            const double from_time = from == 0 || ends == ENDLESS ? begins : begins + from * seconds;
            return {from, to, from_time, begins + to * seconds, (to - from) * iterations};
        }
    };

    const Survey& survey;
    const ProblemData& data;
    const Stages& stages;
    const Budget budget;
    Random random;
    Watch& watch;
    Result result;
    double usual_leg = 1;

    void offer(Outcome outcome) { result.outcome.take_if_better(std::move(outcome), data); }

    // `before_iterations` is told the annealer now and then. Unless the search ends here, the result is not the best
    // plan but the latest, so that the annealing can go on from it.
    template <class Hook>
    Outcome shorten(const Part& part, const Stretch& stretch, uint64_t seed, double& iterations,
                    Hook before_iterations) const {
        Annealer<Rules> annealer(survey, part, usual_leg, seed);
        while (annealer.can_move() && annealer.iterations < stretch.iterations) {
            const double now = watch.read();
            if (now >= stretch.ends) break;
            // Under both limits, the clock has a say only once it is clearly ahead, or no plan could be repeated.
            double time_share = (now - stretch.begins) / (stretch.ends - stretch.begins);
            if (stretch.iterations < ENDLESS) time_share = 1.25 * time_share - 0.25;
            const double share = std::max(time_share, annealer.iterations / stretch.iterations);
            const double progress = stretch.first + share * (stretch.last - stretch.first);
            annealer.set_stage(stages.stage_at(progress));
            before_iterations(annealer);
            annealer.iterate_a_while(Aim::SHORTEN, stages.heat_at(progress) * usual_leg, stretch.iterations);
        }
        iterations += annealer.iterations;
        return stretch.last == 1 || data.balances ? annealer.best_outcome() : annealer.current_outcome();
    }

    Outcome shorten(const Part& part, const Stretch& stretch, uint64_t seed, double& iterations) const {
        return shorten(part, stretch, seed, iterations, [](Annealer<Rules>&) {});
    }

    // First the longest route is pressed down. Then it is held there, and the others are shortened.
    void balance(const Stretch& whole) {
        constexpr double TURN = 0.8;
        const auto press_down = [&](Annealer<Rules>& annealer) {
            const double longest = annealer.best_price().longest;
            const double depth = annealer.shop.random.uniform() * (survey.is_small() ? 0.3 : 0.04);
            annealer.shop.plan.set_balance((1 - depth) * longest, 0.2 * longest + 1e-300);
        };
        const auto hold = [&](Annealer<Rules>& annealer) {
            const double longest = annealer.best_price().longest;
            annealer.shop.plan.set_balance(longest, 1e-5 * longest + 1e-300);
        };
        Stretch pressing = whole.between(0, TURN);
        pressing.last = 1;
        Stretch holding = whole.between(TURN, 1);
        holding.first = 0.5;
        offer(shorten(whole_plan(data, result.outcome), pressing, random.bits(), result.iterations, press_down));
        offer(shorten(whole_plan(data, result.outcome), holding, random.bits(), result.iterations, hold));
    }

    // One annealing in rounds. Each round draws the parts anew, so that no border between them lasts.
    // Copies of the whole plan go on from the best of them.
    void shorten_in_parts(const Stretch& whole, Crew crew) {
        constexpr double ITERATIONS_A_SECOND = 150'000;  // of a thread, roughly; it only sets the number of rounds
        const double by_clock = (whole.ends - whole.begins) * ITERATIONS_A_SECOND * crew.threads;
        const double effort = (whole.iterations < ENDLESS ? whole.iterations : by_clock) / data.size;
        const int rounds =
            int(std::clamp(effort / 2, 1.0, double(crew.are_copies ? MOST_ROUNDS_OF_COPIES : MOST_ROUNDS)));
        Outcome latest = result.outcome;
        for (int round = 0; round < rounds; ++round) {
            const Stretch stretch = whole.between(double(round) / rounds, double(round + 1) / rounds);
            if (watch.read() < stretch.ends) latest = shorten_parts_once(std::move(latest), stretch, crew);
        }
        offer(std::move(latest));
    }

    Outcome shorten_parts_once(Outcome outcome, const Stretch& stretch, Crew crew) {
        std::vector<Part> parts = crew.are_copies ? std::vector(crew.parts, whole_plan(data, outcome))
                                                  : Splitter(survey, random).split(std::move(outcome), crew.parts);
        const int count = int(parts.size());
        const int turns = (count + crew.threads - 1) / crew.threads;
        const uint64_t seed = random.bits();
        std::vector<double> iterations(count, 0);
        side_by_side(count, crew.threads, watch, [&](int number) {
            Stretch own = stretch;
            own.iterations /= count;
            if (stretch.ends < ENDLESS) {
                own.begins = watch.read();
                own.ends = stretch.begins + (stretch.ends - stretch.begins) * (1 + number / crew.threads) / turns;
            }
            parts[number].outcome = shorten(parts[number], own, seed + number, iterations[number]);
        });
        for (double own : iterations) result.iterations += own;
        const auto is_better = [&](const Part& one, const Part& other) {
            return one.outcome.is_better_than(other.outcome, data);
        };
        if (crew.are_copies) return std::min_element(parts.begin(), parts.end(), is_better)->outcome;
        Outcome joined;
        for (int number = 0; number < count; ++number) {
            Outcome& part = parts[number].outcome;
            std::move(part.routes.begin(), part.routes.end(), std::back_inserter(joined.routes));
            joined.waiting.insert(joined.waiting.end(), part.waiting.begin(), part.waiting.end());
        }
        return joined;
    }
};

}  // namespace search
