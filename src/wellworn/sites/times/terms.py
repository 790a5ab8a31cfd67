"""What the models of drives and of visits have in common."""

from dataclasses import dataclass

import numpy as np

from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Bools
from wellworn.sites.driven import joint_keys
from wellworn.sites.times.effects import Effects, Group
from wellworn.sites.times.logbook import Logbook
from wellworn.sites.times.spread import Spans

FEWEST_OBSERVATIONS = 5
_FLOOR_SECONDS = 15
"""Added to each time before its logarithm is taken, since a few seconds more or less say nothing."""
_LEVEL_HALF_LIFE_DATES = 7
_SQUARES_ACROSS = 6
_UNSEEN_LEVEL_SD = 0.06
"""How far the site's level may lie from that of its only date."""


def log_of(seconds: Floats) -> Floats:
    return np.log(seconds + _FLOOR_SECONDS)


def seconds_of(logarithms: Floats) -> Floats:
    return np.asarray(np.maximum(np.exp(logarithms) - _FLOOR_SECONDS, 0))


def passing_groups(book: Logbook, rows: Bools) -> dict[str, Group]:
    """A slow day or driver, which must not be taken for the customers or the hours that it touched."""
    return {"age": Group(book.ages[rows], 0.04), "route": Group(book.routes[rows], 0.04)}


@dataclass(frozen=True)
class Level:
    """What the latest dates add to every logarithm, and the variance of that on one route of a new day."""

    mean: float
    variance: float

    @classmethod
    def of(cls, effects: Effects) -> "Level":
        by_age = effects.means["age"]
        recent = np.average(by_age.values, weights=0.5 ** ((by_age.keys - by_age.keys[0]) / _LEVEL_HALF_LIFE_DATES))
        passing = effects.variances["age"].default + effects.variances["route"].default
        return cls(float(recent), passing + _UNSEEN_LEVEL_SD**2 / len(by_age.keys))

    def expected(self, logarithms: Floats, variances: Floats | float) -> Floats:
        """The mean of the times, which lies above their median."""
        return seconds_of(logarithms + self.mean + (variances + self.variance) / 2)

    def spans(self, seconds: Floats, variances: Floats) -> Spans:
        size = np.where(seconds > 0, seconds + _FLOOR_SECONDS, 0)
        return Spans(seconds, size * np.sqrt(np.expm1(variances)), size * np.sqrt(self.variance))


@dataclass(frozen=True, eq=False)
class Grid:
    """Squares, of which a few span the middle of the site's area."""

    sides: Floats

    @classmethod
    def over(cls, coordinates: Floats) -> "Grid":
        known = coordinates[np.isfinite(coordinates).all(axis=1)]
        extent = np.ptp(np.quantile(known, [0.05, 0.95], axis=0), axis=0) if len(known) else np.zeros(2)
        return cls(np.where(extent > 0, extent / _SQUARES_ACROSS, np.inf))

    def squares(self, coordinates: Floats) -> Ints:
        """A key for each place. Those without coordinates share one."""
        steps = np.floor(np.nan_to_num(coordinates / self.sides).clip(-1e12, 1e12)).astype(np.int64)
        return joint_keys(steps[..., 0], steps[..., 1])
