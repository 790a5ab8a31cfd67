// Averages that outliers do not sway. Matrices say "never" with huge numbers, which must not count.
#pragma once

#include <algorithm>
#include <vector>

namespace search {

constexpr double MEDIAN = 0.5;
constexpr double UPPER_QUARTILE = 0.75;

// The value that has this share of the values below it. There must be one, and they change their order.
inline double quantile(std::vector<double>& values, double share) {
    const auto found = values.begin() + size_t(double(values.size()) * share);
    std::nth_element(values.begin(), found, values.end());
    return *found;
}

// No value counts for more than `factor` times the quantile at `share`, unless that is zero. Of no values it is 0.
inline double capped_mean(std::vector<double> values, double share, double factor) {
    if (values.empty()) return 0;
    const double cap = factor * quantile(values, share);
    double sum = 0;
    for (double value : values) sum += cap > 0 ? std::min(value, cap) : value;
    return sum / double(values.size());
}

}  // namespace search
