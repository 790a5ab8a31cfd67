// The first part of a search: it serves as many orders as it can, by their ranks and weights.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>

#include "search/annealer.hpp"
#include "search/construction.hpp"
#include "search/mending.hpp"
#include "search/parts.hpp"
#include "search/squeeze.hpp"
#include "search/usual_leg.hpp"

namespace search {

template <class Rules>
class Serving {
public:
    Serving(const Survey& survey, const Stage& stage, const Budget& budget, Random& random, Watch& watch,
            Result& result)
        : survey(survey), stage(stage), budget(budget), random(random), watch(watch), result(result) {
        this->stage.route_price = 0;
    }

    void serve_most() {
        if (data.has_closed_roads) mend_roads();
        // Each way finds room that the other does not, so both get a short turn before a long one.
        for (double share : {FIRST_PATIENCE, 1.0}) {
            push_out(share);
            // From the highest rank that is missing, for as long as all of each can be served.
            for (int rank = INT_MAX; !serves_all() && highest_missing() < rank;) {
                rank = highest_missing();
                if (!survey.is_small() && might_all_fit(rank)) squeeze_in(rank, share * share);
            }
        }
        if (!survey.is_small()) push_out(FIRST_PATIENCE);
        const auto is_weighty = [&](int order) { return data.stops[order].weight > 1; };
        const bool has_weights = std::any_of(survey.orders.begin(), survey.orders.end(), is_weighty);
        if (survey.is_small() && !has_weights) return;
        const double patiences = has_weights ? PATIENCES_FOR_WEIGHTS : 1;
        const double iterations = std::min({iterations_left(), patiences * budget.patience, MOST_FOR_WEIGHING});
        for (int round = 0; round < WEIGHINGS; ++round) weigh(iterations / WEIGHINGS);
    }

private:
    static constexpr double MOST_FOR_SERVING = 0.9;  // of the iterations
    static constexpr double MOST_AT_ONCE = 0.8;      // of those that are left
    static constexpr double FIRST_PATIENCE = 0.2;
    static constexpr double PATIENCES_FOR_ROADS = 4;
    static constexpr double PATIENCE_A_STOP = 60;  // these four for squeezing
    static constexpr double MOST_PATIENCE = 10'000;
    static constexpr double PATIENCES_FOR_ANNEALING = 25;
    static constexpr double LEAST_ANNEALING = 400;  // iterations for each stop
    static constexpr double PATIENCES_FOR_WEIGHTS = 4;
    static constexpr double MOST_FOR_WEIGHING = 50'000;
    static constexpr int WEIGHINGS = 3;
    static constexpr int FEW_MISSING = 5;  // orders, and one more in six

    static constexpr double PUSHING_HEAT = 0.6;         // in usual legs
    static constexpr double ORDER_PRICE = 15;           // the same, for an order of mean weight
    static constexpr double FIRST_WEIGHING_HEAT = 0.4;  // in those prices
    static constexpr double LAST_WEIGHING_HEAT = 0.02;

    const Survey& survey;
    const ProblemData& data = survey.data;
    Stage stage;
    const Budget& budget;
    Random& random;
    Watch& watch;
    Result& result;

    bool serves_all() const { return result.outcome.missing(data) == 0; }

    double iterations_left() const {
        return std::max(budget.extra_iterations, MOST_FOR_SERVING * budget.iterations) - result.iterations;
    }

    bool is_out_of_time() {
        const bool is_past = watch.is_past(budget);
        result.ran_out_of_time |= is_past;
        return is_past;
    }

    int highest_missing() const {
        int rank = 0;
        for (int order : result.outcome.waiting) rank = std::max(rank, data.stops[order].rank);
        return rank;
    }

    // Whether few of the orders of this rank and above are missing, and the fleet has room for their loads.
    bool might_all_fit(int rank) const {
        const auto counts = [&](int order) { return data.stops[order].rank >= rank; };
        const long missing = std::count_if(result.outcome.waiting.begin(), result.outcome.waiting.end(), counts);
        if (missing > FEW_MISSING + std::count_if(survey.orders.begin(), survey.orders.end(), counts) / 6) return false;
        return fullness(survey, rank) <= 1;
    }

    Budget part_of_budget(double patience) const {
        Budget part = budget;
        part.iterations = MOST_AT_ONCE * iterations_left();
        part.patience = patience;
        return part;
    }

