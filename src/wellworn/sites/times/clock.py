"""A site's learned times, and how well they would have foretold its latest days."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtri

from wellworn.problem.geometry import Floats
from wellworn.problem.instance import Bools
from wellworn.sites.history import History
from wellworn.sites.times.drives import Drives, Ruler, lengths_by
from wellworn.sites.times.logbook import Logbook, before
from wellworn.sites.times.spread import Arrivals, Spans, arrivals_after
from wellworn.sites.times.visits import Calls, Visits

Source = Literal["learned", "given"]

RANGE_SHARE = 0.9
"""The share of arrivals that their ranges are to hold."""
RANGE_SDS = float(ndtri((1 + RANGE_SHARE) / 2))

_TRIAL_SHARE = 1 / 3
_MOST_TRIAL_DATES = 10
_WORST_ERROR_QUANTILE = 0.9
_PRIOR_ROUTES = 8
"""The usual widening counts as much as so many routes."""
_ROUTES_A_DATE = 5
"""More count no further, because they share their weather."""
_WIDENINGS = (0.5, 3)
_PAUSE_SECONDS = 900


class Widening(NamedTuple):
    """By how much the models' standard deviations must grow, on each side, for ranges to hold their share."""

    early: float
    late: float


_USUAL_WIDENING = Widening(early=1.05, late=1.3)
"""A route is held up more often than it is sped up."""


@dataclass(frozen=True, eq=False)
class Models:
    """Either is None where too few times were recorded, and the given ones then stand."""

    drives: Drives | None
    visits: Visits | None

    @classmethod
    def of(cls, book: Logbook, ruler: Ruler) -> "Models":
        return cls(Drives.of(book, ruler), Visits.of(book))


@dataclass(frozen=True, eq=False)
class Trial:
    """The latest routes, as they were recorded and as the earlier ones alone foretell them."""

    book: Logbook
    drives: Spans
    visits: Spans

    @classmethod
    def of(cls, whole: Logbook, ruler: Ruler) -> "Trial | None":
        """None where there is only one route."""
        is_held_out = _held_out(whole)
        if is_held_out.all() or not np.isfinite(whole.set_off[is_held_out]).any():
            return None
        models = Models.of(whole.take(~is_held_out), ruler)
        book = whole.take(is_held_out)
        drives = models.drives.spans(models.drives.foretell(book)) if models.drives else Spans.certain(book.seconds)
        calls = Calls.of(book)
        visits = (
            models.visits.spans(models.visits.seconds(calls), calls) if models.visits else Spans.certain(book.services)
        )
        return cls(book, drives, visits)

    @cached_property
    def learned(self) -> Arrivals:
        return self._replay(self.drives, self.visits)

    @cached_property
    def given(self) -> Arrivals:
        return self._replay(Spans.certain(self.book.seconds), Spans.certain(self.book.services))

    def errors(self, foretold: Arrivals) -> Floats:
        """By how much each stop was reached later than foretold, or NaN.

        A delay lasts, and a wrong tap does not. So each error is the median of its own and its neighbours'.
        """
        book = self.book
        errors = np.where(book.is_stop, book.arrivals - foretold.means, np.nan)
        rows = np.flatnonzero(np.isfinite(errors))
        known = errors[rows]
        routes = book.routes[rows]
        neighbours = [np.where(np.roll(routes, step) == routes, np.roll(known, step), known) for step in (-1, 1)]
        errors[rows] = np.median([known, *neighbours], axis=0)
        return errors

    @cached_property
    def usual_sd(self) -> float:
        """Of an arrival."""
        sds = self.learned.sds[self.book.is_stop & np.isfinite(self.learned.means)]
        return float(np.median(sds)) if len(sds) else 0

    def widening(self, *, plans_breaks: bool) -> Widening:
        """A break shows in the records as a long pause. Where plans have it already, what follows does not count."""
        book = self.book
        errors = self.errors(self.learned)
        counts = np.isfinite(errors) & (self.learned.sds > 0)
        if plans_breaks:
            pauses = np.cumsum(errors - before(errors) > _PAUSE_SECONDS)
            counts &= pauses == pauses[np.searchsorted(book.routes, book.routes)]
        if not counts.any():
            return _USUAL_WIDENING
        sides = np.where(errors[counts] < 0, *_USUAL_WIDENING)
        needed = np.quantile(np.abs(errors[counts]) / (sides * self.learned.sds[counts]), RANGE_SHARE) / RANGE_SDS
        routes = min(len(np.unique(book.routes[counts])), _ROUTES_A_DATE * len(np.unique(book.dates[counts])))
        factor = float(np.average([np.clip(needed, *_WIDENINGS), 1], weights=[routes, _PRIOR_ROUTES]))
        return Widening(factor * _USUAL_WIDENING.early, factor * _USUAL_WIDENING.late)

    def _replay(self, drives: Spans, visits: Spans) -> Arrivals:
        book = self.book
        with_setups = visits._replace(means=np.where(book.is_stop, visits.means + book.setups, np.nan))
        return arrivals_after(drives, with_setups, book.windows[:, 0], book.set_off)


@dataclass(frozen=True, eq=False)
class Clock:
    book: Logbook
    ruler: Ruler
    models: Models
    trial: Trial | None

    def knows_drives(self, given_speed: float = 1) -> bool:
        """Whether they were foretold better than by the ruler at this speed, as the request has them."""
        if self.models.drives is None or self.trial is None:
            return False
        book = self.trial.book
        return _is_nearer(self.trial.drives.means, lengths_by(self.ruler, book) / given_speed, book.drives)

    def knows_visits(self) -> bool:
        """Whether they were foretold better than by their stated `service`."""
        if self.models.visits is None or self.trial is None:
            return False
        return _is_nearer(self.trial.visits.means, self.trial.book.services, self.trial.book.visits)


def clock_of(history: History, *, is_by_road: bool) -> Clock | None:
    """For a request whose times come from a matrix, or from straight lines. None if no time was recorded."""
    book = history.derived(Logbook.of)
    if book is None:
        return None
    by_road, by_beeline = (np.isfinite(book.drives + lengths_by(ruler, book)).sum() for ruler in ("road", "beeline"))
    return history.derived(_by_road if is_by_road and 3 * by_road >= by_beeline else _by_beeline)


def _by_road(history: History) -> Clock:
    return _clock(history, "road")


def _by_beeline(history: History) -> Clock:
    return _clock(history, "beeline")


def _clock(history: History, ruler: Ruler) -> Clock:
    book = history.derived(Logbook.of)
    assert book is not None
    return Clock(book, ruler, Models.of(book, ruler), Trial.of(book, ruler))


def _held_out(book: Logbook) -> Bools:
    """The latest dates or, where there is only one, the last of its routes."""
    dates = book.ages.max() + 1
    if dates > 1:
        return np.asarray(book.ages < min(round(_TRIAL_SHARE * dates), _MOST_TRIAL_DATES))
    return np.asarray(book.routes > np.floor((1 - _TRIAL_SHARE) * book.routes.max()))


def _is_nearer(learned: Floats, given: Floats, recorded: Floats) -> bool:
    """By the sum of errors. Wrong records would decide that, so no error counts for more than a large one."""
    errors = np.abs(np.array([learned, given]) - recorded)
    errors = errors[:, np.isfinite(errors).all(axis=0)]
    if errors.size == 0:
        return False
    learned_error, given_error = np.minimum(errors, np.quantile(errors, _WORST_ERROR_QUANTILE)).sum(axis=1)
    return bool(learned_error < given_error)
