// What Python holds of a day, and the plain forms in which routes and settings cross over.
#pragma once

#include <pybind11/stl.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "bindings/problem_binding.hpp"
#include "search/settings.hpp"
#include "search/survey.hpp"
#include "search/watch.hpp"

namespace search {

// A vehicle type, the stops, and for each reload the number of stops before it.
using PlainRoute = std::tuple<int, std::vector<int>, std::vector<int>>;

// Once it is surveyed, any number of threads may search it at once.
struct Day {
    const py::object source;
    const ProblemData data;
    std::optional<std::vector<Prospect>> prospects;
    std::unique_ptr<const Survey> survey;

    explicit Day(const py::object& problem_data) : source(problem_data), data(read_problem(problem_data)) {}

    const Survey& surveyed() const {
        if (!survey) throw std::logic_error("the day has not been surveyed");
        return *survey;
    }

    Itineraries read_routes(const std::vector<PlainRoute>& routes, int least_vehicle) const {
        Itineraries all;
        for (const auto& [vehicle, stops, reloads] : routes) {
            if (vehicle < least_vehicle || vehicle >= int(data.vehicles.size())) throw py::index_error("vehicle");
            all.push_back({vehicle, {}});
            for (int stop : stops) {
                if (stop < 1 || stop > data.size) throw py::index_error("stop");
                all.back().visits.push_back({stop});
            }
            for (int after : reloads) all.back().visits.at(after).reloads = after > 0;
        }
        return all;
    }
};

inline std::vector<PlainRoute> write_routes(const Itineraries& routes) {
    std::vector<PlainRoute> all;
    for (const Itinerary& route : routes) {
        std::vector<int> stops;
        std::vector<int> reloads;
        for (const Visit& visit : route.visits) {
            if (visit.reloads) reloads.push_back(int(stops.size()));
            stops.push_back(visit.stop);
        }
        all.emplace_back(route.vehicle, std::move(stops), std::move(reloads));
    }
    return all;
}

inline Stages read_stages(const py::handle& sources) {
    Stages stages;
    for (const py::handle& source : sources) {
        Stage& stage = stages.in_order.emplace_back();
        stage.first_heat = value_of<double>(source, "first_heat");
        stage.last_heat = value_of<double>(source, "last_heat");
        stage.mean_removed = value_of<double>(source, "mean_removed");
        stage.longest_string = value_of<double>(source, "longest_string");
        stage.blink = value_of<double>(source, "blink");
        stage.neighbours = value_of<int>(source, "neighbours");
        stage.route_price = value_of<double>(source, "route_price");
        stage.tail_swap_chance = value_of<double>(source, "tail_swap_chance");
        stage.new_route_chance = value_of<double>(source, "new_route_chance");
        stage.sorting_weights = value_of<std::array<double, SORTINGS>>(source, "sorting_weights");
    }
    if (stages.in_order.empty()) throw py::value_error("a search needs a stage");
    return stages;
}

inline Budget read_budget(const py::handle& source) {
    return {value_of<double>(source, "seconds"),           value_of<double>(source, "iterations"),
            value_of<double>(source, "patience"),          value_of<double>(source, "extra_iterations"),
            value_of<double>(source, "core_seconds"),      value_of<double>(source, "most_seconds"),
            value_of<double>(source, "serving_iterations")};
}

// Runs `work(watch)` without the interpreter's lock. `check` is called now and then, and stops the work by raising, as
// does a signal's handler, such as that of Ctrl-C.
template <class Work>
auto watched(const py::object& check, Work work) {
    std::optional<py::error_already_set> raised;
    Watch watch([&] {
        const py::gil_scoped_acquire lock;
        try {
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            check();
        } catch (py::error_already_set& error) {
            raised = std::move(error);
        }
        return raised.has_value();
    });
    try {
        const py::gil_scoped_release unlocked;
        return work(watch);
    } catch (const Cancelled&) {
        throw *raised;
    }
}

}  // namespace search
