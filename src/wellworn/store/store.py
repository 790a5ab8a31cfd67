"""`Store`, through which the service, the workers and the commands reach everything that outlives a process."""

import logging
from collections.abc import Callable
from typing import Self

from wellworn.errors import Fault, InputError, UnavailableError
from wellworn.problem.plain import Problem
from wellworn.store import cleanup, reports
from wellworn.store.buffers import Buffers
from wellworn.store.database import Database
from wellworn.store.files import Files, generation_of
from wellworn.store.instances import Instances
from wellworn.store.leases import Leases
from wellworn.store.offers import offer_shipped
from wellworn.store.records import Forgetting, PatternRecord, ProblemFigures
from wellworn.store.schema import migrate
from wellworn.store.seeding import Base, seed, shipped_base
from wellworn.store.settings import StoreSettings
from wellworn.store.sites import Sites
from wellworn.store.solves import Solves
from wellworn.store.tasks import TaskStore, find_task
from wellworn.store.versions import VersionStore

log = logging.getLogger(__name__)


class Store:
    """Blocking and thread-safe. Making one touches nothing; `prepare` must succeed before any other call."""

    def __init__(self, settings: StoreSettings) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.files = Files(settings, self.database)
        self.buffers = Buffers(settings.redis_url, self.database, self.files)
        self.instances = Instances(self.database)
        self.sites = Sites(self.database)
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
        if self.settings.database_url is None:
            try:
                self.settings.data_dir.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(faults=[Fault("WELLWORN_DATA_DIR", str(error))]) from None
        migrate(self.database)
        seed(self.database, self.files, base_of)
        if self.settings.offer_base_models:
            offer_shipped(self.database, self.files, base_of)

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

    def delete_task(self, task_id: str) -> None:
        """Removes the task's places from the database, the files and every buffer. Its version stays."""
        with self.database.write() as session:
            cleanup.delete_task(session, self.files, find_task(session, task_id))
        self.tidy()

    def tidy(self) -> None:
        """Applies retention, and removes the files and Redis keys that nothing needs.

        They are listed before the database is read, so that whatever is written meanwhile is safe.
        """
        files = self.files.names()
        try:
            cached = self.buffers.generations()
        except UnavailableError as error:
            log.warning("old buffers stay in Redis until the next sweep: %s", error)
            cached = set()
        with self.database.write() as session:
            cleanup.expire_instances(session)
            cleanup.prune_versions(session, self.settings.keep_versions)
            named = cleanup.named_files(session)
            writing = cleanup.open_generations(session)
            served = cleanup.served_generations(session)
        unneeded = [file for file in files if file not in named and generation_of(file) not in writing]
        self.files.remove(unneeded)
        self.buffers.remove(cached - served - writing)
