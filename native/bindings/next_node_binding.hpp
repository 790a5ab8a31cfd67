// The next-node policy's decoder, as `wellworn.policies.next_node` calls it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "bindings/arrays.hpp"
#include "bindings/steps_binding.hpp"
#include "next_node/decoder.hpp"
#include "next_node/replay.hpp"

namespace next_node {

// Reads a Python `NextNodeLayout`, whose arrays must outlive the result.
inline Layout read_layout(const py::handle& source) {
    Layout layout;
    layout.places = extent(source, "demands", 0);
    layout.listed = extent(source, "nearest", 1);
    layout.has_table = extent(source, "table", 0) > 0;
    layout.reloads = value_of<bool>(source, "reloads");
    layout.capacity = value_of<int64_t>(source, "capacity");
    layout.demands = field<int64_t>(source, "demands");
    layout.table = field<float>(source, "table");
    layout.points = field<double>(source, "points");
    layout.nearest = field<int32_t>(source, "nearest");
    layout.neighbour_legs = field<float>(source, "neighbour_legs");
    layout.node_features = field<float>(source, "node_features");
    layout.edge_features = field<float>(source, "edge_features");
    layout.measure_places();
    return layout;
}

inline Network read_network(const py::dict& arrays, int width, int depth) {
    const Weights weights = [&](const std::string& name) {
        const auto array = arrays[name.c_str()].cast<Array<float>>();
        return Floats(array.data(), array.data() + array.size());
    };
    return Network(weights, width, depth);
}

// The decisions and their doubts, both shaped as `noise`.
inline py::tuple roll_out(const Network& network, const py::object& source, const Array<float>& noise) {
    const Layout layout = read_layout(source);
    const size_t plans = noise.shape(0);
    const size_t steps = noise.shape(1);
    // At worst, a plan returns to the depot after every stop.
    const size_t most_steps = (layout.places - 1) * (layout.reloads ? 2 : 1);
    if (steps < std::max<size_t>(1, most_steps)) throw py::value_error("the noise has too few draws");
    Array<int32_t> decisions({plans, steps});
    Array<float> doubts({plans, steps});
    const Rollouts rollouts{plans, steps, noise.data(), decisions.mutable_data(), doubts.mutable_data()};
    {
        const py::gil_scoped_release unlocked;
        build_plans(network, layout, rollouts);
    }
    return py::make_tuple(decisions, doubts);
}

// The fields of a `NextNodeObservation`, with a row for each step.
inline py::tuple observe_stored(const py::object& source, const Array<int32_t>& decisions, const Array<int32_t>& plans,
                                const Array<int32_t>& times) {
    const Layout layout = read_layout(source);
    const std::vector<StoredStep> steps = read_stored_steps(decisions, plans, times);
    const size_t count = steps.size();
    Array<int64_t> current(count);
    Array<int64_t> actions({count, size_t(SLOTS)});
    Array<float> legs({count, size_t(SLOTS)});
    Array<float> state_features({count, size_t(STATE_FEATURES)});
    Array<float> action_features({count, size_t(SLOTS), size_t(ACTION_FEATURES)});
    const ObservationArrays arrays{current.mutable_data(), actions.mutable_data(), legs.mutable_data(),
                                   state_features.mutable_data(), action_features.mutable_data()};
    observe_steps(layout, steps, arrays);
    return py::make_tuple(current, actions, legs, state_features, action_features);
}

}  // namespace next_node

inline void bind_next_node(py::module_& module) {
    py::class_<next_node::Network>(module, "NextNodeNetwork")
        .def(py::init(&next_node::read_network), py::arg("weights"), py::arg("width"), py::arg("layers"))
        .def("roll_out", &next_node::roll_out, py::arg("layout"), py::arg("noise"));
    module.def("next_node_observe", &next_node::observe_stored, py::arg("layout"), py::arg("decisions"),
               py::arg("plans"), py::arg("times"));
}
