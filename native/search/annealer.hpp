// One iteration: ruin, rebuild, and keep the result or take it back. Serving more always comes before costing less.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "search/best_plan.hpp"
#include "search/insertion.hpp"
#include "search/loyalty.hpp"
#include "search/outcome.hpp"
#include "search/route_moves.hpp"
#include "search/ruin.hpp"
#include "search/waiting.hpp"
#include "search/workshop.hpp"

namespace search {

enum class Aim {
    SHORTEN,
    SERVE,  // an order that has often been left out may push out easier ones
    WEIGH,  // not all orders fit, and each that waits has a price by its weight
    MEND,   // on a `LenientDay`, waiting orders and closed roads only cost their penalties
};

// Routes, the vehicles that they may take on, and orders that they may serve. Parts can be searched side by side.
struct Part {
    Outcome outcome;
    std::vector<int> vehicles;  // how many of each type, in use or spare
};

template <class Rules>
class Annealer {
public:
    Workshop<Rules> shop;
    double iterations = 0;
    double price_a_weight = 0;  // these two only for `Aim::WEIGH`
    int highest_missing = 0;
    double last_served_more = 0;  // the iteration at which the best plan last did

    Annealer(const Survey& survey, const Part& part, double usual_leg, uint64_t seed)
        : shop(survey, seed, survey.is_small() ? Care::EXACT : Care::CLOCK), waiting(data, part.outcome.waiting) {
        shop.usual_leg = usual_leg;
        for (size_t type = 0; type < part.vehicles.size(); ++type) plan.set_spare(int(type), part.vehicles[type]);
        for (const Itinerary& route : part.outcome.routes) {
            shop.add_route(route);
            for (const Visit& visit : route.visits) {
                if (!data.stops[visit.stop].is_kept) movable.push_back(visit.stop);
            }
        }
        movable.insert(movable.end(), part.outcome.waiting.begin(), part.outcome.waiting.end());
        best.note_changes();
        loyalty.note_changes();
        plan.commit();
        plan.nodes_walked = 0;
        measure_price();
        keep_as_best();
        lowest_waiting = waiting.missing().size();
    }

    bool can_move() const { return !movable.empty(); }
    bool serves_all() const { return waiting.missing().empty(); }
    int defects() const { return plan.closed_roads() + int(waiting.missing().size()); }
    const Price& best_price() const { return lowest_price; }

    Outcome current_outcome() { return {plan.itineraries(), waiting.all(), price}; }

    Outcome best_outcome() const {
        Outcome outcome{best.itineraries(), {}, lowest_price};
        std::vector<bool> is_served(data.size + 1);
        for (const Itinerary& route : outcome.routes) {
            for (const Visit& visit : route.visits) is_served[visit.stop] = true;
        }
        for (int stop : movable) {
            if (!is_served[stop] && data.order_of(stop) == stop) outcome.waiting.push_back(stop);
        }
        return outcome;
    }

    // A small day is searched more wildly, since its best plan may need several unlikely choices at once.
    void set_stage(const Stage& given) {
        Stage& stage = shop.stage;
        stage = given;
        if (!shop.survey.is_small()) return;
        stage.blink = random.chance(0.5) ? 0.3 : 0.05;
        stage.new_route_chance = 0.2;
        stage.tail_swap_chance = 0.2;
        stage.route_price = 0;
        stage.sorting_weights = {1};
    }

    // For as long as the watch need not be read, and at most up to this iteration.
    void iterate_a_while(Aim aim, double temperature, double most) {
        const double until = std::min(iterations + BETWEEN_READINGS, most);
        while (iterations < until && !(aim == Aim::SERVE && serves_all())) iterate(aim, temperature);
    }

