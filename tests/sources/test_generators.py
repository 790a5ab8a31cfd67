import numpy as np
import pytest
from scipy.spatial import KDTree

from wellworn.errors import InputError
from wellworn.sources.generators import DISTRIBUTIONS, GeneratedDays


def samples(distribution, size=100, count=40):
    rng = np.random.default_rng(0)
    return [GeneratedDays("cvrp", distribution, size).sample(rng) for _ in range(count)]


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize(("size", "capacity"), [(4, 20), (20, 30), (50, 40), (100, 50)])
def test_sizes_demands_and_capacities_are_the_papers(distribution, size, capacity):
    for instance in samples(distribution, size, 10):
        assert (instance.size, instance.capacity, instance.demands[0]) == (size, capacity, 0)
        assert set(instance.demands[1:]) <= set(range(1, 11))
        assert np.abs(instance.geometry.values - 0.5).max() < 0.65
    tour = GeneratedDays("tsp", distribution, size).sample(np.random.default_rng(0))
    assert (len(tour.geometry), tour.capacity, tour.demands.any()) == (size, None, False)


def test_each_distribution_has_its_shape():
    def nearest(instance):
        return KDTree(instance.geometry.values[1:]).query(instance.geometry.values[1:], 2)[0][:, 1]

    def largest_hole(instance):
        probes = np.stack(np.meshgrid(*[np.linspace(0, 1, 20)] * 2), axis=-1)
        return KDTree(instance.geometry.values[1:]).query(probes)[0].max()

    def mean(measure, distribution):
        return np.mean([measure(instance) for instance in samples(distribution)])

    def demand_trend(instance):
        return np.corrcoef(instance.geometry.between(0, np.arange(1, 101)), instance.demands[1:])[0, 1]

    assert mean(nearest, "gaussian_mixture") < 0.4 * mean(nearest, "uniform")
    assert mean(nearest, "compression") < 0.7 * mean(nearest, "uniform")
    assert mean(largest_hole, "explosion") > 0.25 > 0.2 > mean(largest_hole, "uniform")
    assert mean(lambda instance: nearest(instance).std(), "grid") < 1e-3
    assert mean(demand_trend, "grid") > 0.4 > -0.4 > mean(demand_trend, "ring")


@pytest.mark.parametrize(("distribution", "size", "field"), [("spiral", 20, "distribution"), ("ring", 1, "size")])
def test_bad_arguments_name_their_field(distribution, size, field):
    with pytest.raises(InputError, match=f"generator.{field}"):
        GeneratedDays("cvrp", distribution, size)
