"""What routes share: one server process's store, models, threads, metrics and drift watcher."""

import os
from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request

from wellworn.errors import UnavailableError
from wellworn.store.store import Store
from wellworn_service.drift.watcher import Watcher
from wellworn_service.execution.counts import Counts
from wellworn_service.execution.pool import Pool
from wellworn_service.live_models import LiveModels
from wellworn_service.metrics import Metrics
from wellworn_service.settings import ServiceSettings


class Service:
    """One server process. `wake` tells whatever runs updates and jobs that their queues have changed.

    The processes of a replica share its `counts` and its `watcher`.
    """

    def __init__(
        self,
        settings: ServiceSettings,
        store: Store,
        wake: Callable[[], None],
        counts: Counts | None = None,
        watcher: Watcher | None = None,
    ) -> None:
        self.settings = settings
        self._store = store
        self.wake = wake
        self.counts = counts or Counts.for_processes(1)
        self.counts.set("pid", os.getpid())
        self.models = LiveModels(store, self.counts)
        self.pool = Pool(settings, self.counts)
        self.watcher = watcher or Watcher(store, settings, wake, lambda: self.models.store_is_prepared)
        self.metrics = Metrics(store, self.models, self.counts)
        self.metrics.registry.register(self.watcher)

    @property
    def store(self) -> Store:
        if not self.models.store_is_prepared:
            raise UnavailableError("the database has not been opened yet; the log says why", code="not_ready")
        return self._store


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _context(request: Request) -> Service:
    """It is `async` only because FastAPI would run a plain function in a thread."""
    return service_of(request)


Context = Annotated[Service, Depends(_context)]


async def _opened_store(service: Context) -> Store:
    return service.store


STORE_OPENED = Depends(_opened_store)
"""For a route that writes through `own_store`, which does not know if the database's schema was accepted."""
