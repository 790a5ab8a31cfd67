"""The state of the merge process in torch, for many plans of many instances at once.

It is the reference that `native/merge/merge_state.hpp` is held to. Every tensor of places is [plans, k].
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wellworn.policies.merge.graph import MergeGraph

CLOSED = 2**62
"""The load at a place that is no route's end, which nothing fits beside."""

ROUNDING = 1e-6
"""A saving this far below zero is zero."""

_LEFTOVER_WINDOW = 64


def at(table: Tensor, places: Tensor) -> Tensor:
    """Each plan's entries of `table` [plans, places] at `places` [plans, …]."""
    return table.gather(1, places.flatten(1)).view_as(places)


class _Tables:
    """A table for each instance, padded with zeros. Indexed by places [plans, …], each plan reads its own."""

    def __init__(self, tables: Sequence[NDArray[Any]], owners: Tensor) -> None:
        padded = np.zeros((len(tables), *np.max([table.shape for table in tables], axis=0)), tables[0].dtype)
        for row, table in zip(padded, tables, strict=True):
            row[tuple(map(slice, table.shape))] = table
        values = torch.from_numpy(padded).to(owners.device)
        self._values, self._owners = values if values.is_floating_point() else values.long(), owners

    def __getitem__(self, key: Tensor | tuple[Tensor, Tensor | slice]) -> Tensor:
        keys = key if isinstance(key, tuple) else (key,)
        return self._values[self._owners.view(-1, *[1] * (keys[0].dim() - 1)), *keys]

    def by_plan(self) -> Tensor:
        return self._values[self._owners]


