"""What the merge process knows about an instance before its first step."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from wellworn import _native
from wellworn.errors import TooLargeError
from wellworn.policies.graph import Graph, Singles, graph_of
from wellworn.problem.plain import PlainInstance

MAX_STOPS = 46_000  # an action id must fit 32 bits
_SMALL_DAY = 100  # stops: up to here the neighbours reach far enough, and no route is passing

DAY_FEATURES: tuple[str, ...] = _native.MERGE_DAY_FEATURES


@dataclass(frozen=True, eq=False)
class MergeGraph:
    graph: Graph
    edges: NDArray[np.int32]  # [edges, 2], the best by the prior first; the stop farther from the depot comes first
    passing_stops: NDArray[np.int32]  # in the order in which they are passed; see `native/merge/passing.hpp`
    passing_ranks: NDArray[np.int32]  # for each of them, the rank of the edge from which on it is
    least_demand: int
    summary: Singles  # the DAY_FEATURES, in their order


_ranked: WeakKeyDictionary[PlainInstance, dict[float, MergeGraph]] = WeakKeyDictionary()


def merge_graph(instance: PlainInstance, shape: float) -> MergeGraph:
    """The edges to each stop's neighbours, ranked by saving − shape × length."""
    if instance.size > MAX_STOPS:
        raise TooLargeError(f"the policy takes at most {MAX_STOPS:,} stops, not {instance.size:,}")
    known = _ranked.setdefault(instance, {})
    if shape not in known:
        graph = graph_of(instance)
        edges, priors = _ranked_edges(graph, shape)
        passing_stops, passing_ranks = _passing_order(graph, priors, shape)
        least_demand = int(graph.demands[1:].min())
        known[shape] = MergeGraph(graph, edges, passing_stops, passing_ranks, least_demand, _summary(graph))
    return known[shape]


def _ranked_edges(graph: Graph, shape: float) -> tuple[NDArray[np.int32], Singles]:
    """The edges and their priors, the best first."""
    a, b, spans = _edges(graph)
    if len(graph.legs):
        saved_forward = graph.homeward[a] + graph.outward[b] - graph.legs[a, b]
        saved_backward = graph.homeward[b] + graph.outward[a] - graph.legs[b, a]
        savings = np.maximum(saved_forward, saved_backward)
    else:
        savings = graph.radius[a] + graph.radius[b] - spans
    farther = np.where(graph.radius[a] >= graph.radius[b], a, b)
    nearer = a + b - farther
    losses = shape * spans - savings
    best_first = _stable_order(losses)
    return np.column_stack([farther, nearer])[best_first], -losses[best_first]


def _passing_order(graph: Graph, priors: Singles, shape: float) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A stop is passed when the edges' priors fall below the worst that any of its neighbours could have.

    That is the prior of one that is as far away as its farthest, and lies straight towards the depot.
    """
    stops = len(graph.radius) - 1
    if stops <= _SMALL_DAY:
        return np.empty(0, np.int32), np.empty(0, np.int32)
    worst_priors = 2 * graph.radius[1:] - (2 + shape) * graph.reaches[1:, -1]
    order = _stable_order(-worst_priors)
    ranks = np.searchsorted(-priors, -worst_priors[order])
    return (order + 1).astype(np.int32), ranks.astype(np.int32)


def _edges(graph: Graph) -> tuple[NDArray[np.int32], NDArray[np.int32], Singles]:
    """Each stop with each of its neighbours, and the span between them."""
    neighbours = graph.neighbours
    numbers = np.arange(len(neighbours), dtype=np.int32)
    stops = np.broadcast_to(numbers[:, None], neighbours.shape)
    # An edge that both its stops list is taken from the one with the lower number.
    farthest_listed = graph.reaches[:, -1]
    is_listed_here_alone = (neighbours > 0) & (graph.reaches >= farthest_listed[neighbours])
    is_taken = (neighbours > stops) | is_listed_here_alone
    return stops[is_taken], neighbours[is_taken], graph.reaches[is_taken]


def _stable_order(values: Singles) -> NDArray[np.int64]:
    """A stable argsort, so that ties fall the same way on every processor, at the speed of NumPy's vectorised sort."""
    bits = values.view(np.int32).astype(np.int64)
    magnitudes = bits & 0x7FFFFFFF
    ordered = np.where(bits < 0, -magnitudes, magnitudes)  # whole numbers that sort as the floats do
    keys = ordered << 32 | np.arange(len(values))
    return np.sort(keys) & 0xFFFFFFFF


def _summary(graph: Graph) -> Singles:
    shares = graph.demands[1:] / graph.capacity
    mean = shares.mean()
    deviation = shares.std()
    vehicle_loads = shares.sum()
    fewest_vehicles = np.ceil(vehicle_loads - 1e-9)
    features = {
        "mean_demand": mean,
        "demand_level": mean / (mean + 0.05),
        "demand_spread": deviation / (deviation + mean + 1e-9),
        "least_demand": shares.min() / (mean + 1e-9),
        "spare_room": (fewest_vehicles - vehicle_loads) / np.sqrt(1 + vehicle_loads / 4),
        "stops": min(np.log(len(shares)), 5.7) / 2 - 2.3,  # level past the largest size that the base model learns
    }
    return np.array([features[name] for name in DAY_FEATURES], dtype=np.float32)
