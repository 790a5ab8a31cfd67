"""The search for a tour with no rule, which `native/tour` does far better than the general search."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from wellworn import _native, cores
from wellworn.search.search import Search
from wellworn.search.settings import SearchBudget

_MOST_ITERATIONS_A_SECOND = 300_000


class SearchedTour(NamedTuple):
    stops: list[int]
    iterations: float


def improve_tour(search: Search, stops: Sequence[int], budget: SearchBudget, seed: int) -> SearchedTour:
    """A tour that is no longer than `stops`, which are all of a plain tour's stops and use no closed road.

    Within a budget of iterations it takes one thread, and is repeatable. The search plans its work for the whole
    budget, so it goes by the clock if that is sure to end first.
    """
    goes_by_clock = budget.seconds * _MOST_ITERATIONS_A_SECOND < budget.iterations
    iterations = math.inf if goes_by_clock else budget.iterations
    roads = search.data.fleet.types[0].roads
    with cores.claim(len(stops) // cores.STOPS_A_THREAD if goes_by_clock else 1) as threads:
        places, spent = _native.improve_tour(
            roads, [0, *stops], budget.seconds, iterations, seed % 2**64, threads, search.check
        )
    return SearchedTour(places[1:], spent)
