"""An instance as a few numbers that ignore translation, rotation and scale.

They come from distances alone, so a matrix is described like the coordinates that it was made from.
"""

from dataclasses import dataclass

import numpy as np

from wellworn.policies.decoding import decode, doubt
from wellworn.policies.model import shipped_model
from wellworn.problem.geometry import Floats, Geometry
from wellworn.problem.plain import PlainInstance

FEWEST_STOPS = 5
"""A smaller instance has no shape to speak of."""

MOST_STOPS = 200
"""The shape of a larger instance is measured on a sample of its stops."""

_PROBES, _EMPTIEST = 512, 5
_TINY = 1e-3


@dataclass(frozen=True)
class Feature:
    """`resolution` is the least change that matters; `less` and `more` put a change into words.

    Words with `{}` belong to a logarithm, and take a ratio such as "twice". `rule` names the rule that the
    feature describes, if any.
    """

    name: str
    resolution: float
    less: str
    more: str
    rule: str = ""


FEATURES = (
    Feature("size", 0.1, "{} as many stops", "{} as many stops"),
    Feature("route_stops", 0.1, "{} as many stops a route", "{} as many stops a route"),
    Feature("demand_spread", 0.02, "more even demands", "more uneven demands"),
    Feature("demand_by_depot", 0.02, "larger demands near the depot", "larger demands far from the depot"),
    Feature("demand_by_edge", 0.02, "larger demands in the middle", "larger demands on the outskirts"),
    Feature("depot_offset", 0.05, "the depot closer to the stops", "the depot farther from the stops"),
    Feature("spacing", 0.02, "stops closer to their neighbours", "stops farther from their neighbours"),
    Feature("irregularity", 0.02, "more regularly spaced", "less regularly spaced"),
    Feature("clustering", 0.02, "less clustered", "more clustered"),
    Feature("patchiness", 0.01, "a more even density", "a patchier density"),
    Feature("elongation", 0.005, "a rounder area", "a more stretched area"),
    Feature("core", 0.003, "an emptier middle", "a denser middle"),
    Feature("voids", 0.005, "smaller empty spaces", "larger empty spaces"),
    Feature("asymmetry", 0.01, "fewer one-way roads", "more one-way roads"),
    Feature("doubt", 0.005, "easier choices for the policy", "harder choices for the policy"),
    Feature("plan_length", 0.01, "shorter plans than such stops suggest", "longer plans than such stops suggest"),
)
PLAN_LENGTH = [feature.name for feature in FEATURES].index("plan_length")


def measure(instance: PlainInstance) -> Floats:
    """The values of `FEATURES`, all finite, for an instance of at least `FEWEST_STOPS` stops."""
    sample = _normalised(instance)
    directed = sample.geometry.values
    both_ways = (directed + directed.T) / 2
    from_depot, between = both_ways[0, 1:], both_ways[1:, 1:]
    values = {
        "size": np.log(instance.size),
        "route_stops": np.log(_route_stops(instance)),
        "depot_offset": _log(from_depot.mean()),
        "asymmetry": np.abs(directed - directed.T).sum() / (directed.sum() + _TINY),
        **_demand_shape(sample.demands[1:].astype(np.float64), from_depot, between),
        **_stop_layout(between),
        **_policy_view(sample, from_depot, between),
    }
    return np.array([values[feature.name] for feature in FEATURES])


def _normalised(instance: PlainInstance) -> PlainInstance:
    """At most `MOST_STOPS` stops as a matrix, 1 apart on average. A missing road is twice the longest one."""
    if instance.size > MOST_STOPS:
        instance = instance.take(1 + np.random.default_rng(0).choice(instance.size, MOST_STOPS, replace=False))
    distances = instance.geometry.dense()
    roads = np.isfinite(distances)
    distances = np.where(roads, distances / (distances[roads].max() or 1), 2)
    scale = max(distances[1:, 1:].mean(), _TINY**2)
    return PlainInstance(Geometry("matrix", distances / scale), instance.demands, instance.capacity)


def _route_stops(instance: PlainInstance) -> float:
    """How many stops fill a vehicle; 1 in a TSP, where the size says it all."""
    if instance.capacity is None:
        return 1
    return instance.size / max(1.0, float(instance.demands.sum(dtype=np.float64)) / instance.capacity)


def _demand_shape(demands: Floats, from_depot: Floats, between: Floats) -> dict[str, float]:
    demands = demands / (demands.mean() or 1)
    return {
        "demand_spread": demands.std(),
        "demand_by_depot": _correlation(demands, from_depot),
        "demand_by_edge": _correlation(demands, between.mean(axis=1)),
    }


def _stop_layout(between: Floats) -> dict[str, float]:
    stops = len(between)
    nearest = np.sort(between, axis=1)[:, 1:]
    next_door, neighbourhood = nearest[:, 0], nearest[:, : int(np.sqrt(stops))].mean(axis=1)
    return {
        "spacing": _log(next_door.mean() * np.sqrt(stops)),
        "irregularity": _variation(next_door),
        "clustering": -_log(neighbourhood.mean() * stops**0.25),
        "patchiness": _variation(neighbourhood),
        "elongation": _variation(nearest),
        "core": _variation(nearest.mean(axis=1)),
        "voids": _voids(between),
    }


def _voids(between: Floats) -> float:
    """How far it is from halfway between two stops to the nearest one, for the emptiest of many pairs."""
    first, second = np.random.default_rng(0).integers(len(between), size=(2, _PROBES))
    squares = between**2
    from_midpoint = (squares[first] + squares[second]).min(axis=1) / 2 - squares[first, second] / 4  # Apollonius
    return float(np.sqrt(np.sort(from_midpoint.clip(0))[-_EMPTIEST:]).mean())


def _policy_view(sample: PlainInstance, from_depot: Floats, between: Floats) -> dict[str, float]:
    """The shipped model is the yardstick, so that promoting a version changes no description.

    Its plan is held against a rough estimate: full loads out and back, and a hop to each stop's neighbours.
    """
    model = shipped_model(sample.problem)
    haulage = 2 * (from_depot @ sample.demands[1:] / sample.capacity if sample.capacity else from_depot.min())
    hops = np.partition(between, 2, axis=1)[:, :3].sum() / 2
    length = sample.length(decode(model, sample, mode="greedy", device="cpu"))
    return {"doubt": doubt(model, sample), "plan_length": _log(length) - _log(haulage + hops)}


def _log(value: float) -> float:
    return float(np.log(value + _TINY))


def _variation(values: Floats) -> float:
    return float(values.std() / (values.mean() + _TINY))


def _correlation(first: Floats, second: Floats) -> float:
    return float(((first - first.mean()) * second).mean() / (first.std() * second.std() + _TINY))
