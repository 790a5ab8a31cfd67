#include "search/squeeze.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "search/strained_plan.hpp"

namespace search {
namespace {

class Squeeze {
public:
    Squeeze(const Survey& survey, const Outcome& valid, int least_rank, uint64_t seed)
        : survey(survey), random(seed), plan(survey, usual_length_of(valid), random) {
        std::vector<int> missing;
        const auto is_wanted = [&](int order) { return data.stops[order].rank >= least_rank; };
        std::copy_if(valid.waiting.begin(), valid.waiting.end(), std::back_inserter(missing), is_wanted);
        add_routes(valid.routes, int(missing.size()));
        for (int stop = 1; stop <= data.size; ++stop) {
            if (plan.route_of[stop] == NONE || !can_move(stop)) continue;
            if (is_wanted(data.order_of(stop))) {
                movable.push_back(stop);
            } else {
                plan.remove(stop);
            }
        }
        measure_changes();
        for (int order : missing) {
            if (can_move(order) && plan.insert(order)) movable.push_back(order);
        }
        plan.inspect_changes();
        plan.commit();
    }

    // Keeps to the plan that it was given, for as long as the strain falls.
    Squeezed settle(const Budget& budget, Watch& watch) {
        double strain_at_progress = ENDLESS;
        double last_progress = 0;
        while (goes_on(budget, watch)) {
            if (least_strain < PROGRESS * strain_at_progress) {
                strain_at_progress = least_strain;
                last_progress = iterations();
            }
            const double patiences = least_strain < NEARLY_VALID ? PATIENCES_WHEN_NEAR : PATIENCES;
            if (iterations() >= last_progress + patiences * budget.patience) break;
            search_a_round();
        }
        return {best, iterations()};
    }

    // First the plan that it was given, and then new ones. Which part of the town each vehicle serves, and when, hardly
    // changes even in the heat, so a small day needs many starts. A large one needs its iterations for one.
    Squeezed anneal(int least_rank, const Budget& budget, Watch& watch) {
        const double wanted = ANNEALING_A_SQUARED_STOP * std::pow(double(movable.size()), 2);
        const int starts = int(std::clamp(std::round(budget.iterations / wanted), 1.0, MOST_STARTS));
        if (fullness(survey, least_rank) > FULL) plan.gauge.trip_bonus = TRIP_BONUS;
        for (int start = 1; start <= starts && goes_on(budget, watch); ++start) {
            begin_anew(start > 1);
            anneal_until(budget.iterations * start / starts, budget, watch);
            if (least_strain > NEARLY_VALID + HOPELESS_STRAIN * double(movable.size())) break;
        }
        return {best, iterations()};
    }

private:
    static constexpr double WORK_AN_ITERATION = 400;  // visits measured and gaps weighed, in about the time of one
    static constexpr double PROGRESS = 0.9;           // the share of the strain that must be left, at most
    static constexpr double NEARLY_VALID = 3;
    static constexpr double HOPELESS_STRAIN = 0.02;  // for each stop, beyond that
    static constexpr double PATIENCES = 4;
    static constexpr double PATIENCES_WHEN_NEAR = 12;
    static constexpr double ANNEALING_A_SQUARED_STOP = 2.5;  // iterations
    static constexpr double MOST_STARTS = 40;

    // Prices and heats are in usual legs.
    struct Climate {
        double heat;
        ByLimit least_prices;
        double price_range;  // the highest price over the least
    };

    static constexpr Climate SETTLING{0.25, {4, 3, 3}, 25};
    static constexpr Climate HOTTEST{4.5, {6, 4.5, 12}, 3};
    static constexpr double COOLING = 0.15;  // of the heat, in a whole annealing
    static constexpr double INFLATION = 8;   // of the least prices
    static constexpr double TRIP_BONUS = 10;
    static constexpr double FULL = 0.75;
    static constexpr double RISE = 1.05;  // in a round
    static constexpr double FALL = 0.97;
    static constexpr double HOPELESS_CHANGE = 8;  // more than the inspector could take back

