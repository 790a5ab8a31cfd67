"""Passes over the recorded times of a route that cannot be right."""

from bisect import bisect_right

import numpy as np

from wellworn.problem.geometry import Floats, Ints

DAY = 86_400
PLAUSIBLE_RATIOS = (1 / 10, 100)
"""Of a recorded time to the given one. Minutes and milliseconds lie outside, and any real drive inside."""

_SHORTEST_TELLING_SECONDS = 30
_FEWEST_WINDOWS = 3
_OFF_THE_CLOCK_SECONDS = 1800


def is_in_other_unit(times: Floats, given: Floats) -> bool:
    """`given` has the seconds that the request allows from each time's predecessor to it, or NaN."""
    known = np.flatnonzero(np.isfinite(times))
    passed = np.diff(times[known])
    allowed = np.diff(np.nancumsum(given)[known])
    is_telling = (allowed >= _SHORTEST_TELLING_SECONDS) & (np.diff(np.cumsum(np.isnan(given))[known]) == 0)
    if not is_telling.any():
        return bool(len(passed) and np.median(passed) > DAY)
    shortest, longest = PLAUSIBLE_RATIOS
    return not shortest < np.median(passed[is_telling] / allowed[is_telling]) < longest


def days_apart(times: Floats, windows: Floats) -> float:
    """The whole days, in seconds, by which times at stops lie after their windows: one may count from 1970."""
    leads = times - windows.mean(axis=1)
    is_telling = np.isfinite(leads) & (np.ptp(windows, axis=1) <= DAY)
    return DAY * round(float(np.median(leads[is_telling])) / DAY) if is_telling.any() else 0


def is_in_other_zone(arrivals: Floats, departures: Floats, windows: Floats) -> bool:
    """Whether most stops were left well before their windows, or all were reached well after them.

    A route that falls behind as it goes is just late: its first stops are in time.
    """
    opens, closes = windows.T
    early = (opens - departures)[np.isfinite(departures + closes)]
    late = (arrivals - closes)[np.isfinite(arrivals + closes)]
    is_ahead = len(early) >= _FEWEST_WINDOWS and np.median(early) > _OFF_THE_CLOCK_SECONDS / 2
    is_behind = len(late) >= _FEWEST_WINDOWS and late.min() > _OFF_THE_CLOCK_SECONDS
    return bool(is_ahead or is_behind)


def in_order(times: Floats) -> Floats:
    """A route's times as they followed each other, with NaN for the fewest that must go for time to run forwards.

    Of two that contradict each other the later goes, because a driver forgets to tap and does not tap ahead.
    """
    known = np.flatnonzero(np.isfinite(times))
    running = _past_midnight(times[known])
    rising = _longest_rise(running.tolist())
    ordered = np.full(len(times), np.nan)
    ordered[known[rising]] = running[rising]
    return ordered


def _past_midnight(times: Floats) -> Floats:
    """Times of day start again at midnight. Here they run on."""
    if len(times) == 0 or times.max() >= DAY:
        return times
    steps = np.diff(times, prepend=times[0])
    midnights: Ints = np.cumsum(steps < -DAY / 2) - np.cumsum(steps > DAY * 3 / 4)
    return np.asarray(times + DAY * np.maximum(midnights, 0))


def _longest_rise(values: list[float]) -> Ints:
    """The positions of a longest subsequence that never falls. Of several, the one with the lowest values."""
    lowest_ends: list[float] = []
    last_positions: list[int] = []
    predecessors = []
    for position, value in enumerate(values):
        length = bisect_right(lowest_ends, value)
        predecessors.append(last_positions[length - 1] if length else -1)
        lowest_ends[length : length + 1] = [value]
        last_positions[length : length + 1] = [position]
    chain = []
    position = last_positions[-1] if last_positions else -1
    while position >= 0:
        chain.append(position)
        position = predecessors[position]
    return np.array(chain[::-1], dtype=np.int64)
