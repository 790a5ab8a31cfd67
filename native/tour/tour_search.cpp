// Chains and kicks shorten one tour. Where the budget allows, many such tours are bred with each other instead.
#include "tour/tour_search.hpp"

#include <algorithm>
#include <future>
#include <numeric>
#include <utility>

#include "tour/crossing.hpp"
#include "tour/descent.hpp"

namespace tour {
namespace {

constexpr size_t MOST_TO_ENUMERATE = 7;

// One thread's search.
class Searcher {
public:
    Searcher(const Map& map, const Neighbours& neighbours, Meter& meter, uint64_t seed)
        : map(map),
          neighbours(neighbours),
          meter(meter),
          random(seed),
          descent(map, neighbours, meter, random),
          crossing(map, neighbours, meter, random) {}

    void descend(Tour& tour) { descent.descend(tour); }
    void absorb(Tour& tour, const Tour& donor) { crossing.absorb(tour, donor); }

    // Breeds populations for as long as the budget allows one. Between and after them, it kicks at these nodes.
    void improve(Tour& best, Span nodes) {
        while (can_breed()) {
            std::vector<Tour> population = populate(best);
            breed(population);
            Tour& bred = population.front();
            if (bred.length() < best.length()) std::swap(best, bred);
            crossing.absorb(best, bred);
            descent.kick(best, nodes, after(KICKING_SHARE));
        }
        descent.kick(best, nodes, 1);
    }

private:
    static constexpr double POPULATING_SHARE = 0.25;
    static constexpr double KICKING_SHARE = 0.3;  // Kicks find legs between clusters that are no node's neighbours.
    static constexpr size_t MOST_TOURS = 150;
    static constexpr int MOST_IDLE_GENERATIONS = 3;

    const Map& map;
    const Neighbours& neighbours;
    Meter& meter;
    Random random;
    Descent descent;
    Crossing crossing;

    // How much of the budget will be used after this share of the rest.
    double after(double share) { return 1 - (1 - share) * (1 - meter.used()); }

    // With fewer iterations for each node, kicks do better.
    bool can_breed() {
        const double needed = (map.is_directed ? 2 : 1) * (15 + map.size() / 250.0);
        return meter.iterations_left() >= needed * map.size();
    }

    std::vector<Tour> populate(const Tour& best) {
        const double until = after(POPULATING_SHARE);
        std::vector<Tour> population;
        do {
            descent.descend(population.emplace_back(map, wander(best)));
        } while (population.size() < MOST_TOURS && meter.used() < until);
        return population;
    }

    // From a random node, always to the nearest free neighbour. Where none is left, to the next free node of the guide.
    std::vector<int> wander(const Tour& guide) {
        std::vector<int> order;
        std::vector<char> is_visited(map.size());
        for (int node = random.below(map.size());;) {
            order.push_back(node);
            is_visited[node] = true;
            if (int(order.size()) == map.size()) break;
            const std::vector<Neighbour>& near = neighbours.of(node, AHEAD);
            const auto is_free = [&](const Neighbour& neighbour) { return !is_visited[neighbour.node]; };
            const auto free = std::find_if(near.begin(), near.end(), is_free);
            if (free != near.end()) node = free->node;
            while (is_visited[node]) node = guide.beside(node, AHEAD);
        }
        meter.count(4 * map.size());
        return order;
    }

    // Leaves the shortest tour first. In the budget's last half the longest are dropped, so that the rest agree.
    void breed(std::vector<Tour>& population) {
        const double began = meter.used();
        const double first_size = double(population.size());
        std::vector<int> order;
        for (int idle = 0; idle < MOST_IDLE_GENERATIONS && !meter.is_spent();) {
            const double left = (1 - meter.used()) / (1 - began);
            const size_t most = 2 + size_t(2 * left * first_size);
            if (population.size() > most) keep_shortest(population, most);
            order.resize(population.size());
            std::iota(order.begin(), order.end(), 0);
            random.shuffle(order);
            ++idle;
            for (size_t turn = 0; turn < order.size() && !meter.is_spent(); ++turn) {
                const Tour& donor = population[order[(turn + 1) % order.size()]];
                if (crossing.cross(population[order[turn]], donor, population)) idle = 0;
            }
        }
        keep_shortest(population, 1);
    }

