"""A benchmark instance in whole numbers, as the peers need it."""

import math
from typing import NamedTuple

import numpy as np

NEVER = 2**31 - 1
_ROUNDING = 1e-6


class VehicleKind(NamedTuple):
    """`start` and `end` are places, and `allowed` says for each place whether the vehicle may go there."""

    count: int
    capacity: int
    start: int
    end: int
    shift: list
    max_duration: int
    max_trips: int
    fixed_cost: int
    distance_cost: int
    allowed: np.ndarray


class WholeInstance:
    """Times are rounded against the plan, so that what a peer finds is valid.

    Loads have one dimension. They are scaled as the lengths are, since a peer's penalties weigh one against the other.
    """

    def __init__(self, instance):
        self.instance = instance
        places = np.arange(len(instance.geometry))
        lengths, seconds = instance.legs(places[:, None], places)
        self._length_scale = _scale(lengths)
        self._time_scale = _scale(seconds)
        self.lengths = np.rint(lengths * self._length_scale).astype(np.int64)
        self.seconds = self._at_least(seconds)
        self.services = self._at_least(instance.services).tolist()
        self.windows = self._spans(instance.windows)
        self.releases = self._at_least([instance.releases.get(place, 0) for place in places]).tolist()
        self.demands = (instance.loads.demands[:, 0] * self._length_scale).tolist()
        self.pairs = [(pickup, delivery) for delivery, pickup in instance.pickups.items()]
        paired = {stop for pair in self.pairs for stop in pair}
        self.singles = [stop for stop in instance.stops.tolist() if stop not in paired]
        self.kinds = [self._kind(position, vehicle) for position, vehicle in enumerate(instance.vehicles)]

    def _kind(self, position, vehicle):
        return VehicleKind(
            count=vehicle.count if self.instance.has_fleet else most_routes(self.instance),
            capacity=int(self.instance.loads.capacities[position, 0]) * self._length_scale,
            start=vehicle.start,
            end=vehicle.end,
            shift=self._spans(np.array([vehicle.shift]))[0],
            max_duration=int(self._at_most(vehicle.max_duration)),
            max_trips=vehicle.max_trips,
            fixed_cost=round(vehicle.fixed_cost * self._length_scale),
            distance_cost=round(vehicle.distance_cost),
            allowed=self.instance.allows(position),
        )

    def _at_least(self, seconds):
        return np.ceil(np.multiply(seconds, self._time_scale) - _ROUNDING).astype(np.int64)

    def _at_most(self, seconds):
        return np.minimum(np.multiply(seconds, self._time_scale) + _ROUNDING, NEVER).astype(np.int64)

    def _spans(self, spans):
        return np.column_stack([self._at_least(spans[:, 0]), self._at_most(spans[:, 1])]).tolist()


def most_routes(instance):
    """What every solver may use: the file's fleet, or where it has none, the number that HGS would give itself."""
    if instance.has_fleet or instance.problem == "tsp":
        return sum(vehicle.count for vehicle in instance.vehicles)
    loads = instance.loads
    return min(instance.size, math.ceil(1.3 * loads.demands[:, 0].sum() / max(1, loads.capacities[0, 0])) + 3)


def _scale(legs):
    """The least power of ten that makes the legs whole, or that takes the longest to 50,000."""
    scale, sample = 1, legs[:50]
    while legs.max() * scale < 50_000 and np.abs(sample * scale - np.rint(sample * scale)).max() > _ROUNDING:
        scale *= 10
    return scale
