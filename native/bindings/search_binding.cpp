// The search, as `wellworn.search.search` calls it.
#include "bindings/day_binding.hpp"
#include "bindings/start_binding.hpp"
#include "search/engine.hpp"

namespace search {
namespace {

const std::vector<Prospect>& prospects_of(Day& day, double seconds, const py::object& check) {
    if (!day.prospects) {
        day.prospects = watched(check, [&](Watch& watch) { return Obstacles(day.data, watch).prospects(seconds); });
    }
    return *day.prospects;
}

py::tuple prospects(Day& day, double seconds, const py::object& check) {
    const std::vector<Prospect>& found = prospects_of(day, seconds, check);
    Array<int64_t> obstacles(found.size());
    Array<bool> hopes(found.size());
    for (size_t stop = 0; stop < found.size(); ++stop) {
        obstacles.mutable_at(stop) = found[stop].obstacle;
        hopes.mutable_at(stop) = found[stop].is_hopeful;
    }
    return py::make_tuple(obstacles, hopes);
}

void survey(Day& day, const std::optional<Array<int32_t>>& nearby, const py::object& check) {
    if (nearby && (nearby->ndim() != 2 || nearby->shape(0) <= day.data.size)) throw py::value_error("nearby");
    const Nearby offered = nearby ? Nearby{nearby->data(), int(nearby->shape(1))} : Nearby{};
    const std::vector<Prospect>& found = prospects_of(day, ENDLESS, check);
    day.survey =
        watched(check, [&](Watch& watch) { return std::make_unique<Survey>(day.data, found, offered, watch); });
}

void refuse_repeated_stops(const Day& day, const Itineraries& routes) {
    std::vector<bool> is_seen(day.data.size + 1);
    for (const Itinerary& route : routes) {
        for (const Visit& visit : route.visits) {
            if (is_seen[visit.stop]) throw py::value_error("a stop is in the routes twice");
            is_seen[visit.stop] = true;
        }
    }
}

py::object construct(const Day& day, const std::vector<PlainRoute>& routes, uint64_t seed, double seconds,
                     const py::object& check) {
    const Itineraries given = day.read_routes(routes, NONE);
    refuse_repeated_stops(day, given);
    try {
        return py::cast(watched(check, [&](Watch& watch) {
            return engine_for(day.data).construct(day.surveyed(), given, seed, seconds, watch);
        }));
    } catch (const KeptFault& fault) {
        return py::cast(fault);
    }
}

Result improve(const Day& day, const Outcome& start, const py::object& settings, const py::object& limits,
               uint64_t seed, int parts, int threads, bool are_copies, const py::object& check) {
    const Stages stages = read_stages(settings);
    const Budget budget = read_budget(limits);
    return watched(check, [&](Watch& watch) {
        return engine_for(day.data).improve(day.surveyed(), start, stages, budget, seed, {parts, threads, are_copies},
                                            watch);
    });
}

// Each route with its own prices.
std::vector<Evaluation> evaluate(const Day& day, const std::vector<PlainRoute>& routes, const py::list& price_lists,
                                 const std::vector<std::optional<double>>& departures, bool ends_early,
                                 const py::object& check) {
    const Itineraries itineraries = day.read_routes(routes, 0);
    std::vector<Prices> prices;
    for (size_t number = 0; number < routes.size(); ++number) {
        if (itineraries[number].visits.empty()) throw py::value_error("a route has no stops");
        prices.push_back(read_prices(price_lists[number]));
    }
    return watched(check, [&](Watch& watch) {
        Inspector inspector(day.data, Inspector::LENIENT);
        std::vector<Evaluation> all;
        for (const Itinerary& route : itineraries) {
            watch.read();
            all.push_back(inspector.evaluate(route, prices[all.size()], ends_early ? Wish::EARLY_END : Wish::SHORT,
                                             departures.at(all.size())));
        }
        return all;
    });
}

std::vector<double> costs(const Day& day, const std::vector<PlainRoute>& routes) {
    Inspector inspector(day.data);
    std::vector<double> all;
    for (const Itinerary& route : day.read_routes(routes, 0)) {
        const Inspection inspection = inspector.inspect(route);
        all.push_back(inspection.is_drivable() ? inspection.cost : ENDLESS);
    }
    return all;
}

void bind_results(py::module_& module) {
    py::class_<Outcome>(module, "Outcome")
        .def_property_readonly("routes", [](const Outcome& outcome) { return write_routes(outcome.routes); })
        .def_readonly("waiting", &Outcome::waiting)
        .def_property_readonly("cost", [](const Outcome& outcome) { return outcome.price.sum; })
        .def_property_readonly("longest", [](const Outcome& outcome) { return outcome.price.longest; });
    py::class_<Start>(module, "Start")
        .def_readonly("outcome", &Start::outcome)
        .def_readonly("repaired", &Start::repaired)
        .def_readonly("is_cut_short", &Start::is_cut_short);
    py::class_<KeptFault>(module, "KeptFault")
        .def_readonly("route", &KeptFault::route)
        .def_property_readonly("kept", [](const KeptFault& fault) { return write_routes({fault.kept}).front(); });
    py::class_<Result>(module, "Result")
        .def_readonly("outcome", &Result::outcome)
        .def_readonly("iterations", &Result::iterations)
        .def_readonly("ran_out_of_time", &Result::ran_out_of_time);
    py::class_<TakenBreak>(module, "TakenBreak")
        .def_readonly("number", &TakenBreak::number)
        .def_readonly("after", &TakenBreak::after)
        .def_readonly("start", &TakenBreak::start);
    py::class_<Violation>(module, "Violation")
        .def_property_readonly("fault", [](const Violation& found) { return FAULT_NAMES[int(found.fault)]; })
        .def_readonly("position", &Violation::position)
        .def_readonly("amount", &Violation::amount)
        .def_readonly("trip", &Violation::trip)
        .def_readonly("dimension", &Violation::dimension);
    py::class_<Evaluation>(module, "Evaluation")
        .def_readonly("schedule", &Evaluation::schedule)
        .def_readonly("distance", &Evaluation::distance)
        .def_readonly("cost", &Evaluation::cost)
        .def_readonly("peaks", &Evaluation::peaks)
        .def_readonly("violations", &Evaluation::violations);
    py::class_<Schedule>(module, "Schedule")
        .def_readonly("start", &Schedule::start)
        .def_readonly("duration", &Schedule::duration)
        .def_readonly("service_starts", &Schedule::service_starts)
        .def_readonly("waits", &Schedule::waits)
        .def_readonly("late", &Schedule::late)
        .def_readonly("breaks", &Schedule::breaks)
        .def_readonly("reload_departures", &Schedule::reload_departures);
}

}  // namespace
}  // namespace search

void bind_search(py::module_& module) {
    using namespace search;
    bind_results(module);
    module.attr("START_FEATURES") = py::tuple(py::cast(START_FEATURE_NAMES));
    py::class_<Day>(module, "Day")
        .def(py::init<const py::object&>())
        .def("prospects", &prospects)
        .def("survey", &survey)
        .def("sketch", &sketch)
        .def("sample_sketch", &sample_sketch)
        .def("observe_sketch", &observe_sketch)
        .def("construct", &construct)
        .def("improve", &improve)
        .def("evaluate", &evaluate)
        .def("costs", &costs)
        .def("distance", [](const Day& day, const Outcome& outcome) { return outcome.distance(day.data); })
        .def("is_better", [](const Day& day, const Outcome& one, const Outcome& other) {
            return one.is_better_than(other, day.data);
        });
}