    static void keep_shortest(std::vector<Tour>& population, size_t count) {
        std::vector<std::pair<double, size_t>> ranking;
        for (const Tour& tour : population) ranking.emplace_back(tour.length(), ranking.size());
        std::sort(ranking.begin(), ranking.end());
        std::vector<Tour> kept;
        for (size_t rank = 0; rank < count; ++rank) kept.push_back(std::move(population[ranking[rank].second]));
        population = std::move(kept);
    }
};

// Of all orders with the same first element.
template <class Length>
std::vector<int> shortest_order(std::vector<int> order, Length length) {
    std::vector<int> best = order;
    double least = length(best);
    std::sort(order.begin() + 1, order.end());
    do {
        if (const double found = length(order); found < least) {
            best = order;
            least = found;
        }
    } while (std::next_permutation(order.begin() + 1, order.end()));
    return best;
}

// Each thread has a copy of the tour, and its own share of the nodes to kick. In the end the copies are merged.
Result search_map(const Map& map, std::vector<int> order, const Budget& budget, uint64_t seed, int threads,
                  search::Watch& watch) {
    constexpr double MERGING_SHARE = 0.03;
    const Budget apart{budget.seconds * (threads > 1 ? 1 - MERGING_SHARE : 1), budget.iterations};
    const Neighbours neighbours(map, watch, apart.seconds);
    Meter meter(apart, watch);
    if (meter.is_spent()) return {order, 0};
    Tour best(map, order);
    Searcher searcher(map, neighbours, meter, seed);
    searcher.descend(best);

    const int share = map.size() / threads;
    std::vector<std::future<std::pair<Tour, double>>> others;
    for (int thread = 1; thread < threads; ++thread) {
        others.push_back(std::async(std::launch::async, [&, thread, tour = best, own = meter]() mutable {
            const double shared = own.iterations();
            Searcher(map, neighbours, own, seed + thread).improve(tour, {(thread - 1) * share, share});
            return std::pair(std::move(tour), own.iterations() - shared);
        }));
    }
    searcher.improve(best, {(threads - 1) * share, map.size() - (threads - 1) * share});

    double iterations = meter.iterations();
    Meter merging(budget, watch);
    for (auto& other : others) {
        auto [tour, spent] = other.get();
        iterations += spent;
        if (tour.length() < best.length()) std::swap(best, tour);
        Searcher(map, neighbours, merging, seed).absorb(best, tour);
    }
    std::rotate(best.nodes.begin(), best.nodes.begin() + best.positions[0], best.nodes.end());
    return {best.nodes, iterations};
}

}  // namespace

Result improve(const Roads& roads, const std::vector<int>& start, const Budget& budget, uint64_t seed, int threads,
               search::Watch& watch) {
    const auto length = [&](const std::vector<int>& places) { return length_of(roads, places); };
    if (start.size() <= MOST_TO_ENUMERATE) return {shortest_order(start, length), 1};
    const Map map(roads, start);
    std::vector<int> order(map.size());
    std::iota(order.begin(), order.end(), 0);
    Result result{{}, 1};
    if (order.size() <= MOST_TO_ENUMERATE) {
        result.places = shortest_order(order, [&](const auto& nodes) { return length(map.places_along(nodes)); });
    } else {
        result = search_map(map, order, budget, seed, std::min(threads, map.size()), watch);
    }
    result.places = map.places_along(result.places);
    if (length(result.places) >= length(start)) result.places = start;
    return result;
}

}  // namespace tour
