"""Watching one problem's requests as they come."""

from collections import deque
from collections.abc import Sequence

from wellworn.drift.fingerprint import Fingerprint, observe
from wellworn.drift.patterns import Pattern
from wellworn.drift.verdict import FEWEST_INSTANCES, Finding, WindowComparison, undecidable
from wellworn.problem.day import Day

WINDOWS = (FEWEST_INSTANCES, 20, 30, 120)
"""The short windows catch a sudden change soon. The long one catches a slight or slow one."""

LEVEL = 2e-4
"""The chance of a false alarm at one look: at most 0.4 in 2,000 requests, even with a look after each."""

DAYS_FOR_A_TASK = 30
"""How many instances of a new pattern to wait for: enough to train on some, judge on others, and know it again."""

_STEP = 5


class Stream:
    """The latest distinct instances.

    Windows are held against the stored patterns, never against each other, so that slow drift adds up until it shows.
    """

    def __init__(self) -> None:
        self.recent: deque[Fingerprint] = deque(maxlen=max(WINDOWS))

    def __len__(self) -> int:
        return len(self.recent)

    def add(self, day: Day) -> Fingerprint | None:
        """None if the day was passed over, as tiny or as sent before."""
        if observation := observe(day, self.recent):
            self.recent.append(observation)
        return observation

    def look(self, patterns: Sequence[Pattern]) -> Finding:
        """The verdict on recent traffic. A new pattern's `strangers` are those since it most likely began."""
        recent = list(self.recent)
        if finding := undecidable(recent, patterns):
            return finding
        comparisons = [
            WindowComparison(recent[-size:], patterns) for size in sorted({min(n, len(recent)) for n in WINDOWS})
        ]
        p_value = min(1.0, len(comparisons) * min(each.p_value for each in comparisons))
        if p_value >= LEVEL:
            return comparisons[0].finding(p_value, LEVEL)
        sizes = range(FEWEST_INSTANCES, len(recent) + _STEP, _STEP)
        since_change = min(
            (WindowComparison(recent[-size:], patterns) for size in sizes), key=lambda each: each.p_value
        )
        return since_change.finding(p_value, LEVEL)
