// A whole search: first it serves as many orders as it can, and then it shortens the plan under simulated annealing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "search/annealer.hpp"
#include "search/construction.hpp"
#include "search/parts.hpp"
#include "search/repair.hpp"

namespace search {

// The mean cost of a leg between two stops. Matrices say "never" with huge numbers, which must not count.
inline double usual_leg_of(const Survey& survey, const Outcome& outcome) {
    std::vector<double> costs;
    size_t stops = 1;
    for (const Itinerary& route : outcome.routes) {
        const VehicleType& vehicle = survey.data.vehicles[route.vehicle];
        stops += route.visits.size();
        for (size_t k = 1; k < route.visits.size(); ++k) {
            const Leg leg = vehicle.leg(route.visits[k - 1].stop, route.visits[k].stop);
            if (!leg.closed && vehicle.full_cost(leg) > 0) costs.push_back(vehicle.full_cost(leg));
        }
    }
    const double cost_a_stop = outcome.price.sum / double(stops);
    if (costs.empty()) return cost_a_stop;
    const auto middle = costs.begin() + costs.size() / 2;
    std::nth_element(costs.begin(), middle, costs.end());
    double sum = 0;
    for (double cost : costs) sum += std::min(cost, 20 * *middle);
    const double mean = sum / double(costs.size());
    return survey.is_small() ? std::max(mean, cost_a_stop) : mean;
}

template <class Rules>
class Search {
public:
    Search(const Survey& survey, const Stages& stages, Budget budget, uint64_t seed, Watch& watch)
        : survey(survey), data(survey.data), stages(stages), budget(budget), random(seed), watch(watch) {}

    Result improve(const Outcome& start, Crew crew) {
        result.outcome = start;
        usual_leg = usual_leg_of(survey, start);
        if (data.has_closed_roads && !result.outcome.waiting.empty()) mend_closed_roads();
        if (!result.outcome.waiting.empty()) serve();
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
    static constexpr double LEAST_PATIENCE = 0.35;
    static constexpr double BETWEEN_READINGS = 8;  // of the watch, in iterations
    static constexpr double SERVING_HEAT = 0.6;
    static constexpr double MENDING_HEAT = 0.12;  // in closed roads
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
        stage.delay_price = 0;
        stage.sorting_weights = {1};
    }

    static void iterate_a_while(Annealer<Rules>& annealer, Aim aim, double temperature, double most) {
        const double until = std::min(annealer.iterations + BETWEEN_READINGS, most);
        const bool seeks_everyone = aim == Aim::SERVE;
        const bool seeks_open_roads = aim == Aim::MEND;
        while (annealer.iterations < until) {
            annealer.iterate(aim, temperature);
            if (seeks_everyone && annealer.serves_all()) return;
            if (seeks_open_roads && annealer.shop.plan.closed_roads() == 0) return;
        }
    }

    double serving_iterations() const {
        return std::max(budget.extra_iterations, MOST_FOR_SERVING * budget.iterations) - result.iterations;
    }

    // Where stops can be reached only through one another, no single one can be inserted. So all are, and the closed
    // roads are then searched away.
    void mend_closed_roads() {
        const double seconds = budget.seconds * MOST_FOR_SERVING / 2;
        const double most = serving_iterations() / 2;
        const Outcome forced = Construction<Rules>(survey, random.bits(), watch).force_in(result.outcome, seconds);
        Annealer<Rules> annealer(survey, whole_plan(data, forced), usual_leg, random.bits());
        const double temperature = MENDING_HEAT * data.vehicles.front().closed_road_cost;
        int fewest = annealer.shop.plan.closed_roads();
        double last_progress = 0;
        while (fewest > 0 && annealer.iterations < std::min(most, last_progress + budget.patience) &&
               watch.read() < seconds) {
            set_stage(annealer, 0);
            iterate_a_while(annealer, Aim::MEND, temperature, most);
            if (annealer.shop.plan.closed_roads() < fewest) last_progress = annealer.iterations;
            fewest = std::min(fewest, annealer.shop.plan.closed_roads());
        }
        result.iterations += annealer.iterations;
        const Outcome mended = fewest == 0 ? annealer.current_outcome() : annealer.best_outcome();
        try {
            offer(Construction<Rules>(survey, random.bits(), watch).build(mended.routes, ENDLESS).outcome);
        } catch (const KeptFault&) {
            // The stops that led round a closed road between two kept ones have gone, so the plan from before stands.
        }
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
                result.ran_out_of_time = fruitless <= budget.patience;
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
