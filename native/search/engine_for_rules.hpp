// Puts an engine together from the templates.
#pragma once

#include "search/construction.hpp"
#include "search/engine.hpp"
#include "search/search.hpp"
#include "start/route_builder.hpp"

namespace search {

template <class Rules>
Engine engine_for_rules() {
    Engine engine;
    engine.sketch = [](const Survey& survey, Chooser& chooser, double seconds, Watch& watch) {
        return RouteBuilder<Rules>(survey, chooser, watch).build(seconds);
    };
    engine.construct = [](const Survey& survey, const Itineraries& given, uint64_t seed, double seconds, Watch& watch) {
        return Construction<Rules>(survey, seed, watch).build(given, seconds);
    };
    engine.improve = [](const Survey& survey, const Outcome& start, const Stages& stages, Budget budget, uint64_t seed,
                        Crew crew, Watch& watch) {
        return Search<Rules>(survey, stages, budget, seed, watch).improve(start, crew);
    };
    return engine;
}

}  // namespace search
