// How a search goes about its work, and for how long. No setting can break a rule.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "search/roads.hpp"

namespace search {

// Which of the removed orders is put back first.
enum Sorting { SHUFFLED, LARGEST, FARTHEST, NEAREST, NARROWEST, EARLIEST, LATEST, SORTINGS };

// The settings of an equal share of the budget. Heats and prices are in usual legs of the plan that is improved.
struct Stage {
    double first_heat = 1;
    double last_heat = 0.05;
    double mean_removed = 10;
    double longest_string = 10;
    double blink = 0.01;     // the chance that an insertion overlooks a position
    int neighbours = 10;     // with room, beside which an order is tried
    double route_price = 0;  // leads to fewer routes, or below zero to more
    double tail_swap_chance = 0;
    double new_route_chance = 0;
    std::array<double, SORTINGS> sorting_weights{1};
};

struct Stages {
    std::vector<Stage> in_order;

    // `progress` runs from 0 to 1.
    const Stage& stage_at(double progress) const { return in_order[position_at(progress)]; }

    double heat_at(double progress) const {
        const Stage& stage = stage_at(progress);
        const double within = progress * in_order.size() - position_at(progress);
        return stage.first_heat * std::pow(stage.last_heat / stage.first_heat, within);
    }

private:
    size_t position_at(double progress) const {
        return std::min(in_order.size() - 1, size_t(progress * in_order.size()));
    }
};

// A search ends with whichever runs out first. An iteration of the usual size counts as one, and a larger one as more.
struct Budget {
    double seconds = ENDLESS;
    double iterations = ENDLESS;
    double patience = 0;          // iterations without serving one more order, after which the rest are given up
    double extra_iterations = 0;  // that may be spent beside `iterations`, while orders are left out

    // Looking for room for orders ends by these two, and not by `seconds`, so that a busy machine loses no order.
    double core_seconds = ENDLESS;  // of the thread's own time
    double most_seconds = ENDLESS;
    double serving_iterations = ENDLESS;  // that surely fit in them; these steer it, so that it repeats under load
};

}  // namespace search
