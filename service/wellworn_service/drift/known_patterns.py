"""The stored tasks as drift detection knows them, and the registering of a new one.

Stored days are loaded in a forked process, since a month of matrices can take gigabytes.
"""

import secrets
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from wellworn.drift.fingerprint import Fingerprint, observe_all
from wellworn.drift.patterns import Pattern
from wellworn.drift.verdict import Finding, assess, without_superseded
from wellworn.errors import ConflictError, InputError, NotFoundError
from wellworn.problem.day import Day, day_from_bytes
from wellworn.problem.plain import PROBLEMS, Problem
from wellworn.problem.schema import Options
from wellworn.store import records
from wellworn.store.spec import BASE_PREFIX, TaskSpec
from wellworn.store.store import Store
from wellworn_service.drift.snapshot import Snapshot
from wellworn_service.execution.own_store import own_store
from wellworn_service.execution.processes import call_in_process
from wellworn_service.settings import ServiceSettings

NAME_PREFIX = "drift-"
_GIVEN_UP = ("rejected", "failed", "cancelled")


class KnownPatterns:
    """Turns stored tasks into patterns, keeps those, and registers a new pattern as a task."""

    def __init__(self, store: Store, settings: ServiceSettings, wake: Callable[[], None]) -> None:
        self._store = store
        self._settings = settings
        self._wake = wake
        self._described: dict[Problem, dict[str, Pattern]] = {problem: {} for problem in PROBLEMS}
        self._describing = threading.Lock()

    def snapshot(self, problem: Problem, rest: Callable[[], None] = lambda: None) -> Snapshot:
        """A task's days are fingerprinted once, which takes a while; `rest` is called after each task."""
        tasks = self._store.patterns(problem)
        patterns = {}
        for task in tasks:
            with suppress(NotFoundError):  # deleted meanwhile
                patterns[task.id] = self._pattern(problem, task)
            rest()
        self._described[problem] = patterns
        lapsed = {task.name for task in tasks if self._has_lapsed(task)}
        return Snapshot(tasks, without_superseded(list(patterns.values())), lapsed)

    def check(
        self, problem: Problem, days: Mapping[Fingerprint, Day | str], register: bool
    ) -> tuple[Finding, str | None]:
        """The verdict on days or stored ids, and the id of the task that was registered for them, if any."""
        while True:
            snapshot = self.snapshot(problem)
            finding = snapshot.judge(partial(assess, list(days)))
            if finding.verdict != "new" or not register:
                return finding, None
            new_days = [days[fingerprint] for fingerprint in finding.strangers]
            try:
                task = self.register(new_days, snapshot)
            except ConflictError:
                continue  # The task that came first may be this very pattern.
            except InputError as error:
                return not_registered(finding, error.detail), None
            return finding, task.id

    def register(
        self, days: Sequence[Day | bytes | str], snapshot: Snapshot, options: Options | None = None
    ) -> records.TaskRecord:
        """Raises `ConflictError` if the tasks have changed since the snapshot, so that replicas register it once.

        A day may come in its stored form, or as its id.
        """
        known_ids = [task.id for task in snapshot.tasks]
        task = call_in_process(_create, self._settings, days, options, known_ids)
        self._wake()
        return task

    def is_cooling_down(self, snapshot: Snapshot) -> bool:
        """Whether any replica has registered a pattern of this problem within the cooldown."""
        registered = [task for task in snapshot.tasks if task.name.startswith(NAME_PREFIX)]
        return any(self._is_recent(task.created_at) for task in registered)

    def _has_lapsed(self, task: records.PatternRecord) -> bool:
        return task.state in _GIVEN_UP and not task.learned and not self._is_recent(task.finished_at)

    def _is_recent(self, moment: datetime | None) -> bool:
        if moment is None:
            return False
        age = datetime.now(UTC) - moment
        return age.total_seconds() < self._settings.drift_cooldown_seconds

    def _pattern(self, problem: Problem, task: records.PatternRecord) -> Pattern:
        with self._describing:
            described = self._described[problem]
            if task.id not in described:
                described[task.id] = self._describe(task)
            return described[task.id]

    def _describe(self, task: records.PatternRecord) -> Pattern:
        if task.name.startswith(BASE_PREFIX):  # Small, and in this thread their work can be paced.
            return _pattern_of(self._store, task)
        return call_in_process(_pattern_from_own_store, self._settings, task)


def not_registered(finding: Finding, reason: str) -> Finding:
    return replace(finding, summary=f"{finding.summary} It was not registered: {reason}.")


def _pattern_of(store: Store, task: records.PatternRecord) -> Pattern:
    days = store.tasks.instances(task.id)
    return Pattern(task.name, observe_all(days), task.knows_rules)


def _pattern_from_own_store(settings: ServiceSettings, task: records.PatternRecord) -> Pattern:
    return _pattern_of(own_store(settings), task)


def _create(
    settings: ServiceSettings, days: Sequence[Day | bytes | str], options: Options | None, known: list[str]
) -> records.TaskRecord:
    name = f"{NAME_PREFIX}{datetime.now(UTC):%Y-%m-%d}-{secrets.token_hex(2)}"
    listed = [day_from_bytes(day) if isinstance(day, bytes) else day for day in days]
    spec = TaskSpec(name, listed, options=options)
    return own_store(settings).tasks.create(spec, known=known)
