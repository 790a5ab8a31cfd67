"""A site's driven days and settings, for a command that plans with no server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wellworn.problem.instance import Instance
from wellworn.sites.customers import Place, known_places
from wellworn.sites.settings import SiteSettings
from wellworn.store.settings import StoreSettings

if TYPE_CHECKING:
    from wellworn.store.sites import Sites
    from wellworn.store.store import Store


@contextmanager
def local_sites(instance: Instance) -> Iterator["Sites | None"]:
    """None if the request names no site, or there is no store yet. It then makes none, and imports no SQL."""
    with _local_store(instance.site) as store:
        yield None if store is None else store.sites


def local_settings(site: str | None) -> tuple[SiteSettings, dict[str, Place]] | None:
    """The site's settings, and the places of its customers. None as for `local_sites`."""
    with _local_store(site) as store:
        if store is None or site is None:
            return None
        return store.site_settings.get(site), known_places(store.sites.history(site))


@contextmanager
def _local_store(site: str | None) -> Iterator["Store | None"]:
    settings = StoreSettings.load()
    if site is None or not (settings.database_url or settings.sqlite_file.exists()):
        yield None
        return
    from wellworn.store.store import Store

    with Store.open(settings) as store:
        yield store
