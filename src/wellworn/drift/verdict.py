"""Does a window of days follow the known patterns?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np

from wellworn.drift.features import FEWEST_STOPS
from wellworn.drift.fingerprint import LAYOUT, RULES, Fingerprint
from wellworn.drift.patterns import Attribution, Pattern
from wellworn.drift.summary import changes
from wellworn.drift.two_sample import bonferroni, combined, p_value, p_value_with_rules, rarer
from wellworn.problem.geometry import Floats

FEWEST_INSTANCES = 10
"""The fewest days in a window, and in a pattern. A smaller pattern would pass for any window, and hide all drift."""

LEVEL = 0.01
"""How often a single look at a known pattern may call it new."""

_FEWEST_IN_A_GROUP = 3
_LEAST_SHARE = 0.1
_SETTLING_ROUNDS = 3
_RULES_UNKNOWN = "It was stored without rules, so theirs were not compared: make a task of these days to learn them."

Kind = Literal["known", "new", "insufficient"]


@dataclass(frozen=True)
class Finding:
    """The verdict on a window of days.

    `p_value` is the chance of so large a difference, had nothing changed. `strangers` are the days that follow a new
    pattern. `followed` names the patterns of a known window. `learned` says whether the live model has learned them
    all; it is None until a caller that knows the model fills it in.
    """

    verdict: Kind
    summary: str
    nearest_task: str | None = None
    p_value: float | None = None
    strangers: Sequence[Fingerprint] = ()
    followed: Sequence[str] = ()
    learned: bool | None = None


def assess(window: Sequence[Fingerprint], patterns: Sequence[Pattern]) -> Finding:
    """The verdict on one window of distinct days, all of one problem."""
    if finding := undecidable(window, patterns):
        return finding
    comparison = WindowComparison(window, patterns)
    return comparison.finding(comparison.p_value, LEVEL)


def without_superseded(patterns: Sequence[Pattern]) -> list[Pattern]:
    """Leaves out each pattern that was stored without rules, once a pattern with its layout is stored with them.

    It would otherwise go on passing for days with any rules at all.
    """
    ruled = [each for each in patterns if len(each) >= FEWEST_INSTANCES and each.features[:, RULES].any()]

    def is_superseded(old: Pattern) -> bool:
        if old.knows_rules or len(old) < FEWEST_INSTANCES:
            return False
        return any(p_value(new.blurred[:, LAYOUT], old.blurred[:, LAYOUT]) >= LEVEL for new in ruled)

    return [pattern for pattern in patterns if not is_superseded(pattern)]


def undecidable(window: Sequence[Fingerprint], patterns: Sequence[Pattern]) -> Finding | None:
    """The finding "insufficient" if there is too little to compare, and otherwise None."""
    if len(window) < FEWEST_INSTANCES:
        return insufficient(len(window))
    if all(len(pattern) < FEWEST_INSTANCES for pattern in patterns):
        return Finding("insufficient", f"No stored task has {FEWEST_INSTANCES} different instances to compare with.")
    return None


def insufficient(count: int) -> Finding:
    needed = f"{FEWEST_INSTANCES} different instances of {FEWEST_STOPS} stops or more"
    return Finding("insufficient", f"Too few to tell: a verdict needs {needed}, and has {count}.")


class WindowComparison:
    """A window is known if it passes for one pattern as a whole, or if its groups of days pass for one pattern each.

    A group is the days that `Attribution` gives to one pattern, and its label is that pattern's position. Passing
    means having the same distribution, not just lying within it, so a broad pattern hides no narrow one.
    """

    def __init__(self, window: Sequence[Fingerprint], patterns: Sequence[Pattern]) -> None:
        self._window = window
        self._rows = np.array([each.blurred for each in window])
        self._patterns = [pattern.beside(self._rows) for pattern in patterns if len(pattern) >= FEWEST_INSTANCES]
        self._attribution = Attribution(self._patterns, self._rows)
        self._counts = np.bincount(self._attribution.labels)
        largest_first = np.argsort(-self._counts, kind="stable").tolist()
        # A smaller group is mostly the outliers of a larger one.
        least = max(_FEWEST_IN_A_GROUP, _LEAST_SHARE * len(window))
        large_enough = [label for label in largest_first if self._counts[label] >= least]
        self._main_labels: list[int] = large_enough or largest_first[:1]

    @cached_property
    def p_value(self) -> float:
        """The largest of the p-values as a whole and in groups, since a new pattern must fail both ways of passing."""
        if self._counts.max() == len(self._window):
            return self._whole_p_values[self._main_labels[0]]
        in_groups = combined(list(self._group_p_values.values()))
        return max(in_groups, *self._whole_p_values.values())

    def finding(self, p_value: float, level: float) -> Finding:
        """The verdict, for a p-value that the caller may have raised to allow for other looks."""
        return self._known(p_value, level) if p_value >= level else self._new(p_value)

    def _known(self, p_value: float, level: float) -> Finding:
        best = max(self._whole_p_values, key=self._whole_p_values.__getitem__)
        labels = [best] if self._whole_p_values[best] >= level else self._main_labels
        followed = [self._patterns[label] for label in labels]
        names = [pattern.name for pattern in followed]
        what = f"pattern {names[0]}" if len(names) == 1 else f"patterns {', '.join(names[:-1])} and {names[-1]}"
        summary = f"These instances follow the known {what}."
        has_rules = self._rows[:, RULES].any()
        if has_rules and not all(pattern.knows_rules for pattern in followed):
            summary += f" {_RULES_UNKNOWN}"
        return Finding("known", summary, names[0], p_value, followed=names)

    def _new(self, p_value: float) -> Finding:
        strangers = self._strangers()
        new = Pattern("new", strangers)
        nearest = max(self._patterns, key=lambda pattern: pattern.shape.log_density(new.blurred).sum())
        summary = f"A new pattern. Compared with {nearest.name}: {changes(new, nearest)}."
        return Finding("new", summary, nearest.name, p_value, strangers)

    @cached_property
    def _whole_p_values(self) -> dict[int, float]:
        return {label: self._whole_p_value(label) for label in self._main_labels}

    @cached_property
    def _group_p_values(self) -> dict[int, float]:
        return {label: self._group_p_value(label) for label in self._main_labels}

    def _whole_p_value(self, label: int) -> float:
        """Ranks barely feel a few days that are far off, so a second test asks whether too many get other labels."""
        by_ranks = self._test(label, self._rows, self._patterns[label].blurred)
        if self._counts[label] == len(self._window):
            return by_ranks
        in_window = self._attribution.labels == label
        in_pattern = self._attribution.known_labels[label] == label
        return bonferroni([by_ranks, rarer(in_window, in_pattern)])

    def _group_p_value(self, label: int) -> float:
        group = self._rows[self._attribution.labels == label]
        reference = self._attribution.reference(label)
        if min(len(group), len(reference)) < _FEWEST_IN_A_GROUP:
            return 1.0
        return self._test(label, group, reference)

    def _test(self, label: int, rows: Floats, reference: Floats) -> float:
        if self._patterns[label].knows_rules:
            return p_value_with_rules(rows, reference)
        return p_value(rows[:, LAYOUT], reference[:, LAYOUT])

    def _strangers(self) -> list[Fingerprint]:
        """The days of the new pattern: at first the groups that fail, then all days more like those than any known."""
        threshold = max(LEVEL, min(self._group_p_values.values()))
        failing = [label for label, group_p_value in self._group_p_values.items() if group_p_value <= threshold]
        is_stranger = np.isin(self._attribution.labels, failing)
        for _ in range(_SETTLING_ROUNDS):
            new = Pattern("new", compress(self._window, is_stranger))
            follows_new = Attribution([new, *self._patterns], self._rows).labels == 0
            if follows_new.sum() >= FEWEST_INSTANCES:
                is_stranger = follows_new
        return list(compress(self._window, is_stranger))
