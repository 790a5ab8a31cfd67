// The merge policy's decoder, as `wellworn.policies.merge` calls it.
#pragma once

#include <pybind11/stl.h>

#include <cstring>
#include <utility>
#include <vector>

#include "bindings/arrays.hpp"
#include "bindings/steps_binding.hpp"
#include "merge/decoder.hpp"
#include "merge/replay.hpp"

namespace merge {

using Layers = std::vector<std::pair<Array<float>, Array<float>>>;  // each layer's weights and biases

// Reads a Python `MergeGraph`, whose arrays must outlive the result.
inline Graph read_graph(const py::handle& ranked) {
    const py::object source = ranked.attr("graph");
    Graph graph;
    graph.places = extent(source, "neighbours", 0);
    graph.width = extent(source, "neighbours", 1);
    graph.edge_count = extent(ranked, "edges", 0);
    graph.is_tour = value_of<bool>(source, "tour");
    graph.has_matrix = extent(source, "legs", 0) > 0;
    graph.capacity = value_of<int64_t>(source, "capacity");
    graph.quantum = value_of<float>(source, "quantum");
    graph.demands = field<int64_t>(source, "demands");
    graph.points = field<float>(source, "points");
    graph.legs = field<float>(source, "legs");
    graph.spans = field<float>(source, "spans");
    graph.outward = field<float>(source, "outward");
    graph.homeward = field<float>(source, "homeward");
    graph.radius = field<float>(source, "radius");
    graph.spacing = field<float>(source, "spacing");
    graph.neighbours = field<int32_t>(source, "neighbours");
    graph.edges = field<int32_t>(ranked, "edges");
    graph.passing_stops = field<int32_t>(ranked, "passing_stops");
    graph.passing_ranks = field<int32_t>(ranked, "passing_ranks");
    graph.passing_count = extent(ranked, "passing_stops", 0);
    graph.least_demand = value_of<int64_t>(ranked, "least_demand");
    if (extent(ranked, "summary", 0) != DAY_FEATURE_NAMES.size()) throw py::value_error("summary");
    std::memcpy(&graph.summary, field<float>(ranked, "summary"), sizeof graph.summary);
    return graph;
}

inline Network read_network(const Layers& layers, float shape, float temperature, float bound) {
    if (layers.empty()) throw py::value_error("a merge policy needs a layer");
    Network network{{}, shape, temperature, bound};
    int inputs = FEATURE_COUNT;
    for (const auto& [weights, biases] : layers) {
        const int outputs = biases.size();
        const bool is_last = network.layers.size() + 1 == layers.size();
        const bool has_usable_width = is_last ? outputs == TERM_COUNT : outputs <= MOST_UNITS && outputs % 8 == 0;
        if (!has_usable_width || weights.size() != inputs * outputs) {
            throw py::value_error("the weights do not have the shapes of a merge policy");
        }
        network.layers.emplace_back(weights.data(), biases.data(), inputs, outputs);
        inputs = outputs;
    }
    return network;
}

// The decisions and their doubts, both shaped as `noise`, and each plan's length.
inline py::tuple roll_out(const py::object& ranked, const Layers& layers, float shape, float temperature, float bound,
                          const Array<float>& noise, int threads) {
    const Graph graph = read_graph(ranked);
    const Network network = read_network(layers, shape, temperature, bound);
    const size_t plans = noise.shape(0);
    const size_t steps = noise.shape(1);
    if (steps + 1 < size_t(graph.places)) throw py::value_error("the noise needs a draw for each stop");
    Array<int32_t> decisions({plans, steps});
    Array<float> doubts({plans, steps});
    Array<double> lengths(plans);
    const Rollouts rollouts{plans, steps, noise.data(), decisions.mutable_data(), doubts.mutable_data()};
    {
        const py::gil_scoped_release unlocked;
        build_plans(network, graph, rollouts, threads, lengths.mutable_data());
    }
    return py::make_tuple(decisions, doubts, lengths);
}

// The action ids [steps, candidates], and their features followed by their terms.
inline py::tuple observe_stored(const py::object& ranked, float shape, const Array<int32_t>& decisions,
                                const Array<int32_t>& plans, const Array<int32_t>& times) {
    const Graph graph = read_graph(ranked);
    const std::vector<StoredStep> steps = read_stored_steps(decisions, plans, times);
    Array<int32_t> actions({steps.size(), size_t(LANES)});
    Array<float> values({steps.size(), size_t(LANES), size_t(VALUE_COUNT)});
    {
        const py::gil_scoped_release unlocked;
        observe_steps(graph, shape, steps, actions.mutable_data(), values.mutable_data());
    }
    return py::make_tuple(actions, values);
}

}  // namespace merge

inline void bind_merge(py::module_& module) {
    module.attr("MERGE_FEATURES") = py::tuple(py::cast(merge::FEATURE_NAMES));
    module.attr("MERGE_DAY_FEATURES") = py::tuple(py::cast(merge::DAY_FEATURE_NAMES));
    module.attr("MERGE_TERMS") = py::tuple(py::cast(merge::TERM_NAMES));
    module.def("merge_rollouts", &merge::roll_out);
    module.def("merge_observe", &merge::observe_stored);
}
