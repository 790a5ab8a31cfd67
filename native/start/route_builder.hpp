// Builds routes one after another, as Solomon's (1987) insertion does. A chooser decides with which stop a route
// opens, which stop it takes next, and when it closes.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "search/engine.hpp"
#include "search/insertion.hpp"
#include "search/workshop.hpp"
#include "start/candidates.hpp"
#include "start/chooser.hpp"
#include "start/describer.hpp"

namespace search {

// Not for days on which loads change along a route, or on which stops are kept.
template <class Rules>
class RouteBuilder {
public:
    RouteBuilder(const Survey& survey, Chooser& chooser, Watch& watch)
        : shop(survey, 0, Care::NONE), chooser(chooser), watch(watch), is_given_up(survey.data.size + 1) {
        shop.stage.blink = 0;
        for (size_t k = 0; k < OPENINGS.size(); ++k) {
            const std::vector<float>& keys = survey.keys[OPENINGS[k]];
            queues[k] = survey.orders;
            std::stable_sort(queues[k].begin(), queues[k].end(),
                             [&](int one, int other) { return keys[one] < keys[other]; });
        }
    }

    // After so many seconds, it opens no more routes.
    Sketch build(double seconds) {
        while (describer.spare_vehicles() > 0 && !chooser.is_done()) {
            const int first_stop = choose_opening();
            if (first_stop == NONE || (watch.read() > seconds && watch.read_core() > seconds)) break;
            shop.begin_iteration();
            is_given_up[first_stop] = !insertion.open_thrifty_route(first_stop);
            if (!is_given_up[first_stop]) fill_route(first_stop);
        }
        Sketch sketch{plan.itineraries(), 0};
        for (int route : plan.used_routes()) sketch.cost += plan.route(route).cost;
        for (int order : shop.survey.orders) {
            if (!shop.is_served(order)) sketch.cost += PRICE_OF_LEAVING_OUT * shop.survey.scales.round_trip;
        }
        return sketch;
    }

private:
    static constexpr std::array<Sorting, 5> OPENINGS{FARTHEST, LARGEST, NARROWEST, EARLIEST, NEAREST};
    static constexpr double SHARPNESS = 4;  // of the prior, in logits for each spacing
    static constexpr float OTHER_OPENING = -3;
    static constexpr double PRICE_OF_LEAVING_OUT = 0.5;  // in usual round trips
    static constexpr size_t MOST_FROM_AFAR = 400;

    Workshop<Rules> shop;
    Chooser& chooser;
    Watch& watch;
    Plan<Rules>& plan = shop.plan;
    Insertion<Rules> insertion{shop};
    Candidates<Rules> candidates{shop};
    Describer<Rules> describer{shop};
    std::array<std::vector<int>, OPENINGS.size()> queues;  // with the most extreme stop last
    std::vector<bool> is_given_up;                         // no spare vehicle can serve it alone
    std::vector<Action> actions;
    std::vector<int> far_stops;

    int choose_opening() {
        actions.clear();
        describer.begin_step(NONE, 0);
        for (std::vector<int>& queue : queues) {
            while (!queue.empty() && (shop.is_served(queue.back()) || is_given_up[queue.back()])) queue.pop_back();
            if (queue.empty()) return NONE;
            const int stop = queue.back();
            const auto is_this_stop = [&](const Action& each) { return each.id == stop; };
            if (std::any_of(actions.begin(), actions.end(), is_this_stop)) continue;
            actions.push_back({stop, actions.empty() ? 0 : OTHER_OPENING, describer.of_opening(stop)});
        }
        return actions[chooser.choose(actions)].id;
    }

    void fill_route(int first_stop) {
        plan.commit();
        describer.note_served(first_stop);
        candidates.begin_route(first_stop);
        while (!chooser.is_done()) {
            if (plan.served_stops() % 16 == 0) watch.read();
            if (candidates.best_first().empty()) candidates.invite_from_afar(unserved_stops());
            if (candidates.best_first().empty()) return;
            list_actions(first_stop);
            const size_t chosen = chooser.choose(actions);
            if (actions[chosen].id == CLOSE_ROUTE) return;
            const Candidate candidate = candidates.best_first()[chosen];
            plan.insert(candidate.stop, candidate.after);
            plan.commit();
            describer.note_served(candidate.stop);
            candidates.note_insertion(candidate.stop);
        }
    }

    // On a large day, only those farthest from the depot. Served ones leave the queue on the way.
    const std::vector<int>& unserved_stops() {
        std::vector<int>& queue = queues.front();
        far_stops.clear();
        while (!queue.empty() && far_stops.size() < MOST_FROM_AFAR) {
            if (!shop.is_served(queue.back())) far_stops.push_back(queue.back());
            queue.pop_back();
        }
        queue.insert(queue.end(), far_stops.rbegin(), far_stops.rend());
        return far_stops;
    }

    void list_actions(int first_stop) {
        const std::vector<Candidate>& pool = candidates.best_first();
        const Candidate& best = pool.front();
        const bool describes = chooser.wants_features();
        if (describes) describer.begin_step(first_stop, pool.size());
        actions.resize(std::min<size_t>(pool.size(), MOST_ACTIONS - 1));
        for (size_t k = 0; k < actions.size(); ++k) {
            actions[k].id = pool[k].stop;
            actions[k].prior = -SHARPNESS * squashed((best.merit - pool[k].merit) / shop.survey.scales.spacing);
            if (describes) actions[k].features = describer.of_insertion(pool[k], best.merit);
        }
        if (describer.spare_vehicles() == 0) return;
        // By the prior, a route closes once its best stop would cost less on a route of its own.
        const VehicleType& vehicle = plan.vehicle_of(plan.node(first_stop).route);
        const double alone = shop.survey.keys[FARTHEST][best.stop] + vehicle.fixed_cost;
        const double visit = vehicle.usual_time_cost * shop.survey.scales.visit;
        const float prior = 2 * squashed((best.added - alone - visit) / shop.survey.scales.spacing);
        actions.push_back({CLOSE_ROUTE, prior, describer.of_closing(actions.front().features)});
    }
};

}  // namespace search
