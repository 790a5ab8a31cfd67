// Bindings of the merge process: rollouts, and the features of stored steps.
#pragma once

#include <pybind11/stl.h>

#include <atomic>
#include <future>

#include "bindings/graph_binding.hpp"
#include "merge/merge_decoder.hpp"

namespace {

using Weights = std::vector<std::pair<Array<float>, Array<float>>>;

MergeGraph view_merge_graph(const py::object& source) {
    const int edge_count = py::len(source.attr("edges"));
    return {view_graph(source.attr("graph")), edge_count, field<int32_t>(source, "edges"),
            field<float>(source, "summary")};
}

Network view_network(const Weights& layers, float shape, float temperature, float bound) {
    Network network{{}, shape, temperature, bound};
    int inputs = FEATURES;
    for (const auto& [weights, biases] : layers) {
        const int outputs = biases.size();
        const bool last = network.layers.size() + 1 == layers.size();
        if (weights.size() != inputs * outputs || outputs > MAX_WIDTH || (last ? outputs != TERMS : outputs % 8))
            throw py::value_error("the weights do not have the shapes of a merge policy");
        network.layers.emplace_back(weights.data(), biases.data(), inputs, outputs);
        inputs = outputs;
    }
    if (layers.empty()) throw py::value_error("a merge policy needs a layer");
    return network;
}

py::tuple rollouts(const py::object& source, const Weights& layers, float shape, float temperature, float bound,
                   const Array<float>& noise, int threads) {
    const MergeGraph graph = view_merge_graph(source);
    const Network network = view_network(layers, shape, temperature, bound);
    const py::ssize_t plans = noise.shape(0), steps = noise.shape(1);
    if (steps < graph.places - 1) throw py::value_error("the noise needs a draw for each stop");
    Array<int32_t> decisions({plans, steps});
    Array<float> doubts({plans, steps});
    Array<double> lengths(plans);
    int32_t* decided = decisions.mutable_data();
    float* doubted = doubts.mutable_data();
    double* length = lengths.mutable_data();
    {
        py::gil_scoped_release unlocked;
        std::fill_n(decided, plans * steps, -1);
        std::fill_n(doubted, plans * steps, 0.0f);
        std::atomic<py::ssize_t> next = 0;
        const auto work = [&] {
            MergeState state(graph);
            for (py::ssize_t plan; (plan = next++) < plans;) {
                const py::ssize_t at = plan * steps;
                length[plan] = build_plan(network, state, noise.data() + at, decided + at, doubted + at);
            }
        };
        std::vector<std::future<void>> others;
        for (int k = 1; k < threads; ++k) others.push_back(std::async(std::launch::async, work));
        work();
        for (auto& other : others) other.get();
    }
    return py::make_tuple(decisions, doubts, lengths);
}

// Replays the decisions up to each picked step. Returns its action ids [picked, LANES] and values [picked, LANES, …].
py::tuple observe_steps(const py::object& source, float shape, const Array<int32_t>& decisions,
                        const Array<int32_t>& plans, const Array<int32_t>& times) {
    constexpr py::ssize_t VALUES = FEATURES + TERMS;
    const MergeGraph graph = view_merge_graph(source);
    const py::ssize_t picked = plans.size();
    const auto decided = decisions.unchecked<2>();
    Array<int32_t> actions({picked, py::ssize_t(LANES)});
    Array<float> values({picked, py::ssize_t(LANES), VALUES});
    int32_t* action = actions.mutable_data();
    float* value = values.mutable_data();
    if (times.size() != picked) throw py::value_error("each step needs a plan and a time");
    {
        py::gil_scoped_release unlocked;
        MergeState state(graph);
        Step step;
        for (py::ssize_t m = 0; m < picked; ++m) {
            const int plan = plans.data()[m], time = times.data()[m];
            if (plan < 0 || plan >= decided.shape(0) || time > decided.shape(1))
                throw std::out_of_range("no such step");
            if (m > 0 && (plan != plans.data()[m - 1] || time < state.merges)) state.reset();
            Pair focus;
            while (state.merges < time) {
                const int id = decided(plan, state.merges);
                const Pair pair{id / graph.places, id % graph.places};
                if (id < 0 || pair.a >= pair.b || !state.fits(pair.a, pair.b))
                    throw std::invalid_argument("the decisions are not merges of this instance");
                if (graph.dense) state.find_focus(focus);  // which edges are passed over depends on when they are met
                state.merge(pair);
            }
            if (!state.find_focus(focus)) throw std::invalid_argument("the policy decides nothing at this step");
            observe(state, focus, shape, step);
            for (int lane = 0; lane < LANES; ++lane) {
                *action++ = lane < step.count ? state.action({step.a[lane], step.b[lane]}) : -1;
                for (int k = 0; k < VALUES; ++k) *value++ = step.values[k][lane];
            }
        }
    }
    return py::make_tuple(actions, values);
}

}  // namespace

inline void bind_merge(py::module_& module) {
    module.def("merge_rollouts", &rollouts);
    module.def("merge_observe", &observe_steps);
}
