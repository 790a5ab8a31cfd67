"""How long a site's drives take: by their length, their hour, their area and their two ends."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import linalg, sparse

from wellworn.problem.geometry import Floats, Ints
from wellworn.sites.driven import joint_keys
from wellworn.sites.recorded_times import DAY, PLAUSIBLE_RATIOS
from wellworn.sites.times.effects import Effects, Group, fit, interpolation, rows_of, smooth_covariance
from wellworn.sites.times.logbook import Logbook, before
from wellworn.sites.times.spread import Spans
from wellworn.sites.times.terms import FEWEST_OBSERVATIONS, Grid, Level, log_of, passing_groups

Ruler = Literal["road", "beeline"]
"""What a drive's time is told from: its seconds in a matrix, or its length in a straight line."""

SLOT_SECONDS = 1800
_SLOTS = DAY // SLOT_SECONDS
_LENGTH_KNOTS = log_of(np.array([10.0, 40, 100, 240, 600, 1500, 3600, 10_800]))
_NOISE_CLASS_BOUNDS = [60, 180, 480, 1200]
_SAMPLED_SHARES = np.array([1, 3, 5]) / 6
"""A drive's hour is read at these shares of its way."""
_SATURDAY = 5
_PLACE_GROUPS = {"leg": 0.05, "to": 0.04, "from square": 0.04, "to square": 0.04}


class Ends(NamedTuple):
    """The customers' keys and the coordinates of some places."""

    customers: Ints
    coordinates: Floats


@dataclass(frozen=True, eq=False)
class Drives:
    """A drive's *base* is its seconds by the ruler: those of the matrix, or its beeline at the site's usual speed."""

    ruler: Ruler
    speed: float
    grid: Grid
    effects: Effects
    level: Level
    slot_counts: Floats
    """How many drives were seen in each half hour."""
    usual_seconds: float
    slowness: float
    """Of all drives together, over their bases."""

    @classmethod
    def of(cls, book: Logbook, ruler: Ruler) -> "Drives | None":
        """None if too few were recorded."""
        lengths = lengths_by(ruler, book)
        rows = (lengths > 0) & (book.drives > 0)
        if rows.sum() < FEWEST_OBSERVATIONS:
            return None
        speed = 1 if ruler == "road" else float(np.median(lengths[rows] / book.drives[rows]))
        shortest, longest = np.log(PLAUSIBLE_RATIOS)
        ratios = log_of(book.drives) - log_of(lengths / speed)
        rows &= (ratios > shortest) & (ratios < longest)
        if rows.sum() < FEWEST_OBSERVATIONS:
            return None
        bases = lengths[rows] / speed
        grid = Grid.over(book.coordinates)
        hours = _hours(book.set_off[rows], bases)
        weekend_hours = hours.multiply(book.weekdays[rows, None] >= _SATURDAY)
        curves = sparse.hstack([interpolation(log_of(bases), _LENGTH_KNOTS), hours, weekend_hours], format="csr")
        places = _place_keys(grid, *_ends_in(book))
        groups = {name: Group(places[name][rows], sd) for name, sd in _PLACE_GROUPS.items()}
        groups |= {"weekday": Group(book.weekdays[rows], 0.03)} | passing_groups(book, rows)
        effects = fit(ratios[rows], book.recency[rows], curves, _COVARIANCE, groups, _noise_classes(bases))
        weights = effects.trust * book.recency[rows]
        slowness = float(weights @ book.drives[rows] / (weights @ bases))
        usual_seconds = float(np.median(book.drives[rows]))
        return cls(ruler, speed, grid, effects, Level.of(effects), hours.T @ effects.trust, usual_seconds, slowness)

    def seconds(self, bases: Floats, origins: Ends, destinations: Ends) -> Floats:
        """What drives take at the site's average hour. The three arguments broadcast."""
        logarithms = log_of(bases)
        logarithms += np.interp(logarithms, _LENGTH_KNOTS, self.effects.coefficients[: len(_LENGTH_KNOTS)])
        for name, keys in _place_keys(self.grid, origins, destinations).items():
            logarithms += self.effects.means[name][keys]
        expected = self.level.expected(logarithms + self._average_hour(), self._variances(bases))
        return np.where(bases == 0, 0, expected)

    def pace(self, weekday: int | None) -> Floats:
        """For each half hour, how many times as long a drive takes as at the average hour. None is any workday.

        An hour in which nothing was driven is not taken to be quicker, or plans would move there.
        """
        workday, weekend = self._hour_curves()
        logarithms = workday - self._average_hour()
        if weekday is not None:
            logarithms += (weekday >= _SATURDAY) * weekend + self.effects.means["weekday"][np.array(weekday)]
        is_unseen = np.convolve(self.slot_counts, np.ones(3), mode="same") < 1
        return np.asarray(np.exp(np.where(is_unseen, np.maximum(logarithms, 0), logarithms)))

    def spans(self, seconds: Floats) -> Spans:
        """How drives vary that are expected to take so long."""
        return self.level.spans(seconds, self._variances(seconds))

    def foretell(self, book: Logbook) -> Floats:
        """The seconds of each of the logbook's drives, at the hour at which it was driven."""
        bases = lengths_by(self.ruler, book) / self.speed
        known = np.flatnonzero(np.isfinite(book.set_off))
        set_off = book.set_off[known[(np.searchsorted(known, np.arange(len(book)), side="right") - 1).clip(min=0)]]
        paces = np.array([self.pace(weekday) for weekday in range(7)])
        factors = paces[book.weekdays[:, None], _slots(set_off, np.nan_to_num(bases))].mean(axis=1)
        return np.asarray(factors * self.at_average_hour(book))

    def at_average_hour(self, book: Logbook) -> Floats:
        return self.seconds(lengths_by(self.ruler, book) / self.speed, *_ends_in(book))

    def _hour_curves(self) -> Floats:
        return self.effects.coefficients[len(_LENGTH_KNOTS) :].reshape(2, _SLOTS)

    def _average_hour(self) -> float:
        return float(self._hour_curves()[0] @ self.slot_counts / self.slot_counts.sum())

    def _variances(self, seconds: Floats) -> Floats:
        by_class = self.effects.noise[np.arange(len(_NOISE_CLASS_BOUNDS) + 1)]
        of_ends = sum(float(self.effects.variances[name].values.mean()) for name in _PLACE_GROUPS)
        return np.asarray(by_class[_noise_classes(seconds)] + of_ends)


