// Reads the arrays of a Python `Steps`.
#pragma once

#include <vector>

#include "bindings/arrays.hpp"
#include "common/steps.hpp"

// `decisions` is [plans, steps], and must outlive the result. A time may be that after a plan's last decision.
inline std::vector<StoredStep> read_stored_steps(const Array<int32_t>& decisions, const Array<int32_t>& plans,
                                                 const Array<int32_t>& times) {
    if (decisions.ndim() != 2) throw py::value_error("the decisions must have a row for each plan");
    if (times.size() != plans.size()) throw py::value_error("each step needs a plan and a time");
    const py::ssize_t plan_count = decisions.shape(0);
    const py::ssize_t row_length = decisions.shape(1);
    std::vector<StoredStep> steps;
    steps.reserve(plans.size());
    for (py::ssize_t k = 0; k < plans.size(); ++k) {
        const int plan = plans.data()[k];
        const int time = times.data()[k];
        if (plan < 0 || plan >= plan_count || time < 0 || time > row_length) throw py::index_error("no such step");
        steps.push_back({decisions.data() + plan * row_length, plan, time});
    }
    return steps;
}
