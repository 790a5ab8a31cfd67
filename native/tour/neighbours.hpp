// The few nodes to which a node may get a new leg.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "search/watch.hpp"
#include "tour/boxes.hpp"
#include "tour/map.hpp"

namespace tour {

struct Neighbour {
    double length;
    int node;

    bool operator<(const Neighbour& other) const {
        return length < other.length || (length == other.length && node < other.node);
    }
};

// A node's nearest, and the nearest in each direction, which lead out of a cluster. A table has no directions, so
// a neighbour is said to hide those nodes that are nearer to it than to the node.
class Neighbours {
public:
    // They are incomplete if the watch has reached `seconds`.
    Neighbours(const Map& map, search::Watch& watch, double seconds) : map(map) {
        std::optional<Boxes> boxes;
        if (map.roads.kind != Roads::TABLE) boxes.emplace(map);
        for (int side = 0; side < (map.is_directed ? 2 : 1); ++side) {
            for (int node = 0; node < map.size() && watch.read() < seconds; ++node) {
                lists.push_back(boxes ? from_boxes(node, *boxes) : from_table(node, side));
            }
        }
    }

    // Nearest first.
    const std::vector<Neighbour>& of(int node, int side) const {
        return lists[map.is_directed ? side * map.size() + node : node];
    }

private:
    static constexpr size_t NEAREST = 5;
    static constexpr size_t NEAREST_ONE_WAY = 7;
    static constexpr int MOST_DIRECTIONS = 5;

    const Map& map;
    std::vector<std::vector<Neighbour>> lists;

    static void add(std::vector<Neighbour>& list, const Neighbour& neighbour) {
        const auto spot = std::lower_bound(list.begin(), list.end(), neighbour);
        if (spot == list.end() || spot->node != neighbour.node) list.insert(spot, neighbour);
    }

    std::vector<Neighbour> from_table(int node, int side) const {
        std::vector<Neighbour> others;
        others.reserve(map.size());
        for (int other = 0; other < map.size(); ++other) {
            if (other != node) others.push_back({map.length(node, side, other), other});
        }
        std::vector<Neighbour> list(std::min(others.size(), map.is_directed ? NEAREST_ONE_WAY : NEAREST));
        std::partial_sort_copy(others.begin(), others.end(), list.begin(), list.end());
        for (int direction = 0; direction < MOST_DIRECTIONS && !others.empty(); ++direction) {
            const Neighbour nearest = *std::min_element(others.begin(), others.end());
            add(list, nearest);
            const auto is_hidden = [&](const Neighbour& other) {
                return other.node == nearest.node || map.length(nearest.node, side, other.node) < other.length;
            };
            others.erase(std::remove_if(others.begin(), others.end(), is_hidden), others.end());
        }
        return list;
    }

    // Until its last step, this has the squares of straight lines for lengths.
    std::vector<Neighbour> from_boxes(int node, const Boxes& boxes) const {
        const double* here = map.point(node);
        std::vector<Neighbour> list;
        list.reserve(NEAREST + MOST_DIRECTIONS);
        const auto is_wanted = [&](const Boxes::Box&, double square) {
            return list.size() < NEAREST || square < list.back().length;
        };
        boxes.visit(here, is_wanted, [&](int other) {
            const Neighbour offered{square_between(node, other), other};
            if (other == node || (list.size() == NEAREST && !(offered < list.back()))) return;
            if (list.size() == NEAREST) list.pop_back();
            add(list, offered);
        });
        std::vector<int> hiding;
        for (const Neighbour& near : list) {
            if (!is_hidden(near, hiding)) hiding.push_back(near.node);
        }
        while (hiding.size() < MOST_DIRECTIONS) {
            const Neighbour found = nearest_in_sight(node, hiding, boxes);
            if (found.node == NONE) break;
            hiding.push_back(found.node);
            add(list, found);
        }
        for (Neighbour& neighbour : list) neighbour.length = map.length(node, neighbour.node);
        return list;
    }

    Neighbour nearest_in_sight(int node, const std::vector<int>& hiding, const Boxes& boxes) const {
        const double* here = map.point(node);
        Neighbour nearest{ENDLESS, NONE};
        const auto is_wanted = [&](const Boxes::Box& box, double square) {
            const auto hides_box = [&](int hider) { return is_all_nearer(box, map.point(hider), here); };
            return square < nearest.length && std::none_of(hiding.begin(), hiding.end(), hides_box);
        };
        boxes.visit(here, is_wanted, [&](int other) {
            const Neighbour offered{square_between(node, other), other};
            if (other != node && offered < nearest && !is_hidden(offered, hiding)) nearest = offered;
        });
        return nearest;
    }

    bool is_hidden(const Neighbour& other, const std::vector<int>& hiding) const {
        const auto hides = [&](int hider) { return square_between(hider, other.node) <= other.length; };
        return std::any_of(hiding.begin(), hiding.end(), hides);
    }

    static bool is_all_nearer(const Boxes::Box& box, const double* point, const double* than) {
        double least_lead = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double towards = point[axis] - than[axis];
            const double halfway = (point[axis] + than[axis]) / 2;
            least_lead += towards * ((towards > 0 ? box.low : box.high)[axis] - halfway);
        }
        return least_lead >= 0;
    }

    double square_between(int one, int other) const {
        double square = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double gap = map.point(one)[axis] - map.point(other)[axis];
            square += gap * gap;
        }
        return square;
    }
};

}  // namespace tour
