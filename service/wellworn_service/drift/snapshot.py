"""A problem's tasks at one moment, and a drift verdict that says whether the live model has learned them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from wellworn.drift.patterns import Pattern
from wellworn.drift.verdict import Finding
from wellworn.store import records

_NOT_LIVE = "its version is not live"
_WHY_NOT_LEARNED: dict[records.State, str] = {
    "queued": "its update is waiting",
    "running": "its update is running",
    "promoted": _NOT_LIVE,
    "passed": _NOT_LIVE,
    "rejected": "its update was rejected",
    "failed": "its update failed",
    "cancelled": "its update was cancelled",
}


@dataclass(frozen=True)
class Snapshot:
    """`lapsed` names the tasks that were given up longer ago than the cooldown: their patterns count as new again."""

    tasks: list[records.PatternRecord]
    patterns: list[Pattern]
    lapsed: Collection[str]

    def judge(self, look: Callable[[Sequence[Pattern]], Finding]) -> Finding:
        """`look` gives the verdict on some days, held against the patterns that it is given."""
        finding = look([pattern for pattern in self.patterns if pattern.name not in self.lapsed])
        if finding.verdict == "known":
            return self._known(finding, look)
        if finding.verdict == "new" and self.lapsed:
            with_lapsed = look(self.patterns)
            unlearned = self._unlearned(with_lapsed)
            if unlearned:
                return replace(finding, summary=_seen(unlearned), nearest_task=unlearned[0].name, learned=False)
        return finding

    def _known(self, finding: Finding, look: Callable[[Sequence[Pattern]], Finding]) -> Finding:
        unlearned = self._unlearned(finding)
        if not unlearned:
            return replace(finding, learned=True)
        # A pattern that was rejected once may have been learned since, under another name.
        learned = {task.name for task in self.tasks if task.learned}
        among_learned = look([pattern for pattern in self.patterns if pattern.name in learned])
        if among_learned.verdict == "known":
            return replace(among_learned, learned=True)
        return replace(finding, summary=_seen(unlearned), learned=False)

    def _unlearned(self, finding: Finding) -> list[records.PatternRecord]:
        """The tasks that the days follow, and that the live model has not learned."""
        return [task for task in self.tasks if task.name in finding.followed and not task.learned]


def _seen(tasks: Sequence[records.PatternRecord]) -> str:
    reasons = " and ".join(f"{task.name} ({_WHY_NOT_LEARNED[task.state]})" for task in tasks)
    return f"These instances follow a pattern that was seen but not learned: {reasons}."