def lengths_by(ruler: Ruler, book: Logbook) -> Floats:
    return np.where(book.is_by_road, book.seconds, np.nan) if ruler == "road" else book.beelines


def _ends_in(book: Logbook) -> tuple[Ends, Ends]:
    return Ends(before(book.customers), before(book.coordinates)), Ends(book.customers, book.coordinates)


def _place_keys(grid: Grid, origins: Ends, destinations: Ends) -> dict[str, Ints]:
    return {
        "leg": joint_keys(origins.customers, destinations.customers),
        "to": destinations.customers,
        "from square": grid.squares(origins.coordinates),
        "to square": grid.squares(destinations.coordinates),
    }


def _noise_classes(seconds: Floats) -> Ints:
    return np.asarray(np.searchsorted(_NOISE_CLASS_BOUNDS, seconds))


def _slots(set_off: Floats, seconds: Floats) -> Ints:
    moments = set_off[:, None] + seconds[:, None] * _SAMPLED_SHARES
    return np.asarray(moments % DAY // SLOT_SECONDS, dtype=np.int64)


def _hours(set_off: Floats, seconds: Floats) -> sparse.csr_array:
    slots = _slots(set_off, seconds)
    return rows_of(slots, np.full(slots.shape, 1 / len(_SAMPLED_SHARES)), _SLOTS)


def _prior_covariance() -> Floats:
    """Of the curve by length, which also holds the site's level, of that by hour, and of what a weekend adds to it.

    A weekend is expected to have half of the workdays' rush.
    """
    by_length = 1 + smooth_covariance(_LENGTH_KNOTS[:, None] - _LENGTH_KNOTS, sd=0.2, length=1.5)
    steps = np.abs(np.arange(_SLOTS)[:, None] - np.arange(_SLOTS))
    hours_apart = np.minimum(steps, _SLOTS - steps) * SLOT_SECONDS / 3600
    workday = smooth_covariance(hours_apart, sd=0.15, length=0.9) + smooth_covariance(hours_apart, sd=0.08, length=4)
    weekend = workday / 4 + smooth_covariance(hours_apart, sd=0.1, length=1)
    by_hour = np.block([[workday, -workday / 2], [-workday / 2, weekend]])
    return np.asarray(linalg.block_diag(by_length, by_hour))


_COVARIANCE = _prior_covariance()