class MergeState:
    """Each route is known by its two ends, which both hold what there is to know about it.

    `plans` counts the plans of each instance. The instances are of one problem, and all or none have a matrix.
    A step changes tensors only in place, so that it can be recorded once and replayed.
    """

    def __init__(self, ranked: Sequence[MergeGraph], plans: Sequence[int], device: torch.device) -> None:
        graphs = [each.graph for each in ranked]
        owners = torch.tensor(np.repeat(np.arange(len(graphs)), plans), device=device)

        def tables(name: str) -> _Tables:
            return _Tables([getattr(graph, name) for graph in graphs], owners)

        def column(values: Sequence[float]) -> Tensor:
            return torch.tensor(values, device=device)[owners, None]

        self.tour, self.dense = graphs[0].tour, len(graphs[0].legs) > 0
        self.points, self.legs, self.spans = tables("points"), tables("legs"), tables("spans")
        self.outward, self.homeward, self.radius = tables("outward"), tables("homeward"), tables("radius")
        self.spacing, self.neighbours = tables("spacing"), tables("neighbours")
        self.capacity, self.quantum = column([g.capacity for g in graphs]), column([g.quantum for g in graphs])
        self.places = column([len(graph.demands) for graph in graphs])
        self.summary = _Tables([each.summary for each in ranked], owners).by_plan().split(1, dim=1)
        # The depot's edge to itself never fits, so there is always a last edge.
        self._edges = _Tables([np.pad(each.edges, ((0, 1), (0, 0))) for each in ranked], owners).by_plan().unbind(2)

        self.arrive, self.leave, self.loads = (
            self.outward.by_plan(),
            self.homeward.by_plan(),
            tables("demands").by_plan(),
        )
        itself = torch.arange(self.loads.shape[1], device=device).repeat(len(owners), 1)
        self.other, self.inner, self.tip = itself, itself.clone(), itself.clone()
        self.stops, self.cost = torch.ones_like(itself), self.arrive + self.leave
        self.loads.masked_fill_((itself == 0) | (itself >= self.places), CLOSED)
        self.merges = torch.zeros_like(self.places)
        self._cursor = torch.zeros_like(self.places)

    def leg(self, origin: Tensor, destination: Tensor) -> Tensor:
        return self.legs[origin, destination] if self.dense else self.span(origin, destination)

    def span(self, a: Tensor, b: Tensor) -> Tensor:
        return self.spans[a, b] if self.dense else (self.points[a] - self.points[b]).square().sum(dim=-1).sqrt()

    def action(self, a: Tensor, b: Tensor) -> Tensor:
        return a.minimum(b) * self.places + a.maximum(b)

    def fits(self, a: Tensor, b: Tensor) -> Tensor:
        return (at(self.loads, b) <= self.capacity - at(self.loads, a)) & (at(self.other, a) != b)

    def saving(self, a: Tensor, b: Tensor) -> Tensor:
        if not self.dense:
            return self.radius[a] + self.radius[b] - self.span(a, b)
        return at(self.cost, a) + at(self.cost, b) - self._through(a, b).minimum(self._through(b, a))

    def reversal(self, a: Tensor, b: Tensor) -> Tensor:
        """What the merge loses because it turns a route against its better direction."""
        if not self.dense:
            return torch.zeros_like(a, dtype=torch.float32)
        forward = self.homeward[a] + self.outward[b] - self.leg(a, b)
        return forward.maximum(self.homeward[b] + self.outward[a] - self.leg(b, a)) - self.saving(a, b)

    def pays(self, a: Tensor, b: Tensor) -> Tensor:
        if not self.dense:
            return torch.ones_like(a, dtype=torch.bool)
        return (self.saving(a, b) >= -ROUNDING) & (self.reversal(a, b) <= self.span(a, b) + self.spacing[a] + ROUNDING)

    def find_focus(self) -> tuple[Tensor, Tensor, Tensor]:
        """The ends of each plan's best edge that can still be merged, and whether it has one. All are [plans, 1]."""
        a, b = self._edges
        rank = torch.arange(a.shape[1], device=a.device)
        usable = self.fits(a, b) & self.pays(a, b) & (rank >= self._cursor)
        self._cursor.copy_(torch.where(usable, rank, rank[-1]).amin(dim=1, keepdim=True))
        return at(a, self._cursor), at(b, self._cursor), self._cursor < rank[-1]

    def nearest_ends(self, place: Tensor, room: Tensor, skipped: list[Tensor], reach: int | None, count: int) -> Tensor:
        """[plans, k, count]: the ends nearest to each place that carry at most `room`; 0 where there are no more."""
        nearest = self.neighbours[place, :reach]
        usable = at(self.loads, nearest) <= room[..., None]
        for skip in skipped:
            usable &= nearest != skip[..., None]
        order = usable.cumsum(dim=-1) * usable
        return torch.stack([(nearest * (order == k)).sum(dim=-1) for k in range(1, count + 1)], dim=-1)

    def merge(self, a: Tensor, b: Tensor, active: Tensor) -> None:
        """Joins the ends a and b in the plans that are `active`."""
        first, last = at(self.other, a), at(self.other, b)
        forward, backward = self._through(a, b), self._through(b, a)
        tip_a, tip_b = at(self.tip, a), at(self.tip, b)
        tip = torch.where(self.radius[tip_a] >= self.radius[tip_b], tip_a, tip_b)
        load, stops = at(self.loads, a) + at(self.loads, b), at(self.stops, a) + at(self.stops, b)

        def put(table: Tensor, places: Tensor, values: Tensor | int) -> None:
            table.scatter_(1, places, torch.where(active, values, at(table, places)))

        put(self.loads, a, CLOSED)
        put(self.loads, b, CLOSED)
        for end, far, joined, mate, ending, starting in [
            (first, last, a, b, backward, forward),
            (last, first, b, a, forward, backward),
        ]:
            put(self.other, end, far)
            put(self.inner, end, torch.where(end == joined, mate, at(self.inner, end)))
            put(self.tip, end, tip)
            put(self.stops, end, stops)
            put(self.loads, end, load)
            put(self.arrive, end, ending - self.homeward[end])
            put(self.leave, end, starting - self.outward[end])
            put(self.cost, end, forward.minimum(backward))
        self.merges += active

    def leftover_options(self) -> tuple[Tensor, Tensor]:
        """One round of plain savings on routes that have no neighbour left: pairs of ends [plans, k], the best first.

        Routes are ranked by their farthest stop, and each is paired with the next few only.
        """
        place = torch.arange(self.loads.shape[1], device=self.loads.device)
        is_first = (self.loads <= self.capacity - self.loads.amin(dim=1, keepdim=True)) & (place <= self.other)
        firsts = torch.where(is_first, self.radius[self.tip], -1).argsort(dim=1, descending=True, stable=True)
        firsts = (firsts * at(is_first, firsts))[:, : int(is_first.sum(dim=1).max())]
        p, q = torch.triu_indices(firsts.shape[1], firsts.shape[1], 1, device=place.device)
        p, q = (firsts[:, side[q - p <= _LEFTOVER_WINDOW]] for side in (p, q))
        a = torch.stack([p, p, at(self.other, p), at(self.other, p)], dim=2).flatten(1)
        b = torch.stack([q, at(self.other, q)] * 2, dim=2).flatten(1)
        order = torch.where(self.fits(a, b), self.saving(a, b), -torch.inf).argsort(dim=1, descending=True, stable=True)
        return at(a, order), at(b, order)

    def lengths(self, decisions: Tensor) -> Tensor:
        """[plans], of the finished plans that these merges made. A missing road has a finite cost here."""
        place = torch.arange(self.loads.shape[1], device=self.loads.device)
        is_end = self.loads <= self.capacity
        if self.dense:
            return (self.cost.double() * (is_end & (place <= self.other))).sum(dim=1)
        merges = decisions.clamp(min=0)
        joins = self.span(merges // self.places, merges % self.places)
        legs = torch.cat(
            [joins, self.radius.by_plan() * is_end, self.radius.by_plan() * (is_end & (self.stops == 1))], 1
        )
        return (
            torch.where(self.quantum > 0, (legs / self.quantum + 0.5).floor() * self.quantum, legs).double().sum(dim=1)
        )

    def _through(self, a: Tensor, b: Tensor) -> Tensor:
        """The round trip that drives a's route to a, and then b's from b."""
        return at(self.arrive, a) + self.leg(a, b) + at(self.leave, b)
