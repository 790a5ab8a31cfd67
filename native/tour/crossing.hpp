// Gives a tour some of another's legs: edge assembly, after Nagata and Kobayashi (2013).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "common/random.hpp"
#include "tour/meter.hpp"
#include "tour/neighbours.hpp"
#include "tour/tour.hpp"

namespace tour {

// The legs in which two tours differ form cycles that take turns between them. To trade the legs of one cycle leaves
// one loop or several, which are then joined where that costs least.
class Crossing {
public:
    Crossing(const Map& map, const Neighbours& neighbours, Meter& meter, Random& random)
        : map(map), neighbours(neighbours), meter(meter), random(random), exchange(map) {}

    // Makes every trade that shortens the tour.
    void absorb(Tour& tour, const Tour& donor) {
        for (const Cycle& cycle : cycles_between(tour, donor)) {
            if (meter.is_spent()) return;
            if (still_fits(tour, cycle) && plan(tour, cycle)) apply();
        }
    }

    // Makes the one trade that gains most for the variety that it costs the population, if any gains.
    bool cross(Tour& tour, const Tour& donor, const std::vector<Tour>& population) {
        std::vector<Cycle> cycles = cycles_between(tour, donor);
        const Cycle* best = nullptr;
        double best_worth = 0;
        for (size_t trial = 0; trial < std::min(cycles.size(), MOST_TRIALS); ++trial) {
            std::swap(cycles[trial], cycles[trial + random.below(cycles.size() - trial)]);
            if (!plan(tour, cycles[trial])) continue;
            const double worth = exchange.gain / std::max(LEAST_LOSS, lost_variety(tour, population));
            if (worth > best_worth) {
                best = &cycles[trial];
                best_worth = worth;
            }
        }
        if (!best) return false;
        plan(tour, *best);
        apply();
        return true;
    }

private:
    static constexpr size_t MOST_TRIALS = 20;
    static constexpr double LEAST_LOSS = 1e-9;  // So trades that cost no variety come first, by their gain.

    const Map& map;
    const Neighbours& neighbours;
    Meter& meter;
    Random& random;
    Exchange exchange;
    std::vector<int> loop_of;  // For each stretch.
    std::vector<int> loop_sizes;

    // A random walk takes turns between the tours, and gives up a cycle whenever it meets itself. It follows the
    // tour's legs ahead and the donor's behind, if direction matters.
    std::vector<Cycle> cycles_between(const Tour& tour, const Tour& donor) {
        const std::array<const Tour*, 2> tours{&tour, &donor};
        std::vector<std::array<bool, 4>> is_left(map.size());  // By turn and side.
        std::vector<int> starts;
        for (int turn = 0; turn < 2; ++turn) {
            for (int node = 0; node < map.size(); ++node) {
                const int next = tours[turn]->beside(node, AHEAD);
                if (tours[1 - turn]->has_leg(map, {node, AHEAD}, next)) continue;
                is_left[node][2 * turn + AHEAD] = is_left[next][2 * turn + BEHIND] = true;
                if (turn == 0) starts.push_back(node);
            }
        }
        meter.count(map.size() / 2 + 6 * starts.size());
        std::vector<Cycle> cycles;
        std::vector<std::array<int, 2>> met_at(map.size(), {NONE, NONE});  // By turn.
        std::vector<int> walk;
        for (int start : starts) {
            walk.assign(1, start);
            met_at[start][0] = 0;
            while (walk.size() > 1 || is_left[start][AHEAD]) {
                const int node = walk.back();
                const int turn = (walk.size() - 1) % 2;
                int side = map.is_directed ? 1 - turn : random.below(2);
                if (!is_left[node][2 * turn + side]) side = 1 - side;
                const int next = tours[turn]->beside(node, side);
                is_left[node][2 * turn + side] = is_left[next][2 * turn + 1 - side] = false;
                const int met = met_at[next][1 - turn];
                if (met == NONE) {
                    met_at[next][1 - turn] = int(walk.size());
                    walk.push_back(next);
                    continue;
                }
                Cycle& cycle = cycles.emplace_back(walk.begin() + met, walk.end());
                if (met % 2) std::rotate(cycle.begin(), cycle.begin() + 1, cycle.end());
                for (; int(walk.size()) > met + 1; walk.pop_back()) met_at[walk.back()][(walk.size() - 1) % 2] = NONE;
            }
            met_at[start][0] = NONE;
        }
        return cycles;
    }

    bool still_fits(const Tour& tour, const Cycle& cycle) const {
        for (size_t index = 0; index < cycle.size(); index += 2) {
            if (!tour.has_leg(map, {cycle[index], AHEAD}, cycle[index + 1])) return false;
        }
        return true;
    }

