"""The state of the merge process in torch, for many plans of many instances at once.

It is the reference that `native/merge/state.hpp` is held to. Every tensor of places is [plans, k].
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from wellworn.policies.merge.graph import DAY_FEATURES, MergeGraph
from wellworn.policies.merge.tables import InstanceTables, at

CLOSED = 2**62
"""The load at a place that is no route's end, which nothing fits beside."""

ROUNDING = 1e-6
"""A saving this far below zero is zero."""

NO_STOP = 0
"""The depot is no route's end, so it can stand for a stop that was not found."""


class MergeState:
    """Each route is known by its two ends, which both hold what there is to know about it.

    `plans` counts the plans of each instance. The instances are of one problem, and all or none have a matrix.
    A step changes tensors only in place, so that it can be recorded once and replayed.
    """

    def __init__(self, ranked: Sequence[MergeGraph], plans: Sequence[int], device: torch.device) -> None:
        graphs = [each.graph for each in ranked]
        owners = torch.tensor(np.repeat(np.arange(len(graphs)), plans), device=device)

        def tables(name: str) -> InstanceTables:
            return InstanceTables([getattr(graph, name) for graph in graphs], owners)

        def column(values: Sequence[float]) -> Tensor:
            """[plans, 1], from a value for each instance."""
            return torch.tensor(values, device=device)[owners, None]

        # The instances. `Graph` explains the fields.
        self.is_tour = graphs[0].tour
        self.has_matrix = len(graphs[0].legs) > 0
        self.points = tables("points")
        self.legs = tables("legs")
        self.spans = tables("spans")
        self.outward = tables("outward")
        self.homeward = tables("homeward")
        self.radius = tables("radius")
        self.spacing = tables("spacing")
        self.neighbours = tables("neighbours")
        self.capacity = column([graph.capacity for graph in graphs])
        self.quantum = column([graph.quantum for graph in graphs])
        self.places = column([len(graph.demands) for graph in graphs])
        summaries = InstanceTables([each.summary for each in ranked], owners).by_plan()
        self.summary = dict(zip(DAY_FEATURES, summaries.split(1, dim=1), strict=True))
        # The depot's edge to itself never fits, so there is always a last edge.
        edges = [np.pad(each.edges, ((0, 1), (0, 0))) for each in ranked]
        self._edges = InstanceTables(edges, owners).by_plan().unbind(2)
        self.passing_stops = InstanceTables([each.passing_stops for each in ranked], owners).by_plan()
        self.passing_ranks = InstanceTables([each.passing_ranks for each in ranked], owners).by_plan()
        self.least_demand = column([each.least_demand for each in ranked])

        # The routes, each as seen from the place at which it ends: [plans, places].
        self.loads = tables("demands").by_plan()
        self.numbers = torch.arange(self.loads.shape[1], device=device)  # [places]
        itself = self.numbers.repeat(len(owners), 1)
        is_no_stop = (itself == 0) | (itself >= self.places)
        self.loads.masked_fill_(is_no_stop, CLOSED)
        self.far = itself.clone()  # the other end
        self.inner = itself.clone()  # the next stop inwards
        self.tip = itself.clone()  # the stop farthest from the depot
        self.stops = torch.ones_like(itself)
        self.arrive = self.outward.by_plan()  # the length from the depot, through the far end, to here
        self.leave = self.homeward.by_plan()  # the length from here, through the far end, to the depot
        self.cost = self.arrive + self.leave  # the round trip, the better way round

        self.merges = torch.zeros_like(self.places)  # so far
        self.edge_rank = torch.zeros_like(self.places)  # edges before it have been merged or passed over

    def leg(self, origin: Tensor, destination: Tensor) -> Tensor:
        return self.legs[origin, destination] if self.has_matrix else self.span(origin, destination)

    def span(self, a: Tensor, b: Tensor) -> Tensor:
        if self.has_matrix:
            return self.spans[a, b]
        return (self.points[a] - self.points[b]).square().sum(dim=-1).sqrt()

    def action(self, a: Tensor, b: Tensor) -> Tensor:
        return a.minimum(b) * self.places + a.maximum(b)

    def room(self, end: Tensor) -> Tensor:
        """What the route that ends there could still take, in units of demand."""
        return self.capacity - at(self.loads, end)

    def fits(self, a: Tensor, b: Tensor) -> Tensor:
        """Whether they are ends of two routes that one vehicle could carry."""
        return (at(self.loads, b) <= self.room(a)) & (at(self.far, a) != b)

    def saving(self, a: Tensor, b: Tensor) -> Tensor:
        if not self.has_matrix:
            return self.radius[a] + self.radius[b] - self.span(a, b)
        joined_cost = self._through(a, b).minimum(self._through(b, a))
        return at(self.cost, a) + at(self.cost, b) - joined_cost

    def prior(self, a: Tensor, b: Tensor, shape: float) -> Tensor:
        return self.saving(a, b) - shape * self.span(a, b)

    def reversal(self, a: Tensor, b: Tensor) -> Tensor:
        """What the merge loses because it turns a route against its better direction."""
        if not self.has_matrix:
            return torch.zeros_like(a, dtype=torch.float32)
        saved_forward = self.homeward[a] + self.outward[b] - self.leg(a, b)
        saved_backward = self.homeward[b] + self.outward[a] - self.leg(b, a)
        return saved_forward.maximum(saved_backward) - self.saving(a, b)

    def pays(self, a: Tensor, b: Tensor) -> Tensor:
        """Between points every merge pays. By a matrix it may lose, or turn a route round at too high a price."""
        if not self.has_matrix:
            return torch.ones_like(a, dtype=torch.bool)
        saves = self.saving(a, b) >= -ROUNDING
        turns_cheaply = self.reversal(a, b) <= self.span(a, b) + self.spacing[a] + ROUNDING
        return saves & turns_cheaply

    def find_edge(self) -> tuple[Tensor, Tensor, Tensor]:
        """The ends of each plan's best edge that can still be merged, and whether it has one. All are [plans, 1]."""
        a, b = self._edges
        rank = torch.arange(a.shape[1], device=a.device)
        last = rank[-1]
        usable = self.fits(a, b) & self.pays(a, b) & (rank >= self.edge_rank)
        best = torch.where(usable, rank, last).amin(dim=1, keepdim=True)
        self.edge_rank.copy_(best)
        return at(a, best), at(b, best), best < last

    def nearest_ends(
        self, place: Tensor, *, room: Tensor, skipped: list[Tensor], count: int, reach: int | None = None
    ) -> Tensor:
        """[plans, k, count]: the ends nearest to each place that carry at most `room`, and then NO_STOP.

        Only the first `reach` neighbours are looked at.
        """
        nearest = self.neighbours[place, :reach]
        usable = at(self.loads, nearest) <= room[..., None]
        for each in skipped:
            usable &= nearest != each[..., None]
        ordinal = usable.cumsum(dim=-1) * usable  # 1 for the first that is usable, and 0 for any that is not
        found = [(nearest * (ordinal == wanted)).sum(dim=-1) for wanted in range(1, count + 1)]
        return torch.stack(found, dim=-1)

    def merge(self, a: Tensor, b: Tensor, active: Tensor) -> None:
        """Joins the ends a and b in the plans that are `active`."""
        # Forward, the merged route runs first, …, a, b, …, last.
        first = at(self.far, a)
        last = at(self.far, b)
        forward = self._through(a, b)
        backward = self._through(b, a)
        tip_a = at(self.tip, a)
        tip_b = at(self.tip, b)
        tip = torch.where(self.radius[tip_a] >= self.radius[tip_b], tip_a, tip_b)
        load = at(self.loads, a) + at(self.loads, b)
        stops = at(self.stops, a) + at(self.stops, b)
        cost = forward.minimum(backward)

        def put(table: Tensor, places: Tensor, values: Tensor | int) -> None:
            table.scatter_(1, places, torch.where(active, values, at(table, places)))

        def put_end(end: Tensor, *, far: Tensor, inner: Tensor, ending_here: Tensor, starting_here: Tensor) -> None:
            put(self.far, end, far)
            put(self.inner, end, inner)
            put(self.tip, end, tip)
            put(self.stops, end, stops)
            put(self.loads, end, load)
            put(self.arrive, end, ending_here - self.homeward[end])
            put(self.leave, end, starting_here - self.outward[end])
            put(self.cost, end, cost)

        after_first = torch.where(first == a, b, at(self.inner, first))
        before_last = torch.where(last == b, a, at(self.inner, last))
        # In this order, since the one stop of a route stays an end.
        put(self.loads, a, CLOSED)
        put(self.loads, b, CLOSED)
        put_end(first, far=last, inner=after_first, ending_here=backward, starting_here=forward)
        put_end(last, far=first, inner=before_last, ending_here=forward, starting_here=backward)
        self.merges += active

    def lengths(self, decisions: Tensor) -> Tensor:
        """[plans], of the finished plans that these merges made. A missing road has a finite cost here."""
        is_end = self.loads <= self.capacity
        if self.has_matrix:
            is_first_end = is_end & (self.numbers <= self.far)
            return (self.cost.double() * is_first_end).sum(dim=1)
        merges = decisions.clamp(min=0)
        joins = self.span(merges // self.places, merges % self.places)
        depot_legs = self.radius.by_plan() * is_end
        second_depot_legs = depot_legs * (self.stops == 1)  # A route of one stop has both at the one end.
        legs = torch.cat([joins, depot_legs, second_depot_legs], dim=1)
        rounded = (legs / self.quantum + 0.5).floor() * self.quantum
        billed = torch.where(self.quantum > 0, rounded, legs)
        return billed.double().sum(dim=1)

    def _through(self, a: Tensor, b: Tensor) -> Tensor:
        """The round trip that drives a's route to a, and then b's from b."""
        return at(self.arrive, a) + self.leg(a, b) + at(self.leave, b)
