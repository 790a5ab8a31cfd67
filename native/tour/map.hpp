// The addresses that a tour visits, called nodes, and the lengths between them.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "search/roads.hpp"

namespace tour {

using search::ENDLESS;
using search::Roads;

constexpr int NONE = -1;

// The two sides of a node in a tour: where it is reached from, and where it leads.
constexpr int BEHIND = 0;
constexpr int AHEAD = 1;

inline double length_of(const Roads& roads, const std::vector<int>& places) {
    double sum = roads.length(places.back(), places.front());
    for (size_t leg = 1; leg < places.size(); ++leg) sum += roads.length(places[leg - 1], places[leg]);
    return sum;
}

// Nodes are numbered along the first tour. The places at one address are one node, or they would be all of each
// other's neighbours.
class Map {
public:
    const Roads roads;
    const bool is_directed;
    const double first_length;
    const double tolerance = 1e-13 * first_length;  // A smaller gain may be an error of rounding.

    Map(const Roads& roads, const std::vector<int>& start)
        : roads(roads), is_directed(differs_by_direction(roads)), first_length(length_of(roads, start)) {
        const std::vector<int> address_of = addresses();
        std::vector<int> node_at(roads.places, NONE);
        for (int place : start) {
            int& node = node_at[address_of[place]];
            if (node == NONE) {
                node = size();
                first_place.push_back(place);
                all_places.emplace_back();
            }
            all_places[node].push_back(place);
        }
        if (is_directed) find_least_lengths();
    }

    int size() const { return int(first_place.size()); }
    const double* point(int node) const { return roads.points + 3 * size_t(first_place[node]); }

    // Without what every tour pays to leave the one node and to reach the other, as at the end of a one-way street.
    [[gnu::always_inline]] double length(int from, int to) const {
        return is_directed ? road(from, to) - least_from[from] - least_to[to] : road(from, to);
    }

    // With `other` on that side of `node`.
    [[gnu::always_inline]] double length(int node, int side, int other) const {
        return side == AHEAD ? length(node, other) : length(other, node);
    }

    std::vector<int> places_along(const std::vector<int>& nodes) const {
        std::vector<int> places;
        for (int node : nodes) places.insert(places.end(), all_places[node].begin(), all_places[node].end());
        return places;
    }

private:
    std::vector<int> first_place;
    std::vector<std::vector<int>> all_places;
    std::vector<double> least_from;
    std::vector<double> least_to;

    // A closed road counts as longer than the whole first tour, so no better tour has one.
    [[gnu::always_inline]] double road(int from, int to) const {
        return std::min(2 * first_length, roads.length(first_place[from], first_place[to]));
    }

    void find_least_lengths() {
        least_from.assign(size(), ENDLESS);
        least_to.assign(size(), ENDLESS);
        for (int from = 0; from < size(); ++from) {
            for (int to = 0; to < size(); ++to) {
                if (to != from) least_from[from] = std::min(least_from[from], road(from, to));
            }
            for (int to = 0; to < size(); ++to) {
                if (to != from) least_to[to] = std::min(least_to[to], road(from, to) - least_from[from]);
            }
        }
    }

    static bool differs_by_direction(const Roads& roads) {
        if (roads.kind != Roads::TABLE) return false;
        for (int from = 0; from < int(roads.places); ++from) {
            for (int to = 0; to < from; ++to) {
                if (roads.length(from, to) != roads.length(to, from)) return true;
            }
        }
        return false;
    }

    // For each place, one that stands for all with its point, or with its row and its column.
    std::vector<int> addresses() const {
        const bool is_table = roads.kind == Roads::TABLE;
        const size_t width = is_table ? roads.places : 3;
        const auto is_before = [&](int one, int other) {
            const double* rows = is_table ? roads.lengths : roads.points;
            const double* row = rows + width * one;
            const auto [mine, theirs] = std::mismatch(row, row + width, rows + width * other);
            if (mine != row + width) return *mine < *theirs;
            for (int from = 0; is_directed && from < int(width); ++from) {
                const double to_one = roads.length(from, one);
                const double to_other = roads.length(from, other);
                if (to_one != to_other) return to_one < to_other;
            }
            return false;
        };
        std::vector<int> sorted(roads.places);
        std::iota(sorted.begin(), sorted.end(), 0);
        std::sort(sorted.begin(), sorted.end(), is_before);
        std::vector<int> address_of(roads.places);
        int address = sorted.front();
        for (int place : sorted) {
            if (is_before(address, place)) address = place;
            address_of[place] = address;
        }
        return address_of;
    }
};

}  // namespace tour