    // Whether the trade leads to a shorter tour.
    bool plan(Tour& tour, const Cycle& cycle) {
        exchange.begin(tour);
        exchange.join(cycle);
        meter.count(cycle.size());
        if (is_hopeless()) return false;
        find_loops();
        for (size_t loops = loop_sizes.size(); loops > 1; --loops) {
            if (is_hopeless() || !join_smallest_loop(tour)) return false;
        }
        return exchange.gain > map.tolerance;
    }

    // Joining loops seldom gains as much as a whole leg.
    bool is_hopeless() const { return exchange.gain < -map.first_length / map.size(); }

    void apply() {
        exchange.apply();
        meter.count(exchange.moved().count / 6);
    }

    void find_loops() {
        exchange.find_stretches();
        meter.count(5 * exchange.stretches());
        loop_of.assign(exchange.stretches(), NONE);
        loop_sizes.clear();
        const auto add = [&](int stretch, int) {
            loop_of[stretch] = int(loop_sizes.size()) - 1;
            loop_sizes.back() += exchange.span_of(stretch).count;
        };
        for (int stretch = 0; stretch < exchange.stretches(); ++stretch) {
            if (loop_of[stretch] != NONE) continue;
            loop_sizes.push_back(0);
            add(stretch, BEHIND);
            exchange.follow(stretch, add);
        }
    }

    // Two legs that are cut to join two loops, each by the end at which they come together.
    struct Bridge {
        End inside{NONE, 0};
        End outside{NONE, 0};
        double cost = ENDLESS;
    };

    bool join_smallest_loop(const Tour& tour) {
        const int loop = int(std::min_element(loop_sizes.begin(), loop_sizes.end()) - loop_sizes.begin());
        Bridge best;
        for (int stretch = 0; stretch < exchange.stretches(); ++stretch) {
            if (loop_of[stretch] != loop) continue;
            const Span span = exchange.span_of(stretch);
            for (int offset = 0; offset < span.count; ++offset) {
                try_bridges(tour, tour.nodes[tour.wrapped(span.first + offset)], span, loop, best);
            }
        }
        meter.count(2 * loop_sizes[loop]);
        if (best.cost == ENDLESS) return false;
        exchange.join(best.inside, best.outside);
        exchange.join(across(tour, best.inside), across(tour, best.outside));
        const int other = loop_of[exchange.stretch_of(best.outside.node)];
        std::replace(loop_of.begin(), loop_of.end(), loop, other);
        loop_sizes[other] += std::exchange(loop_sizes[loop], map.size());
        return true;
    }

    void try_bridges(const Tour& tour, int node, Span stretch, int loop, Bridge& best) {
        for (const auto& [length, other] : neighbours.of(node, AHEAD)) {
            if (tour.wrapped(tour.positions[other] - stretch.first) < stretch.count) continue;
            meter.count(1);
            if (loop_of[exchange.stretch_of(other)] == loop) continue;
            for (int sides = 0; sides < (map.is_directed ? 1 : 4); ++sides) {
                const End inside{node, 1 - sides / 2};
                const End outside{other, sides % 2};
                if (exchange.is_cut(inside) || exchange.is_cut(outside)) continue;
                meter.count(1);
                const double back = map.length(across(tour, outside).node, across(tour, inside).node);
                const double cost = length + back - tour.leg(node, inside.side) - tour.leg(other, outside.side);
                if (cost < best.cost) best = {inside, outside, cost};
            }
        }
    }

    static End across(const Tour& tour, End end) { return {tour.beside(end.node, end.side), 1 - end.side}; }

    // By how much the exchange lowers the entropy of the population's legs.
    double lost_variety(const Tour& tour, const std::vector<Tour>& population) {
        const auto weight = [](int count) { return count > 0 ? count * std::log(count) : 0; };
        const auto change = [&](End end, int other, int by) {
            const auto has_it = [&](const Tour& member) { return member.has_leg(map, end, other); };
            const int count = int(std::count_if(population.begin(), population.end(), has_it));
            return weight(count + by) - weight(count);
        };
        double lost = 0;
        for (const auto& [one, other] : exchange.joins) {
            lost += change(one, other.node, 1);
            for (const End& end : {one, other}) {
                if (end.side == AHEAD) lost += change(end, tour.beside(end.node, AHEAD), -1);
            }
        }
        meter.count(exchange.joins.size() * (4 + population.size() / 2));
        return lost;
    }
};

}  // namespace tour
