// The search for tours, as `wellworn.search.tour` calls it.
#include <algorithm>
#include <numeric>

#include "bindings/day_binding.hpp"
#include "tour/tour_search.hpp"

namespace {

py::tuple improve_tour(const py::object& source, const std::vector<int>& start, double seconds, double iterations,
                       uint64_t seed, int threads, const py::object& check) {
    const search::Roads roads = search::read_roads(source);
    std::vector<int> places(roads.places);
    std::vector<int> sorted = start;
    std::iota(places.begin(), places.end(), 0);
    std::sort(sorted.begin(), sorted.end());
    if (sorted != places) throw py::value_error("a tour has every place once");
    const tour::Result result = search::watched(check, [&](search::Watch& watch) {
        return tour::improve(roads, start, {seconds, iterations}, seed, threads, watch);
    });
    return py::make_tuple(result.places, result.iterations);
}

}  // namespace

void bind_tour(py::module_& module) {
    module.def("improve_tour", &improve_tour);
}
