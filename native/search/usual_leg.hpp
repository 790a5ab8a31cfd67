// The unit of a search's heats and prices.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "search/averages.hpp"
#include "search/outcome.hpp"
#include "search/survey.hpp"

namespace search {

// The mean cost of a leg between two stops.
inline double usual_leg_of(const Survey& survey, const Outcome& outcome) {
    std::vector<double> costs;
    size_t stops = 1;
    for (const Itinerary& route : outcome.routes) {
        const VehicleType& vehicle = survey.data.vehicles[route.vehicle];
        stops += route.visits.size();
        for (size_t k = 1; k < route.visits.size(); ++k) {
            const Leg leg = vehicle.leg(route.visits[k - 1].stop, route.visits[k].stop);
            if (!leg.closed && vehicle.full_cost(leg) > 0) costs.push_back(vehicle.full_cost(leg));
        }
    }
    const double cost_a_stop = (outcome.price.sum - outcome.price.surcharge) / double(stops);
    if (costs.empty()) return cost_a_stop;
    const double mean = capped_mean(std::move(costs), MEDIAN, 20);
    return survey.is_small() ? std::max(mean, cost_a_stop) : mean;
}

}  // namespace search
