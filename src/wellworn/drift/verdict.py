"""Does a window of instances follow the known patterns?"""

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
from wellworn.drift.two_sample import combined, p_value, p_value_with_rules, rarer
from wellworn.problem.geometry import Floats

FEWEST_INSTANCES = 10
"""In a window, and in a pattern: one of fewer instances could be told from nothing, and would hide everything."""

LEVEL = 0.01
"""How often a single look at a known pattern may call it new."""

_FEWEST_IN_A_PART = 3
_LEAST_SHARE = 0.1
_SETTLING_ROUNDS = 3
_RULES_UNKNOWN = "It was stored without rules, so theirs were not compared: make a task of these days to learn them."

Kind = Literal["known", "new", "insufficient"]


@dataclass(frozen=True)
class Finding:
    """`p_value` is the chance of so large a difference, had nothing changed. `strangers` follow the new pattern.

    `followed` names the patterns of a known window. `learned` says whether the live model has learned them all, and is
    None until someone who knows the model has said so.
    """

    verdict: Kind
    summary: str
    nearest_task: str | None = None
    p_value: float | None = None
    strangers: Sequence[Fingerprint] = ()
    followed: Sequence[str] = ()
    learned: bool | None = None


def assess(window: Sequence[Fingerprint], patterns: Sequence[Pattern]) -> Finding:
    """One look at distinct instances of one problem."""
    if finding := undecidable(window, patterns):
        return finding
    comparison = WindowComparison(window, patterns)
    return comparison.finding(comparison.p_value, LEVEL)


def without_superseded(patterns: Sequence[Pattern]) -> list[Pattern]:
    """A pattern of unknown rules passes for any rules. So it gives way once its layout is stored again with them."""
    ruled = [each for each in patterns if len(each) >= FEWEST_INSTANCES and each.features[:, RULES].any()]

    def is_superseded(old: Pattern) -> bool:
        if old.knows_rules or len(old) < FEWEST_INSTANCES:
            return False
        return any(p_value(new.blurred[:, LAYOUT], old.blurred[:, LAYOUT]) >= LEVEL for new in ruled)

    return [pattern for pattern in patterns if not is_superseded(pattern)]


def undecidable(window: Sequence[Fingerprint], patterns: Sequence[Pattern]) -> Finding | None:
    if len(window) < FEWEST_INSTANCES:
        return insufficient(len(window))
    if all(len(pattern) < FEWEST_INSTANCES for pattern in patterns):
        return Finding("insufficient", f"No stored task has {FEWEST_INSTANCES} different instances to compare with.")
    return None


def insufficient(count: int) -> Finding:
    needed = f"{FEWEST_INSTANCES} different instances of {FEWEST_STOPS} stops or more"
    return Finding("insufficient", f"Too few to tell: a verdict needs {needed}, and has {count}.")


class WindowComparison:
    """A window is known if it passes for one pattern as a whole, or if its parts pass for one pattern each.

    Passing means having the same distribution, not just lying within it, so a broad pattern hides no narrow one.
    """

    def __init__(self, window: Sequence[Fingerprint], patterns: Sequence[Pattern]) -> None:
        self._window = window
        self._rows = np.array([each.blurred for each in window])
        self._patterns = [pattern.beside(self._rows) for pattern in patterns if len(pattern) >= FEWEST_INSTANCES]
        self._mixture = Attribution(self._patterns, self._rows)
        self._counts = np.bincount(self._mixture.labels)
        labels = np.argsort(-self._counts, kind="stable")
        # A smaller part is mostly the outliers of a larger one.
        least = max(_FEWEST_IN_A_PART, _LEAST_SHARE * len(window))
        self._parts = [int(label) for label in labels if self._counts[label] >= least] or [int(labels[0])]

    @cached_property
    def p_value(self) -> float:
        """The larger of the two: both explanations must fail."""
        if self._counts.max() == len(self._window):
            return self._whole_p_values[self._parts[0]]
        in_parts = combined(list(self._part_p_values.values()))
        return max(in_parts, *self._whole_p_values.values())

    def finding(self, p_value: float, level: float) -> Finding:
        """The verdict, for a p-value that the caller may have raised to allow for other looks."""
        if p_value >= level:
            best = max(self._whole_p_values, key=self._whole_p_values.__getitem__)
            labels = [best] if self._whole_p_values[best] >= level else self._parts
            names = [self._patterns[label].name for label in labels]
            what = f"pattern {names[0]}" if len(names) == 1 else f"patterns {', '.join(names[:-1])} and {names[-1]}"
            summary = f"These instances follow the known {what}."
            if self._rows[:, RULES].any() and not all(self._patterns[label].knows_rules for label in labels):
                summary += f" {_RULES_UNKNOWN}"
            return Finding("known", summary, names[0], p_value, followed=names)
        strangers = self._strangers()
        new = Pattern("new", strangers)
        nearest = max(self._patterns, key=lambda pattern: pattern.shape.log_density(new.blurred).sum())
        summary = f"A new pattern. Compared with {nearest.name}: {changes(new, nearest)}."
        return Finding("new", summary, nearest.name, p_value, strangers)

    @cached_property
    def _whole_p_values(self) -> dict[int, float]:
        return {label: self._whole_p_value(label) for label in self._parts}

    @cached_property
    def _part_p_values(self) -> dict[int, float]:
        return {label: self._part_p_value(label) for label in self._parts}

    def _whole_p_value(self, label: int) -> float:
        """Ranks barely feel a minority that is far off, so it is also asked whether too many are sorted elsewhere."""
        ranked = self._test(label, self._rows, self._patterns[label].blurred)
        if self._counts[label] == len(self._window):
            return ranked
        return min(
            1.0, 2 * ranked, 2 * rarer(self._mixture.labels == label, self._mixture.known_labels[label] == label)
        )

    def _part_p_value(self, label: int) -> float:
        part, reference = self._rows[self._mixture.labels == label], self._mixture.reference(label)
        return self._test(label, part, reference) if min(len(part), len(reference)) >= _FEWEST_IN_A_PART else 1.0

    def _test(self, label: int, rows: Floats, reference: Floats) -> float:
        if self._patterns[label].knows_rules:
            return p_value_with_rules(rows, reference)
        return p_value(rows[:, LAYOUT], reference[:, LAYOUT])

    def _strangers(self) -> list[Fingerprint]:
        """Starts from the parts that fail, and settles on the instances more like those than like a known pattern."""
        bar = max(LEVEL, min(self._part_p_values.values()))
        chosen = np.isin(self._mixture.labels, [label for label, p in self._part_p_values.items() if p <= bar])
        for _ in range(_SETTLING_ROUNDS):
            alike = (
                Attribution([Pattern("new", compress(self._window, chosen)), *self._patterns], self._rows).labels == 0
            )
            if alike.sum() >= FEWEST_INSTANCES:
                chosen = alike
        return list(compress(self._window, chosen))
