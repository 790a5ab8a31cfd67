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

    Squeezed run(const Budget& budget, Watch& watch) {
        Squeezed result;
        double least_strain = ENDLESS;
        double strain_at_progress = ENDLESS;
        double last_progress = 0;
        while (true) {
            const double strain = list_strained();
            result.iterations = iterations();
            if (strain < least_strain) result.routes = itineraries();
            least_strain = std::min(least_strain, strain);
            if (strain < PROGRESS * strain_at_progress) {
                strain_at_progress = strain;
                last_progress = result.iterations;
            }
            const double patiences = least_strain < NEARLY_VALID ? PATIENCES_WHEN_NEAR : PATIENCES;
            const double most = std::min(budget.iterations, last_progress + patiences * budget.patience);
            if (strained.empty() || movable.empty() || result.iterations >= most || watch.is_past(budget))
                return result;
            // A search that is stuck is melted now and then.
            const double periods = (result.iterations - last_progress) / (PATIENCES * budget.patience);
            const double melting = periods < 1 ? 0 : std::max(0.0, 1 - 3 * std::fmod(periods, 1));
            heat = HEAT * (1 + MELTING * melting);
            search_a_round();
        }
    }

private:
    static constexpr double WORK_AN_ITERATION = 400;  // visits measured and gaps weighed, in about the time of one
    static constexpr double PROGRESS = 0.9;           // the share of the strain that must be left, at most
    static constexpr double NEARLY_VALID = 3;
    static constexpr double PATIENCES = 4;
    static constexpr double PATIENCES_WHEN_NEAR = 12;

    // Prices and the heat are in usual legs.
    static constexpr ByLimit LEAST_PRICES{4, 3, 3};
    static constexpr double HIGHEST_PRICE = 100;
    static constexpr double RISE = 1.05;  // in a round
    static constexpr double FALL = 0.97;
    static constexpr double HEAT = 0.25;
    static constexpr double MELTING = 12;
    static constexpr double HOPELESS_CHANGE = 8;  // more than the inspector could take back

    static constexpr double FOCUS = 0.25;  // the share of ruins that begin at a strained route
    static constexpr double AFAR_CHANCE = 0.2;
    static constexpr size_t MOST_REMOVED = 13;
    static constexpr size_t LONGEST_STRING = 4;
    static constexpr double SHARE_OF_EXCHANGES = 0.5;  // of the work
    static constexpr size_t MOST_EXCHANGED = 120;

    const Survey& survey;
    const ProblemData& data = survey.data;
    Random random;
    StrainedPlan plan;
    std::vector<int> movable;
    std::vector<int> strained;  // routes
    std::vector<int> removed;   // orders
    double exchange_work = 0;
    double heat = HEAT;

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
            plan.add_route(route, LEAST_PRICES);
            --spare[route.vehicle];
        }
        for (int type = 0; type < int(spare.size()); ++type) {
            for (int k = 0; k < std::min(spare[type], most_spare + 2); ++k) plan.add_route({type, {}}, LEAST_PRICES);
        }
    }

    Itineraries itineraries() const {
        Itineraries all;
        for (const StrainedRoute& route : plan.routes) {
            if (!route.itinerary.visits.empty()) all.push_back(route.itinerary);
        }
        return all;
    }

    // Returns their strain.
    double list_strained() {
        strained.clear();
        double strain = 0;
        for (int number = 0; number < int(plan.routes.size()); ++number) {
            if (!plan.routes[number].is_valid) strained.push_back(number);
            strain += plan.routes[number].strain.total();
        }
        return strain;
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
                double& price = route.prices[limit];
                price = route.strain.excess[limit] > 0 ? std::min(HIGHEST_PRICE, price * RISE)
                                                       : std::max(LEAST_PRICES[limit], price * FALL);
            }
        }
    }

    // Whether the change was kept.
    bool iterate() {
        const double allowed = heat * random.exponential();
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
        for (size_t k = known; k < removed.size(); ++k) {
            plan.remove(removed[k]);
            if (data.last_stop_of(removed[k]) != removed[k]) plan.remove(data.last_stop_of(removed[k]));
        }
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
        if (plan.cost_change() > HOPELESS_CHANGE + 4 * heat) return false;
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

Squeezed squeeze(const Survey& survey, const Outcome& valid, int least_rank, const Budget& budget, uint64_t seed,
                 Watch& watch) {
    return Squeeze(survey, valid, least_rank, seed).run(budget, watch);
}

}  // namespace search
