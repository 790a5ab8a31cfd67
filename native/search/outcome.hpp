// A whole plan as plain data, and which of two is better.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "search/inspector.hpp"
#include "search/problem_data.hpp"

namespace search {

// How much more one plan leaves out than another.
class Shortfall {
public:
    explicit Shortfall(const ProblemData& data) : data(data) {}

    void add(const std::vector<int>& orders, int sign) {
        for (int order : orders) {
            add_stop(data.stops[order], sign);
            if (data.last_stop_of(order) != order) add_stop(data.stops[data.last_stop_of(order)], sign);
        }
    }

    void clear() { by_rank.clear(); }
    bool is_even() const { return by_rank.empty(); }
    std::pair<int, int64_t> foremost() const {
        return is_even() ? std::pair(0, int64_t(0)) : std::pair<int, int64_t>(*by_rank.begin());
    }
    bool is_less() const { return !is_even() && by_rank.begin()->second < 0; }

private:
    const ProblemData& data;
    std::map<int, int64_t, std::greater<>> by_rank;  // without zeros

    void add_stop(const Stop& stop, int sign) {
        int64_t& weight = by_rank[stop.rank];
        weight += sign * stop.weight;
        if (weight == 0) by_rank.erase(stop.rank);
    }
};

inline double skip_costs(const ProblemData& data, const std::vector<int>& orders) {
    double sum = 0;
    for (int order : orders) sum += data.stops[order].is_optional() ? data.stops[order].skip_cost : 0;
    return sum;
}

struct Price {
    double sum = 0;
    double surcharge = 0;  // in the sum: that of the routes, and the orders that are left out at a price
    double longest = 0;    // the dearest route without its surcharge, where that counts first
    double lead = 0;       // what counts first then

    void add(double cost, double own_surcharge, const ProblemData& data) {
        sum += cost;
        surcharge += own_surcharge;
        if (!data.balances) return;
        longest = std::max(longest, cost - own_surcharge);
        lead = longest + surcharge;
    }

    // By more than rounding errors.
    bool is_below(const Price& other) const {
        constexpr double ROUNDING = 1e-12;
        if (std::abs(lead - other.lead) > ROUNDING * other.lead) return lead < other.lead;
        return sum < other.sum - ROUNDING * std::abs(other.sum);
    }
};

struct Outcome {
    Itineraries routes;
    std::vector<int> waiting;  // orders that are left out, and might be served
    Price price;

    void reprice(const ProblemData& data) {
        Inspector inspector(data, Inspector::LENIENT);
        price = {};
        for (const Itinerary& route : routes) {
            const Inspection inspection = inspector.inspect(route);
            price.add(inspection.cost, inspection.surcharge, data);
        }
        const double skipped = skip_costs(data, waiting);
        price.add(skipped, skipped, data);
    }

    // Of the waiting orders, those that may not be left out at a price.
    int missing(const ProblemData& data) const {
        return int(
            std::count_if(waiting.begin(), waiting.end(), [&](int order) { return !data.stops[order].is_optional(); }));
    }

    double distance(const ProblemData& data) const {
        double sum = 0;
        for (const Itinerary& route : routes) {
            const VehicleType& vehicle = data.vehicles[route.vehicle];
            int from = vehicle.start;
            for (const Visit& visit : route.visits) {
                sum += vehicle.leg(from, visit.stop, visit.reloads).length;
                from = visit.stop;
            }
            sum += vehicle.leg(from, vehicle.end).length;
        }
        return sum;
    }

    // It takes the other's place if that is better.
    void take_if_better(Outcome other, const ProblemData& data) {
        other.reprice(data);
        if (other.is_better_than(*this, data)) *this = std::move(other);
    }

    bool is_better_than(const Outcome& other, const ProblemData& data) const {
        Shortfall shortfall(data);
        shortfall.add(waiting, +1);
        shortfall.add(other.waiting, -1);
        return shortfall.is_even() ? price.is_below(other.price) : shortfall.is_less();
    }
};

}  // namespace search
