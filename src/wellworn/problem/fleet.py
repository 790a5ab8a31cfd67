"""Vehicles, the roads as they drive them, and their routes in an earlier plan."""

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import ArrayLike

from wellworn.problem.fields import ALWAYS, Skills, Span, VehicleRules
from wellworn.problem.geometry import Floats, Geometry

__all__ = ["ALWAYS", "Break", "Hint", "Profile", "Progress", "Skills", "Span", "Vehicle", "end_of_breaks"]


@dataclass(frozen=True)
class Break:
    """It starts in one of its `windows`, which are in order and apart.

    A route that has ended when the last one closes needs no break, unless it is `always` taken. `max_load` is the
    most that may be on board during it, in the units of `Instance.loads`.
    """

    id: str | int
    duration: float
    windows: tuple[Span, ...]
    always: bool = False
    max_load: tuple[int, ...] | None = None


def end_of_breaks(breaks: Iterable[Break], free: float) -> float:
    """When they are over if each is taken as soon as it may be, or `inf` if one is missed."""
    for rest in breaks:
        free = next((max(free, opens) for opens, closes in rest.windows if free <= closes), math.inf) + rest.duration
    return free


@dataclass(frozen=True)
class Vehicle(VehicleRules):
    """`count` equal vehicles. Their capacity is a row of `Instance.loads.capacities`.

    `id` is None where the request has no `vehicles`. `start`, `end` and `depot` are places. A route with no `start`
    begins at its first stop, and one with no `end` finishes at its last. `tied` holds the stops that name this vehicle.
    """

    id: str | int | None
    count: int
    load_is_list: bool = False
    start: int | None = 0
    end: int | None = 0
    depot: int = 0
    tied: tuple[int, ...] = ()
    breaks: tuple[Break, ...] = ()
    """In the order in which they are taken."""
    first_unit: int = 1
    """Above 1 where `units.single_out` has split an entry."""
    outset: int | None = None
    """If it is under way: the kept first stop that stands for its day so far."""
    driving_cost: float = 0
    """For a second on the road."""
    visit_cost: float = 0
    """For a second of setup or service."""
    max_driving: float = math.inf
    """Seconds on the road."""
    profile: int | None = None
    """A position in `Instance.profiles`."""
    stated_count: int | None = None
    stated_capacity: float | list[float] | None = field(default=None, compare=False)
    """As the request has them. `count` and `Loads.capacities` are cut down to what the stops could use."""

    @property
    def units(self) -> range:
        return range(self.first_unit, self.first_unit + self.count)


@dataclass(frozen=True, eq=False)
class Profile:
    """The roads and the visit times of one type of vehicle. Profiles may share their arrays.

    Travel times are `durations`, or lengths over `speed`; a vehicle's `speed_factor` divides them. `tolls` is
    [places, places] of what each leg costs beside its length and its time.
    """

    geometry: Geometry
    durations: Floats | None
    speed: float | None
    services: Floats
    setups: Floats
    tolls: Floats | None = None

    def legs(self, origins: ArrayLike, destinations: ArrayLike) -> tuple[Floats, Floats]:
        """The length and the seconds of each leg. Without travel times, a leg takes none."""
        lengths = self.geometry.between(origins, destinations)
        if self.durations is not None:
            return lengths, Geometry("matrix", self.durations).between(origins, destinations)
        seconds = np.zeros_like(lengths) if self.speed is None else lengths / self.speed
        return lengths, seconds


@dataclass(frozen=True)
class Progress:
    """What a vehicle that is under way has done by now. Stops are places."""

    done: tuple[str | int, ...]
    """The ids of its served stops, of which the request need no longer have all."""
    done_reloads: tuple[int, ...]
    """For each return to the depot so far, the number of those ids before it."""
    trips: tuple[tuple[int, ...], ...]
    """The served stops of each trip. The last is its present one."""
    place: int
    start: float
    breaks: tuple[tuple[int, float], ...]
    """For each one that it has begun, its position in `Vehicle.breaks` and its start."""
    present_trip: tuple[int, ...]
    """What its route lists before its next reload."""
    stranded: tuple[int, ...]
    """What an earlier answer has left on it, if it is broken."""
    fetched: tuple[int, ...]
    """What it has taken over from broken vehicles."""
    is_broken: bool

    @property
    def served(self) -> list[int]:
        return [stop for trip in self.trips for stop in trip]


@dataclass(frozen=True)
class Hint:
    """A route of an earlier plan: its stops as places, and its position in `Instance.vehicles` if it names one.

    `unit` counts from 1. `reloads` has, for each return to the depot, the number of stops before it.
    """

    vehicle: int | None
    stops: list[int]
    unit: int | None = None
    reloads: tuple[int, ...] = ()
    keep_order: bool = False
    keep_first: int = 0
    position: int = field(default=0, compare=False)
    """In the request's `initial_routes`, for messages."""
    progress: Progress | None = None
    """If the vehicle is under way. `stops` are then what is left, and a reload may come before the first."""
    fetches: tuple[tuple[int, tuple[int, ...]], ...] = ()
    """For each call at a broken vehicle, the number of stops before it, and the stops whose goods are taken over."""

    @property
    def is_kept(self) -> bool:
        """Whether the route binds the plan, and is more than a start."""
        return self.keep_order or self.keep_first > 0

    @property
    def kept_stops(self) -> list[int]:
        return self.stops if self.keep_order else self.stops[: self.keep_first]

    @property
    def trips(self) -> list[list[int]]:
        return [self.stops[first:end] for first, end in pairwise([0, *self.reloads, len(self.stops)])]

    def with_trips(self, trips: Iterable[list[int]], leading: Container[int] | None = None) -> "Hint":
        """Empty trips go. `keep_first` reaches to the last of the `leading` stops, by default those that it has now."""
        leading = set(self.stops[: self.keep_first]) if leading is None else leading
        trips = [trip for trip in trips if trip]
        stops = [stop for trip in trips for stop in trip]
        keep_first = max((count for count, stop in enumerate(stops, 1) if stop in leading), default=0)
        return replace(self, stops=stops, reloads=tuple(accumulate(map(len, trips[:-1]))), keep_first=keep_first)

    def only(self, wanted: Container[int]) -> "Hint":
        return self.with_trips([stop for stop in trip if stop in wanted] for trip in self.trips)
