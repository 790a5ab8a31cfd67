"""The questions "which stop comes next?" and "which came before?": each stop's candidates, and their features."""

from typing import NamedTuple

import numpy as np

from wellworn.habits.memory import ALIKE, GROUP_VIEWS, LONG, RECENT, SAME_COMPANY, SAME_LOADS, Level, Memory
from wellworn.habits.steps import ANOTHER, DEPOT, FEATURES, WIDTH, Features
from wellworn.habits.today import Points, Today
from wellworn.habits.zones import ZONE_FEATURES, Zones
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Bools

_STOPS_ON_OFFER = WIDTH - 2
_HOUR = 3600


class Offer(NamedTuple):
    """The answers on offer for each stop. Row 0 is for stop 1."""

    answers: Ints  # [stops, width], places or drivers; slot ANOTHER holds -1
    offered: Bools  # [stops, width]
    features: Features  # [stops, width, features]


def offer_legs(memory: Memory) -> Offer:
    """Both questions have the same candidates and features, and the network has an output for each."""
    today = memory.today
    stops = np.arange(1, today.size + 1)
    zones = Zones(memory) if any(today.zones) else None
    candidates = _candidates(memory, zones)
    places = np.pad(candidates, ((0, 0), (1, 0)))
    origins = stops[:, None]

    by_customer = memory.customers.shares(stops, candidates, _customer_weights(memory, candidates))
    profiles = np.vstack([_profiles(by_customer), _loads(memory)])
    of_legs = [
        *by_customer.reshape(-1, *places.shape),
        memory.customers.groups[origins] == memory.customers.groups[places],
        *(row for level in [memory.zones, *memory.squares] for row in _by_group(memory, level, candidates)),
        *(zones.features(origins, places) if zones else [0] * ZONE_FEATURES),
        *_of_map(memory, origins, places),
        *_of_windows(today, origins, places),
        *profiles[:, places],
    ]
    of_origins = [*profiles[:, 1:, None], *_of_site(memory, by_customer)]

    features = np.zeros((FEATURES, today.size, WIDTH), dtype=np.float32)
    features[0, :, ANOTHER] = features[1, :, DEPOT] = 1
    for row, values in zip(features[2:], [*of_legs, *of_origins], strict=True):
        row[:, DEPOT:] = values
    features[-len(of_origins) :, :, ANOTHER] = features[-len(of_origins) :, :, DEPOT]
    answers = np.pad(places, ((0, 0), (1, 0)), constant_values=-1)
    offered = answers != 0
    offered[:, DEPOT] = True
    return Offer(answers, offered, np.moveaxis(features, 0, -1))


def _candidates(memory: Memory, zones: Zones | None) -> Ints:
    """[stops, _STOPS_ON_OFFER]: near stops, those beside it on earlier dates, and the ways into other zones."""
    today = memory.today
    customers = memory.customers
    telling_first = np.argsort(-memory.views.sum(axis=1))
    beside = np.dstack([customers.successors[:, telling_first], customers.predecessors[:, telling_first]])
    beside = beside.reshape(len(beside), -1)[customers.groups[1:]]
    nearest = today.nearest[1:]
    exits = [zones.exits()] if zones else []
    proposals = np.hstack([nearest[:, :7], beside[:, :6], *exits, nearest[:, 7:11], beside[:, 6:], nearest[:, 11:]])
    proposals[proposals == np.arange(1, today.size + 1)[:, None]] = 0
    return _first_distinct(proposals.astype(np.min_scalar_type(today.size)), _STOPS_ON_OFFER).astype(np.int64)


def _first_distinct(proposals: Ints, count: int) -> Ints:
    """Of each row, the first values that are not 0, each once. Zeros fill the rest."""
    order = np.argsort(proposals, axis=1, kind="stable")
    rising = np.take_along_axis(proposals, order, axis=1)
    rising[:, 1:] *= rising[:, 1:] != rising[:, :-1]
    distinct = np.empty_like(proposals)
    np.put_along_axis(distinct, order, rising, axis=1)
    return np.take_along_axis(distinct, np.argsort(distinct == 0, axis=1, kind="stable")[:, :count], axis=1)


def _customer_weights(memory: Memory, candidates: Ints) -> Features:
    """Two views are each stop's own: the dates on which its companions ordered as today, and those with like loads."""
    customers = memory.customers
    weights = customers.weights(memory.views)
    weights[..., SAME_LOADS] *= np.exp(-8 * customers.load_changes(memory.today.loads))

    groups = customers.groups[1:]
    others = customers.groups[candidates]
    is_seen = customers.is_seen[others].astype(np.float32)
    trips_together = is_seen * (customers.trips[others] == customers.trips[groups, None])
    closeness = (trips_together @ memory.views[:, LONG]) / (is_seen @ memory.views[:, LONG] + 0.1)
    company = ((closeness[:, None] @ is_seen)[:, 0] + 0.1) / (closeness.sum(axis=1, keepdims=True) + 0.1)
    weights[groups, :, SAME_COMPANY] *= company**6
    return weights


