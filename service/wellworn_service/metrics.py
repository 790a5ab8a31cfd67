"""What Prometheus reads. Each replica counts its own work; figures about models and tasks come from the database."""

from collections.abc import Callable, Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector

from wellworn.errors import UnavailableError
from wellworn.jobs.solve_summary import SolveSummary
from wellworn.problem.plain import PROBLEMS
from wellworn.problem.solution import Reason
from wellworn.store.records import ProblemFigures, SolveState
from wellworn.store.store import Store
from wellworn_service.execution.counts import Counts
from wellworn_service.live_models import LiveModels
from wellworn_service.pseudonyms import WithPseudonyms

_SECONDS = (0.0025, 0.005, 0.01, 0.015, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)
_ERRORS_TO_WATCH = ("busy", "internal", "database_unavailable")


class Metrics:
    def __init__(self, store: Store, models: LiveModels, counts: Counts) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        registry = CollectorRegistry()
        self.registry = registry
        self.with_pseudonyms = WithPseudonyms(registry, store.database)
        registry.register(_StoreCollector(store, models, self.count_solve))  # First, because it adds to the counters.
        registry.register(_ProcessesCollector(counts))
        own: CollectorRegistry | None = registry
        process_count = len(counts.of_each_process("pid"))
        if process_count > 1:  # Each counts in files of its own, and a scrape adds them all up.
            MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
            own = None
        self._requests = Counter("wellworn_http_requests", "Answers sent.", ["route", "status"], registry=own)
        self._errors = Counter("wellworn_errors", "Errors, also inside batches.", ["code"], registry=own)
        self._solves = Histogram(
            "wellworn_solve_seconds",
            "From a body that has been read to its plan.",
            ["problem", "solver"],
            buckets=_SECONDS,
            registry=own,
        )
        self._unassigned = Counter(
            "wellworn_unassigned_stops", "Stops that plans have left out.", ["reason"], registry=own
        )
        # A rate needs a series that was there, at zero, before the first event.
        for problem in PROBLEMS:
            self._solves.labels(problem, "policy")
        for code in _ERRORS_TO_WATCH:
            self._errors.labels(code)
        for reason in get_args(Reason):
            self._unassigned.labels(reason)

    def count_request(self, route: str, status: int) -> None:
        self._requests.labels(route, status).inc()

    def count_error(self, code: str) -> None:
        self._errors.labels(code).inc()

    def count_solve(self, summary: SolveSummary) -> None:
        self._solves.labels(summary.problem, summary.solver).observe(summary.seconds)
        for reason, stops in summary.unassigned.items():
            self._unassigned.labels(reason).inc(stops)


class _ProcessesCollector:
    """The lanes and the usual `process_*` metrics, of the replica's server processes together."""

    _SUMMED = ("process_cpu_seconds", "process_resident_memory_bytes", "process_virtual_memory_bytes")

    def __init__(self, counts: Counts) -> None:
        self._counts = counts

    def collect(self) -> Iterator[Metric]:
        in_progress = GaugeMetricFamily("wellworn_solves_in_progress", "Running and waiting.", labels=["lane"])
        in_progress.add_metric(["quick"], self._counts.total("quick"))
        in_progress.add_metric(["long"], self._counts.total("long"))
        yield in_progress
        processes = [self._of_process(pid) for pid in self._counts.of_each_process("pid")]
        for name, family in processes[0].items():
            if name in self._SUMMED:
                samples = [families[name].samples[0] for families in processes if name in families]
                total = sum(sample.value for sample in samples)
                family.samples = [samples[0]._replace(value=total)]
            yield family

    @staticmethod
    def _of_process(pid: int) -> dict[str, Metric]:
        """A process's metrics by name. Empty if there is no such process."""
        collector = ProcessCollector(pid=lambda: pid, registry=None)
        return {family.name: family for family in collector.collect()}


class _StoreCollector:
    """While the database is down it repeats its last figures, so that alerts on them do not clear.

    Workers have no metrics of their own, so the first replica that is scraped counts the plans that jobs have made.
    """

    def __init__(self, store: Store, models: LiveModels, count_solve: Callable[[SolveSummary], None]) -> None:
        self._store = store
        self._models = models
        self._count_solve = count_solve
        self._problems: list[ProblemFigures] = []
        self._unfinished_jobs: dict[SolveState, int] = {}

    def collect(self) -> Iterator[Metric]:
        database_is_up = self._read_figures() and self._store.database.accepts_writes()
        yield GaugeMetricFamily("wellworn_database_up", "1 if this replica can read and write it.", database_is_up)
        version = GaugeMetricFamily("wellworn_model_version", "The version this replica serves.", labels=["problem"])
        for problem, served in self._models.served.items():
            version.add_metric([problem], served.version)
        yield version
        missing = GaugeMetricFamily("wellworn_missing_files", "Files that the live version lacks.", labels=["problem"])
        for problem in PROBLEMS:
            missing.add_metric([problem], len(self._models.missing_files.get(problem, ())))
        yield missing
        jobs = GaugeMetricFamily("wellworn_jobs", "Solves that run as jobs, and have not ended.", labels=["state"])
        for state, count in self._unfinished_jobs.items():
            jobs.add_metric([state], count)
        yield jobs
        yield self._family("task_gap_ratio", "The live model's gap to the reference plans.", "gaps", "task")
        yield self._family("task_forgetting_ratio", "How far that gap has risen.", "forgetting", "task")
        yield self._family("lifelong_ratio", "AP, AF, AMF, APl, AG, BWT and FWT.", "metrics", "metric")
        yield self._family("update_gain_ratio", "By how much an update narrowed its task's gap.", "gains", "task")
        yield self._family("buffer_steps", "Decision steps in the live version's buffer.", "buffer", "task")
        yield self._family("tasks", "Tasks in each state.", "states", "state")
        yield self._family("gate_verdicts_total", "Candidates that the gate has judged.", "verdicts", "verdict")
        yield self._running("training_progress_ratio", "The running task's progress, or 0.", "progress")
        yield self._running("training_heartbeat_age_seconds", "Since its worker was heard, or 0.", "heartbeat_age")

    def _read_figures(self) -> bool:
        """Whether the database answered. A scrape does not wait for one that is known to be down."""
        if not self._models.database_is_up:
            return False
        try:
            if self._models.store_is_prepared:
                self._problems = self._store.figures()
                self._unfinished_jobs = self._store.solves.count_unfinished()
                for summary in self._store.solves.take_summaries():
                    self._count_solve(SolveSummary(**summary))
        except UnavailableError:
            return False
        return True

    def _family(self, name: str, meaning: str, figure: str, label: str) -> Metric:
        """A metric from the dict `figure` of each `ProblemFigures`, whose keys become the values of `label`."""
        kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
        family = kind(f"wellworn_{name}", meaning, labels=["problem", label])
        for figures in self._problems:
            for key, value in getattr(figures, figure).items():
                if value is not None:
                    family.add_metric([figures.problem, key], value)
        return family

    def _running(self, name: str, meaning: str, figure: str) -> Metric:
        """A metric from the number `figure` of each `ProblemFigures`, which is about the running task."""
        family = GaugeMetricFamily(f"wellworn_{name}", meaning, labels=["problem"])
        for figures in self._problems:
            family.add_metric([figures.problem], getattr(figures, figure) or 0)
        return family
