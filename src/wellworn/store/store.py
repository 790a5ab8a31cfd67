"""`Store`, through which the service, the workers and the commands reach everything that outlives a process."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from wellworn.errors import UnavailableError
from wellworn.problem.plain import Problem
from wellworn.store import cleanup, reports
from wellworn.store.buffers import Buffers
from wellworn.store.data_folder import make_data_folder
from wellworn.store.database import Database
from wellworn.store.files import Files, generation_of
from wellworn.store.instances import Instances
from wellworn.store.leases import Leases
from wellworn.store.offers import offer_shipped
from wellworn.store.records import Forgetting, PatternRecord, ProblemFigures
from wellworn.store.schema import migrate
from wellworn.store.seeding import Base, seed, shipped_base
from wellworn.store.settings import StoreSettings
from wellworn.store.site_settings import SiteSettingsStore
from wellworn.store.sites import Sites
from wellworn.store.solves import Solves
from wellworn.store.tasks import TaskStore, find_task
from wellworn.store.versions import VersionStore

log = logging.getLogger(__name__)

_FILES_STAY = (
    "files that are no longer needed stay, because another database may have written them; "
    "if no other uses these checkpoints, run `wellworn migrate --own-files`"
)


class Store:
    """Blocking and thread-safe. Making one touches nothing; `prepare` must succeed before any other call."""

    def __init__(self, settings: StoreSettings) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.files = Files(settings, self.database)
        self.buffers = Buffers(settings.redis_url, self.database, self.files)
        self.instances = Instances(self.database)
        self.sites = Sites(self.database)
        self.site_settings = SiteSettingsStore(self.database)
        self.tasks = TaskStore(self.database, self.files)
        self.versions = VersionStore(self.database, self.files)
        self.leases = Leases(self.database, self.files, settings.lease_seconds)
        self.solves = Solves(self.database, settings.lease_seconds)

    @classmethod
    def open(cls, settings: StoreSettings) -> Self:
        store = cls(settings)
        store.prepare()
        return store

    def prepare(self, base_of: Callable[[Problem], Base] = shipped_base) -> None:
        """Migrates the database, and seeds it or offers it new base models. Many processes may do so at once."""
        self.migrate()
        seed(self.database, self.files, base_of)
        if self.settings.offer_base_models:
            offer_shipped(self.database, self.files, base_of)

    def migrate(self) -> None:
        make_data_folder(self.settings)
        migrate(self.database)

    def close(self) -> None:
        self.database.close()
        self.buffers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def forgetting(self) -> list[Forgetting]:
        with self.database.read() as session:
            return [reports.forgetting(lineage) for lineage in reports.live_lineages(session)]

    def figures(self) -> list[ProblemFigures]:
        with self.database.read() as session:
            return [reports.figures(session, lineage) for lineage in reports.live_lineages(session)]

    def patterns(self, problem: Problem) -> list[PatternRecord]:
        """Every task of the problem, the base model's too, oldest first."""
        with self.database.read() as session:
            return reports.patterns(session, problem)

    def missing_files(self) -> dict[Problem, list[str]]:
        """Those that each live version needs, and that the checkpoint store does not have."""
        needed = self._needed_files()
        present = set(self.files.names())
        if not all(files <= present for files in needed.values()):  # Some may have been replaced meanwhile.
            needed = {problem: files & needed[problem] for problem, files in self._needed_files().items()}
        return {problem: sorted(files - present) for problem, files in needed.items()}

    def _needed_files(self) -> dict[Problem, set[str]]:
        with self.database.read() as session:
            return {lineage.head.problem: reports.needed_files(lineage) for lineage in reports.live_lineages(session)}

    def delete_task(self, task_id: str) -> None:
        """Removes the task's places from the database, the files and every buffer. Its version stays."""
        with self.database.write() as session:
            cleanup.delete_task(session, self.files, find_task(session, task_id))
        self.tidy()

    @contextmanager
    def forgetting_site(self, site: str) -> Iterator[None]:
        """After a deletion from the site's days, it removes what updates took from them. The versions stay.

        It does so even if nothing was found, so that repeating a deletion that broke off completes it. The next update
        of any site takes steps from the remaining days again.
        """
        try:
            yield
        finally:
            with self.database.write() as session:
                had_tasks = site.isprintable() and cleanup.forget_site(session, self.files, site)
            if had_tasks:
                self.tidy()

    def tidy(self) -> None:
        """Applies retention, and removes this database's files and the Redis keys that nothing needs.

        The keys are listed before the database is read, so that whatever is written meanwhile is safe.
        """
        cached: set[str] = set()
        with _later_if_redis_is_away():
            cached = self.buffers.generations()
        with self.database.write() as session:
            cleanup.expire_instances(session)
            cleanup.prune_versions(session, self.settings.keep_versions)
            is_own = self.files.noted(session)
            named = cleanup.named_files(session)
            writing = cleanup.open_generations(session)
            served = cleanup.served_generations(session)
        unneeded = [file for file in is_own if file not in named and generation_of(file) not in writing]
        with _later_if_redis_is_away():
            self.buffers.remove(cached - served - writing)
        self.files.remove(file for file in unneeded if is_own[file])
        if not all(is_own[file] for file in unneeded):
            log.warning(_FILES_STAY)


@contextmanager
def _later_if_redis_is_away() -> Iterator[None]:
    try:
        yield
    except UnavailableError as error:
        log.warning("old buffers stay in Redis until the next sweep: %s", error)
