import numpy as np

from wellworn.sources.varied import VariedDays


def test_instances_are_solvable_and_vary_in_size_route_length_and_depot():
    rng = np.random.default_rng(0)
    instances = [VariedDays("cvrp").sample(rng) for _ in range(900)]
    for instance in instances:
        assert len(instance.geometry) == len(instance.demands)
        assert np.isfinite(instance.geometry.values).all()
        assert instance.demands[0] == 0 < instance.demands.max() <= instance.capacity
    sizes = [instance.size for instance in instances]
    stops_a_route = [instance.capacity / instance.demands[1:].mean() for instance in instances]
    depots = [np.abs(each.geometry.values[0] - 0.5).max() for each in instances if each.geometry.kind != "matrix"]
    assert (min(sizes), max(sizes) > 250) == (20, True)
    assert min(stops_a_route) < 4 < 40 < max(stops_a_route)
    assert min(depots) == 0 < 1 < max(depots)
    assert 30 < len(instances) - len(depots) < 80
