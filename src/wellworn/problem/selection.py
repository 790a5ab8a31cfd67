"""Some of an instance's stops as an instance of their own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from wellworn.problem.fleet import Hint, Profile, Vehicle
from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.instance import Instance
from wellworn.problem.loads import Loads

Value = TypeVar("Value")


def select_stops(instance: Instance, stops: ArrayLike) -> Instance:
    """The given stops, then the missing halves of their pairs, with their new places as ids. The fleet stays."""
    chosen = with_partners(instance, stops)
    own_places = np.arange(instance.size + 1, len(instance.geometry))
    places = _Places(np.concatenate([[0], chosen, own_places]))
    hints = [hint for hint in map(places.hint, instance.hints) if hint.stops]
    most_vehicles = max(1, len(chosen), *(hint.unit or 0 for hint in hints))
    pickups = places.mapping(instance.pickups)
    return replace(
        instance,
        ids=list(range(1, len(chosen) + 1)),
        coordinates=instance.coordinates and places.geometry(instance.coordinates),
        geometry=places.geometry(instance.geometry),
        durations=places.optional_table(instance.durations),
        loads=places.loads(instance.loads),
        services=instance.services[places.rows],
        windows=instance.windows[places.rows],
        priorities=instance.priorities[places.rows],
        vehicles=[places.vehicle(vehicle, most_vehicles) for vehicle in instance.vehicles],
        hints=hints,
        warnings=[],
        several_windows=places.mapping(instance.several_windows),
        late_costs=places.mapping(instance.late_costs),
        pickups={delivery: places.new[pickup] for delivery, pickup in pickups.items()},
        skills=places.mapping(instance.skills),
        setups=places.mapping(instance.setups),
        releases=places.mapping(instance.releases),
        notes=places.mapping(instance.notes),
        profiles=tuple(map(places.profile, instance.profiles)),
        sites=None if instance.sites is None else instance.sites[places.rows],
    )


def with_partners(instance: Instance, stops: ArrayLike) -> Ints:
    """The stops, each once, and then the other half of each pair that they split."""
    given = np.asarray(stops, dtype=np.int64).tolist()
    partner_of = dict(instance.pickups) | {pickup: delivery for delivery, pickup in instance.pickups.items()}
    partners = [partner_of[stop] for stop in given if stop in partner_of]
    return np.array(list(dict.fromkeys(given + partners)), dtype=np.int64)


class _Places:
    """`rows` has the old number of each place that stays, and `new` the new number of each old one."""

    def __init__(self, rows: Ints) -> None:
        self.rows = rows
        self.new = {old: new for new, old in enumerate(rows.tolist())}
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
        if loads.collects is not None and loads.collects[self.rows].any():
            collects = loads.collects[self.rows]
        return replace(loads, demands=loads.demands[self.rows], collects=collects).within_total()

    def profile(self, profile: Profile) -> Profile:
        return replace(
            profile,
            geometry=self.geometry(profile.geometry),
            durations=self.optional_table(profile.durations),
            services=profile.services[self.rows],
            setups=profile.setups[self.rows],
            tolls=self.optional_table(profile.tolls),
        )

    def vehicle(self, vehicle: Vehicle, most: int) -> Vehicle:
        return replace(
            vehicle,
            count=min(vehicle.count, most),
            start=None if vehicle.start is None else self.new[vehicle.start],
            end=None if vehicle.end is None else self.new[vehicle.end],
            tied=tuple(sorted(self.new[stop] for stop in vehicle.tied if stop in self.new)),
        )

    def hint(self, hint: Hint) -> Hint:
        def remaining_of_first(count: int) -> int:
            return sum(stop in self.new for stop in hint.stops[:count])

        stops = [self.new[stop] for stop in hint.stops if stop in self.new]
        reloads = {remaining_of_first(count) for count in hint.reloads} - {0, len(stops)}
        return replace(
            hint, stops=stops, reloads=tuple(sorted(reloads)), keep_first=remaining_of_first(hint.keep_first)
        )
