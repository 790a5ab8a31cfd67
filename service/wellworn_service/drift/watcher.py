"""Watches a sample of this replica's `/solve` requests for a new pattern, in a thread of its own.

A replica has one watcher. Its other server processes call its public methods with pickled arguments.
"""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from wellworn.drift.fingerprint import Fingerprint
from wellworn.drift.stream import DAYS_FOR_A_TASK
from wellworn.drift.verdict import FEWEST_INSTANCES, Finding, insufficient
from wellworn.errors import ConflictError, InputError, UnavailableError
from wellworn.problem.day import Day
from wellworn.problem.plain import PROBLEMS, Problem
from wellworn.sources.days import MIN_DAYS
from wellworn.sources.options import usual_budget
from wellworn.store.records import TaskRecord
from wellworn.store.store import Store
from wellworn_service.drift.known_patterns import KnownPatterns, not_registered
from wellworn_service.drift.sampling import Sample, Throttle
from wellworn_service.drift.site_watcher import SiteWatcher
from wellworn_service.drift.snapshot import Snapshot
from wellworn_service.drift.traffic import Traffic
from wellworn_service.settings import ServiceSettings

log = logging.getLogger(__name__)

_CORE_SHARE = 0.01
_POLL_SECONDS = 0.5
_RECHECK_SECONDS = 15
"""With no traffic a verdict can still change: a task is added or deleted, or a cooldown ends."""

_MOST_TO_REPORT_FIRST = ("new", "known", "insufficient")
_OFF = Finding("insufficient", "Traffic is not watched, because WELLWORN_DRIFT_SAMPLING is off.")


