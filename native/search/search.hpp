// A whole search: first it serves as many orders as it can, and then it shortens the plan under simulated annealing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "search/annealer.hpp"
#include "search/construction.hpp"
#include "search/mending.hpp"
#include "search/parts.hpp"
#include "search/usual_leg.hpp"

namespace search {

template <class Rules>
class Search {
public:
    Search(const Survey& survey, const Stages& stages, Budget budget, uint64_t seed, Watch& watch)
        : survey(survey), data(survey.data), stages(stages), budget(budget), random(seed), watch(watch) {}

    Result improve(const Outcome& start, Crew crew) {
        result.outcome = start;
        usual_leg = usual_leg_of(survey, start);
        if (!serves_all()) serve_most();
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
    static constexpr double MOST_FOR_SERVING = 0.9;  // shares of the budget
    static constexpr double MOST_FOR_MENDING_ROADS = 0.8;
    static constexpr double MOST_FOR_MENDING = 0.7;
    static constexpr double LEAST_PATIENCE = 0.35;
    static constexpr double BETWEEN_READINGS = 8;  // of the watch, in iterations
    static constexpr double SERVING_HEAT = 0.6;
    static constexpr double PATIENCES_FOR_ROADS = 4;
    static constexpr double PATIENCES_FOR_ROOM = 2;
    static constexpr int FEW_WAITING = 5;  // orders, and one more in twenty
    static constexpr int MOST_ROUNDS = 32;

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

    void offer(Outcome outcome) {
        outcome.reprice(data);
        if (outcome.is_better_than(result.outcome, data)) result.outcome = std::move(outcome);
    }

    // A small day is searched more wildly, since its best plan may need several unlikely choices at once.
    void set_stage(Annealer<Rules>& annealer, double progress) const {
        Stage& stage = annealer.shop.stage;
        stage = stages.stage_at(progress);
        if (!survey.is_small()) return;
        stage.blink = annealer.shop.random.chance(0.5) ? 0.3 : 0.05;
        stage.new_route_chance = 0.2;
        stage.tail_swap_chance = 0.2;
        stage.route_price = 0;
        stage.sorting_weights = {1};
    }

    static void iterate_a_while(Annealer<Rules>& annealer, Aim aim, double temperature, double most) {
        const double until = std::min(annealer.iterations + BETWEEN_READINGS, most);
        const bool seeks_everyone = aim == Aim::SERVE;
        while (annealer.iterations < until) {
            annealer.iterate(aim, temperature);
            if (seeks_everyone && annealer.serves_all()) return;
        }
    }

    double serving_iterations() const {
        return std::max(budget.extra_iterations, MOST_FOR_SERVING * budget.iterations) - result.iterations;
    }

    // `serve` keeps to the priorities, and `mend` is better at finding room for everyone.
    void serve_most() {
        if (data.has_closed_roads) mend(MOST_FOR_MENDING_ROADS, PATIENCES_FOR_ROADS);
        if (!serves_all()) serve();
        if (serves_all() || data.has_closed_roads || survey.is_small()) return;
        const bool is_nearly_served = result.outcome.missing(data) <= FEW_WAITING + data.size / 20;
        if (is_nearly_served) mend(MOST_FOR_MENDING, PATIENCES_FOR_ROOM);
    }

    bool serves_all() const { return result.outcome.missing(data) == 0; }

    // It ends at that share of the budget, or after so many times the patience.
    void mend(double share, double patiences) {
        const Budget own{share * budget.seconds, share * serving_iterations(), patiences * budget.patience};
        if (own.iterations < 1 || watch.read() >= own.seconds) return;
        Mending<Rules> mending(survey, random.bits(), watch);
        const Itineraries mended = mending.mend(result.outcome, stages.stage_at(0), own);
        result.iterations += mending.iterations;
        try {
            offer(Construction<Rules>(survey, random.bits(), watch).build(mended, budget.seconds).outcome);
        } catch (const KeptFault&) {
            // The stops that led round a closed road between two kept ones have gone, so the plan from before stands.
        }
        result.ran_out_of_time |= !serves_all() && watch.read() >= own.seconds;
        usual_leg = usual_leg_of(survey, result.outcome);
    }

    void serve() {
        Annealer<Rules> annealer(survey, whole_plan(data, result.outcome), usual_leg, random.bits());
        const double most = serving_iterations();
        double now = watch.read();
        double progress_at = now;
        double last_served_more = 0;
        while (!annealer.serves_all() && annealer.iterations < most) {
            const double fruitless = annealer.iterations - annealer.last_served_more;
            const bool has_had_its_share =
                now - progress_at > LEAST_PATIENCE * budget.seconds || fruitless > LEAST_PATIENCE * budget.iterations;
            if (fruitless > budget.patience && has_had_its_share) break;
            if (now > MOST_FOR_SERVING * budget.seconds) {
                result.ran_out_of_time |= fruitless <= budget.patience;
                break;
            }
            set_stage(annealer, 0);
            annealer.shop.stage.route_price = 0;
            // It begins gently, so that an order that is easily served leaves the rest of the plan alone.
            const double heat = SERVING_HEAT * std::min(1.0, fruitless / 200);
            iterate_a_while(annealer, Aim::SERVE, heat * usual_leg, most);
            now = watch.read();
            if (annealer.last_served_more > last_served_more) progress_at = now;
            last_served_more = annealer.last_served_more;
        }
        result.iterations += annealer.iterations;
        offer(annealer.best_outcome());
    }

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
            set_stage(annealer, progress);
            before_iterations(annealer);
            iterate_a_while(annealer, Aim::SHORTEN, stages.heat_at(progress) * usual_leg, stretch.iterations);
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
    void shorten_in_parts(const Stretch& whole, Crew crew) {
        constexpr double ITERATIONS_A_SECOND = 150'000;  // of a thread, roughly; it only sets the number of rounds
        const double by_clock = (whole.ends - whole.begins) * ITERATIONS_A_SECOND * crew.threads;
        const double effort = (whole.iterations < ENDLESS ? whole.iterations : by_clock) / data.size;
        const int rounds = int(std::clamp(effort / 2, 1.0, double(MOST_ROUNDS)));
        Outcome latest = result.outcome;
        for (int round = 0; round < rounds; ++round) {
            const Stretch stretch = whole.between(double(round) / rounds, double(round + 1) / rounds);
            if (watch.read() < stretch.ends) latest = shorten_parts_once(std::move(latest), stretch, crew);
        }
        offer(std::move(latest));
    }

    Outcome shorten_parts_once(Outcome outcome, const Stretch& stretch, Crew crew) {
        std::vector<Part> parts = Splitter(survey, random).split(std::move(outcome), crew.parts);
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
        Outcome joined;
        for (int number = 0; number < count; ++number) {
            Outcome& part = parts[number].outcome;
            std::move(part.routes.begin(), part.routes.end(), std::back_inserter(joined.routes));
            joined.waiting.insert(joined.waiting.end(), part.waiting.begin(), part.waiting.end());
            result.iterations += iterations[number];
        }
        return joined;
    }
};

}  // namespace search
