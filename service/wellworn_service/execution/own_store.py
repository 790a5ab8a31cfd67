"""The store, for work that may run in a forked process."""

from functools import cache

from wellworn.store.store import Store
from wellworn_service.settings import ServiceSettings


@cache
def own_store(settings: ServiceSettings) -> Store:
    """One for each process, because connections cannot be sent to another."""
    return Store(settings)
