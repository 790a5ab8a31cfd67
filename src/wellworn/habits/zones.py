"""Which zone may follow which: by where they lie, by how they were driven, and by how their names differ.

A name is read as a row of numbers, so "H-24.1C" is 8, 24, 1, 3. The *step* between two names is how each number
changes. The site's routes tell which steps its drivers take, which holds for zones that were never seen too.
"""

import re
import zlib
from functools import lru_cache

import numpy as np
from scipy.spatial import KDTree

from wellworn.habits.memory import Memory, Visits
from wellworn.habits.steps import Features
from wellworn.habits.today import as_rows
from wellworn.problem.geometry import Ints
from wellworn.sites.driven import NOBODY

EXITS = 9
"""The other zones that a stop's candidates reach."""

ZONE_FEATURES = 14

_PARTS = 5
_CHANGES = 5  # of one number: by -2 or less, -1, 0, 1, or by 2 or more
_STEPS = _CHANGES**_PARTS
_NEAR_ZONES = 24
_REMEMBERED_RUNS = 2000
_REACH = 10  # Zones so far apart on a trip could have followed each other.
_APART = 1e7  # Further than any two points of a day.


@lru_cache(maxsize=1 << 14)
def numbers_of(name: str) -> tuple[int, ...]:
    """The last `_PARTS` words and numbers of a name. A single letter counts like a number."""
    parts = re.findall(r"[0-9]{1,9}|[^\W\d_]+", name.casefold())[-_PARTS:]
    numbers = [int(part) if part.isdecimal() else _number_of_word(part) for part in parts]
    return (0,) * (_PARTS - len(numbers)) + tuple(numbers)


def _number_of_word(word: str) -> int:
    return ord(word) if len(word) == 1 else zlib.crc32(word.encode())


def _steps(origins: Ints, destinations: Ints) -> Ints:
    """Of names' numbers [..., _PARTS]. The step back is `_STEPS - 1` less the step there."""
    changes = (destinations - origins).clip(-2, 2) + 2
    return np.asarray(changes @ _CHANGES ** np.arange(_PARTS))


def zone_entries(visits: Visits) -> tuple[Ints, float]:
    """The latest visits by which a trip first entered a zone, and how often a trip enters each, from 1 to 3."""
    begins_run = (np.diff(visits.zones, prepend=NOBODY) != 0) | (np.diff(visits.trips, prepend=0) != 0)
    runs = np.flatnonzero(begins_run & (visits.zones != NOBODY))[:_REMEMBERED_RUNS]
    _, firsts = np.unique(visits.zones[runs] ^ visits.trips[runs], return_index=True)
    return runs[np.sort(firsts)], min(3, len(runs) / len(firsts)) if len(runs) else 1


