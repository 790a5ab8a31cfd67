import numpy as np
import pytest

from tests.support.plain import KINDS, random_instance
from wellworn.problem.geometry import EARTH_RADIUS_M, Geometry
from wellworn.problem.plain import PlainInstance


def test_rounded_legs_round_halves_up():
    assert Geometry("euclidean_rounded", np.array([[0, 0], [1.5, 2], [0, 0.49]])).between(0, [1, 2]).tolist() == [3, 0]


def test_haversine_legs_are_metres_on_the_sphere():
    places = Geometry("haversine", np.array([[0, 179.5], [0, -179.5], [90, 0], [0, -0.5]]))
    assert places.between(0, [1, 2, 3]) == pytest.approx(np.radians([1, 90, 180]) * EARTH_RADIUS_M)


@pytest.mark.parametrize("kind", KINDS)
def test_a_part_of_an_instance_keeps_its_distances_through_storage(kind):
    whole = random_instance("cvrp", kind)
    part = PlainInstance.from_bytes(whole.take([7, 3, 9]).to_bytes())
    assert part.length([[1, 2], [3]]) == whole.length([[7, 3], [9]])
    assert part.demands.tolist() == whole.demands[[0, 7, 3, 9]].tolist()
    assert part.key == whole.take([7, 3, 9]).key != whole.key
