"""Passes over the recorded times of a route that cannot be right."""

from bisect import bisect_right

import numpy as np

from wellworn.problem.geometry import Floats, Ints

DAY = 86_400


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
    midnights = np.cumsum(steps < -DAY / 2) - np.cumsum(steps > DAY * 3 / 4)
    return times + DAY * np.maximum(midnights, 0)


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
