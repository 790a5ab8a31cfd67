"""The live models, kept in memory and in step with the database."""

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from wellworn.errors import CorruptError, UnavailableError, WellwornError
from wellworn.policies.model import Model
from wellworn.problem.plain import PROBLEMS, Problem
from wellworn.store.store import Store
from wellworn_service.execution.counts import Counts

_POLL_SECONDS = 1
_REMOTE_CHECK_SECONDS = 30
"""Between two looks at the files in an object store, where each one costs money."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Served:
    """A model in memory, with its version's number."""

    version: int
    model: Model


class LiveModels:
    """Follows promotions and rollbacks. While it cannot, it keeps what it has."""

    def __init__(self, store: Store, counts: Counts | None = None) -> None:
        self.served: Mapping[Problem, Served] = {}
        """Replaced, never changed, so that a request keeps the model that it began with."""
        self.missing_files: Mapping[Problem, list[str]] = {}
        """Of the live versions. They are served from memory all the same, but would not be after a restart."""
        self.database_is_up = False
        self.store_is_prepared = False
        self._store = store
        self._counts = counts or Counts.for_processes(1)
        self._changes_seen = 0
        self._storage_is_down = False
        self._files_due = 0.0
        self._trouble: str | None = None
        self._refreshing = threading.Lock()
        self._stopping = threading.Event()

    @property
    def is_ready(self) -> bool:
        return len(self.served) == len(PROBLEMS)

    @property
    def is_behind(self) -> bool:
        """Whether another process of this replica has changed its models since the last `refresh` here."""
        return self._counts.total("model_changes") != self._changes_seen

    def start(self) -> None:
        self.refresh()
        threading.Thread(target=self._follow, name="live-models", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def refresh(self) -> None:
        """Blocks, and raises nothing. Called after reading the store, it makes `/solve` at least as new as the read.

        While the checkpoint store is away it returns at once, and only the thread that follows waits for that.
        """
        if not self._storage_is_down:
            self._refresh()

    def _refresh(self) -> None:
        with self._refreshing:
            trouble = None
            changes = self._counts.total("model_changes")
            before = self.served
            try:
                self._catch_up()
            except WellwornError as error:
                trouble = error.detail
            if self.served is not before:
                self._counts.add("model_changes", 1)
                changes += 1
            self._changes_seen = changes
            if trouble and trouble != self._trouble:
                logger.error("cannot follow the live models: %s", trouble)
            self._trouble = trouble

    def _follow(self) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                self._refresh()
                if self.store_is_prepared and self.database_is_up and time.monotonic() >= self._files_due:
                    with suppress(UnavailableError):
                        self._check_files()
            except Exception:
                logger.exception("cannot follow the live models")

    def _check_files(self) -> None:
        if not self._store.files.is_local:
            self._files_due = time.monotonic() + _REMOTE_CHECK_SECONDS
        missing_files = self._store.missing_files()
        for problem, names in missing_files.items():
            if names and names != self.missing_files.get(problem):
                advice = "put them back from a backup before this replica restarts, or promote another version"
                logger.error("files of the live %s version are missing (%s): %s", problem, ", ".join(names), advice)
        self.missing_files = missing_files

    def _catch_up(self) -> None:
        failures = []
        for problem, version in self._live_versions().items():
            if problem in self.served and self.served[problem].version == version:
                continue
            try:
                model = self._store.versions.model(version)
            except WellwornError as error:
                failures.append(error)
                continue
            self.served = {**self.served, problem: Served(version, model)}
            logger.info("serving %s version %d", problem, version)
        self._storage_is_down = any(error.code == "storage_unavailable" for error in failures)
        if failures:
            raise CorruptError("; ".join(error.detail for error in failures))

    def _live_versions(self) -> dict[Problem, int]:
        try:
            if not self.store_is_prepared:
                self._store.prepare()
                self.store_is_prepared = True
            versions = self._store.versions.live()
        except UnavailableError as error:
            self.database_is_up = error.code != "database_unavailable"  # It may be the checkpoints that are away.
            raise
        self.database_is_up = True
        return versions
