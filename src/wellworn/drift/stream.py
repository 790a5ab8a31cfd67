"""Watching one problem's requests as they come."""

from collections import deque
from collections.abc import Sequence

from wellworn.drift.fingerprint import Fingerprint, observe
from wellworn.drift.patterns import Pattern
from wellworn.drift.two_sample import bonferroni
from wellworn.drift.verdict import FEWEST_INSTANCES, Finding, WindowComparison, undecidable
from wellworn.problem.day import Day

WINDOWS = (FEWEST_INSTANCES, 20, 30, 120)
"""The short windows catch a sudden change soon. The long one catches a slight or slow one."""

LEVEL = 2e-4
"""The chance of a false alarm at one look: at most 0.4 in 2,000 requests, even with a look after each."""

DAYS_FOR_A_TASK = 30
"""How many days of a new pattern to wait for: enough to train on some, judge on others, and know it again."""

_ONSET_STEP = 5


class Stream:
    """The fingerprints of the latest distinct days.

    Windows are compared with the stored patterns, never with each other, so that slow drift adds up until it shows.
    """

    def __init__(self) -> None:
        self.recent: deque[Fingerprint] = deque(maxlen=max(WINDOWS))

    def __len__(self) -> int:
        return len(self.recent)

    def add(self, day: Day) -> Fingerprint | None:
        """The day's fingerprint, or None if it was passed over, as tiny or as sent before."""
        if fingerprint := observe(day, self.recent):
            self.recent.append(fingerprint)
        return fingerprint

    def look(self, patterns: Sequence[Pattern]) -> Finding:
        """The verdict on recent traffic. A new pattern's `strangers` are those since it most likely began."""
        recent = list(self.recent)
        if finding := undecidable(recent, patterns):
            return finding
        sizes = sorted({min(size, len(recent)) for size in WINDOWS})
        comparisons = [WindowComparison(recent[-size:], patterns) for size in sizes]
        p_value = bonferroni([each.p_value for each in comparisons])
        if p_value >= LEVEL:
            return comparisons[0].finding(p_value, LEVEL)
        return _since_onset(recent, patterns).finding(p_value, LEVEL)


def _since_onset(recent: Sequence[Fingerprint], patterns: Sequence[Pattern]) -> WindowComparison:
    """The window that differs most surely from the patterns, which begins about where the change did."""
    sizes = range(FEWEST_INSTANCES, len(recent) + _ONSET_STEP, _ONSET_STEP)
    comparisons = (WindowComparison(recent[-size:], patterns) for size in sizes)
    return min(comparisons, key=lambda each: each.p_value)