def _by_group(memory: Memory, level: Level, candidates: Ints) -> list[Features | Bools | int]:
    """How the two stops' zones or squares stood to each other, and whether they are the same one."""
    if not len(level.recurring) and len(level.first_stops) == 1:
        return [0] * (5 * GROUP_VIEWS + 1)
    stops = np.arange(1, len(candidates) + 1)
    shares = level.shares(stops, candidates, level.weights(memory.views[:, :GROUP_VIEWS]))[[0, 1, 2, 3, 6]]
    groups = level.groups[np.pad(candidates, ((0, 0), (1, 0)))]
    is_same = (groups == level.groups[stops, None]) & (groups != level.groups[0])
    return [*shares.reshape(-1, *groups.shape), is_same]


def _profiles(by_customer: Features) -> Features:
    """[6, places]: how settled a stop's successor and predecessor are, where on a trip it lies, and how well known."""
    shares = (by_customer[:, LONG] + by_customer[:, ALIKE]) / 2
    of_stops = [*shares[4:6].max(axis=2), *shares[[0, 1, 2, 6], :, 0]]
    return np.pad(np.array(of_stops), ((0, 0), (1, 0)))


def _loads(memory: Memory) -> Features:
    """[2, places], against the load of a full trip: a stop's own, and what its usual trip would carry today."""
    trip_loads = np.bincount(memory.visits.trips, memory.visits.loads)
    full = np.quantile(trip_loads[trip_loads > 0], 0.9) if trip_loads.any() else np.inf
    loads = np.minimum(memory.today.loads / full, 2)
    customers = memory.customers
    weights = customers.is_seen * memory.views[:, [RECENT, ALIKE]].sum(axis=1)
    of_trips = (customers.trip_sums(loads) * weights).sum(axis=1) / (weights.sum(axis=1) + 1e-9)
    return np.array([2 * loads, np.minimum(of_trips[customers.groups], 2)], dtype=np.float32)


def _of_site(memory: Memory, by_customer: Features) -> list[float]:
    """In each view, how settled the known stops' successors are. That tells the network which views to trust."""
    evidence = by_customer[6, :, :, 0]
    settled = (by_customer[4].max(axis=2) ** 2 * evidence).sum(axis=1) / (evidence.sum(axis=1) + 1e-6)
    visits = memory.visits
    trip_length = len(visits.trips) / np.count_nonzero(np.diff(visits.trips, prepend=0))
    return [*(2 * settled - 1), evidence[LONG].mean(), np.log(trip_length) / 2 - 1, np.log(memory.today.size) / 2 - 2]


def _of_map(memory: Memory, origins: Ints, places: Ints) -> list[Features]:
    """Lengths, against the usual gap and against each end's own. All 0 where a place has no coordinates."""
    today = memory.today
    points = today.points
    legs = points[places] - points[origins]
    lengths = np.abs(legs).astype(np.float32)
    log_lengths = np.log(lengths + 0.02)
    gaps = np.abs(points[today.nearest] - points[:, None]).astype(np.float32)
    gaps[today.nearest == 0] = np.inf
    log_rooms = np.log(np.minimum(gaps[:, 3], 100) + 0.02)
    from_depot = np.abs(points - points[0]).astype(np.float32)
    remoteness = np.argsort(np.argsort(from_depot)) / today.size
    flows = _flows(memory)
    values = [
        np.isfinite(lengths),
        log_lengths / 2,
        (log_lengths - log_rooms[origins]) / 2,
        (log_lengths - log_rooms[places]) / 2,
        np.log1p((gaps[origins] < lengths[..., None]).sum(axis=-1)) / 2,
        np.log1p((gaps[places] < lengths[..., None]).sum(axis=-1)) / 2,
        (from_depot[places] - from_depot[origins]) / (lengths + 1e-6),
        np.broadcast_to(remoteness[origins], places.shape),
        np.multiply(flows[origins] + flows[places], _headings(legs).conj()).real,
    ]
    return list(np.where(np.isfinite(lengths), np.nan_to_num(np.array(values, dtype=np.float32)), 0))


def _flows(memory: Memory) -> Points:
    """For each place, the mean heading of the earlier legs from its small square. One-way streets show in it."""
    level = memory.squares[0]
    legs = np.diff(memory.visit_points, append=np.nan)[level.recurring]
    goes_on = np.diff(memory.visits.trips, append=0)[level.recurring] == 0
    headings = _headings(legs) * goes_on
    sums = np.zeros(len(level.first_stops), dtype=complex)
    np.add.at(sums, level.visited_groups, headings)
    return np.asarray(sums / (np.bincount(level.visited_groups, minlength=len(sums)) + 2), dtype=complex)[level.groups]


def _headings(legs: Points) -> Points:
    known = np.where(np.isfinite(legs), legs, 0)
    return np.asarray(known / (np.abs(known) + 1e-6))


def _of_windows(today: Today, origins: Ints, places: Ints) -> list[Features]:
    """By how much the other stop's window is the later one, and the earlier one."""
    opens, closes = np.minimum(today.windows / _HOUR, 1e6).astype(np.float32).T
    hours = [opens[places] - closes[origins], opens[origins] - closes[places]]
    return [(1 + np.tanh(gap / 2)) * (places > 0) for gap in hours]
