"""Good plans for plain instances, to measure a policy's gaps against."""

from wellworn.problem.instance import Instance
from wellworn.problem.plain import PlainInstance, Routes
from wellworn.search.search import Itinerary, Search
from wellworn.search.settings import SearchBudget


def reference_routes(plain: PlainInstance, *, iterations: int, seed: int, start: Routes | None = None) -> Routes:
    """A plan for all stops, no longer than `start` if that is valid. The same arguments give the same plan.

    A stop that no open road reaches is served over a closed one.
    """
    if plain.size == 0:
        return []
    search = Search(Instance.from_plain(plain))
    first = search.construct([Itinerary(0, route) for route in start or ()], seed).outcome
    effort = iterations / plain.size
    budget = SearchBudget.of(plain.size, effort=effort, seconds=None)
    best = search.improve(first, search.fixed_stages(effort), budget, seed).outcome
    routes = [stops for _, stops, _ in best.routes]
    served = {stop for route in routes for stop in route}
    routes += [[stop] for stop in range(1, plain.size + 1) if stop not in served]
    return [[stop for route in routes for stop in route]] if plain.problem == "tsp" else routes
