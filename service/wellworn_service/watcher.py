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

from wellworn.drift.observation import Observation
from wellworn.drift.stream import DAYS_FOR_A_TASK, WINDOWS, Stream
from wellworn.drift.verdict import FEWEST_INSTANCES, Finding, insufficient
from wellworn.errors import ConflictError, InputError, UnavailableError
from wellworn.instance.plain import PROBLEMS, PlainInstance, Problem
from wellworn.store.store import Store
from wellworn_service.known_patterns import KnownPatterns, Snapshot
from wellworn_service.sampling import Pace, Shelf
from wellworn_service.settings import ServiceSettings

log = logging.getLogger(__name__)

_CORE_SHARE = 0.01
_POLL_SECONDS = 0.5
_RECHECK_SECONDS = 15
"""With no traffic a verdict can still change: a task is added or deleted, or a cooldown ends."""

_WAITING_BYTES = 16 * 2**20
_KEPT_BYTES = 64 * 2**20
_OFF = Finding("insufficient", "Traffic is not watched, because WELLWORN_DRIFT_SAMPLING is off.")


class Traffic:
    """One problem's requests: those `waiting` to be described, the stream, and the instances `kept` for a task."""

    def __init__(self, keeps_instances: bool) -> None:
        self.waiting = Shelf(max(WINDOWS), _WAITING_BYTES)
        self.kept = Shelf(max(WINDOWS) if keeps_instances else 0, _KEPT_BYTES)
        self.stream = Stream()
        self.finding = insufficient(0)
        self._lock = threading.Lock()

    def catch_up(self, rest: Callable[[], None] = lambda: None) -> None:
        for _ in range(len(self.waiting)):
            with self._lock:
                if (instance := self.waiting.take_oldest()) and (observation := self.stream.add(instance)):
                    self.kept.put(observation, instance)
            rest()

    def look(self, snapshot: Snapshot) -> Finding:
        with self._lock:
            self.finding = self.stream.look(snapshot.patterns)
            return self.finding


class Watcher(Collector):
    def __init__(self, store: Store, settings: ServiceSettings, wake: Callable[[], None]) -> None:
        self.known = KnownPatterns(store, settings, wake)
        self._settings = settings
        self._traffic = {problem: Traffic(settings.drift_auto_register) for problem in PROBLEMS}
        self._latest: Problem = PROBLEMS[0]
        self._due = dict.fromkeys(PROBLEMS, 0.0)
        self._stopped = threading.Event()
        self._pace = Pace(_CORE_SHARE, self._stopped)
        self._thread = threading.Thread(target=self._watch, name="drift", daemon=True)

    def start(self) -> None:
        if self._settings.drift_sampling:
            self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    def offer(self, instance: PlainInstance) -> None:
        """All that a request pays for. If the watcher falls behind, the oldest waiting instances are dropped."""
        if self._settings.drift_sampling:
            self._latest = instance.problem
            self._traffic[instance.problem].waiting.put(id(instance), instance)
            self._due[instance.problem] = 0
            self._pace.note_request()

    def recent(self, problem: Problem | None = None) -> tuple[Problem, Finding]:
        """The verdict on a problem's traffic up to now. By default the problem with the most to report."""
        problems = [problem] if problem else sorted(PROBLEMS, key=lambda each: each != self._latest)
        findings = [(each, self._look(each) if self._settings.drift_sampling else _OFF) for each in problems]
        return min(findings, key=lambda found: ("new", "known", "insufficient").index(found[1].verdict))

    def check(
        self, problem: Problem, observed: Mapping[Observation, PlainInstance | str], register: bool
    ) -> tuple[Finding, str | None]:
        """The verdict on given instances or stored ids, and the id of the task that was registered for them, if any."""
        return self.known.check(problem, observed, register)

    def collect(self) -> list[GaugeMetricFamily]:
        """The last look's results, without touching the database."""
        detected, p_value, window = (
            GaugeMetricFamily(f"wellworn_drift_{name}", meaning, labels=["problem"])
            for name, meaning in [
                ("detected", "1 while this replica's recent traffic follows no known pattern."),
                ("p_value", "The chance of recent traffic, had nothing changed; 1 while there is too little."),
                ("window_instances", "The distinct recent requests that the verdict rests on."),
            ]
        )
        for problem, traffic in self._traffic.items():
            finding = traffic.finding
            detected.add_metric([problem], finding.verdict == "new")
            p_value.add_metric([problem], 1 if finding.p_value is None else finding.p_value)
            window.add_metric([problem], len(traffic.stream))
        return [detected, p_value, window]

    def _look(self, problem: Problem, rest: Callable[[], None] = lambda: None, register: bool = False) -> Finding:
        traffic = self._traffic[problem]
        traffic.catch_up(rest)
        if len(traffic.stream) < FEWEST_INSTANCES:
            return insufficient(len(traffic.stream))  # without describing every stored task
        snapshot = self.known.snapshot(problem, rest)
        finding = traffic.look(snapshot)
        days = [day for stranger in finding.strangers if (day := traffic.kept.get(stranger))]
        if register and len(days) >= DAYS_FOR_A_TASK and not self.known.is_cooling_down(snapshot):
            # Another replica was first, or the days are too small to learn from: a later look decides again.
            with suppress(ConflictError, InputError):
                log.info("registered task %s. %s", self.known.register(days, snapshot).name, finding.summary)
        return finding

    def _watch(self) -> None:
        while not self._stopped.wait(_POLL_SECONDS):
            for problem in PROBLEMS:
                if time.monotonic() >= self._due[problem]:
                    self._due[problem] = time.monotonic() + _RECHECK_SECONDS
                    try:
                        self._look(problem, self._pace.rest, register=self._settings.drift_auto_register)
                    except UnavailableError as error:
                        log.warning("traffic cannot be checked for drift: %s", error)
                    except Exception:
                        log.exception("checking traffic for drift failed")
                    self._pace.rest()
