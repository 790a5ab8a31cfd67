"""What the merge process knows about an instance before its first step."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from wellworn.errors import TooLargeError
from wellworn.policies.graph import Graph, Singles, graph_of
from wellworn.problem.plain import PlainInstance

MAX_STOPS = 46_000  # an action id must fit 32 bits


@dataclass(frozen=True, eq=False)
class MergeGraph:
    graph: Graph
    edges: NDArray[np.int32]  # [edges, 2], the best by the prior first; the stop farther from the depot comes first
    summary: Singles  # features of the whole instance; the first is the mean demand as a share of the capacity


_ranked: WeakKeyDictionary[PlainInstance, dict[float, MergeGraph]] = WeakKeyDictionary()


def merge_graph(instance: PlainInstance, shape: float) -> MergeGraph:
    """The edges to each stop's neighbours, ranked by saving − shape × length."""
    if instance.size > MAX_STOPS:
        raise TooLargeError(f"the policy takes at most {MAX_STOPS:,} stops, not {instance.size:,}")
    known = _ranked.setdefault(instance, {})
    if shape not in known:
        graph = graph_of(instance)
        known[shape] = MergeGraph(graph, _ranked_edges(graph, shape), _summary(graph))
    return known[shape]


def _ranked_edges(graph: Graph, shape: float) -> NDArray[np.int32]:
    b, radius = graph.neighbours, graph.radius
    a = np.broadcast_to(np.arange(len(b), dtype=np.int32)[:, None], b.shape)
    # An edge that both its stops list is taken from the one with the lower number.
    keep = (b > a) | ((b > 0) & (graph.reaches >= graph.reaches[:, -1][b]))
    a, b, spans = a[keep], b[keep], graph.reaches[keep]
    if len(graph.legs):
        savings = np.maximum(
            graph.homeward[a] + graph.outward[b] - graph.legs[a, b],
            graph.homeward[b] + graph.outward[a] - graph.legs[b, a],
        )
    else:
        savings = radius[a] + radius[b] - spans
    farther = np.where(radius[a] >= radius[b], a, b)
    return np.column_stack([farther, a + b - farther])[_stable_order(shape * spans - savings)]


def _stable_order(values: Singles) -> NDArray[np.int64]:
    """A stable argsort, so that ties fall the same way on every processor, at the speed of NumPy's vectorised sort."""
    bits = values.view(np.int32).astype(np.int64)
    ordered = np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)
    return np.sort(ordered << 32 | np.arange(len(values))) & 0xFFFFFFFF


def _summary(graph: Graph) -> Singles:
    shares = graph.demands[1:] / graph.capacity
    mean, deviation, routes = shares.mean(), shares.std(), shares.sum()
    summary = [
        mean,
        mean / (mean + 0.05),
        deviation / (deviation + mean + 1e-9),
        shares.min() / (mean + 1e-9),
        (np.ceil(routes - 1e-9) - routes) / np.sqrt(1 + routes / 4),  # the room to spare with the fewest vehicles
        min(np.log(len(shares)), 5.7) / 2 - 2.3,  # level past the largest size that the base model learns
    ]
    return np.array(summary, dtype=np.float32)
