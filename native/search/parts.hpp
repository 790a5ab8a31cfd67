// Splits a plan into groups of neighbouring routes, and runs work on several threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <vector>

#include "common/random.hpp"
#include "search/annealer.hpp"

namespace search {

inline Part whole_plan(const ProblemData& data, Outcome outcome) {
    Part part{std::move(outcome), {}};
    for (const VehicleType& vehicle : data.vehicles) part.vehicles.push_back(vehicle.count);
    return part;
}

class Splitter {
public:
    Splitter(const Survey& survey, Random& random) : survey(survey), data(survey.data), random(random) {}

    // At most `count` parts of about equally many stops. No two calls draw the same borders.
    std::vector<Part> split(Outcome outcome, int count) {
        parts.clear();
        halve(outcome.routes.begin(), outcome.routes.end(), count);
        share_spare_vehicles();
        share_waiting(outcome.waiting);
        return std::move(parts);
    }

private:
    using Routes = Itineraries::iterator;

    const Survey& survey;
    const ProblemData& data;
    Random& random;
    std::vector<Part> parts;

    static int middle_of(const Itinerary& route) { return route.visits[route.visits.size() / 2].stop; }

    // Along the line between two random routes.
    void halve(Routes first, Routes end, int count) {
        const size_t routes = end - first;
        if (count == 1 || routes <= 1) {
            parts.push_back({{{std::make_move_iterator(first), std::make_move_iterator(end)}, {}, {}}, {}});
            return;
        }
        const size_t near_pole = random.below(routes);
        const int here = middle_of(first[near_pole]);
        const int there = middle_of(first[(near_pole + 1 + random.below(routes - 1)) % routes]);
        const VehicleType& vehicle = data.vehicles.front();
        const auto side = [&](const Itinerary& route) {
            return vehicle.leg(here, middle_of(route)).length - vehicle.leg(there, middle_of(route)).length;
        };
        std::stable_sort(first, end,
                         [&](const Itinerary& one, const Itinerary& other) { return side(one) < side(other); });

        long stops = 0;
        for (Routes route = first; route != end; ++route) stops += long(route->visits.size());
        const int near_count = count / 2;
        long wanted = stops * near_count / count - long(first->visits.size());
        Routes border = first + 1;
        for (; border + 1 != end && wanted > 0; ++border) wanted -= long(border->visits.size());
        halve(first, border, near_count);
        halve(border, end, count - near_count);
    }

    void share_spare_vehicles() {
        std::vector<int> spare = whole_plan(data, {}).vehicles;
        for (Part& part : parts) {
            part.vehicles.assign(spare.size(), 0);
            for (const Itinerary& route : part.outcome.routes) {
                ++part.vehicles[route.vehicle];
                --spare[route.vehicle];
            }
        }
        const int count = int(parts.size());
        for (size_t type = 0; type < spare.size(); ++type) {
            const int first = random.below(count);
            for (int k = 0; k < count; ++k) parts[(first + k) % count].vehicles[type] += (spare[type] + k) / count;
        }
    }

    // Each goes with its nearest neighbour that is served.
    void share_waiting(const std::vector<int>& waiting) {
        if (waiting.empty()) return;
        std::vector<int> part_of(data.size + 1, NONE);
        for (size_t number = 0; number < parts.size(); ++number) {
            for (const Itinerary& route : parts[number].outcome.routes) {
                for (const Visit& visit : route.visits) part_of[visit.stop] = int(number);
            }
        }
        for (int order : waiting) {
            const Neighbours::Row row = survey.neighbours.of(order);
            const int* served = std::find_if(row.begin(), row.end(), [&](int stop) { return part_of[stop] != NONE; });
            parts[served == row.end() ? random.below(parts.size()) : part_of[*served]].outcome.waiting.push_back(order);
        }
    }
};

// Calls `work` with each number below `count`. The calling thread works too, and keeps reading the watch to the end.
template <class Work>
void side_by_side(int count, int threads, Watch& watch, Work work) {
    std::atomic<int> next = 0;
    const auto take_turns = [&] {
        for (int number = next++; number < count; number = next++) work(number);
    };
    std::vector<std::future<void>> helpers;
    for (int k = 1; k < std::min(threads, count); ++k) helpers.push_back(std::async(std::launch::async, take_turns));
    take_turns();
    for (std::future<void>& helper : helpers) {
        while (helper.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) watch.read();
        helper.get();
    }
}

}  // namespace search
