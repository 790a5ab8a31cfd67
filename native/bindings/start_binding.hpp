// The start policy's decoder.
#pragma once

#include <cstring>
#include <optional>
#include <vector>

#include "bindings/day_binding.hpp"
#include "search/engine.hpp"
#include "start/chooser.hpp"

namespace search {

using Layers = std::vector<Array<float>>;  // each hidden layer's weights and biases, and then the last weights

inline std::optional<StartNetwork> read_network(const std::optional<Layers>& layers) {
    if (!layers) return {};
    constexpr size_t FIRST = StartNetwork::FIRST;
    constexpr size_t SECOND = StartNetwork::SECOND;
    const std::vector<size_t> expected{START_FEATURE_COUNT * FIRST, FIRST, FIRST * SECOND, SECOND, SECOND};
    std::vector<size_t> sizes;
    for (const Array<float>& layer : *layers) sizes.push_back(layer.size());
    if (sizes != expected) throw py::value_error("the start network has other sizes than the decoder's");
    const Layers& given = *layers;
    return StartNetwork{given[0].data(), given[1].data(), given[2].data(), given[3].data(), given[4].data()};
}

inline Sketch sketch_with(const Day& day, Chooser& chooser, const py::object& check, double seconds = ENDLESS) {
    if (day.data.has_changing_loads) throw py::value_error("loads change along this day's routes");
    return watched(check, [&](Watch& watch) {
        return engine_for_sketch(day.data).sketch(day.surveyed(), chooser, seconds, watch);
    });
}

inline std::vector<PlainRoute> sketch(const Day& day, const std::optional<Layers>& layers, double seconds,
                                      const py::object& check) {
    const std::optional<StartNetwork> network = read_network(layers);
    PolicyChooser chooser(network ? &*network : nullptr, nullptr);
    return write_routes(sketch_with(day, chooser, check, seconds).routes);
}

// The decisions, their doubts, and the cost. Each step takes a stop, gives one up, or closes a route.
inline py::tuple sample_sketch(const Day& day, const Layers& layers, const Array<float>& noise,
                               const py::object& check) {
    if (noise.size() < 3 * day.data.size) throw py::value_error("there must be three draws for each stop");
    const std::optional<StartNetwork> network = read_network(layers);
    PolicyChooser chooser(&*network, noise.data());
    const double cost = sketch_with(day, chooser, check).cost;
    const Array<int32_t> decisions(chooser.decisions.size(), chooser.decisions.data());
    const Array<float> doubts(chooser.doubts.size(), chooser.doubts.data());
    return py::make_tuple(decisions, doubts, cost);
}

// The action ids [times, actions], padded with -1, and their features followed by their prior.
inline py::tuple observe_sketch(const Day& day, const Array<int32_t>& decisions, const Array<int32_t>& times,
                                const py::object& check) {
    ReplayChooser chooser({decisions.data(), decisions.data() + decisions.size()},
                          {times.data(), times.data() + times.size()});
    sketch_with(day, chooser, check);
    const size_t steps = times.size();
    Array<int32_t> ids({steps, size_t(MOST_ACTIONS)});
    Array<float> values({steps, size_t(MOST_ACTIONS), START_FEATURE_COUNT + 1});
    std::fill_n(ids.mutable_data(), ids.size(), -1);
    std::fill_n(values.mutable_data(), values.size(), 0);
    for (size_t step = 0; step < chooser.observed.size(); ++step) {
        for (size_t k = 0; k < chooser.observed[step].size(); ++k) {
            const Action& action = chooser.observed[step][k];
            ids.mutable_at(step, k) = action.id;
            std::memcpy(values.mutable_data(step, k), &action.features, sizeof action.features);
            values.mutable_at(step, k, START_FEATURE_COUNT) = action.prior;
        }
    }
    return py::make_tuple(ids, values);
}

}  // namespace search
