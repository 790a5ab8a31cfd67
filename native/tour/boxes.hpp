// A k-d tree, which finds the nodes near a point without a look at all of them.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "tour/map.hpp"

namespace tour {

class Boxes {
public:
    using Point = std::array<double, 3>;

    struct Box {
        Point low;
        Point high;
    };

    explicit Boxes(const Map& map) : map(map), nodes(map.size()), boxes(map.size()) {
        std::iota(nodes.begin(), nodes.end(), 0);
        divide(0, map.size());
    }

    // Offers the nodes of each box for which `is_wanted(box, square of its distance)`, nearer boxes first.
    template <class Wanted, class Offer>
    void visit(const double* point, Wanted is_wanted, Offer offer) const {
        visit(0, int(nodes.size()), 0, point, is_wanted, offer);
    }

private:
    static constexpr int MOST_IN_A_LEAF = 8;

    const Map& map;
    std::vector<int> nodes;
    std::vector<Box> boxes;  // That of a range of `nodes` is kept at its middle.

    void divide(int begin, int end) {
        const int middle = (begin + end) / 2;
        Box& box = boxes[middle];
        int widest = 0;
        for (int axis = 0; axis < 3; ++axis) {
            box.low[axis] = ENDLESS;
            box.high[axis] = -ENDLESS;
            for (int index = begin; index < end; ++index) {
                box.low[axis] = std::min(box.low[axis], map.point(nodes[index])[axis]);
                box.high[axis] = std::max(box.high[axis], map.point(nodes[index])[axis]);
            }
            if (box.high[axis] - box.low[axis] > box.high[widest] - box.low[widest]) widest = axis;
        }
        if (end - begin <= MOST_IN_A_LEAF) return;
        const auto is_lower = [&](int one, int other) { return map.point(one)[widest] < map.point(other)[widest]; };
        std::nth_element(nodes.begin() + begin, nodes.begin() + middle, nodes.begin() + end, is_lower);
        divide(begin, middle);
        divide(middle, end);
    }

    double square_to(const Box& box, const double* point) const {
        double square = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double gap = point[axis] - std::clamp(point[axis], box.low[axis], box.high[axis]);
            square += gap * gap;
        }
        return square;
    }

    template <class Wanted, class Offer>
    void visit(int begin, int end, double square, const double* point, Wanted& is_wanted, Offer& offer) const {
        const int middle = (begin + end) / 2;
        if (!is_wanted(boxes[middle], square)) return;
        if (end - begin <= MOST_IN_A_LEAF) {
            for (int index = begin; index < end; ++index) offer(nodes[index]);
            return;
        }
        const double to_lower = square_to(boxes[(begin + middle) / 2], point);
        const double to_upper = square_to(boxes[(middle + end) / 2], point);
        if (to_lower <= to_upper) visit(begin, middle, to_lower, point, is_wanted, offer);
        visit(middle, end, to_upper, point, is_wanted, offer);
        if (to_lower > to_upper) visit(begin, middle, to_lower, point, is_wanted, offer);
    }
};

}  // namespace tour
