"""The routes with which the merge policy begins a day."""

import numpy as np

from wellworn.policies.decoding import decode
from wellworn.policies.graph import graph_of
from wellworn.policies.model import Model
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Instance
from wellworn.search.fleet import NONE
from wellworn.search.nearby import Nearby
from wellworn.search.search import Itinerary


class MergeStart:
    """The policy sees these stops with the largest vehicle and no other rule."""

    def __init__(self, instance: Instance, stops: Ints, model: Model, device: str, deadline: float | None) -> None:
        self._instance = instance
        self._plain = instance.plain(stops)
        mode = instance.options.decode if instance.is_plain else "greedy"  # Rules undo most of what samples gain.
        if instance.options.time_limit is not None:
            device = "cpu"  # Nobody knows how long the wait for a GPU's batch will be.
        self._routes = decode(
            model, self._plain, mode=mode, seed=instance.options.seed, device=device, deadline=deadline
        )
        places = [0, *stops.tolist()]
        self.routes = [Itinerary(NONE, [places[stop] for stop in route]) for route in self._routes]

    @property
    def uses_closed_road(self) -> bool:
        return self._plain.geometry.kind == "matrix" and self._plain.length(self._routes) == np.inf

    @property
    def nearby(self) -> Nearby | None:
        """The nearest stops that the policy has found, where the search can use them as they are."""
        plain = self._plain
        has_same_numbers = plain.size == self._instance.size and plain.problem == "cvrp"
        return graph_of(plain).neighbours if self._instance.is_plain and has_same_numbers and plain.size > 1 else None


def likely_served(instance: Instance, stops: Ints) -> Ints:
    """As many stops as the whole fleet can carry: by priority, then the smallest, then the nearest."""
    loads = instance.loads
    trips = np.array([vehicle.count * vehicle.max_trips for vehicle in instance.vehicles], dtype=object)
    fleet_room = np.maximum(trips @ loads.capacities, 1)
    shares = (loads.demands[stops] / fleet_room).astype(np.float64)
    order = np.lexsort((instance.geometry.between(0, stops), shares.max(axis=1), -instance.priorities[stops]))
    filled_so_far = shares[order].cumsum(axis=0)
    still_fits = (filled_so_far <= 1 + 1e-9).all(axis=1)
    return np.sort(stops[order][still_fits])
