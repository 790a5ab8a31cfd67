// Shortens one tour: by chains until none is left, and then by kicks that chains repair.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <vector>

#include "common/random.hpp"
#include "tour/chain.hpp"

namespace tour {

class Descent {
public:
    Descent(const Map& map, const Neighbours& neighbours, Meter& meter, Random& random)
        : map(map),
          neighbours(neighbours),
          meter(meter),
          random(random),
          chain(map, neighbours, meter),
          exchange(map),
          is_awake(map.size()) {}

    void descend(Tour& tour) {
        for (int node : tour.nodes) wake(node);
        settle(tour, ENDLESS);
        changed.clear();
    }

    // Kicks the tour at these nodes until so much of the budget is used. A kick that leaves it longer is undone.
    void kick(Tour& tour, Span nodes, double until) {
        Tour trial = tour;
        while (meter.used() < until) {
            changed.clear();
            plan_kick(trial, nodes.first + random.below(nodes.count));
            const double gain = apply();
            const bool is_kept = settle(trial, gain) >= 0;
            for (Span span : changed) is_kept ? tour.copy(trial, span) : trial.copy(tour, span);
        }
    }

private:
    static constexpr int LONGEST_KICKED = 50;

    const Map& map;
    const Neighbours& neighbours;
    Meter& meter;
    Random& random;
    Chain chain;
    Exchange exchange;
    std::deque<int> awake;  // The nodes at which a chain may begin, since their legs have changed.
    std::vector<char> is_awake;
    std::vector<Span> changed;

    void wake(int node) {
        if (!is_awake[node]) awake.push_back(node);
        is_awake[node] = true;
    }

    double apply() {
        exchange.apply();
        changed.push_back(exchange.moved());
        meter.count(20 + exchange.moved().count / 4);
        for (const auto& [one, other] : exchange.joins) {
            wake(one.node);
            wake(other.node);
        }
        return exchange.gain;
    }

    // Adds to `gain` what the chains gain. Where that just makes up for a kick, they have most likely undone it.
    double settle(Tour& tour, double gain) {
        while (!awake.empty()) {
            const int node = awake.front();
            awake.pop_front();
            is_awake[node] = false;
            if (meter.is_spent() || std::abs(gain) <= map.tolerance) continue;
            for (int side : {BEHIND, AHEAD}) {
                meter.count(3);
                if (!chain.find(tour, {node, side})) continue;
                exchange.begin(tour);
                exchange.join(chain.cycle);
                gain += apply();
                break;
            }
        }
        return gain;
    }

    // A double bridge, which no one chain undoes: the three stretches after this node come in the opposite order.
    void plan_kick(Tour& tour, int node) {
        const int longest = std::min(LONGEST_KICKED, (tour.size() - 1) / 3);
        std::array<int, 4> cuts{tour.positions[node]};
        for (int cut = 1; cut < 4; ++cut) cuts[cut] = tour.wrapped(cuts[cut - 1] + 1 + random.below(longest));
        exchange.begin(tour);
        for (int cut = 0; cut < 4; ++cut) {
            const int across = tour.wrapped(cuts[(cut + 2) % 4] + 1);
            exchange.join({tour.nodes[cuts[cut]], AHEAD}, {tour.nodes[across], BEHIND});
        }
    }
};

}  // namespace tour
