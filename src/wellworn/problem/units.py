"""Splits a fleet's entries, so that single units can have rules or prices of their own."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from wellworn.problem.fleet import Hint
from wellworn.problem.instance import Instance


def single_out(instance: Instance, units: Collection[tuple[int, int]]) -> Instance:
    """Each of these pairs of a position in the fleet and a unit becomes a vehicle of its own, with the same id."""
    borders = [{vehicle.units.start, vehicle.units.stop} for vehicle in instance.vehicles]
    for position, unit in units:
        borders[position] |= {unit, unit + 1}
    vehicles = []
    origins = []
    for position, vehicle in enumerate(instance.vehicles):
        for first, end in pairwise(sorted(borders[position])):
            vehicles.append(replace(vehicle, first_unit=first, count=end - first))
            origins.append(position)
    if len(vehicles) == len(instance.vehicles):
        return instance
    split = replace(
        instance, vehicles=vehicles, loads=replace(instance.loads, capacities=instance.loads.capacities[origins])
    )

    def on_own_unit(hint: Hint) -> Hint:
        if hint.vehicle is None:
            return hint
        entry = instance.vehicles[hint.vehicle]
        unclaimed = (unit for unit in entry.units if (hint.vehicle, unit) not in units)
        return replace(hint, vehicle=split.position_of(entry.id, hint.unit or next(unclaimed, entry.first_unit)))

    return replace(split, hints=[on_own_unit(hint) for hint in instance.hints])