    static constexpr double FOCUS = 0.25;  // the share of ruins that begin at a strained route
    static constexpr double AFAR_CHANCE = 0.2;
    static constexpr size_t MOST_REMOVED = 13;
    static constexpr size_t LONGEST_STRING = 4;
    static constexpr double SHARE_OF_EXCHANGES = 0.3;  // of the work
    static constexpr size_t MOST_EXCHANGED = 120;

    const Survey& survey;
    const ProblemData& data = survey.data;
    Random random;
    StrainedPlan plan;
    std::vector<int> movable;
    std::vector<int> strained;  // routes
    std::vector<int> removed;   // orders
    double exchange_work = 0;
    Climate climate = SETTLING;
    Itineraries best;
    double least_strain = ENDLESS;

    double iterations() const { return double(plan.gauge.visits_measured + plan.gaps_weighed) / WORK_AN_ITERATION; }
    bool can_move(int stop) const {
        return !data.stops[stop].is_kept && data.stops[data.order_of(stop)].pickup == NONE;
    }

    double usual_length_of(const Outcome& outcome) const {
        size_t legs = 1;
        for (const Itinerary& route : outcome.routes) legs += route.visits.size() + 1;
        const double length = outcome.distance(data) / double(legs);
        return length > 0 ? length : 1;
    }

    void add_routes(const Itineraries& used, int most_spare) {
        std::vector<int> spare;
        for (const VehicleType& vehicle : data.vehicles) spare.push_back(vehicle.count);
        for (const Itinerary& route : used) {
            plan.add_route(route, SETTLING.least_prices);
            --spare[route.vehicle];
        }
        for (int type = 0; type < int(spare.size()); ++type) {
            for (int k = 0; k < std::min(spare[type], most_spare + 2); ++k)
                plan.add_route({type, {}}, SETTLING.least_prices);
        }
    }

    Itineraries itineraries() const {
        Itineraries all;
        for (const StrainedRoute& route : plan.routes) {
            if (!route.itinerary.visits.empty()) all.push_back(route.itinerary);
        }
        return all;
    }

    // Lists the strained routes, and notes the plan if it is the best so far.
    bool goes_on(const Budget& budget, Watch& watch) {
        strained.clear();
        double strain = 0;
        for (int number = 0; number < int(plan.routes.size()); ++number) {
            if (!plan.routes[number].is_valid) strained.push_back(number);
            strain += plan.routes[number].strain.total();
        }
        if (strain < least_strain) best = itineraries();
        least_strain = std::min(least_strain, strain);
        return !strained.empty() && !movable.empty() && iterations() < budget.iterations && !watch.is_past(budget);
    }

    void begin_anew(bool is_from_nothing) {
        removed.clear();
        for (int stop : movable) {
            if (is_from_nothing && data.order_of(stop) == stop) removed.push_back(stop);
        }
        for (int order : removed) plan.remove_order(order);
        for (int number = 0; number < int(plan.routes.size()); ++number) {
            plan.routes[number].prices = HOTTEST.least_prices;
            plan.edit(number);
        }
        measure_changes();
        random.shuffle(removed);
        const bool is_whole =
            std::all_of(removed.begin(), removed.end(), [&](int order) { return plan.insert(order); });
        if (!is_whole) plan.undo();
        plan.inspect_changes();
        plan.commit();
    }

    void anneal_until(double last_iteration, const Budget& budget, Watch& watch) {
        const double first_iteration = iterations();
        while (goes_on(budget, watch)) {
            const double progress = (iterations() - first_iteration) / (last_iteration - first_iteration);
            if (progress >= 1) return;
            climate = HOTTEST;
            climate.heat *= std::pow(COOLING, progress);
            for (double& price : climate.least_prices) price *= std::pow(INFLATION, progress);
            search_a_round();
        }
    }

