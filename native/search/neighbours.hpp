// For each stop, the others that are most likely to be beside it in a good route.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <numeric>
#include <vector>

#include "search/averages.hpp"
#include "search/problem_data.hpp"
#include "search/watch.hpp"

namespace search {

// Stops among which to look, as [places, width] with the nearest in space first. With none, all are looked at.
struct Nearby {
    const int32_t* stops = nullptr;
    int width = 0;
};

class Neighbours {
public:
    static constexpr int MOST = 48;

    struct Row {
        const int* first;
        const int* last;
        const int* begin() const { return first; }
        const int* end() const { return last; }
        size_t size() const { return last - first; }
    };

    Neighbours(const ProblemData& data, Nearby nearby, Watch& watch)
        : width(std::max(0, std::min({MOST, data.size - 1, nearby.stops ? nearby.width : MOST}))),
          table(size_t(data.size + 1) * width),
          lengths(data.size + 1, 0) {
        const double cost_a_second = mean_cost_a_second(data);
        std::vector<int> others;
        for (int stop = 1; stop <= data.size; ++stop) {
            if (stop % 64 == 0) watch.read();
            if (data.stops[stop].is_kept) continue;  // It is never put anywhere.
            list_others(data, nearby, stop, others);
            lengths[stop] = std::min(width, int(others.size()));
            int* row = table.data() + size_t(stop) * width;
            if (nearby.stops && !data.has_windows && !data.leg_prices) {
                std::copy_n(others.begin(), lengths[stop], row);
                continue;
            }
            rank(data, stop, others, cost_a_second);
            sort_first(lengths[stop]);
            for (int k = 0; k < lengths[stop]; ++k) row[k] = others[uint32_t(ranked[k])];
        }
    }

    // Nearest first.
    Row of(int stop) const {
        const int* first = table.data() + size_t(stop) * width;
        return {first, first + lengths[stop]};
    }

private:
    // What a second of driving costs, over a sample of legs.
    static double mean_cost_a_second(const ProblemData& data) {
        const VehicleType& vehicle = data.vehicles.front();
        std::vector<double> ratios;
        for (int stop = 1; stop <= std::min(data.size, 64); ++stop) {
            const Leg leg = vehicle.leg(stop - 1, stop);
            if (leg.seconds > 0) ratios.push_back(vehicle.full_cost(leg) / leg.seconds);
        }
        if (ratios.empty()) return 0;
        return quantile(ratios, MEDIAN);
    }

    static constexpr double WAIT_WEIGHT = 0.2;  // after Vidal et al. (2013)
    static constexpr double LATENESS_WEIGHT = 1;

    int width;
    std::vector<int> table;
    std::vector<int> lengths;

    std::vector<uint64_t> ranked;
    std::vector<uint64_t> likely;
    float last_reach = 0;  // the remoteness of the last neighbour in the row before

    // Ties go to the stops just after this one, so that many stops at one address do not all share a few.
    static void list_others(const ProblemData& data, Nearby nearby, int stop, std::vector<int>& others) {
        if (nearby.stops) {
            const int32_t* offered = nearby.stops + size_t(stop) * nearby.width;
            const auto is_other_stop = [&](int other) { return other > DEPOT && other <= data.size && other != stop; };
            others.clear();
            std::copy_if(offered, offered + nearby.width, std::back_inserter(others), is_other_stop);
            return;
        }
        others.resize(data.size - 1);
        const auto wrap = others.begin() + (data.size - stop);
        std::iota(others.begin(), wrap, stop + 1);
        std::iota(wrap, others.end(), 1);
    }

    // By the cost of the leg in the better direction, with the waiting or the lateness that no route could avoid on it.
    void rank(const ProblemData& data, int stop, const std::vector<int>& others, double cost_a_second) {
        const VehicleType& vehicle = data.vehicles.front();
        const auto remoteness = [&](int from, int to, const Leg& leg) {
            const Window here = data.stops[from].window;
            const Window there = data.stops[to].window;
            const double between = vehicle.services[from] + leg.seconds;
            const double wait = above_zero(there.opens - (here.closes + between));
            const double lateness = above_zero(here.opens + between - there.closes);
            return vehicle.full_cost(leg) + cost_a_second * (WAIT_WEIGHT * wait + LATENESS_WEIGHT * lateness);
        };
        const bool is_symmetric = !vehicle.roads.is_table() && !vehicle.roads.tolls && !vehicle.leg_prices;
        ranked.resize(others.size());
        for (size_t k = 0; k < others.size(); ++k) {
            const Leg onward = vehicle.leg(stop, others[k]);
            const Leg back = is_symmetric ? onward : vehicle.leg(others[k], stop);
            const double nearer = std::min(remoteness(stop, others[k], onward), remoteness(others[k], stop, back));
            ranked[k] = sort_key(float(std::clamp(nearer, 0.0, 1e38)), int(k));
        }
    }

    // Without a branch, which would be mispredicted half of the time.
    static double above_zero(double value) {
        const double bounded = std::max(value, -1e300);
        return 0.5 * (bounded + std::abs(bounded));
    }

    // Rows reach about equally far, so most of the stops can be set aside before any are compared with one another.
    void sort_first(int count) {
        if (count == 0) return;
        const uint64_t bound = sort_key(1.25F * last_reach, 0);
        likely.resize(ranked.size());
        size_t found = 0;
        for (uint64_t key : ranked) {
            likely[found] = key;
            found += key < bound;
        }
        if (found >= size_t(count)) ranked.assign(likely.begin(), likely.begin() + found);
        std::nth_element(ranked.begin(), ranked.begin() + count, ranked.end());
        std::sort(ranked.begin(), ranked.begin() + count);
        const uint32_t bits = uint32_t(ranked[count - 1] >> 32);
        std::memcpy(&last_reach, &bits, sizeof bits);
    }

    // Floats that are not negative sort as their bits do.
    static uint64_t sort_key(float value, int position) {
        uint32_t bits;
        std::memcpy(&bits, &value, sizeof bits);
        return uint64_t(bits) << 32 | uint32_t(position);
    }
};

}  // namespace search
