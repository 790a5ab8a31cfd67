"""New days from several: one day's depot and fleet, with stops from it and from days like it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from wellworn.problem.day import Day, RuledDay
from wellworn.problem.fields import STOP_FIELDS, Kind, stop_fields
from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.instance import Instance
from wellworn.problem.plain import PlainInstance


def are_alike(day: Day, other: Day) -> bool:
    """Whether the other day has this one's depot and vehicles, and stops in the same part of town at the same hours.

    No day is like one with a matrix, which says nothing of the way to another day's stops.
    """
    if isinstance(day, PlainInstance) and isinstance(other, PlainInstance):
        return day.capacity == other.capacity and _share_a_town(day.geometry, other.geometry)
    if isinstance(day, RuledDay) and isinstance(other, RuledDay):
        first = day.instance
        second = other.instance
        return (
            _has_only_coordinates(first)
            and _has_only_coordinates(second)
            and _operation(first) == _operation(second)
            and _share_a_town(first.geometry, second.geometry)
            and _share_hours(first, second)
        )
    return False


def pooled(day: Day, others: Sequence[Day], rng: Generator) -> Day:
    """A day of the same size, drawn from its own stops and from those of `others`, which `are_alike` to it."""
    if isinstance(day, RuledDay):
        instances = [other.instance for other in others if isinstance(other, RuledDay)]
        return RuledDay(_pooled_with_rules(day.instance, instances, rng))
    plain_days = [other for other in others if isinstance(other, PlainInstance)]
    return _pooled_plain(day, plain_days, rng)


def _share_a_town(geometry: Geometry, other: Geometry) -> bool:
    if geometry.kind == "matrix" or other.kind != geometry.kind:
        return False
    stops = geometry.values[1:]
    centre = stops.mean(axis=0)
    spread = np.linalg.norm(stops - centre, axis=1).mean()
    shift = np.linalg.norm(other.values[1:].mean(axis=0) - centre)
    return np.array_equal(other.values[0], geometry.values[0]) and bool(shift <= spread / 2)


def _has_only_coordinates(instance: Instance) -> bool:
    return instance.durations is None and not instance.profiles and instance.sites is None


def _operation(instance: Instance) -> tuple[object, ...]:
    """What two days must share for a stop of one to fit into the other."""
    loads = instance.loads
    shifts = {vehicle.shift for vehicle in instance.vehicles}
    return (
        instance.speed,
        instance.traffic,
        shifts,
        loads.scales,
        loads.capacities.max(axis=0).tolist(),
        loads.collects is None,
    )


def _share_hours(instance: Instance, other: Instance) -> bool:
    """Whether the other day's windows open within this day's hours. Those of two dates in Unix time do not."""
    opens, closes = instance.windows[instance.stops].T
    is_window = np.isfinite(closes)
    other_opens, other_closes = other.windows[other.stops].T
    is_other_window = np.isfinite(other_closes)
    if not (is_window.any() and is_other_window.any()):
        return bool(is_window.any() == is_other_window.any())
    usual_opening = np.median(other_opens[is_other_window])
    return bool(opens[is_window].min() <= usual_opening <= closes[is_window].max())


def _is_new(places: Floats, known: Floats) -> NDArray[np.bool_]:
    """For each place, whether it is not among the known ones."""
    as_complex = [1, 1j]  # `isin` compares single numbers, not rows.
    return ~np.isin(places @ as_complex, known @ as_complex)


def _pooled_plain(day: PlainInstance, others: Sequence[PlainInstance], rng: Generator) -> PlainInstance:
    places = day.geometry.values
    demands = day.demands
    for other in others:
        is_new = _is_new(other.geometry.values, places)
        places = np.vstack([places, other.geometry.values[is_new]])
        demands = np.concatenate([demands, other.demands[is_new]])
    pool = PlainInstance(Geometry(day.geometry.kind, places), demands, day.capacity)
    return pool.take(1 + rng.permutation(pool.size)[: day.size])


def _pooled_with_rules(day: Instance, others: Sequence[Instance], rng: Generator) -> Instance:
    """Each other day replaces an equal share of the free stops, with stops at addresses that are not there yet."""
    shares = np.array_split(rng.permutation(_free_stops(day)), 1 + len(others))
    for other, leaving in zip(others, shares[1:], strict=True):
        offered = _free_stops(other)
        offered = offered[_is_new(other.geometry.values[offered], day.geometry.values)]
        coming = rng.permutation(offered)[: len(leaving)]
        day = _with_stops_replaced(day, leaving[: len(coming)], other, coming)
    return day


def _free_stops(instance: Instance) -> Ints:
    """The stops that could move to another day: they name no other stop, vehicle or skill, and are on no kept route."""
    bound = [
        *(stop for rule in stop_fields(Kind.LOCAL) for stop in getattr(instance, rule.attribute)),
        *(stop for rule in stop_fields(Kind.REFERENCE) for stop in getattr(instance, rule.attribute).values()),
        *(stop for vehicle in instance.vehicles for stop in vehicle.tied),
        *(stop for hint in instance.hints for stop in hint.stops),
    ]
    return np.setdiff1d(instance.stops, bound)


def _with_stops_replaced(day: Instance, leaving: Ints, other: Instance, coming: Ints) -> Instance:
    """The day, with the other day's `coming` stops in the places of its own `leaving` ones."""
    origin_of = dict(zip(leaving.tolist(), coming.tolist(), strict=True))

    def rows(own: NDArray[Any], others: NDArray[Any]) -> NDArray[Any]:
        mixed = own.astype(np.result_type(own, others))
        mixed[leaving] = others[coming]
        return mixed

    def rules(own: Mapping[int, Any], others: Mapping[int, Any]) -> dict[int, Any]:
        staying = {stop: rule for stop, rule in own.items() if stop not in origin_of}
        return staying | {stop: others[origin] for stop, origin in origin_of.items() if origin in others}

    places = rows(day.geometry.values, other.geometry.values)
    loads = replace(day.loads, demands=rows(day.loads.demands, other.loads.demands))
    if day.loads.collects is not None and other.loads.collects is not None:
        loads = replace(loads, collects=rows(day.loads.collects, other.loads.collects))
    names = [rule.attribute for rule in STOP_FIELDS]
    stop_rules: dict[str, Any] = {name: rules(getattr(day, name), getattr(other, name)) for name in names}
    return replace(
        day,
        coordinates=day.coordinates and replace(day.coordinates, values=places),
        geometry=replace(day.geometry, values=places),
        loads=loads.within_total(),
        services=rows(day.services, other.services),
        windows=rows(day.windows, other.windows),
        priorities=rows(day.priorities, other.priorities),
        **stop_rules,
    )
