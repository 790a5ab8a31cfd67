"""Whether a site's latest driven days still follow the habits of its earlier ones.

A date is a set of things: its customers, its legs, and so on. Two spans of dates differ if their dates have less in
common with those of the other span than with those of their own.
"""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np
from scipy import sparse

from wellworn.drift.verdict import Finding
from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Bools
from wellworn.sites.driven import NOBODY, DrivenDay, joint_keys
from wellworn.sites.history import History
from wellworn.sites.nearness import Outline

RECENT_DATES = 10
EARLIER_DATES = 20
_BACKGROUND_DATES = 60
_LEAST_CHANGE = 0.15
_TIMES_THE_TURNOVER = 2
"""Any site changes a little all the time. A loss of likeness must exceed so many times its usual one by the above."""
_LEVEL = 0.001
"""Strict, because a site is looked at again with each day."""
_SHUFFLES = 4000
_LEAST_LIKENESS = 0.02
"""Things that recur less than this, such as a parcel service's customers, are no habit."""


def _customers(day: DrivenDay) -> Ints:
    return Outline.of_driven(day).customers


def _legs(day: DrivenDay) -> Ints:
    return _steps(day, day.customer_keys)


def _zone_order(day: DrivenDay) -> Ints:
    return _steps(day, day.zone_keys)


def _drivers(day: DrivenDay) -> Ints:
    outline = Outline.of_driven(day)
    is_named = outline.drivers != NOBODY
    return joint_keys(outline.customers[is_named], outline.drivers[is_named])


def _steps(day: DrivenDay, keys: Ints) -> Ints:
    along = keys[np.concatenate([route.path for route in day.routes])]
    changes = np.flatnonzero(along[:-1] != along[1:])
    return joint_keys(along[changes], along[changes + 1])


_THINGS: dict[str, Callable[[DrivenDay], Ints]] = {
    "customers": _customers,
    "legs": _legs,
    "steps from zone to zone": _zone_order,
    "customers' drivers": _drivers,
}


@dataclass(frozen=True)
class _Change:
    things: str
    loss: float
    """The share by which the two spans have less in common than the dates of one have."""
    turnover: float
    """The usual such share between two spans that follow each other."""
    p_value: float

    @property
    def is_marked(self) -> bool:
        return self.loss >= _LEAST_CHANGE + _TIMES_THE_TURNOVER * self.turnover and self.p_value < _LEVEL


def assess_habits(history: History, learned_until: datetime.date | None = None) -> Finding:
    """Holds the latest dates against those up to `learned_until`, so that a slow change adds up until it shows.

    By default they are held against the dates just before them.
    """
    dates = [list(days) for _, days in groupby(history.days, key=attrgetter("date"))]
    background = dates[:-RECENT_DATES]
    compared = EARLIER_DATES
    learned = [days for days in dates if learned_until is not None and days[0].date <= learned_until]
    if len(learned) >= RECENT_DATES:
        if len(dates) - len(learned) < RECENT_DATES:
            return Finding("known", f"Fewer than {RECENT_DATES} dates have been driven since the site was learned.")
        background = learned
        compared = RECENT_DATES
    if len(background) < RECENT_DATES:
        return Finding("insufficient", f"New habits show after {2 * RECENT_DATES} dates; there are {len(dates)}.")
    earlier = background[-compared:]
    changes = list(_changes(background[-_BACKGROUND_DATES:] + dates[-RECENT_DATES:], len(earlier)))
    marked = [change for change in changes if change.is_marked]
    p_value = min((change.p_value for change in marked or changes), default=1)
    span = f"those from {earlier[0][0].date} to {earlier[-1][0].date}"
    if not marked:
        return Finding("known", f"The last {RECENT_DATES} dates are driven much like {span}.", p_value=p_value)
    losses = ", ".join(f"{change.loss:.0%} fewer {change.things}" for change in marked)
    summary = f"New habits. With {span}, the last {RECENT_DATES} dates have in common {losses} than is usual."
    return Finding("new", summary, p_value=p_value)


def _changes(dates: Sequence[list[DrivenDay]], earlier: int) -> Iterator[_Change]:
    """Between the recent dates and so many before them."""
    weekdays = np.array([days[0].date.weekday() for days in dates])
    compared = slice(-earlier - RECENT_DATES, None)
    is_recent = np.arange(earlier + RECENT_DATES) >= earlier
    shuffled = np.random.default_rng(0).permuted(np.tile(is_recent, (_SHUFFLES, 1)), axis=1)
    splits = np.vstack([is_recent, shuffled])
    for name, things_of in _THINGS.items():
        likeness = _likeness([np.unique(np.concatenate([things_of(day) for day in days])) for days in dates])
        if likeness[compared, compared].mean() >= _LEAST_LIKENESS:
            losses = _losses(likeness[compared, compared], weekdays[compared], splits)
            turnover = _turnover(likeness, weekdays[:-RECENT_DATES])
            yield _Change(name, float(losses[0]), turnover, p_value=float(np.mean(losses >= losses[0])))


def _turnover(likeness: Floats, weekdays: Ints) -> float:
    """Among the dates whose weekdays these are. The loss between shorter spans counts for more."""
    length = min(RECENT_DATES, len(weekdays) // 2)
    is_later = np.arange(2 * length)[None] >= length
    spans = [slice(first, first + 2 * length) for first in range(len(weekdays) - 2 * length + 1)]
    losses = [_losses(likeness[span, span], weekdays[span], is_later) for span in spans]
    return max(0, float(np.median(losses))) * RECENT_DATES / length


def _likeness(sets: Sequence[Ints]) -> Floats:
    """[dates, dates] of the share of things that two have in common, with a zero diagonal."""
    sizes = np.array([len(things) for things in sets])
    distinct, columns = np.unique(np.concatenate(sets), return_inverse=True)
    rows = np.repeat(np.arange(len(sets)), sizes)
    has = sparse.csr_array((sizes[rows] ** -0.5, (rows, columns)), shape=(len(sets), len(distinct)))
    likeness: Floats = (has @ has.T).toarray()
    np.fill_diagonal(likeness, 0)
    return likeness


def _losses(likeness: Floats, weekdays: Ints, splits: Bools) -> Floats:
    """For each way to split the dates in two. Dates of one weekday are more alike, and that is no change."""
    is_pair = ~np.eye(len(weekdays), dtype=bool)
    is_same_weekday = weekdays[:, None] == weekdays
    usual = np.zeros_like(likeness)
    for kind in is_pair & is_same_weekday, ~is_same_weekday:
        usual[kind] = likeness[kind].sum() / max(1, kind.sum())

    def over_usual(ones: Bools, others: Bools) -> Floats:
        found, expected = (np.sum((ones @ table) * others, axis=1) for table in (likeness, usual))
        return np.asarray(found / np.maximum(expected, 1e-9))

    within = (over_usual(splits, splits) + over_usual(~splits, ~splits)) / 2
    return 1 - over_usual(splits, ~splits) / np.maximum(within, 1e-9)