class Watcher(Collector):
    def __init__(
        self,
        store: Store,
        settings: ServiceSettings,
        wake: Callable[[], None],
        is_store_open: Callable[[], bool] = lambda: True,
    ) -> None:
        self.known = KnownPatterns(store, settings, wake)
        self._settings = settings
        self._traffic = {problem: Traffic(settings.drift_keep_mib * 2**20) for problem in PROBLEMS}
        self._latest: Problem = PROBLEMS[0]
        """The problem of the latest request."""
        self._due = dict.fromkeys(PROBLEMS, 0.0)
        """When each problem's traffic is looked at next, as a `time.monotonic()`."""
        self._stopped = threading.Event()
        self._throttle = Throttle(_CORE_SHARE, self._stopped)
        self._thread = threading.Thread(target=self._watch, name="drift", daemon=True)
        self._sites = SiteWatcher(store, settings, wake)
        arguments = (self._stopped, is_store_open)
        self._sites_thread = threading.Thread(target=self._sites.watch, args=arguments, name="sites", daemon=True)

    def start(self) -> None:
        self._sites_thread.start()
        if self._settings.drift_sampling:
            self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    def offer(self, sample: Sample) -> None:
        """All that a request pays for. If the watcher falls behind, the oldest waiting samples are dropped."""
        if self._settings.drift_sampling:
            problem = sample.day.problem
            self._latest = problem
            self._traffic[problem].waiting.put(id(sample), sample)
            self._due[problem] = 0
            self._throttle.note_request()

    def recent(self, problem: Problem | None = None) -> tuple[Problem, Finding]:
        """The verdict on a problem's traffic up to now. By default the problem with the most to report."""
        if problem is not None:
            return problem, self._finding(problem)
        latest_first = sorted(PROBLEMS, key=lambda each: each != self._latest)  # The latest wins a tie.
        findings = {each: self._finding(each) for each in latest_first}
        chosen = min(findings, key=lambda each: _MOST_TO_REPORT_FIRST.index(findings[each].verdict))
        return chosen, findings[chosen]

    def register_recent(self, problem: Problem | None = None) -> tuple[Problem, Finding, str | None]:
        """The same verdict, and the id of the task that was registered for a new pattern, if it could be."""
        problem, finding = self.recent(problem)
        while finding.verdict == "new":
            finding, snapshot = self._look(problem)
            if finding.verdict != "new" or snapshot is None:
                break
            if reason := self._why_too_few(problem, finding):
                return problem, not_registered(finding, reason), None
            try:
                return problem, finding, self._register(problem, finding, snapshot).id
            except ConflictError:
                continue  # The task that came first may be this very pattern.
            except InputError as error:
                return problem, not_registered(finding, error.detail), None
        return problem, finding, None

    def check(
        self, problem: Problem, days: Mapping[Fingerprint, Day | str], register: bool
    ) -> tuple[Finding, str | None]:
        """The verdict on given days or stored ids, and the id of the task that was registered for them, if any."""
        return self.known.check(problem, days, register)

    def check_site(self, site: str, register: bool) -> tuple[Finding, str | None]:
        return self._sites.check(site, register)

    def drifted_sites(self) -> list[str]:
        return self._sites.drifted()

    def collect(self) -> list[GaugeMetricFamily]:
        """The last look's results, without touching the database."""
        detected = _gauge("detected", "1 while this replica's recent traffic follows no known pattern.")
        p_value = _gauge("p_value", "The chance of recent traffic, had nothing changed; 1 while there is too little.")
        window = _gauge("window_instances", "The distinct recent requests that the verdict rests on.")
        for problem, traffic in self._traffic.items():
            finding = traffic.finding
            detected.add_metric([problem], finding.verdict == "new")
            p_value.add_metric([problem], 1 if finding.p_value is None else finding.p_value)
            window.add_metric([problem], len(traffic.stream))
        return [detected, p_value, window, *self._sites.collect()]

    def _finding(self, problem: Problem) -> Finding:
        if not self._settings.drift_sampling:
            return _OFF
        finding, _ = self._look(problem)
        return finding

    def _look(self, problem: Problem, rest: Callable[[], None] = lambda: None) -> tuple[Finding, Snapshot | None]:
        """The verdict, and the tasks that it rests on. With too little traffic they are not described at all."""
        traffic = self._traffic[problem]
        traffic.catch_up(rest)
        if len(traffic.stream) < FEWEST_INSTANCES:
            return insufficient(len(traffic.stream)), None
        snapshot = self.known.snapshot(problem, rest)
        return traffic.look(snapshot), snapshot

    def _why_too_few(self, problem: Problem, finding: Finding) -> str | None:
        seen = len(finding.strangers)
        kept = len(self._traffic[problem].kept_of(finding))
        if not self._settings.drift_keep_mib:
            return "no days are kept, because WELLWORN_DRIFT_KEEP_MIB is 0"
        if seen < MIN_DAYS:
            return f"a task needs {MIN_DAYS} days, and {seen} of this pattern have come so far"
        if kept < MIN_DAYS:
            return f"a task needs {MIN_DAYS} days, and only {kept} fit into WELLWORN_DRIFT_KEEP_MIB"
        return None

    def _register(self, problem: Problem, finding: Finding, snapshot: Snapshot) -> TaskRecord:
        kept = self._traffic[problem].kept_of(finding)
        days = [each.data for each in kept]
        options = usual_budget(each.options for each in kept)
        task = self.known.register(days, snapshot, options)
        log.info("registered task %s. %s", task.name, finding.summary)
        self._due[problem] = 0
        return task

    def _look_and_register(self, problem: Problem) -> None:
        finding, snapshot = self._look(problem, self._throttle.rest)
        if snapshot is None or not self._settings.drift_auto_register or self.known.is_cooling_down(snapshot):
            return
        if len(self._traffic[problem].kept_of(finding)) >= DAYS_FOR_A_TASK:
            # Another replica was first, or the days are too small to learn from: a later look decides again.
            with suppress(ConflictError, InputError):
                self._register(problem, finding, snapshot)

    def _watch(self) -> None:
        while not self._stopped.wait(_POLL_SECONDS):
            for problem in PROBLEMS:
                if time.monotonic() < self._due[problem]:
                    continue
                self._due[problem] = time.monotonic() + _RECHECK_SECONDS
                try:
                    self._look_and_register(problem)
                except UnavailableError as error:
                    log.warning("traffic cannot be checked for drift: %s", error)
                except Exception:
                    log.exception("checking traffic for drift failed")
                self._throttle.rest()


def _gauge(name: str, meaning: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"wellworn_drift_{name}", meaning, labels=["problem"])
