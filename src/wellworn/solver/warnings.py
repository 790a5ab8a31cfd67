"""Finds places that are probably mistakes."""

import numpy as np

from wellworn.problem.geometry import Floats, Geometry
from wellworn.problem.instance import MAX_WARNINGS_OF_A_KIND, Instance, PlanWarning

_FAR_M = 1_000_000
_FAR_ON_GLOBE = 10  # Times the distance within which half of the places lie.
_FAR_ON_PLANE = 100  # A plane has no unit to judge by: times the distance within which three quarters lie.


def far_places(instance: Instance) -> list[PlanWarning]:
    """A warning for each place that lies far from most others."""
    places = instance.coordinates
    if places is None:
        return []
    offsets = places.points - _quantile(places.points, 1 / 2)
    middle = int((offsets**2).sum(axis=1).argmin())
    distances = places.between(middle, np.arange(len(places)))
    if places.kind == "haversine":
        threshold = max(_FAR_M, _FAR_ON_GLOBE * float(_quantile(distances, 1 / 2)))
    else:
        usual = float(_quantile(distances, 3 / 4))
        threshold = _FAR_ON_PLANE * usual if usual else np.inf
    warnings = []
    for place in np.flatnonzero(distances > threshold)[:MAX_WARNINGS_OF_A_KIND].tolist():
        remark = _remark(places, middle, place, distances[place])
        if 0 < place <= instance.size:
            name = instance.ids[place - 1]
            warnings.append(PlanWarning("far_stop", f"stop {name!r} {remark}", name))
        else:
            warnings.append(PlanWarning("far_depot", f"{_name(instance, place)} {remark}"))
    return warnings


def _quantile(values: Floats, share: float) -> Floats:
    rank = int(share * (len(values) - 1))
    return np.asarray(np.partition(values, rank, axis=0)[rank])


def _remark(places: Geometry, middle: int, place: int, distance: float) -> str:
    if places.kind != "haversine":
        return f"is {distance:.6g} from most other places"
    swapped = Geometry("haversine", np.array([places.values[middle], places.values[place, ::-1]]))
    question = "; are its lat and lon swapped?" if swapped.between(0, 1) < _FAR_M else ""
    return f"is {distance / 1000:,.0f} km from most other places{question}"


def _name(instance: Instance, place: int) -> str:
    if place == 0:
        return "the depot"
    owners = (
        f"vehicle {vehicle.id!r}"
        for vehicle in instance.vehicles
        if place in (vehicle.start, vehicle.end, vehicle.depot)
    )
    return f"a place of {next(owners, 'a vehicle')}"
