"""Some of an instance's stops as an instance of their own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from wellworn.problem.fields import STOP_FIELDS, Kind, stop_fields
from wellworn.problem.fleet import Hint, Profile, Vehicle
from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.instance import Instance
from wellworn.problem.loads import Loads
from wellworn.problem.preferences import NO_PREFERENCES

Value = TypeVar("Value")


def select_stops(
    instance: Instance, stops: ArrayLike, bare_places: Sequence[int] = (), *, drops_positions: bool = False
) -> Instance:
    """The given stops, then the missing halves of their pairs, with their new places as ids. The fleet stays.

    After them comes a further stop, with no load and no rule, at each of the `bare_places`. The last places of a day
    under way are its vehicles' positions, which `drops_positions` leaves out.
    """
    chosen = with_partners(instance, stops)
    own_places = np.arange(instance.size + 1, len(instance.geometry))
    if drops_positions:
        in_use = [place or 0 for vehicle in instance.vehicles for place in (vehicle.start, vehicle.end, vehicle.depot)]
        own_places = own_places[own_places <= max(in_use)]
    places = _Places(chosen, bare_places, own_places)
    size = len(chosen) + len(bare_places)
    hints = [hint for hint in map(places.hint, instance.hints) if hint.stops]
    most_vehicles = max(1, size, *(hint.unit or 0 for hint in hints))
    rules: dict[str, Any] = {rule.attribute: places.mapping(getattr(instance, rule.attribute)) for rule in STOP_FIELDS}
    for rule in stop_fields(Kind.REFERENCE):
        rules[rule.attribute] = {stop: places.new[other] for stop, other in rules[rule.attribute].items()}
    return replace(
        instance,
        ids=list(range(1, size + 1)),
        coordinates=instance.coordinates and places.geometry(instance.coordinates),
        geometry=places.geometry(instance.geometry),
        durations=places.optional_table(instance.durations),
        loads=places.loads(instance.loads),
        services=instance.services[places.rule_rows],
        windows=instance.windows[places.rule_rows],
        priorities=instance.priorities[places.rule_rows],
        vehicles=[places.vehicle(vehicle, most_vehicles) for vehicle in instance.vehicles],
        hints=hints,
        warnings=[],
        profiles=tuple(map(places.profile, instance.profiles)),
        sites=None if instance.sites is None else instance.sites[places.rows],
        preferences=NO_PREFERENCES,
        **rules,
    )


def with_partners(instance: Instance, stops: ArrayLike) -> Ints:
    """The stops, each once, and then the other half of each pair that they split."""
    given = np.asarray(stops, dtype=np.int64).tolist()
    partner_of = dict(instance.pickups) | {pickup: delivery for delivery, pickup in instance.pickups.items()}
    partners = [partner_of[stop] for stop in given if stop in partner_of]
    return np.array(list(dict.fromkeys(given + partners)), dtype=np.int64)


class _Places:
    """`rows` has the old number of each new place, and `new` the new number of each old one that stays.

    In `rule_rows`, a bare place has the depot's number, since that has no rules.
    """

    def __init__(self, stops: Ints, bare_places: Sequence[int], own_places: Ints) -> None:
        self.rows = np.array([0, *stops, *bare_places, *own_places], dtype=np.int64)
        self.rule_rows = np.array([0, *stops, *[0] * len(bare_places), *own_places], dtype=np.int64)
        self.new = {old: new for new, old in enumerate(self.rule_rows.tolist())} | {0: 0}
        self._tables: dict[int, Floats] = {}

    def table(self, table: Floats) -> Floats:
        """A table that several fields share is cut once, and stays shared."""
        if id(table) not in self._tables:
            self._tables[id(table)] = table[np.ix_(self.rows, self.rows)]
        return self._tables[id(table)]

    def optional_table(self, table: Floats | None) -> Floats | None:
        return None if table is None else self.table(table)

    def geometry(self, geometry: Geometry) -> Geometry:
        if geometry.kind == "matrix":
            return Geometry("matrix", self.table(geometry.values))
        return geometry.take(self.rows)

    def mapping(self, by_place: Mapping[int, Value]) -> dict[int, Value]:
        return {self.new[place]: value for place, value in by_place.items() if place in self.new}

    def loads(self, loads: Loads) -> Loads:
        collects = None
        if loads.collects is not None and loads.collects[self.rule_rows].any():
            collects = loads.collects[self.rule_rows]
        return replace(loads, demands=loads.demands[self.rule_rows], collects=collects).within_total()

    def profile(self, profile: Profile) -> Profile:
        return replace(
            profile,
            geometry=self.geometry(profile.geometry),
            durations=self.optional_table(profile.durations),
            services=profile.services[self.rule_rows],
            setups=profile.setups[self.rule_rows],
            tolls=self.optional_table(profile.tolls),
        )

    def vehicle(self, vehicle: Vehicle, most: int) -> Vehicle:
        return replace(
            vehicle,
            count=min(vehicle.count, most),
            start=None if vehicle.start is None else self.new[vehicle.start],
            end=None if vehicle.end is None else self.new[vehicle.end],
            depot=self.new[vehicle.depot],
            outset=None if vehicle.outset is None else self.new[vehicle.outset],
            tied=tuple(sorted(self.new[stop] for stop in vehicle.tied if stop in self.new)),
        )

    def hint(self, hint: Hint) -> Hint:
        remaining = hint.only(self.new)
        return replace(remaining, stops=[self.new[stop] for stop in remaining.stops])
