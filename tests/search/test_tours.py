"""The search for tours with no rule."""

import itertools
import math

import numpy as np
import pytest

from tests.support.solving import solved
from wellworn import cores
from wellworn.errors import CancelledError
from wellworn.problem.geometry import Geometry
from wellworn.problem.instance import Instance
from wellworn.problem.plain import PlainInstance
from wellworn.problem.request import parse_request
from wellworn.search.search import Search
from wellworn.search.settings import SearchBudget
from wellworn.search.tour import improve_tour
from wellworn.solver.solve import solve

KINDS = ["euclidean", "euclidean_rounded", "haversine", "two ways", "one way", "closed roads"]


def geometry_of(kind, places, seed):
    random = np.random.default_rng(seed)
    if kind in KINDS[:3]:
        return Geometry(kind, random.uniform(0, 60, (places, 2)))
    lengths = random.integers(1, 100, (places, places)).astype(float)
    if kind == "two ways":
        lengths += lengths.T
    if kind == "closed roads":
        is_closed = random.random(lengths.shape) < 0.5
        is_closed[np.arange(places), np.roll(np.arange(places), -1)] = False
        lengths[is_closed] = math.inf
    np.fill_diagonal(lengths, 0)
    return Geometry("matrix", lengths)


def length(geometry, stops):
    return math.fsum(geometry.between([0, *stops], [*stops, 0]))


def searched(geometry, start=None, *, effort=None, seconds=None, seed=0):
    stops = list(range(1, len(geometry)))
    plain = PlainInstance(geometry, np.zeros(len(geometry), dtype=np.int64), None)
    budget = SearchBudget.of(len(stops), effort=effort, seconds=seconds)
    tour = improve_tour(Search(Instance.from_plain(plain)), start or stops, budget, seed).stops
    assert sorted(tour) == stops
    return tour


def shortest_length(geometry):
    """By Held and Karp's exhaustive search over the sets of places visited."""
    lengths = geometry.dense()
    places = np.arange(len(lengths))
    ending_at = np.full((2 ** len(places), len(places)), math.inf)
    ending_at[1, 0] = 0
    for visited in range(1, len(ending_at), 2):
        left = places[visited >> places & 1 == 0]
        ending_at[visited | 1 << left, left] = (ending_at[visited, :, None] + lengths[:, left]).min(axis=0)
    return (ending_at[-1] + lengths[:, 0]).min()


def tour_request(size, **options):
    depot, *stops = [{"x": x, "y": y} for x, y in geometry_of("euclidean", size + 1, 0).values.tolist()]
    return {"depot": depot, "stops": stops, "options": options}


@pytest.mark.parametrize("kind", KINDS)
def test_a_tiny_tour_is_the_shortest(kind):
    for places in range(2, 13):
        geometry = geometry_of(kind, places, places)
        assert length(geometry, searched(geometry, effort=100)) == pytest.approx(shortest_length(geometry))


@pytest.mark.parametrize("effort", [8, 60], ids=["kicks", "breeding"])
@pytest.mark.parametrize("one_way", [False, True])
def test_a_grid_is_toured_nearly_without_a_diagonal(effort, one_way):
    points = np.random.default_rng(0).permutation(np.indices((16, 16)).reshape(2, -1).T.astype(float))
    geometry = Geometry("euclidean", points)
    if one_way:
        geometry = Geometry("matrix", (geometry.dense() + np.arange(256) % 7) * (1 - np.eye(256)))
    shortest = 256 + one_way * (np.arange(256) % 7).sum()
    assert length(geometry, searched(geometry, effort=effort)) < shortest + (8 if one_way else 2)


@pytest.mark.parametrize("kind", KINDS)
def test_no_budget_makes_a_tour_longer(kind):
    geometry = geometry_of(kind, 120, 0)
    good = searched(geometry, effort=100)
    for budget in {"effort": 0.01}, {"effort": 2}, {"effort": 40}, {"seconds": -1}, {"seconds": 0.002}:
        assert length(geometry, searched(geometry, good, seed=1, **budget)) <= length(geometry, good)


@pytest.mark.parametrize("addresses", [1, 3, 12])
@pytest.mark.parametrize("one_way", [False, True])
def test_an_address_with_many_stops_is_visited_once(addresses, one_way):
    geometry = geometry_of("euclidean", addresses, 0)
    if one_way:
        uphill = np.maximum(0, geometry.values[:, 0] - geometry.values[:, :1])
        geometry = Geometry("matrix", geometry.dense() + uphill)
    crowded = geometry.take(np.arange(300) % addresses)
    assert length(crowded, searched(crowded, effort=3)) == pytest.approx(shortest_length(geometry))


def test_an_effort_gives_the_same_tour_on_any_number_of_cores_and_a_seed_another(monkeypatch):
    geometry = geometry_of("euclidean", 600, 0)
    first = searched(geometry, effort=20)
    monkeypatch.setattr(cores, "CORES", 3)
    assert searched(geometry, effort=20, seconds=300) == first != searched(geometry, effort=20, seed=1)


def test_threads_share_a_time_limit(monkeypatch):
    monkeypatch.setattr(cores, "CORES", 3)
    geometry = geometry_of("euclidean", 600, 0)
    assert length(geometry, searched(geometry, seconds=0.3)) < length(geometry, range(1, 600)) / 5


def test_the_answer_says_how_much_search_there_was():
    by_policy = solved(tour_request(300))
    answer = solved(tour_request(300), effort=10)
    assert answer["solver"] == "policy+search"
    assert answer["search"]["iterations"] == pytest.approx(3000, rel=0.05)
    assert answer["distance"] < answer["search"]["start_distance"] == pytest.approx(by_policy["distance"])


@pytest.mark.parametrize("options", [{"time_limit": 300}, {"effort": 1e6}])
def test_a_search_that_is_under_way_can_be_cancelled(options, monkeypatch):
    monkeypatch.setattr(cores, "CORES", 2)
    asked = itertools.count()
    instance = parse_request(tour_request(500, **options))
    with pytest.raises(CancelledError):
        solve(instance, None, model_version=None, is_cancelled=lambda: next(asked) >= 5)
    assert next(asked) <= 7