class Zones:
    """Today's zones, numbered as the memory's groups. The stops that have none are one more."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        today = memory.today
        level = memory.zones
        self._of_place = level.groups
        self._numbers = np.array([numbers_of(today.zones[stop]) for stop in level.first_stops.tolist()])
        self._name_ranks = np.argsort(np.lexsort(self._numbers.T[::-1]))
        self._sizes = np.bincount(level.groups)
        self._is_named = np.arange(len(self._sizes)) != level.groups[0]

        stops = today.located_stops
        points = np.nan_to_num(today.points[stops])
        sums = np.zeros(len(self._sizes), dtype=complex)
        np.add.at(sums, level.groups[stops], points)
        self._centres = sums / np.bincount(level.groups[stops], minlength=len(sums)).clip(min=1)
        self._learn_steps()

    def exits(self) -> Ints:
        """[stops, EXITS]: for each of the zones that are likely beside a stop's own, its nearest stop there, or 0."""
        today = self._memory.today
        stops = today.located_stops
        exits = np.zeros((today.size + 1, EXITS), dtype=np.int64)
        if len(stops):
            rows = as_rows(np.nan_to_num(today.points[stops]))
            tree = KDTree(np.column_stack([rows, _APART * self._of_place[stops]]))
            beside = self._likely_beside()[self._of_place[stops]]
            wanted = np.dstack([np.broadcast_to(rows[:, None], (*beside.shape, 2)), _APART * beside])
            _, found = tree.query(wanted, distance_upper_bound=_APART / 2)
            exits[stops, : beside.shape[1]] = np.append(stops, 0)[found]
        return exits[1:]

    def features(self, origins: Ints, others: Ints) -> Features:
        """[ZONE_FEATURES, m, k] of the legs from stops [m, 1] to stops [m, k]."""
        here = self._of_place[origins]
        there = self._of_place[others]
        crosses = (here != there) & self._is_named[here] & self._is_named[there]
        steps = _steps(self._numbers[here], self._numbers[there])
        back = _STEPS - 1 - steps
        either_way = crosses * (self._next_rates[steps] + self._next_rates[back])
        rank_gaps = self._name_ranks[there] - self._name_ranks[here]
        centre_gaps = np.abs(self._centres[there] - self._centres[here])
        of_crossings = [
            np.sqrt(self._next_rates[steps]),
            np.sqrt(self._next_rates[back]),
            either_way / (either_way.max(axis=1, keepdims=True) + 1e-3),
            self._later_rates[steps] - self._later_rates[back],
            np.log1p(self._chances[steps]) / 4,
            (self._numbers[here] != self._numbers[there]).sum(axis=-1) / 2,
            1 / np.abs(rank_gaps).clip(min=1),
            np.sign(rank_gaps) * self._name_direction,
            np.log1p(centre_gaps) / 2,
            np.log(self._sizes[there]) / 2,
        ]
        points = self._memory.today.points
        of_origins = [np.log(self._sizes[here]) / 2, self._runs_a_zone - 1, self._rank_habit]
        towards_edge = np.log1p(np.nan_to_num(np.abs(points[origins] - self._centres[there]))) - np.log1p(centre_gaps)
        values = [crosses * value for value in [*of_crossings, towards_edge]]
        values += [np.broadcast_to(self._is_named[here] * value, others.shape) for value in of_origins]
        return np.array(values, dtype=np.float32)

    def _learn_steps(self) -> None:
        """For each step between names: where a trip had two such zones, how often one followed the other."""
        visits = self._memory.visits
        entries, self._runs_a_zone = zone_entries(visits)
        numbers = np.array([numbers_of(name) for name in visits.zone_names(entries)], dtype=np.int64).reshape(
            -1, _PARTS
        )
        trips = visits.trips[entries]
        counts = np.zeros((_REACH, _STEPS))
        for gap in range(1, _REACH + 1):
            steps = _steps(numbers[:-gap], numbers[gap:])[trips[:-gap] == trips[gap:]]
            counts[gap - 1] = np.bincount(steps, minlength=_STEPS)
        later = counts.sum(axis=0)
        self._chances = later + later[::-1]
        self._next_rates = counts[0] / (self._chances + 2)
        self._later_rates = later / (self._chances + 2)

        name_ranks = np.argsort(np.lexsort([*numbers.T[::-1], trips]))
        rank_gaps = np.diff(name_ranks)[trips[:-1] == trips[1:]]
        self._rank_habit = np.sum(np.abs(rank_gaps) == 1) / (len(rank_gaps) + 2)
        self._name_direction = np.sign(rank_gaps).sum() / (len(rank_gaps) + 2)

    def _likely_beside(self) -> Ints:
        """[zones, up to EXITS]"""
        level = self._memory.zones
        zones = np.arange(len(self._sizes))
        centres = as_rows(self._centres)
        _, near = KDTree(centres).query(centres, [*range(1, 1 + min(_NEAR_ZONES, len(zones)))])
        steps = _steps(self._numbers[:, None], self._numbers[near])
        by_names = self._next_rates[steps] + self._next_rates[_STEPS - 1 - steps]
        by_names += 0.2 * (np.abs(self._name_ranks[near] - self._name_ranks[:, None]) == 1)
        shares = level.shares(level.first_stops, level.first_stops[near], level.weights(self._memory.views[:, :1]))
        by_routes = shares[:2, 0, :, 1:].sum(axis=0)
        likeliness = by_names + by_routes + 1 / (2 + np.arange(near.shape[1]))
        likeliness[(near == zones[:, None]) | ~self._is_named[near]] = -1
        return np.take_along_axis(near, np.argsort(-likeliness)[:, :EXITS], axis=1)