    void measure_changes() {
        for (int number : plan.changed_routes()) plan.measure(number);
    }

    bool are_all_valid() const {
        return std::all_of(plan.routes.begin(), plan.routes.end(),
                           [](const StrainedRoute& route) { return route.is_valid; });
    }

    void search_a_round() {
        const int length = 10 + 2 * int(strained.size());
        for (int k = 0; k < length; ++k) {
            if (iterate() && are_all_valid()) return;
        }
        for (int k = 0; k < length && exchange_work < SHARE_OF_EXCHANGES * iterations(); ++k) {
            exchange_slices();
            if (are_all_valid()) return;
        }
        for (StrainedRoute& route : plan.routes) {
            for (int limit = 0; limit < LIMITS; ++limit) {
                const double least = climate.least_prices[limit];
                const double price = route.prices[limit] * (route.strain.excess[limit] > 0 ? RISE : FALL);
                route.prices[limit] = std::clamp(price, least, least * climate.price_range);
            }
        }
    }

    // Whether the change was kept.
    bool iterate() {
        const double allowed = climate.heat * random.exponential();
        ruin();
        const bool is_kept = rebuild() && plan.cost_change() <= allowed;
        if (is_kept) {
            plan.commit();
        } else {
            plan.undo();
        }
        return is_kept;
    }

    int choose_centre() {
        const std::vector<Visit>& visits = plan.routes[random.pick(strained)].itinerary.visits;
        return !visits.empty() && random.chance(FOCUS) ? visits[random.below(visits.size())].stop
                                                       : random.pick(movable);
    }

    void ruin() {
        removed.clear();
        const int centre = choose_centre();
        const size_t wanted = 2 + random.below(MOST_REMOVED - 1);
        remove_string(centre, wanted);
        if (random.chance(AFAR_CHANCE)) remove_string(random.pick(movable), wanted);
        for (int beside : survey.neighbours.of(centre)) {
            if (removed.size() >= wanted) break;
            if (plan.route_of[beside] != NONE && random.chance(0.5)) remove_string(beside, wanted);
        }
        measure_changes();
    }

    void remove_string(int stop, size_t wanted) {
        if (plan.route_of[stop] == NONE) return;
        const std::vector<Visit>& visits = plan.routes[plan.route_of[stop]].itinerary.visits;
        const int length = 1 + int(random.below(std::min({visits.size(), wanted, LONGEST_STRING})));
        const auto is_stop = [&](const Visit& visit) { return visit.stop == stop; };
        const int position = int(std::find_if(visits.begin(), visits.end(), is_stop) - visits.begin());
        const int first = std::clamp(position - int(random.below(length)), 0, int(visits.size()) - length);
        const size_t known = removed.size();
        for (int k = first; k < first + length; ++k) {
            const int order = data.order_of(visits[k].stop);
            if (can_move(order) && std::find(removed.begin() + known, removed.end(), order) == removed.end())
                removed.push_back(order);
        }
        for (size_t k = known; k < removed.size(); ++k) plan.remove_order(removed[k]);
    }

    bool rebuild() {
        random.shuffle(removed);
        const Sorting sortings[] = {SHUFFLED, SHUFFLED, LARGEST, LARGEST, FARTHEST, NARROWEST, EARLIEST};
        const std::vector<float>& keys = survey.keys[sortings[random.below(std::size(sortings))]];
        std::stable_sort(removed.begin(), removed.end(), [&](int one, int other) { return keys[one] > keys[other]; });
        for (int order : removed) {
            if (!plan.insert(order)) return false;
        }
        for (size_t k = 0; k < plan.changed_routes().size(); ++k) {
            const int number = plan.changed_routes()[k];
            if (random.chance(plan.routes[number].strain.total() > 0 ? 0.6 : 0.1)) plan.move_reloads(number);
        }
        if (plan.cost_change() > HOPELESS_CHANGE + 4 * climate.heat) return false;
        plan.inspect_changes();
        return true;
    }

