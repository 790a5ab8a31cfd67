from dataclasses import replace

import numpy as np
import pytest

from tests.support.plain import random_instance
from wellworn.errors import InputError
from wellworn.problem.geometry import Geometry
from wellworn.sources.days import MIN_DAYS, ResampledDays, check_days, split_days
from wellworn.sources.thinning import MAX_STOPS


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def month(rng, count=20):
    town = random_instance("cvrp", size=400)
    return [town.take(1 + rng.permutation(400)[: rng.integers(60, 80)]) for _ in range(count)]


def stops_of(instance):
    return {(*place, demand) for place, demand in zip(instance.geometry.values[1:], instance.demands[1:], strict=True)}


def test_a_repeated_day_is_never_on_both_sides_of_the_split(rng):
    days = month(rng)
    training, held_out = split_days(days + days, rng)
    assert (len(training), len(held_out)) == (12, 8)
    assert sorted(day.key for day in training + held_out) == sorted(day.key for day in days)


def test_too_few_different_days_are_refused(rng):
    days = month(rng, MIN_DAYS)
    check_days(days)
    for bad in ([], days[1:], [days[0]] * 40, [day.take([1, 2, 3]) for day in days]):
        with pytest.raises(InputError, match=f"at least {MIN_DAYS} different instances"):
            check_days(bad)


def test_mixed_problems_are_refused_by_position(rng):
    with pytest.raises(InputError, match=r"instances\[20\]: is a TSP"):
        check_days([*month(rng), random_instance("tsp")])


def test_samples_are_new_days_from_the_same_stops(rng):
    days = month(rng)
    known = set().union(*map(stops_of, days))
    source = ResampledDays(days)
    for sample in (source.sample(rng) for _ in range(20)):
        assert len(stops_of(sample)) == sample.size in {day.size for day in days}
        assert stops_of(sample) <= known
        assert not any(stops_of(sample) <= stops_of(day) for day in days)
        assert sample.geometry.values[0].tolist() == days[0].geometry.values[0].tolist()


def test_days_in_different_districts_are_not_mixed(rng):
    def moved(day):
        values = day.geometry.values + 1000 * (np.arange(day.size + 1) > 0)[:, None]
        return replace(day, geometry=Geometry("euclidean", values))

    source = ResampledDays(month(rng, 5) + [moved(day) for day in month(rng, 5)])
    assert all(np.ptp(source.sample(rng).geometry.values[1:]) < 101 for _ in range(20))


def test_a_matrix_day_is_thinned(rng):
    day = random_instance("cvrp", "matrix")
    sample = ResampledDays([day]).sample(rng)
    assert 30 <= sample.size < 40
    assert np.isin(sample.geometry.values, day.geometry.values).all()


def test_a_very_large_day_is_learned_by_districts(rng):
    assert ResampledDays([random_instance("cvrp", size=3000)]).sample(rng).size == MAX_STOPS