    void iterate(Aim aim, double temperature) {
        shop.begin_iteration();
        shop.may_use_closed_roads = data.has_closed_roads && (aim == Aim::MEND || random.chance(DETOUR_CHANCE));
        serves_at_any_price = data.has_optional_orders && aim == Aim::SHORTEN && random.chance(ANY_PRICE_CHANCE);
        invited.clear();
        unplaced.clear();
        placed = 0;
        const double allowed = temperature * random.exponential();
        if (tear_down(aim) && rebuild(aim, allowed) && is_acceptable(aim, allowed) && stays_acceptable(aim, allowed)) {
            accept();
        } else {
            plan.undo();
            waiting.undo();
        }
        count_work();
    }

private:
    static constexpr double BETWEEN_READINGS = 8;  // iterations
    static constexpr double DETOUR_CHANCE = 0.3;   // a closed road may be used, in the hope that a later stop opens it
    static constexpr double WAITING_CHANCE = 0.1;
    static constexpr double DEFECT_CHANCE = 0.5;
    static constexpr double VEHICLE_CHANCE = 0.1;
    static constexpr double SECOND_TRY_CHANCE = 0.3;
    static constexpr double EMPTYING_CHANCE = 0.01;
    static constexpr double PENALTIES_TO_MAKE_UP = 2;  // by later insertions, which may open closed roads
    static constexpr double ANY_PRICE_CHANCE = 0.3;
    static constexpr size_t MOST_INVITED = 6;
    static constexpr size_t MOST_INVITED_AT_ANY_PRICE = 40;
    static constexpr size_t MOST_PUSHED_OUT = 3;  // beyond the fewest that have been waiting

    const ProblemData& data = shop.data;
    Plan<Rules>& plan = shop.plan;
    Random& random = shop.random;
    Ruin<Rules> ruin{shop};
    RouteMoves<Rules> moves{shop};
    Insertion<Rules> insertion{shop};
    BestPlan<Rules> best{plan};
    Loyalty<Rules> loyalty{plan};
    Waiting waiting;
    Shortfall beyond_best{data};
    Shortfall beyond_current{data};
    Price price;
    Price lowest_price;
    double largest_sum = 0;  // that `price.sum` has held since it was last added up afresh
    size_t lowest_waiting = 0;
    std::vector<int> movable;
    std::vector<int> invited;  // waiting orders that this iteration tries to serve
    std::vector<int> unplaced;
    int placed = 0;
    bool serves_at_any_price = false;  // optional orders may pay only together

    bool tear_down(Aim aim) {
        int centre = choose_centre(aim);
        const bool is_waiting = !shop.is_served(centre);
        if (is_waiting) centre = data.order_of(centre);
        if (!serves_all() || !waiting.skipped().empty()) invite(centre, aim);

        if (shop.survey.is_small() && random.chance(0.5)) {
            ruin.scatter(movable);
        } else if (is_waiting) {
            ruin.for_waiting(centre);
        } else {
            if (plan.used_routes().size() > 1 && random.chance(EMPTYING_CHANCE)) ruin.empty_route(centre);
            ruin.around(centre);
        }
        // A full fleet has its room wherever it happens to be.
        if ((aim == Aim::SERVE || aim == Aim::WEIGH) && random.chance(0.2)) ruin.around(random.pick(movable));
        if (!shop.settle()) return false;

        if (!Rules::SIMPLE_FLEET && data.vehicles.size() > 1 && random.chance(VEHICLE_CHANCE)) {
            if (!moves.change_vehicle(random.pick(shop.survey.vehicles_for(centre)))) return false;
        } else if (random.chance(shop.stage.tail_swap_chance)) {
            moves.rejoin_cuts();
        }
        return true;
    }

    int choose_centre(Aim aim) {
        if (aim == Aim::MEND && random.chance(DEFECT_CHANCE)) {
            const bool is_at_road = int(random.below(defects())) < plan.closed_roads();
            return is_at_road ? beside_closed_road() : random.pick(waiting.missing());
        }
        const int any = random.pick(movable);
        const double waiting_chance = aim == Aim::SERVE ? 0.7 : aim == Aim::WEIGH ? 0.5 : WAITING_CHANCE;
        const bool is_at_waiting = !serves_all() && random.chance(waiting_chance);
        return is_at_waiting ? random.pick(waiting.missing()) : any;
    }

    int beside_closed_road() {
        const size_t first = random.below(movable.size());
        for (size_t k = 0; k < movable.size() && random.chance(0.999); ++k) {
            const int stop = movable[(first + k) % movable.size()];
            if (plan.closed_roads_at(stop) > 0) return stop;
        }
        return movable[first];
    }

