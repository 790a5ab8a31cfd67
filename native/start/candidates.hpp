// The unserved stops near the route that is being built, each with its cheapest position there.
#pragma once

#include <algorithm>
#include <vector>

#include "search/quick_placer.hpp"
#include "search/workshop.hpp"

namespace search {

struct Candidate {
    int stop = NONE;
    int after = NONE;
    double added = 0;
    double merit = 0;  // a stop far from the depot is worth a longer detour (Solomon, 1987)
};

template <class Rules>
class Candidates {
public:
    explicit Candidates(Workshop<Rules>& shop)
        : shop(shop), plan(shop.plan), placer(shop), seen_in(shop.data.size + 1) {}

    const std::vector<Candidate>& best_first() const { return pool; }

    void begin_route(int first_stop) {
        route = plan.node(first_stop).route;
        ++routes_begun;
        pool.clear();
        invite_neighbours(first_stop);
    }

    // Only the two new positions can be cheaper than before, but any old one may have become too late.
    void note_insertion(int stop) {
        const int previous = plan.node(stop).previous;
        size_t kept = 0;
        for (Candidate candidate : pool) {
            if (candidate.stop == stop || !plan.has_room(route, candidate.stop)) continue;
            placer.begin(candidate.stop);
            placer.try_after(candidate.after);
            placer.try_after(previous);
            placer.try_after(stop);
            const bool lost_its_position = placer.least_added() > candidate.added + 1e-6 * shop.survey.scales.spacing;
            if (lost_its_position) try_whole_route(candidate.stop);
            if (!take_best_position(candidate)) continue;
            pool[kept] = candidate;
            ++kept;
        }
        pool.resize(kept);
        invite_neighbours(stop);
    }

    // For when no stop near the route fits.
    void invite_from_afar(const std::vector<int>& stops) {
        for (int stop : stops) invite(stop);
        sort_and_trim();
    }

private:
    static constexpr size_t MOST = 32;
    static constexpr int INVITED_BY_A_STOP = 16;
    static constexpr int LONG_ROUTE = 48;
    static constexpr double WORTH_OF_REMOTENESS = 0.3;  // of a round trip

    Workshop<Rules>& shop;
    Plan<Rules>& plan;
    QuickPlacer<Rules> placer;
    std::vector<Candidate> pool;
    std::vector<int> seen_in;  // a stop that does not fit a route will not fit it later
    int routes_begun = 0;
    int route = NONE;

    void invite_neighbours(int stop) {
        int unserved = 0;
        for (int beside : shop.survey.neighbours.of(stop)) {
            if (shop.is_served(beside)) continue;
            invite(beside);
            ++unserved;
            if (unserved == INVITED_BY_A_STOP) break;
        }
        sort_and_trim();
    }

    void invite(int stop) {
        if (seen_in[stop] == routes_begun || shop.is_served(stop) || !shop.survey.prospects[stop].is_hopeful) return;
        seen_in[stop] = routes_begun;
        if (!plan.has_room(route, stop)) return;
        placer.begin(stop);
        try_whole_route(stop);
        Candidate candidate{stop};
        if (take_best_position(candidate)) pool.push_back(candidate);
    }

    void try_whole_route(int stop) {
        if (plan.route(route).stops <= LONG_ROUTE) {
            for (int after = plan.start_of(route); after != plan.end_of(route); after = plan.node(after).next) {
                placer.try_after(after);
            }
            return;
        }
        placer.try_after(plan.start_of(route));
        placer.try_after(plan.node(plan.end_of(route)).previous);
        for (int beside : shop.survey.neighbours.of(stop)) {
            if (plan.node(beside).route != route) continue;
            placer.try_after(beside);
            placer.try_after(plan.node(beside).previous);
        }
    }

    bool take_best_position(Candidate& candidate) {
        candidate.added = placer.least_added();
        candidate.after = placer.best_position();
        candidate.merit = WORTH_OF_REMOTENESS * shop.survey.keys[FARTHEST][candidate.stop] - candidate.added;
        return candidate.after != NONE;
    }

    void sort_and_trim() {
        const auto is_better = [](const Candidate& one, const Candidate& other) { return one.merit > other.merit; };
        // Nearly all are in order already.
        for (auto next = pool.begin(); next != pool.end(); ++next) {
            if (next != pool.begin() && is_better(*next, next[-1])) {
                std::rotate(std::upper_bound(pool.begin(), next, *next, is_better), next, next + 1);
            }
        }
        while (pool.size() > MOST) {
            seen_in[pool.back().stop] = 0;  // It may be invited again.
            pool.pop_back();
        }
    }
};

}  // namespace search
