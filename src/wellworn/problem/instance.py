"""A validated routing problem with all its rules."""

import datetime
import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wellworn.problem.fields import Kind, StopRules, stop_fields
from wellworn.problem.fleet import ALWAYS, Hint, Profile, Span, Vehicle
from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.loads import Loads, coarsen
from wellworn.problem.plain import PlainInstance, Problem
from wellworn.problem.preferences import NO_PREFERENCES, Preferences
from wellworn.problem.schema import Options
from wellworn.problem.values import Metric

__all__ = ["ALWAYS", "MAX_WARNINGS_OF_A_KIND", "Bools", "Hint", "Instance", "PlanWarning", "Vehicle"]

Bools = NDArray[np.bool_]
MAX_WARNINGS_OF_A_KIND = 100


@dataclass(frozen=True)
class PlanWarning:
    """A likely mistake in a request that is valid all the same. `stop` is an id."""

    code: str
    message: str
    stop: str | int | None = None


@dataclass(frozen=True, eq=False)
class Instance(StopRules):
    """Place 0 is the depot, places 1 to `size` are the stops, and the vehicles' own places follow.

    Arrays have a row for each place. Times are seconds. A closed road is `inf` in both `geometry` and
    `durations`. `coordinates` keeps the request's own, whatever gives the distances; its kind is
    `haversine` for (lat, lon).
    """

    problem: Problem
    ids: list[str | int]
    metric: Metric | Literal["matrix"]
    coordinates: Geometry | None
    geometry: Geometry
    durations: Floats | None
    speed: float | None
    loads: Loads
    services: Floats
    windows: Floats
    priorities: Ints
    vehicles: list[Vehicle]
    hints: list[Hint]
    options: Options
    warnings: list[PlanWarning]
    traffic: tuple[tuple[float, float], ...] = ()
    """From each of these times on, driving takes so many times as long."""
    now: float | None = None
    site: str | None = None
    date: datetime.date | None = None
    preferences: Preferences = NO_PREFERENCES
    profiles: tuple[Profile, ...] = ()
    """Roads and visit times for the vehicles that name one, in place of the instance's own."""
    sites: Ints | None = None
    """Places with equal numbers are one site, and a setup is saved within it. By default, those no distance apart."""
    sums_priorities: bool = False
    """Serve the highest sum of priorities, and then the most stops. Otherwise a stop outweighs all lower ones."""

    @classmethod
    def from_plain(cls, plain: PlainInstance) -> "Instance":
        """The same problem, with each stop's place as its id."""
        places = plain.size + 1
        room = min(plain.capacity or 0, sum(plain.demands.tolist()))
        return cls(
            problem=plain.problem,
            ids=list(range(1, places)),
            metric=plain.geometry.kind,
            coordinates=None,
            geometry=plain.geometry,
            durations=None,
            speed=None,
            loads=Loads.from_units([plain.demands.tolist()], [[room]], (1,)),
            services=np.zeros(places),
            windows=np.tile(ALWAYS, (places, 1)),
            priorities=np.zeros(places, dtype=np.int64),
            vehicles=[Vehicle(None, 1 if plain.capacity is None else places)],
            hints=[],
            options=Options(),
            warnings=[],
        )

    @property
    def size(self) -> int:
        """The number of stops."""
        return len(self.ids)

    @property
    def stops(self) -> Ints:
        return np.arange(1, self.size + 1)

    @property
    def loadable_stops(self) -> Ints:
        """The stops whose loads are in no dimension above every capacity. Of a pair, both or neither."""
        largest = self.loads.capacities.max(axis=0)
        fits = np.all(self.loads.demands <= largest, axis=1)
        if self.loads.collects is not None:
            fits &= np.all(self.loads.collects <= largest, axis=1)
        for delivery, pickup in self.pickups.items():
            fits[delivery] = fits[pickup] = fits[delivery] and fits[pickup]
        return 1 + np.flatnonzero(fits[1 : self.size + 1])

    @property
    def is_timed(self) -> bool:
        return self.durations is not None or self.speed is not None

    @property
    def has_fleet(self) -> bool:
        return self.vehicles[0].id is not None

    @cached_property
    def has_windows(self) -> bool:
        return bool((self.windows != ALWAYS).any())

    @property
    def is_plain(self) -> bool:
        """Whether `plain()` is the whole problem, but for stops that no vehicle can serve."""
        has_dimensions = self.problem == "cvrp" and len(self.loads.scales) > 1
        has_stop_rules = any(getattr(self, rule.attribute) for rule in stop_fields(Kind.BINDING))
        has_rules = self.has_fleet or self.has_windows or has_dimensions or has_stop_rules
        has_wishes = bool(self.hints or self.preferences) or self.options.objective != "distance"
        return not has_rules and not has_wishes and self.loads.collects is None

    @cached_property
    def _positions_of(self) -> dict[str | int | None, list[int]]:
        positions: dict[str | int | None, list[int]] = {}
        for position, vehicle in enumerate(self.vehicles):
            positions.setdefault(vehicle.id, []).append(position)
        return positions

    def position_of(self, vehicle: str | int | None, unit: int | None) -> int | None:
        """The position in `vehicles` of this unit of the vehicle with this id, if the fleet has it."""
        unit = 1 if unit is None else unit
        positions = self._positions_of.get(vehicle, [])
        begun = bisect_right(positions, unit, key=lambda position: self.vehicles[position].first_unit)
        return positions[begun - 1] if begun and unit in self.vehicles[positions[begun - 1]].units else None

    def skip_cost_of(self, stops: Iterable[int]) -> float:
        return math.fsum(self.skip_costs.get(stop, 0) for stop in stops)

    @cached_property
    def is_tied(self) -> Bools:
        """For each place, whether only some vehicles may serve it."""
        tied = np.zeros(len(self.geometry), dtype=bool)
        tied[[stop for vehicle in self.vehicles for stop in vehicle.tied]] = True
        return tied

    def allows(self, vehicle: int) -> Bools:
        """For each place, whether this vehicle may serve it: it is not tied to others, and asks for no other skill."""
        allowed = ~self.is_tied
        allowed[list(self.vehicles[vehicle].tied)] = True
        offered = self.vehicles[vehicle].skills
        allowed[[stop for stop, needed in self.skills.items() if not needed <= offered]] = False
        return allowed

    @cached_property
    def own_profile(self) -> Profile:
        setups = np.zeros(len(self.geometry))
        setups[list(self.setups)] = list(self.setups.values())
        return Profile(self.geometry, self.durations, self.speed, self.services, setups)

    def profile_of(self, vehicle: Vehicle) -> Profile:
        return self.own_profile if vehicle.profile is None else self.profiles[vehicle.profile]

    def windows_of(self, stop: int) -> tuple[Span, ...]:
        opens, closes = self.windows[stop].tolist()
        return self.several_windows.get(stop, ((opens, closes),))

    def legs(self, origins: ArrayLike, destinations: ArrayLike) -> tuple[Floats, Floats]:
        """The length and the seconds of each leg. Without travel times, a leg takes none."""
        return self.own_profile.legs(origins, destinations)

    def plain(self, stops: Ints | None = None) -> PlainInstance:
        """What the policy sees: these stops, numbered anew from 1, with the largest vehicle and no other rule.

        By default they are the `loadable_stops`. Of several dimensions, the tightest is kept.
        """
        largest = self.loads.capacities.max(axis=0)
        places = np.append(0, self.loadable_stops if stops is None else stops)
        geometry = self.geometry
        if self.options.objective == "duration" and self.durations is not None:
            geometry = Geometry("matrix", self.durations)
        if not np.array_equal(places, np.arange(len(geometry))):
            geometry = geometry.take(places)
        if self.problem == "tsp":
            return PlainInstance(geometry, np.zeros(len(places), dtype=np.int64), None)
        demands = self.loads.demands[places]
        tightest = np.argmax(demands.sum(axis=0) / np.maximum(largest, 1))
        whole, (capacity,) = coarsen(demands[:, tightest], largest[[tightest]], 2**60)
        return PlainInstance(geometry, whole, max(1, int(capacity)))
