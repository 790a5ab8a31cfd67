"""The search on plain instances, as it makes the references for gaps."""

from itertools import permutations, product

import numpy as np
import pytest

from tests.support.plain import KINDS, assert_valid, random_instance
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PROBLEMS, PlainInstance
from wellworn.search.reference import reference_routes


def circle(places):
    angles = np.random.default_rng(0).permutation(places) * 2 * np.pi / places
    geometry = Geometry("euclidean", np.column_stack([np.cos(angles), np.sin(angles)]))
    return PlainInstance(geometry, np.zeros(places, dtype=np.int64), None)


def naive_plan(instance):
    stops = list(range(1, instance.size + 1))
    return [[stop] for stop in stops] if instance.capacity else [stops]


def shortest(instance):
    """By trying every order of the stops, cut in every way."""
    lengths = []
    for order in permutations(range(1, instance.size + 1)):
        for cuts in product([False, True] if instance.capacity else [False], repeat=instance.size - 1):
            routes = [[order[0]]]
            for stop, cut in zip(order[1:], cuts, strict=True):
                routes.append([stop]) if cut else routes[-1].append(stop)
            if all(instance.demands[route].sum() <= (instance.capacity or 0) for route in routes):
                lengths.append(instance.length(routes))
    return min(lengths)


@pytest.mark.parametrize("places", [1, 2, 5, 30])
def test_the_tour_of_a_circle_goes_round_it(places):
    plain = circle(places)
    routes = reference_routes(plain, iterations=2000, seed=0)
    assert plain.length(routes) == pytest.approx(2 * places * np.sin(np.pi / places))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_it_finds_the_shortest_plan_of_a_small_instance(problem, kind):
    instance = random_instance(problem, kind, size=5)
    found = reference_routes(instance, iterations=2000, seed=0, start=naive_plan(instance))
    assert instance.length(found) == pytest.approx(shortest(instance))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_plans_stay_valid_and_never_get_longer(problem, kind):
    instance = random_instance(problem, kind, size=120)
    good = reference_routes(instance, iterations=3000, seed=0, start=naive_plan(instance))
    again = reference_routes(instance, iterations=200, seed=1, start=good)
    assert_valid(instance, good)
    assert_valid(instance, again)
    assert instance.length(again) <= instance.length(good) * (1 + 1e-12) < 0.4 * instance.length(naive_plan(instance))


def test_it_is_repeatable():
    instance = random_instance("cvrp", size=50)
    assert reference_routes(instance, iterations=300, seed=1) == reference_routes(instance, iterations=300, seed=1)


def test_a_long_tour_is_untangled_all_along():
    points = np.array([(0, 0), *((k ^ 1, 1) for k in range(1000))], dtype=float)
    instance = PlainInstance(Geometry("euclidean", points), np.zeros(1001, dtype=np.int64), None)
    found = reference_routes(instance, iterations=3000, seed=0, start=naive_plan(instance))
    assert instance.length(found) < 2100 < instance.length(naive_plan(instance))
