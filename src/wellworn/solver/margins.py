"""Plans a day whose windows close early, so that its stops are reached in time although the site's times vary.

The margins only lead the search. They never cost an order, and the plan's times are those of the day without them.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from wellworn.errors import InputError
from wellworn.problem.fleet import Span
from wellworn.problem.geometry import Floats
from wellworn.problem.instance import Instance
from wellworn.search.search import Itinerary, Search
from wellworn.sites.times.timing import Variation
from wellworn.solver.planning import Planned

_MARGIN_SHARES = (0.2, 0.9)
_SHARE_A_NARROWNESS = 8
"""`on_time` is a share of all stops, and most are reached long before their windows close. So the others need only a
part of the margin that would give each of them that chance: a larger part where windows are few deviations wide."""

_SPARE_TIME_SHARE = 0.3
"""Of a `time_limit`, kept back in case the day must be planned again without margins."""

_ROUNDING = 1e-3

Plan = Callable[[Search, float], Planned]
"""Plans a day, within limits that count from a `time.monotonic()`."""


def plan_with_margins(search: Search, variation: Variation | None, plan: Plan, since: float) -> tuple[Search, Planned]:
    """The day with the margins that could be kept, and its plan."""
    instance = search.instance
    margins = _wanted_margins(search, variation)
    if not margins.any():
        return search, plan(search, since)
    time_limit = instance.options.time_limit
    spare_seconds = 0 if time_limit is None else _SPARE_TIME_SHARE * max(0, since + time_limit - time.monotonic())
    cautious = _attempt(search, margins, plan, since - spare_seconds)
    if cautious and not _left_out(search, cautious[1]):
        return cautious
    bold = plan(search, since)

    def serves_as_many(attempt: tuple[Search, Planned]) -> bool:
        return _left_out(search, attempt[1]) <= _left_out(search, bold)

    if cautious and serves_as_many(cautious):
        return cautious
    if time_limit is None and (halved := _attempt(search, margins / 2, plan, since)) and serves_as_many(halved):
        return halved
    return search.of(_with_margins(instance, _within(margins, search, bold.routes))), bold


def _attempt(search: Search, margins: Floats, plan: Plan, since: float) -> tuple[Search, Planned] | None:
    """None if the margins break what the request asks to keep."""
    cautious = search.of(_with_margins(search.instance, margins))
    try:
        return cautious, plan(cautious, since)
    except InputError:
        return None


def _left_out(search: Search, planned: Planned) -> list[int]:
    """The priorities of the stops that some plan might serve and this one does not, the highest first."""
    is_left_out = search.prospects.is_hopeful[: search.instance.size + 1].copy()
    is_left_out[[0, *(stop for route in planned.routes for stop in route.stops)]] = False
    return sorted(search.instance.priorities[np.flatnonzero(is_left_out)].tolist(), reverse=True)


def _wanted_margins(search: Search, variation: Variation | None) -> Floats:
    """The seconds for each place. A stop has no more than it could have if it came first, or on its kept route."""
    instance = search.instance
    margins = np.zeros(len(instance.windows))
    if variation is None or not instance.has_windows:
        return margins
    stops = instance.stops[np.isfinite(instance.windows[instance.stops, 1])]
    sd = variation.widening.late * variation.usual_sd
    if len(stops) == 0 or sd == 0:
        return margins
    narrowness = sd / np.maximum(np.ptp(instance.windows[stops], axis=1), _SHARE_A_NARROWNESS * sd)
    share = np.clip(_SHARE_A_NARROWNESS * narrowness.mean(), *_MARGIN_SHARES)
    margin = share * ndtri(instance.options.on_time) * sd
    margins[stops] = np.clip(instance.windows[stops, 1] - _earliest_arrivals(instance)[stops] - _ROUNDING, 0, margin)
    margins[[*instance.deadlines, *(vehicle.outset or 0 for vehicle in instance.vehicles)]] = 0
    type_of = search.data.fleet.type_of
    kept = [Itinerary(type_of[hint.vehicle or 0], hint.stops, hint.reloads) for hint in instance.hints if hint.is_kept]
    return _within(margins, search, kept)


def _earliest_arrivals(instance: Instance) -> Floats:
    """At each place, on the slowest roads of the day."""
    places = np.arange(len(instance.windows))
    slowest = max([1, *(factor for _, factor in instance.traffic)])
    releases = np.zeros(len(places))
    releases[list(instance.releases)] = list(instance.releases.values())
    outsets = {
        (vehicle.outset or vehicle.start or 0, max(vehicle.shift[0], instance.now or 0), vehicle.speed_factor)
        for vehicle in instance.vehicles
    }
    earliest = np.full(len(places), np.inf)
    for place, leaves, speed_factor in outsets:
        _, seconds = instance.legs(place, places)
        earliest = np.minimum(earliest, np.maximum(leaves, releases) + seconds * slowest / speed_factor)
    return earliest


def _within(margins: Floats, search: Search, routes: Sequence[Itinerary]) -> Floats:
    """The margins, cut down to what these routes leave as they are."""
    instance = search.instance
    allowed = margins.copy()
    prices = [search.data.fleet.types[route.kind].prices for route in routes]
    for route, evaluation in zip(routes, search.evaluate(routes, prices) if routes else (), strict=True):
        schedule = evaluation.schedule
        for stop, begins, wait in zip(route.stops, schedule.service_starts, schedule.waits, strict=True):
            begins += search.data.origin
            _, closes = window_at(instance, stop, begins)
            allowed[stop] = np.clip(closes - (begins - wait) - _ROUNDING, 0, margins[stop])
    return allowed


def window_at(instance: Instance, stop: int, begins: float) -> Span:
    """The stop's window in which service begins then, or its last."""
    windows = instance.windows_of(stop)
    return next((window for window in windows if begins <= window[1] + _ROUNDING), windows[-1])


def _with_margins(instance: Instance, margins: Floats) -> Instance:
    """A window that is shorter than its margin moves ahead, and its service grows by as much: the vehicle waits."""
    opens, closes = instance.windows.T
    ahead = np.clip(opens - (closes - margins), 0, opens)
    ahead[[*instance.late_costs, *instance.several_windows]] = 0
    windows = np.column_stack([opens - ahead, np.maximum(closes - margins, opens - ahead)])
    several_windows = {
        stop: tuple((opening, max(opening, closing - margins[stop])) for opening, closing in spans)
        for stop, spans in instance.several_windows.items()
    }
    for stop, spans in several_windows.items():
        windows[stop, 1] = spans[-1][1]
    return replace(instance, windows=windows, services=instance.services + ahead, several_windows=several_windows)
