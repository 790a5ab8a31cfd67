"""A site's latest recorded times as one table, with a row for each entry of each route's path."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Bools
from wellworn.sites.driven import DrivenDay
from wellworn.sites.history import History

_MOST_STOPS = 30_000
_HALF_LIFE_DATES = 20
_MOSTLY_MISSING = 0.75
_FEWEST_SPANS = 10


@dataclass(frozen=True, eq=False)
class Logbook:
    """The oldest row comes first. What is said of a drive is of the one that leads to the row's place."""

    dates: Ints
    """As ordinals."""
    routes: Ints
    is_stop: Bools
    customers: Ints
    zones: Ints
    coordinates: Floats
    is_on_globe: Bools
    loads: Floats
    services: Floats
    setups: Floats
    """Only where the vehicle has moved."""
    windows: Floats
    arrivals: Floats
    departures: Floats
    seconds: Floats
    """By the request's own times."""
    is_by_road: Bools
    """Whether those come from a matrix, and not from straight lines."""
    beelines: Floats
    """Shorter for a vehicle with a higher `speed_factor`, where that is known."""

    @classmethod
    def of(cls, history: History) -> "Logbook | None":
        """None if no time was recorded."""
        days = _latest_timed(history.days)
        if not days:
            return None
        pages = [_page(day) for day in days]
        joined = {field.name: np.concatenate([page[field.name] for page in pages]) for field in fields(cls)}
        begins_route = joined["routes"]
        return _completed(cls(**joined | {"routes": np.cumsum(begins_route)}))

    def __len__(self) -> int:
        return len(self.dates)

    def take(self, rows: Bools) -> "Logbook":
        """`rows` must hold whole routes."""
        return Logbook(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    @cached_property
    def ages(self) -> Ints:
        """How many later dates there are. Counting dates, and not days, lets a site's memory outlast its holidays."""
        _, ranks = np.unique(self.dates, return_inverse=True)
        return np.asarray(ranks.max() - ranks)

    @cached_property
    def recency(self) -> Floats:
        return np.asarray(0.5 ** (self.ages / _HALF_LIFE_DATES))

    @cached_property
    def weekdays(self) -> Ints:
        """Monday is 0."""
        return (self.dates - 1) % 7

    @cached_property
    def set_off(self) -> Floats:
        """When each drive began."""
        return np.where(self.routes == before(self.routes), before(self.departures), np.nan)

    @cached_property
    def drives(self) -> Floats:
        return self.arrivals - self.set_off

    @cached_property
    def begins(self) -> Floats:
        """When each visit began. A driver who left before the window had opened did not wait for it."""
        opens = self.windows[:, 0]
        return np.where(self.departures < opens, self.arrivals, np.maximum(self.arrivals, opens))

    @cached_property
    def visits(self) -> Floats:
        """Seconds of service, without waiting and setup."""
        return np.where(self.is_stop, np.maximum(self.departures - self.begins - self.setups, 0), np.nan)


def before(column: NDArray[Any]) -> NDArray[Any]:
    """Each row's predecessor."""
    return np.roll(column, 1, axis=0)


def _latest_timed(days: Sequence[DrivenDay]) -> list[DrivenDay]:
    """Days whose coordinates are of another kind than the latest's have lengths in other units."""
    chosen: list[DrivenDay] = []
    stops = 0
    for day in reversed(days):
        if stops >= _MOST_STOPS:
            break
        if day.has_times and (not chosen or day.is_on_globe == chosen[0].is_on_globe):
            chosen.append(day)
            stops += day.size
    return chosen[::-1]


def _page(day: DrivenDay) -> dict[str, NDArray[Any]]:
    """The day's rows. In place of its number, `routes` says whether a route begins."""

    def along_routes(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(route, name) for route in day.routes])

    path = along_routes("path")
    seconds = along_routes("seconds")
    distances = along_routes("distances")
    beelines = along_routes("beelines")
    is_straight = day.speed is not None and bool(np.nansum(distances) <= 1.02 * np.nansum(beelines))
    return {
        "dates": np.full(len(path), day.date.toordinal()),
        "routes": np.concatenate([np.arange(len(route.path)) == 0 for route in day.routes]),
        "is_stop": path > 0,
        "customers": day.customer_keys[path],
        "zones": day.zone_keys[path],
        "coordinates": day.coordinates[path],
        "is_on_globe": np.full(len(path), day.is_on_globe),
        "loads": day.loads[path],
        "services": day.services[path],
        "setups": np.where(distances == 0, 0, day.setups[path]),
        "windows": day.windows[path],
        "arrivals": along_routes("arrivals"),
        "departures": along_routes("departures"),
        "seconds": seconds,
        "is_by_road": np.full(len(path), not is_straight),
        "beelines": seconds * day.speed if is_straight and day.speed else beelines,
    }


def _completed(book: Logbook) -> Logbook:
    """Many devices record one time for a stop. The span between two is then split into a drive and a visit."""
    has_arrival = np.isfinite(book.arrivals[book.is_stop])
    has_departure = np.isfinite(book.departures[book.is_stop])
    if np.sum(has_arrival & ~has_departure) > _MOSTLY_MISSING * has_arrival.sum() > 0:
        spans = np.where(before(book.is_stop), book.arrivals - before(book.begins), np.nan)
        drives = np.where(np.isfinite(spans), _drives_in(spans, book, before(book.services)), np.nan)
        left = np.roll(book.arrivals - drives, -1)
        return replace(book, departures=np.where(np.isnan(book.departures), left, book.departures))
    if np.sum(has_departure & ~has_arrival) > _MOSTLY_MISSING * has_departure.sum() > 0:
        has_no_wait = book.is_stop & (book.set_off >= book.windows[:, 0])
        spans = np.where(has_no_wait, book.departures - book.set_off, np.nan)
        arrived = book.set_off + _drives_in(spans, book, book.services)
        return replace(book, arrivals=np.where(np.isnan(book.arrivals), arrived, book.arrivals))
    return book


def _drives_in(spans: Floats, book: Logbook, services: Floats) -> Floats:
    """The drive's part of each span. The long legs tell the pace, and the short ones how long a visit takes."""
    has_seconds = np.isfinite(book.seconds).sum() >= np.isfinite(book.beelines).sum() / 2
    lengths = book.seconds if has_seconds else book.beelines
    is_known = np.isfinite(spans) & np.isfinite(lengths)
    if is_known.sum() < _FEWEST_SPANS:
        return np.full(len(spans), np.nan)
    causes = np.column_stack([lengths, services if np.median(services[is_known]) else np.ones_like(spans)])
    drives, visits = (causes * np.maximum(_least_deviations(causes[is_known], spans[is_known]), 0)).T
    drives_share = drives**2 / (drives**2 + (2 * visits) ** 2 + 1)  # Visits vary about twice as much.
    with_their_share = np.clip(drives + drives_share * (spans - drives - visits), 0, spans)
    return np.asarray(np.where(is_known, with_their_share, drives))


def _least_deviations(causes: Floats, seconds: Floats) -> Floats:
    """The coefficients with the least sum of absolute errors, by reweighted least squares."""
    weights = np.ones(len(seconds))
    for _ in range(20):
        coefficients = np.linalg.lstsq(causes * weights[:, None], seconds * weights)[0]
        weights = np.maximum(np.abs(seconds - causes @ coefficients), 1) ** -0.5
    return np.asarray(coefficients, dtype=np.float64)