    void invite(int centre, Aim aim) {
        size_t most = aim == Aim::WEIGH ? 2 * MOST_INVITED : MOST_INVITED;
        if (serves_at_any_price) most = 1 + random.below(MOST_INVITED_AT_ANY_PRICE);
        const auto add = [&](int order) {
            const bool is_new = std::find(invited.begin(), invited.end(), order) == invited.end();
            if (waiting.has(order) && is_new && invited.size() < most) invited.push_back(order);
        };
        add(centre);
        for (size_t k = 0; aim == Aim::WEIGH && !serves_all() && k < MOST_INVITED; ++k)
            add(random.pick(waiting.missing()));
        if (invited.empty() && aim != Aim::SERVE && aim != Aim::WEIGH && !random.chance(0.2)) return;
        for (int beside : shop.survey.neighbours.of(centre)) {
            if (waiting.has(beside) && random.chance(0.7)) add(beside);
        }
        if (aim != Aim::SHORTEN && !serves_all()) add(random.pick(waiting.missing()));
    }

    // Gives up as soon as the result cannot be accepted.
    bool rebuild(Aim aim, double allowed) {
        std::vector<int>& orders = shop.removed;
        const size_t removed = orders.size();
        orders.insert(orders.end(), invited.begin(), invited.end());
        sort_orders(orders, aim);
        const bool may_give_up = invited.empty() && !shop.survey.is_small();
        if (aim == Aim::MEND && data.has_closed_roads) allowed += PENALTIES_TO_MAKE_UP * data.penalties[DEPOT];
        for (int order : orders) {
            const bool opens_route = placed == 0 && random.chance(shop.stage.new_route_chance);
            ++placed;
            const bool is_placed = (opens_route && insertion.open_any_route(order)) || insert(order);
            if (!is_placed && invited.empty() && aim != Aim::MEND && !data.stops[order].is_optional()) return false;
            if (is_placed && waiting.has(order)) waiting.served.push_back(order);
            if (!is_placed) unplaced.push_back(order);
            if (!is_placed && !waiting.has(order)) waiting.dropped.push_back(order);
            if (may_give_up && steered_change() + penalty_of(waiting.dropped) - shop.shortcuts_lost > allowed)
                return false;
        }
        if (aim != Aim::SHORTEN && stops_may_help() && random.chance(SECOND_TRY_CHANCE)) try_unplaced_again();
        return removed > 0 || !waiting.served.empty();
    }

    bool insert(int order) {
        return insertion.insert(order, serves_at_any_price ? ENDLESS : data.stops[order].skip_cost);
    }

    // A stop may fit only beside another: by a shortcut through it, in its setup, or on a trip after its own.
    bool stops_may_help() const {
        return data.vehicles.front().roads.is_table() || data.has_setups || data.has_releases;
    }

    void try_unplaced_again() {
        for (int order : unplaced) {
            ++placed;
            if (!insert(order)) continue;
            if (waiting.has(order)) {
                waiting.served.push_back(order);
            } else {
                waiting.dropped.erase(std::find(waiting.dropped.begin(), waiting.dropped.end(), order));
            }
        }
    }

    void sort_orders(std::vector<int>& orders, Aim aim) {
        random.shuffle(orders);
        const Sorting sorting = draw_sorting();
        const std::vector<float>& keys = shop.survey.keys[sorting];
        if (sorting != SHUFFLED) sort_by(orders, [&](int order) { return keys[order]; });
        if (invited.empty()) return;
        if (aim == Aim::WEIGH) {
            const double draw = random.uniform();
            const auto weight = [&](int order) { return double(data.stops[order].weight); };
            const auto density = [&](int order) { return weight(order) / (1e-3 + shop.survey.keys[LARGEST][order]); };
            if (draw < 0.3) sort_by(orders, weight);
            if (draw > 0.8) sort_by(orders, density);
        } else if (random.chance(0.6)) {
            sort_by(orders, [&](int order) { return waiting.absence(order); });
        }
        if (random.chance(0.7)) sort_by(orders, [&](int order) { return data.stops[order].rank; });
    }

    // Largest first, and stable. The lists are short.
    template <class Key>
    static void sort_by(std::vector<int>& orders, Key key) {
        for (size_t sorted = 1; sorted < orders.size(); ++sorted) {
            const int order = orders[sorted];
            size_t slot = sorted;
            for (; slot > 0 && key(orders[slot - 1]) < key(order); --slot) orders[slot] = orders[slot - 1];
            orders[slot] = order;
        }
    }

