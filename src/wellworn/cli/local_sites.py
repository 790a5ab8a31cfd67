"""A site's driven days, for a command that plans with no server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wellworn.problem.instance import Instance
from wellworn.store.settings import StoreSettings

if TYPE_CHECKING:
    from wellworn.store.sites import Sites


@contextmanager
def local_sites(instance: Instance) -> Iterator["Sites | None"]:
    """None if the request names no site, or there is no store yet. It then makes none, and imports no SQL."""
    settings = StoreSettings.load()
    if instance.site is None or not (settings.database_url or settings.sqlite_file.exists()):
        yield None
        return
    from wellworn.store.store import Store

    with Store.open(settings) as store:
        yield store.sites