    void mend_roads() {
        const Budget own = part_of_budget(PATIENCES_FOR_ROADS * budget.patience);
        if (own.iterations < 1 || is_out_of_time()) return;
        Mending<Rules> mending(survey, random.bits(), watch);
        take_repaired(mending.mend(result.outcome, stage, own));
        result.iterations += mending.iterations;
    }

    void squeeze_in(int least_rank, double share) {
        Budget own = part_of_budget(share * std::min({budget.patience, PATIENCE_A_STOP * data.size, MOST_PATIENCE}));
        if (own.iterations < 1 || is_out_of_time()) return;
        const double for_annealing =
            std::min({own.iterations, PATIENCES_FOR_ANNEALING * own.patience, budget.serving_iterations});
        const Manner manner = for_annealing < LEAST_ANNEALING * data.size ? Manner::SETTLE : Manner::ANNEAL;
        if (manner == Manner::ANNEAL) own.iterations = for_annealing;
        const Squeezed squeezed = squeeze(survey, result.outcome, least_rank, manner, own, random.bits(), watch);
        result.iterations += squeezed.iterations;
        take_repaired(squeezed.routes);
    }

    void take_repaired(const Itineraries& routes) {
        try {
            result.outcome.take_if_better(
                Construction<Rules>(survey, random.bits(), watch).build(routes, ENDLESS).outcome, data);
        } catch (const KeptFault&) {
            // The stops that led round a closed road between two kept ones have gone, so the plan from before stands.
        }
    }

    Annealer<Rules> annealer_of_best() {
        return {survey, whole_plan(data, result.outcome), usual_leg_of(survey, result.outcome), random.bits()};
    }

    void take_best_of(const Annealer<Rules>& annealer) {
        result.iterations += annealer.iterations;
        result.outcome.take_if_better(annealer.best_outcome(), data);
    }

    // An order that has often been left out pushes out easier ones. It gives up after this share of the patience.
    void push_out(double share) {
        if (serves_all()) return;
        Annealer<Rules> annealer = annealer_of_best();
        const double most = iterations_left();
        const bool is_overbooked = !might_all_fit(highest_missing());
        while (!annealer.serves_all() && annealer.iterations < most && !is_out_of_time()) {
            const double fruitless = annealer.iterations - annealer.last_served_more;
            const bool has_had_its_time = is_overbooked && annealer.iterations > budget.serving_iterations / 8;
            if (fruitless > (has_had_its_time ? FIRST_PATIENCE / 4 : share) * budget.patience) break;
            annealer.set_stage(stage);
            // It begins gently, so that an order that is easily served leaves the rest of the plan alone.
            const double heat = PUSHING_HEAT * std::min(1.0, fruitless / 200);
            annealer.iterate_a_while(Aim::SERVE, heat * annealer.shop.usual_leg, most);
        }
        take_best_of(annealer);
    }

    // Anneals the choice of orders, in a quarter of the time that is left at most.
    void weigh(double iterations) {
        const double begins = watch.read();
        const double seconds = (budget.seconds - begins) / 4;
        if (serves_all() || iterations < 1 || seconds <= 0) return;
        Annealer<Rules> annealer = annealer_of_best();
        double weights = 0;
        for (int order : survey.orders) weights += double(data.stops[order].weight);
        const double order_price = ORDER_PRICE * (annealer.shop.usual_leg > 0 ? annealer.shop.usual_leg : 1);
        annealer.price_a_weight = order_price * double(survey.orders.size()) / weights;
        annealer.highest_missing = highest_missing();
        while (!annealer.serves_all()) {
            // The clock has a say only once it is clearly ahead, or no plan could be repeated.
            const double time_share = 1.25 * (watch.read() - begins) / seconds - 0.25;
            const double progress = std::max(annealer.iterations / iterations, time_share);
            if (progress >= 1) break;
            annealer.set_stage(stage);
            const double heat = FIRST_WEIGHING_HEAT * std::pow(LAST_WEIGHING_HEAT / FIRST_WEIGHING_HEAT, progress);
            annealer.iterate_a_while(Aim::WEIGH, heat * order_price, iterations);
        }
        take_best_of(annealer);
    }
};

}  // namespace search