    Sorting draw_sorting() {
        const auto& weights = shop.stage.sorting_weights;
        double total = 0;
        for (double weight : weights) total += weight;
        double draw = random.uniform() * total;
        int sorting = 0;
        while (sorting + 1 < SORTINGS && draw >= weights[sorting]) {
            draw -= weights[sorting];
            ++sorting;
        }
        return Sorting(sorting);
    }

    double cost_change() const {
        if (!data.has_optional_orders) return plan.cost_change();
        return plan.cost_change() + skip_costs(data, waiting.dropped) - skip_costs(data, waiting.served);
    }

    double steered_change() const { return cost_change() + shop.route_price() * plan.route_change(); }

    bool is_acceptable(Aim aim, double allowed) {
        if (aim == Aim::MEND) {
            const bool is_mended = plan.closed_roads() == 0 && waiting.missing_after() == 0;
            return is_mended || steered_change() + penalty_of(waiting.dropped) - penalty_of(waiting.served) <= allowed;
        }
        if (plan.closed_roads() > 0) return false;
        if (!waiting.would_change_missing()) return is_affordable(aim, allowed);
        beyond_current.clear();
        beyond_current.add(waiting.dropped, +1);
        beyond_current.add(waiting.served, -1);
        if (aim == Aim::WEIGH) return steered_change() + price_of_shortfall() <= allowed;
        if (beyond_current.is_less()) return true;
        if (aim != Aim::SERVE) return beyond_current.is_even() && is_affordable(aim, allowed);
        return waiting.would_ease() && waiting.missing_after() <= lowest_waiting + MOST_PUSHED_OUT;
    }

    bool stays_acceptable(Aim aim, double allowed) {
        return Rules::SIMPLE_FLEET || !plan.has_clock() || (plan.measure_durations() && is_acceptable(aim, allowed));
    }

    // At the highest rank that it touches. None may be lost above the highest rank that is missing anyway.
    double price_of_shortfall() const {
        const auto [rank, weight] = beyond_current.foremost();
        return weight > 0 && rank > highest_missing ? ENDLESS : price_a_weight * double(weight);
    }

    bool is_affordable(Aim aim, double allowed) const {
        return steered_change() <= allowed && (aim == Aim::SERVE || !loyalty.is_broken());
    }

    // Only a lenient day has penalties. On any other, the orders must be optional.
    double penalty_of(const std::vector<int>& orders) const {
        double sum = 0;
        for (int order : orders) sum += data.stops[order].is_optional() ? 0 : data.penalties[order];
        return sum;
    }

    void accept() {
        price.sum += cost_change();
        largest_sum = std::max(largest_sum, price.sum);
        beyond_best.add(waiting.dropped, +1);
        beyond_best.add(waiting.served, -1);
        best.note_changes();
        loyalty.note_changes();
        plan.commit();
        waiting.commit();
        if (data.balances || largest_sum > 1000 * price.sum) measure_price();
        if (beyond_best.is_less()) {
            last_served_more = iterations;
            lowest_waiting = waiting.missing().size();
        }
        if (beyond_best.is_even() ? price.is_below(lowest_price) : beyond_best.is_less()) keep_as_best();
    }

    // A huge leg that has left the plan leaves its rounding error in a running sum, so the legs are added up anew.
    void measure_price() {
        price = {};
        for (int route : plan.used_routes()) {
            const double cost =
                Rules::SIMPLE_FLEET ? data.vehicles[0].fixed_cost + plan.summed_legs(route) : plan.route(route).cost;
            price.add(cost, plan.route(route).surcharge, data);
        }
        const double skipped = skip_costs(data, waiting.skipped());
        price.add(skipped, skipped, data);
        largest_sum = price.sum;
    }

    void keep_as_best() {
        best.take_over();
        beyond_best.clear();
        lowest_price = price;
    }

    // Effort stands for time, so that a policy gains nothing by larger ruins, and a very long route is no slower.
    void count_work() {
        constexpr double STEPS_AN_ITERATION = 22;  // two of its own, and each removal and each insertion
        constexpr double FREE_WALK = 4000;         // nodes
        const double steps = 2 + double(shop.removed.size()) + placed;
        iterations += steps / STEPS_AN_ITERATION + std::max(0.0, plan.nodes_walked / FREE_WALK - 1);
        plan.nodes_walked = 0;
    }
};

}  // namespace search
