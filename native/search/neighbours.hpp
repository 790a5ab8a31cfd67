// For each stop, the others that are most likely to be beside it in a good route.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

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
    };

    Neighbours(const ProblemData& data, Nearby nearby, Watch& watch)
        : width(std::max(0, std::min({MOST, data.size - 1, nearby.stops ? nearby.width : MOST}))),
          table(size_t(data.size + 1) * width),
          lengths(data.size + 1, 0) {
        const VehicleType& vehicle = data.vehicles.front();
        const double cost_a_second = mean_cost_a_second(data);
        std::vector<uint64_t> ranked;
        for (int stop = 1; stop <= data.size; ++stop) {
            if (stop % 64 == 0) watch.read();
            if (data.stops[stop].is_kept) continue;  // It is never put anywhere.
            int* row = table.data() + size_t(stop) * width;
            const int32_t* offered = nearby.stops ? nearby.stops + size_t(stop) * nearby.width : nullptr;
            if (offered && !data.has_windows) {
                lengths[stop] = int(std::remove_copy(offered, offered + width, row, DEPOT) - row);
                continue;
            }
            // Ties go to the stops just after this one, so that many stops at one address do not all share a few.
            const int count = offered ? nearby.width : data.size - 1;
            const auto candidate = [&](int k) {
                const int following = stop + 1 + k;
                return offered ? offered[k] : following - (following > data.size ? data.size : 0);
            };
            ranked.clear();
            for (int k = 0; k < count; ++k) {
                const int other = candidate(k);
                if (other == DEPOT) continue;
                const double onward = remoteness(data, vehicle, stop, other, cost_a_second);
                const double back = remoteness(data, vehicle, other, stop, cost_a_second);
                ranked.push_back(sort_key(float(std::min({onward, back, 1e38})), k));
            }
            lengths[stop] = std::min(width, int(ranked.size()));
            const auto kept = ranked.begin() + lengths[stop];
            std::nth_element(ranked.begin(), kept, ranked.end());
            std::sort(ranked.begin(), kept);
            for (int k = 0; k < lengths[stop]; ++k) row[k] = candidate(int(uint32_t(ranked[k])));
        }
    }

    // Nearest first.
    Row of(int stop) const {
        const int* first = table.data() + size_t(stop) * width;
        return {first, first + lengths[stop]};
    }

    // What a second of driving costs, over a sample of legs.
    static double mean_cost_a_second(const ProblemData& data) {
        const VehicleType& vehicle = data.vehicles.front();
        std::vector<double> ratios;
        for (int stop = 1; stop <= std::min(data.size, 64); ++stop) {
            const Leg leg = vehicle.leg(stop - 1, stop);
            if (leg.seconds > 0) ratios.push_back(vehicle.full_cost(leg) / leg.seconds);
        }
        if (ratios.empty()) return 0;
        const auto middle = ratios.begin() + ratios.size() / 2;
        std::nth_element(ratios.begin(), middle, ratios.end());
        return *middle;
    }

private:
    static constexpr double WAIT_WEIGHT = 0.2;  // after Vidal et al. (2013)
    static constexpr double LATENESS_WEIGHT = 1;

    int width;
    std::vector<int> table;
    std::vector<int> lengths;

    // The cost of the leg, with the waiting or the lateness that no route could avoid on it.
    static double remoteness(const ProblemData& data, const VehicleType& vehicle, int from, int to,
                             double cost_a_second) {
        const Leg leg = vehicle.leg(from, to);
        if (!data.has_windows) return vehicle.full_cost(leg);
        const Window here = data.stops[from].window;
        const Window there = data.stops[to].window;
        const double between = vehicle.services[from] + leg.seconds;
        const double wait = std::max(0.0, there.opens - (here.closes + between));
        const double lateness = std::max(0.0, here.opens + between - there.closes);
        return vehicle.full_cost(leg) + cost_a_second * (WAIT_WEIGHT * wait + LATENESS_WEIGHT * lateness);
    }

    // Floats that are not negative sort as their bits do.
    static uint64_t sort_key(float value, int position) {
        uint32_t bits;
        std::memcpy(&bits, &value, sizeof bits);
        return uint64_t(bits) << 32 | uint32_t(position);
    }
};

}  // namespace search
