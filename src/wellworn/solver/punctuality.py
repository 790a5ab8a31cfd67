"""When a finished plan's vehicles are likely to arrive, and which of them had better leave early."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from scipy.special import ndtr

from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Instance, PlanWarning
from wellworn.problem.solution import Route
from wellworn.search.search import Search
from wellworn.sites.times.clock import RANGE_SDS
from wellworn.sites.times.spread import Arrivals, Spans, arrivals_after
from wellworn.sites.times.timing import Variation
from wellworn.solver.drivers import Assignment
from wellworn.solver.margins import window_at
from wellworn.solver.report import evaluate_routes

_HEAD_STARTS = (0, 0.3, 0.6, 1, 1.5, 2.2, 3.2)
"""In usual standard deviations of an arrival."""

_PRICES = 1.5 ** np.arange(10)
"""What may be paid in waiting to spare one stop from being late, in the same unit."""

_AIM = 0.6
"""Of the share of late stops that `on_time` allows, since the chances are only estimates."""

_LEAST_SD = 1e-3


def early_departures(search: Search, assignments: list[Assignment], variation: Variation | None) -> list[float | None]:
    """For each route, when it had better leave, or None for its cheapest time.

    Routes leave earlier where a second of that spares the most lateness, until few enough stops are at risk.
    """
    instance = search.instance
    on_time = instance.options.on_time
    if variation is None or not variation.usual_sd or not assignments or not instance.has_windows or on_time == 0.5:
        return [None] * len(assignments)
    forecast = _Forecast(instance, variation)
    best = evaluate_routes(search, assignments)
    starts = np.array([route.start for route, _ in best])
    earliest = [instance.vehicles[each.vehicle].shift[0] for each in assignments]
    options = []
    risks = []
    durations = []
    for head_start in _HEAD_STARTS:
        earlier = np.maximum(starts - head_start * variation.usual_sd, earliest).tolist()
        departures = [time if time < start else None for time, start in zip(earlier, starts, strict=True)]
        evaluated = evaluate_routes(search, assignments, departures)
        is_barred = [bool(found.violations) and head_start > 0 for _, found in evaluated]
        options.append(departures)
        risks.append(forecast.late_stops(assignments, [route for route, _ in evaluated]))
        durations.append(np.where(is_barred, np.inf, [route.duration or 0 for route, _ in evaluated]))

    allowed = _AIM * (1 - on_time) * _stops_with_windows(instance, assignments)
    for price in _PRICES * variation.usual_sd:
        choices = np.argmin(np.array(durations) + price * np.array(risks), axis=0)
        if np.choose(choices, risks).sum() <= allowed:
            break
    return [options[choice][number] for number, choice in enumerate(choices)]


def with_arrival_ranges(
    instance: Instance, assignments: Sequence[Assignment], routes: list[Route], variation: Variation | None
) -> list[Route]:
    """`routes` are those of the assignments."""
    if variation is None or not routes:
        return routes
    means, sds = _Forecast(instance, variation).arrivals(assignments, routes)
    earliest = np.floor(means - RANGE_SDS * variation.widening.early * sds)
    latest = np.ceil(means + RANGE_SDS * variation.widening.late * sds)
    bounds = pairwise(accumulate((len(route.stops) for route in routes), initial=0))
    ranged = []
    for route, (first, end) in zip(routes, bounds, strict=True):
        leaves = max(route.start or 0, instance.now or 0)
        ranges = np.column_stack([earliest[first:end], latest[first:end]]).clip(min=leaves)
        ranged.append(replace(route, arrival_ranges=ranges.tolist()))
    return ranged


def lateness_warnings(
    instance: Instance, assignments: Sequence[Assignment], routes: list[Route], variation: Variation | None
) -> list[PlanWarning]:
    """Says so if the plan is expected to miss `on_time` by a stop or more."""
    if variation is None or not routes:
        return []
    late = _Forecast(instance, variation).late_stops(assignments, routes).sum()
    stops = _stops_with_windows(instance, assignments)
    if late < 1 + (1 - instance.options.on_time) * stops:
        return []
    message = f"about {late:.0f} of the {stops:,} stops with windows will be late, which is more than on_time allows"
    return [PlanWarning("likely_late", message)]


def _stops_with_windows(instance: Instance, assignments: Sequence[Assignment]) -> int:
    return sum(int(np.isfinite(instance.windows[list(each.route.stops), 1]).sum()) for each in assignments)


class _Forecast:
    """Its arrays have an entry for each stop of each route, in order."""

    def __init__(self, instance: Instance, variation: Variation) -> None:
        self._instance = instance
        self._variation = variation
        self._visits = variation.of_visits(instance)
        outsets = [vehicle.outset for vehicle in instance.vehicles if vehicle.outset]
        self._visits.own[outsets] = self._visits.shared[outsets] = 0  # Such a "visit" is the past.

    def late_stops(self, assignments: Sequence[Assignment], routes: list[Route]) -> Floats:
        """For each route, how many are to be expected."""
        means, sds = self.arrivals(assignments, routes)
        _, closes = self._windows(assignments, routes).T
        chances = ndtr((means - closes) / np.maximum(self._variation.widening.late * sds, _LEAST_SD))
        return np.add.reduceat(chances, _firsts(routes))

    def arrivals(self, assignments: Sequence[Assignment], routes: list[Route]) -> Arrivals:
        """Whatever lies between two stops takes its planned time. Only the drive and the visit vary."""
        stops = np.concatenate([each.route.stops for each in assignments])
        firsts = _firsts(routes)
        begins = np.concatenate([route.service_starts or [] for route in routes])
        arrivals = begins - np.concatenate([route.waits or [] for route in routes])
        visits = Spans(*(column[stops] for column in self._visits))
        set_off = np.roll(begins + visits.means, 1)
        set_off[firsts] = [route.start for route in routes]
        visits.means[firsts - 1] = np.nan
        drives = self._variation.of_drives(self._driving(assignments, arrivals))._replace(means=arrivals - set_off)
        opens = np.minimum(self._windows(assignments, routes)[:, 0], begins)
        return arrivals_after(drives, visits, opens, set_off)

    def _driving(self, assignments: Sequence[Assignment], arrivals: Floats) -> Floats:
        """The seconds on the road before each stop. With a reload, only those from the depot count."""
        instance = self._instance
        origins = []
        speed_factors = []
        for each in assignments:
            vehicle = instance.vehicles[each.vehicle]
            stops = each.route.stops
            before = [stops[0] if vehicle.start is None else vehicle.start, *stops[:-1]]
            origins += [vehicle.depot if k in each.route.reloads else place for k, place in enumerate(before)]
            speed_factors += [vehicle.speed_factor] * len(stops)
        _, seconds = instance.legs(origins, np.concatenate([each.route.stops for each in assignments]))
        moments, factors = np.transpose([(-np.inf, 1), *instance.traffic])
        paces = factors[np.searchsorted(moments, arrivals) - 1]
        return np.asarray(np.nan_to_num(seconds, posinf=0) * paces / speed_factors)

    def _windows(self, assignments: Sequence[Assignment], routes: list[Route]) -> Floats:
        """Those in which the services are to begin."""
        stops = np.concatenate([each.route.stops for each in assignments])
        windows: Floats = self._instance.windows[stops]
        if self._instance.several_windows:
            begins = [time for route in routes for time in route.service_starts or ()]
            windows[:] = [window_at(self._instance, *visit) for visit in zip(stops.tolist(), begins, strict=True)]
        return windows


def _firsts(routes: list[Route]) -> Ints:
    return np.cumsum([0, *(len(route.stops) for route in routes[:-1])])
