import tracemalloc

import numpy as np

from tests.support.next_node import instance_of, random_instance
from wellworn.experiment.policies.next_node.layout import lay_out


def test_nearest_stops_follow_the_direction_of_travel_and_break_ties_by_number():
    matrix = [[0, 5, 5, 1], [1, 0, 9, 2], [1, 3, 0, np.inf], [1, 4, 4, 0]]
    nearest = lay_out(instance_of(matrix, kind="matrix")).nearest
    assert nearest[:, :4].tolist() == [[3, 1, 2, 0], [3, 2, 0, 0], [1, 3, 0, 0], [1, 2, 0, 0]]


def test_coordinates_never_cost_a_whole_matrix():
    instance = random_instance("cvrp", 4000)
    tracemalloc.start()
    lay_out(instance)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 4000**2 / 2
