// What the steps of an iteration share: the plan, the settings in force, and what has been taken out so far.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "common/random.hpp"
#include "search/plan.hpp"
#include "search/settings.hpp"
#include "search/survey.hpp"

namespace search {

template <class Rules>
struct Workshop {
    const Survey& survey;
    const ProblemData& data;
    Plan<Rules> plan;
    Random random;

    Stage stage;
    double usual_leg = 1;  // the unit of the stage's prices
    bool may_use_closed_roads = false;

    std::vector<int> removed;   // orders
    std::vector<int> ruined;    // routes
    std::vector<int> cuts;      // nodes after which something was removed; some may have been removed since
    double shortcuts_lost = 0;  // what removals added to the cost, and insertions may win back

    Workshop(const Survey& survey, uint64_t seed, Care care = Care::EXACT)
        : survey(survey), data(survey.data), plan(data, care), random(seed) {}

    double route_price() const { return stage.route_price * usual_leg; }
    bool is_served(int stop) const { return plan.node(stop).route != NONE; }
    bool is_ruined(int route) const { return std::find(ruined.begin(), ruined.end(), route) != ruined.end(); }
    bool blinks() { return random.chance(stage.blink); }

    void begin_iteration() {
        removed.clear();
        ruined.clear();
        cuts.clear();
        shortcuts_lost = 0;
    }

    // The route keeps the rules.
    void add_route(const Itinerary& itinerary) {
        const Inspection inspection = plan.is_inspected() ? lenient.inspect(itinerary) : Inspection{};
        plan.rewrite(plan.open_route(itinerary.vehicle), itinerary, inspection);
    }

    // Takes out a stop with its partner, unless it is kept or already out.
    void remove_order(int stop) {
        if (!is_served(stop)) return;
        if constexpr (Rules::SIMPLE_FLEET) {
            remove_stop(stop);
            removed.push_back(stop);
            return;
        }
        if (data.stops[stop].is_kept) return;
        const int order = data.order_of(stop);
        remove_stop(order);
        if (data.last_stop_of(order) != order) remove_stop(data.last_stop_of(order));
        removed.push_back(order);
    }

    // Brings times and costs up to date after removals. False if a route now breaks a rule.
    bool settle() {
        for (int cut : cuts) {
            if (is_served(cut) && !plan.close_gap(cut)) return false;
        }
        return std::all_of(ruined.begin(), ruined.end(), [&](int route) { return plan.settle(route); });
    }

private:
    Inspector lenient{data, Inspector::LENIENT};

    void remove_stop(int stop) {
        const Node& node = plan.node(stop);
        const int previous = node.previous;
        const double through_stop = plan.node(previous).onward.cost + node.onward.cost;
        if (!is_ruined(node.route)) ruined.push_back(node.route);
        if (cuts.empty() || cuts.back() != previous) cuts.push_back(previous);
        plan.remove(stop);
        shortcuts_lost += std::max(0.0, plan.node(previous).onward.cost - through_stop);
    }
};

}  // namespace search
