// The assignment problem, by shortest augmenting paths.
#pragma once

#include <algorithm>
#include <vector>

#include "search/roads.hpp"

namespace search {

// For each column of a square table of finite costs, its row, so that the sum is least.
inline std::vector<int> cheapest_matching(const std::vector<double>& costs, int size) {
    const int origin = size;  // a further column, which holds the row that is being added
    std::vector<int> row_of(size + 1, -1);
    std::vector<int> reached_from(size + 1);
    std::vector<double> row_prices(size);
    std::vector<double> column_prices(size + 1);
    for (int new_row = 0; new_row < size; ++new_row) {
        std::vector<double> distances(size + 1, ENDLESS);
        std::vector<bool> is_settled(size + 1);
        row_of[origin] = new_row;
        int column = origin;
        while (row_of[column] >= 0) {
            is_settled[column] = true;
            const int row = row_of[column];
            int nearest = origin;
            for (int other = 0; other < size; ++other) {
                if (is_settled[other]) continue;
                const double reduced = costs[size_t(row) * size + other] - row_prices[row] - column_prices[other];
                if (reduced < distances[other]) {
                    distances[other] = reduced;
                    reached_from[other] = column;
                }
                if (nearest == origin || distances[other] < distances[nearest]) nearest = other;
            }
            const double step = distances[nearest];
            for (int other = 0; other <= size; ++other) {
                if (is_settled[other]) row_prices[row_of[other]] += step;
                (is_settled[other] ? column_prices : distances)[other] -= step;
            }
            column = nearest;
        }
        for (; column != origin; column = reached_from[column]) row_of[column] = row_of[reached_from[column]];
    }
    row_of.pop_back();
    return row_of;
}

}  // namespace search
