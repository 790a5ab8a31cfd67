"""A day's layout and demands as a few numbers that ignore translation, rotation and scale.

They come from distances alone, so a matrix is described like the coordinates that it was made from.
"""

from dataclasses import dataclass

import numpy as np

from wellworn.policies.decoding import decode, doubt
from wellworn.policies.model import shipped_model
from wellworn.problem.geometry import Floats, Geometry
from wellworn.problem.plain import PlainInstance

FEWEST_STOPS = 5
"""A smaller day has no shape to speak of."""

MOST_STOPS = 200
"""The shape of a larger day is measured on a sample of its stops."""

_PROBED_PAIRS = 512
_EMPTIEST_PAIRS = 5
_TINY = 1e-3  # Keeps logarithms and quotients finite.


@dataclass(frozen=True)
class Feature:
    """One number that describes a day.

    `resolution` is the least change that matters. `less` and `more` put a change into words; if the feature is a
    logarithm, they have a `{}` for a ratio such as "twice". `rule` names the rule that the feature describes, if any.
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
    from_depot = both_ways[0, 1:]
    between = both_ways[1:, 1:]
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
    """At most `MOST_STOPS` of the stops, as a matrix in which they are 1 apart on average.

    A closed road counts as twice the longest open one.
    """
    if instance.size > MOST_STOPS:
        stops = 1 + np.random.default_rng(0).choice(instance.size, MOST_STOPS, replace=False)
        instance = instance.take(stops)
    distances = instance.geometry.dense()
    is_open = np.isfinite(distances)
    longest = distances[is_open].max() or 1
    distances = np.where(is_open, distances / longest, 2)
    scale = max(distances[1:, 1:].mean(), _TINY**2)
    return PlainInstance(Geometry("matrix", distances / scale), instance.demands, instance.capacity)


def _route_stops(instance: PlainInstance) -> float:
    """How many stops fill a vehicle; 1 in a TSP, where the size says it all."""
    if instance.capacity is None:
        return 1
    full_loads = float(instance.demands.sum(dtype=np.float64)) / instance.capacity
    return instance.size / max(1.0, full_loads)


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
    next_door = nearest[:, 0]
    neighbourhood = nearest[:, : int(np.sqrt(stops))].mean(axis=1)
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
    """How far the point halfway between two stops is from any stop, for the emptiest of many random pairs."""
    first, second = np.random.default_rng(0).integers(len(between), size=(2, _PROBED_PAIRS))
    squares = between**2
    # Apollonius's theorem gives the distance to a midpoint without any coordinates.
    squared_gaps = (squares[first] + squares[second]).min(axis=1) / 2 - squares[first, second] / 4
    widest = np.sort(squared_gaps.clip(0))[-_EMPTIEST_PAIRS:]
    return float(np.sqrt(widest).mean())


def _policy_view(sample: PlainInstance, from_depot: Floats, between: Floats) -> dict[str, float]:
    """How unsure the policy is on this day, and how long its plan is beside a rough estimate.

    The shipped model is asked, never the live one, so that promoting a version changes no day's features.
    """
    model = shipped_model(sample.problem)
    routes = decode(model, sample, mode="greedy", device="cpu")
    estimate = _estimated_length(sample, from_depot, between)
    return {"doubt": doubt(model, sample), "plan_length": _log(sample.length(routes)) - _log(estimate)}


def _estimated_length(sample: PlainInstance, from_depot: Floats, between: Floats) -> float:
    """Full loads out and back, and from each stop half the way to each of its two nearest neighbours."""
    way_out = from_depot @ sample.demands[1:] / sample.capacity if sample.capacity else from_depot.min()
    itself_and_two_nearest = np.partition(between, 2, axis=1)[:, :3]
    return float(2 * way_out + itself_and_two_nearest.sum() / 2)


def _log(value: float) -> float:
    return float(np.log(value + _TINY))


def _variation(values: Floats) -> float:
    return float(values.std() / (values.mean() + _TINY))


def _correlation(first: Floats, second: Floats) -> float:
    covariance = ((first - first.mean()) * second).mean()
    return float(covariance / (first.std() * second.std() + _TINY))
