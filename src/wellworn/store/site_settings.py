"""The settings with which each site's files are read."""

from sqlalchemy import select

from wellworn.errors import TooLargeError
from wellworn.sites.settings import MAX_SETTINGS_BYTES, SiteSettings
from wellworn.store.database import Database
from wellworn.store.site_tables import SiteRow, SiteSettingsRow
from wellworn.store.sites import begin_site


class SiteSettingsStore:
    """They are deleted with their site."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, site: str) -> SiteSettings:
        """An unknown site has none set."""
        with self._database.read() as session:
            stored = session.scalar(select(SiteSettingsRow.settings).filter_by(site=site))
        return SiteSettings.model_validate(stored or {})

    def put(self, site: str, settings: SiteSettings) -> None:
        """A new name begins a site."""
        if len(settings.model_dump_json()) > MAX_SETTINGS_BYTES:
            raise TooLargeError(f"the site's settings are past the limit of {MAX_SETTINGS_BYTES:,} bytes")
        with self._database.write() as session:
            if session.get(SiteRow, site) is None:
                begin_site(session, site)
            session.merge(SiteSettingsRow(site=site, settings=settings.model_dump(mode="json")))
