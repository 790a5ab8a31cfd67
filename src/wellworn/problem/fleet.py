"""Vehicles, the roads as they drive them, and their routes in an earlier plan."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from wellworn.problem.geometry import Floats, Geometry

Span = tuple[float, float]
Skills = frozenset[str | int]
ALWAYS: Span = (0.0, math.inf)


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


@dataclass(frozen=True)
class Vehicle:
    """`count` equal vehicles. Their capacity is a row of `Instance.loads.capacities`.

    `id` is None where the request has no `vehicles`. `start` and `end` are places. A route with no `start` begins
    at its first stop, and one with no `end` finishes at its last. `tied` holds the stops that name this vehicle.
    """

    id: str | int | None
    count: int
    load_is_list: bool = False
    max_distance: float = math.inf
    max_duration: float = math.inf
    shift: Span = ALWAYS
    start: int | None = 0
    end: int | None = 0
    tied: tuple[int, ...] = ()
    skills: Skills = frozenset()
    max_stops: int | None = None
    speed_factor: float = 1
    breaks: tuple[Break, ...] = ()
    """In the order in which they are taken."""
    max_trips: int = 1
    reload_time: float = 0
    fixed_cost: float = 0
    distance_cost: float = 1
    time_cost: float = 0
    """For a second of the route's duration."""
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

    @property
    def is_kept(self) -> bool:
        """Whether the route binds the plan, and is more than a start."""
        return self.keep_order or self.keep_first > 0

    @property
    def kept_stops(self) -> list[int]:
        return self.stops if self.keep_order else self.stops[: self.keep_first]
