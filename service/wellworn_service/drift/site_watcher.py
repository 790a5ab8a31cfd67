"""Reviews each site whose days have changed, in a thread of its own: for the metrics, and for new habits.

A review is stored, so one replica does the work for all.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from prometheus_client.core import GaugeMetricFamily

from wellworn.drift.verdict import Finding
from wellworn.errors import ConflictError, CorruptError, InputError, NotFoundError, UnavailableError
from wellworn.store.site_report import report_site, site_drift
from wellworn.store.spec import TaskSpec
from wellworn.store.store import Store
from wellworn_service.drift.known_patterns import NAME_PREFIX, not_registered
from wellworn_service.drift.site_metrics import Review, gauges_of, has_drifted, review_of
from wellworn_service.settings import ServiceSettings

log = logging.getLogger(__name__)

_POLL_SECONDS = 2
_SITE_IN_A_NAME = 60


class SiteWatcher:
    def __init__(self, store: Store, settings: ServiceSettings, wake: Callable[[], None]) -> None:
        self._store = store
        self._registers = settings.drift_auto_register
        self._wake = wake
        self._reviews: dict[str, Review] = {}
        self._site_of_task: dict[str, str] = {}
        self._unreviewed: dict[str, str] = {}

    def watch(self, stopped: threading.Event, is_store_open: Callable[[], bool]) -> None:
        while not stopped.wait(_POLL_SECONDS):
            try:
                if is_store_open():
                    self.look(stopped)
            except UnavailableError:
                continue  # The thread that follows the live models has logged it.
            except Exception:
                log.exception("reviewing the sites failed")

    def collect(self) -> list[GaugeMetricFamily]:
        """The last look's results, without touching the database."""
        return gauges_of(self._reviews, self._site_of_task)

    def drifted(self) -> list[str]:
        """The sites that had new habits at the last look."""
        return [site for site, review in sorted(self._reviews.items()) if has_drifted(review)]

    def check(self, site: str, register: bool) -> tuple[Finding, str | None]:
        """The verdict on a site's latest days, and the id of the task that was registered for them, if any."""
        last_date = self._store.sites.get(site).last_date
        finding = site_drift(self._store.sites, site)
        if finding.verdict != "new" or not register:
            return finding, None
        name = f"{NAME_PREFIX}{last_date}-{site[:_SITE_IN_A_NAME]}"  # Alike on all replicas, so that one succeeds.
        try:
            task = self._store.tasks.create(TaskSpec(name, site=site))
        except (ConflictError, InputError) as error:
            return not_registered(finding, error.detail), None
        log.info("registered task %s. %s", task.id, finding.summary)
        self._wake()
        return finding, task.id

    def look(self, stopped: threading.Event) -> None:
        """A site that has changed again since the last look is still being filled, and waits."""
        sites = self._store.sites
        before, self._unreviewed = self._unreviewed, sites.unreviewed()
        for site, state in self._unreviewed.items() & before.items():
            if not stopped.is_set():
                with suppress(NotFoundError):
                    sites.save_review(site, state, self._review(site))
        self._reviews = sites.reviews()
        self._site_of_task = sites.of_tasks()

    def _review(self, site: str) -> Review:
        """Empty if the site's days cannot be read, so that they are not tried again until they change."""
        try:
            report = report_site(self._store.sites, site)
        except CorruptError as error:
            log.error("a site cannot be reviewed: %s", error)
            return {}
        if self._registers and report.drift.verdict == "new":
            self.check(site, register=True)
        return review_of(report)