    // Among the strained routes, and as many others as is quick.
    void exchange_slices() {
        const double before = iterations();
        std::vector<int> numbers;
        for (int number = 0; number < int(plan.routes.size()); ++number) {
            if (!plan.routes[number].has_kept_stops) numbers.push_back(number);
        }
        random.shuffle(numbers);
        std::stable_partition(numbers.begin(), numbers.end(),
                              [&](int number) { return !plan.routes[number].is_valid; });
        numbers.resize(std::min(numbers.size(), MOST_EXCHANGED));
        constexpr double WHOLE_ROUTES = 0.15;  // the chances of each kind of slice, summed; the rest are single visits
        constexpr double TRIPS = 0.25;
        constexpr double HOURS = 0.85;
        const double draw = random.uniform();
        const Window hours = some_hours();
        std::vector<Slice> slices;
        for (int number : numbers) {
            const size_t size = plan.routes[number].itinerary.visits.size();
            if (draw < WHOLE_ROUTES) {
                slices.push_back({number, 0, size});
            } else if (draw < TRIPS) {
                slices.push_back(some_trip(number));
            } else if (data.has_windows && draw < HOURS) {
                slices.push_back(within(number, hours));
            } else {
                const size_t first = random.below(size + (random.chance(0.1) ? 1 : 0));
                slices.push_back({number, first, std::min(size, first + 1)});
            }
        }
        plan.exchange(slices, draw < TRIPS || random.chance(0.5));
        plan.inspect_changes();
        plan.commit();
        exchange_work += iterations() - before;
    }

    Window some_hours() {
        const Scales& scales = survey.scales;
        const double time = scales.hours.opens + random.uniform() * scales.span();
        const double draw = random.uniform();
        if (draw < 0.25) return {-ENDLESS, time};
        if (draw < 0.5) return {time, ENDLESS};
        const double half = (0.3 + 2 * random.uniform()) * scales.stop_time;
        return {time - half, time + half};
    }

    // The visits that end in these hours.
    Slice within(int number, Window hours) const {
        const std::vector<Outline::Gap>& gaps = plan.routes[number].outline.gaps;
        const auto ended_by = [&](double time) {
            return size_t(
                std::count_if(gaps.begin() + 1, gaps.end(), [&](const Outline::Gap& gap) { return gap.free < time; }));
        };
        return {number, ended_by(hours.opens), ended_by(hours.closes)};
    }

    Slice some_trip(int number) {
        const std::vector<Visit>& visits = plan.routes[number].itinerary.visits;
        if (visits.empty()) return {number, 0, 0};
        size_t first = 0;
        for (int skipped = random.below(plan.routes[number].trips()); skipped > 0; --skipped)
            first = end_of_trip(visits, first);
        return {number, first, end_of_trip(visits, first)};
    }
};

}  // namespace

double fullness(const Survey& survey, int least_rank) {
    const ProblemData& data = survey.data;
    double most = 0;
    for (int dimension = 0; dimension < data.dimensions; ++dimension) {
        double room = 0;
        for (const VehicleType& vehicle : data.vehicles) {
            room += double(vehicle.capacity[dimension]) * vehicle.count * vehicle.max_trips;
        }
        double load = 0;
        for (int order : survey.orders) {
            const Stop& stop = data.stops[order];
            if (stop.rank >= least_rank && stop.pickup == NONE) load += double(data.demand(order)[dimension]);
        }
        if (load > 0) most = std::max(most, load / room);
    }
    return most;
}

Squeezed squeeze(const Survey& survey, const Outcome& valid, int least_rank, Manner manner, const Budget& budget,
                 uint64_t seed, Watch& watch) {
    Squeeze squeeze(survey, valid, least_rank, seed);
    return manner == Manner::SETTLE ? squeeze.settle(budget, watch) : squeeze.anneal(least_rank, budget, watch);
}

}  // namespace search
