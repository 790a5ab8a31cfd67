"""How uncertain the arrivals along a route are."""

import math
from typing import NamedTuple

import numpy as np

from wellworn.problem.geometry import Floats

_CERTAIN_SDS = 5


class Spans(NamedTuple):
    """The seconds that some drives or visits are expected to take, and two standard deviations of each.

    `own` is independent from one to the next. `shared` is the part that a slow day or driver has in all of them.
    """

    means: Floats
    own: Floats
    shared: Floats

    @classmethod
    def certain(cls, seconds: Floats) -> "Spans":
        return cls(seconds, np.zeros_like(seconds), np.zeros_like(seconds))


class Arrivals(NamedTuple):
    means: Floats
    sds: Floats


def arrivals_after(drives: Spans, visits: Spans, opens: Floats, set_off: Floats) -> Arrivals:
    """Each row is a drive, a wait until `opens`, and a visit. A visit of NaN seconds ends a route.

    After that, the clock starts again at the next drive whose `set_off` is known. Uncertainty grows from stop to
    stop, and a likely wait takes it away.
    """
    means = []
    sds = []
    clock = variance = shared = math.nan
    columns = (*drives, *visits, opens, set_off)
    for drive, drive_own, drive_shared, visit, visit_own, visit_shared, opening, left in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        if math.isnan(clock):
            clock, variance, shared = left, 0, 0
        clock += drive
        variance += drive_own**2
        shared += drive_shared
        sd = math.sqrt(variance + shared**2)
        means.append(clock)
        sds.append(sd)
        if opening > clock - _CERTAIN_SDS * sd:
            clock, total_variance, chance_of_no_wait = _later_of(clock, sd, opening)
            shared *= chance_of_no_wait
            variance = max(0, total_variance - shared**2)
        clock += visit
        variance += visit_own**2
        shared += visit_shared
    return Arrivals(np.array(means), np.array(sds))


def _later_of(mean: float, sd: float, opening: float) -> tuple[float, float, float]:
    """The mean and the variance of the later of a normal time and a fixed one, and the chance that it is the first."""
    lead = mean - opening
    if lead <= -_CERTAIN_SDS * sd:
        return opening, 0, 0
    chance = math.erfc(-lead / sd / math.sqrt(2)) / 2
    density = sd * math.exp(-((lead / sd) ** 2) / 2) / math.sqrt(2 * math.pi)
    past_opening = lead * chance + density
    square = (lead**2 + sd**2) * chance + lead * density
    return opening + past_opening, square - past_opening**2, chance
