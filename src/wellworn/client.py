"""A client for a running Wellworn service. It accepts the fields and codes that a newer service may add."""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self, TypedDict, TypeVar, cast
from urllib.parse import quote

import httpx
import numpy as np

from wellworn.errors import CancelledError, Fault, InputError, UnavailableError, WellwornError
from wellworn.problem.checked_plan import CheckedPlan, Unplanned, Violation
from wellworn.problem.instance import PlanWarning
from wellworn.problem.solution import (
    Fetch,
    HistorySummary,
    Reload,
    Route,
    SearchSummary,
    Solution,
    TakenBreak,
    Unassigned,
)

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

__all__ = ["Client", "Drift", "Forgetting", "ModelVersion", "RecordedDay", "Task"]

_Json = Mapping[str, Any]
_Record = TypeVar("_Record", bound="DataclassInstance")

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.5
_UNFINISHED = ("queued", "running")


class Task(TypedDict):
    """An update of the model. It has ended when `state` is neither `queued` nor `running`."""

    id: str
    name: str
    problem: str
    state: str
    progress: float
    model_version: int | None
    reason: str | None
    gate: list[dict[str, Any]] | None
    created_at: str
    finished_at: str | None
    options: dict[str, Any] | None
    seconds_left: int | None
    site: str | None


class ModelVersion(TypedDict):
    version: int
    problem: str
    parent: int | None
    task: str | None
    live: bool


class Forgetting(TypedDict):
    """`gaps[version][task]`, by position in `versions` and `tasks`."""

    problem: str
    tasks: list[str]
    versions: list[int]
    gaps: list[list[float | None]]
    metrics: dict[str, float | None]


class Drift(TypedDict):
    drifted: bool
    verdict: str
    problem: str | None
    summary: str
    nearest_task: str | None
    p_value: float | None
    learned: bool | None
    task_id: str | None
    site: str | None


class RecordedDay(TypedDict):
    id: str
    is_new: bool
    warnings: list[dict[str, Any]]


class Client:
    """Keeps its connections open until `close`, or the end of a `with` block. Threads may share one.

    A refusal is raised as the `WellwornError` of its status, and no answer within `timeout` seconds as an
    `UnavailableError`. The default outlasts the longest `time_limit`.
    """

    def __init__(self, url: str = "http://127.0.0.1:8000", *, key: str | None = None, timeout: float = 360) -> None:
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def solve(self, request: _Json) -> Solution:
        return _solution(self._call("POST", "/solve", request))

    def submit(self, request: _Json) -> str:
        """Queues a solve as a job, which needs no open connection and may search for longer. Returns its id."""
        return str(self._call("POST", "/solve", request, {"Prefer": "respond-async"})["id"])

    def result(self, solve_id: str, timeout: float | None = None) -> Solution:
        """Waits for a job's plan, or raises its error. After a `TimeoutError` it goes on running."""
        job = self._wait_for_end(_path("solves", solve_id), timeout)
        if job["state"] in _UNFINISHED:
            raise TimeoutError(f"the solve is still {job['state']} after {timeout} seconds")
        if job["error"]:
            raise _error(job["error"]["status"], job["error"])
        if job["plan"] is None:
            raise CancelledError("the solve was cancelled")
        return _solution(job["plan"])

    def delete_solve(self, solve_id: str) -> None:
        """Stops a job, or deletes one that has ended."""
        self._call("DELETE", _path("solves", solve_id))

    def solve_batch(self, requests: Iterable[_Json]) -> list[Solution | WellwornError]:
        """A result for each request, in order. An error is returned in its request's place, not raised."""
        results = self._call("POST", "/solve/batch", {"requests": list(requests)})["results"]
        return [_solution(result) if "routes" in result else _error(result["status"], result) for result in results]

    def check(self, request: _Json, routes: Iterable[Any] | None = None) -> CheckedPlan:
        """What a plan costs and breaks. `routes` are in the form of `initial_routes`, or those of a `Solution`."""
        given = {} if routes is None else {"routes": list(routes)}
        return _checked_plan(self._call("POST", "/check", {**request, **given}))

    def add_instance(self, request: _Json) -> str:
        """Stores a request, and returns the id that stands for it in `create_task` and `check_drift`."""
        return str(self._call("POST", "/instances", request)["id"])

    def record(self, site: str, day: _Json, routes: Iterable[Any] | None = None) -> RecordedDay:
        """Records a request with its `date`, and the routes that were driven: its own `routes`, or these."""
        given = {} if routes is None else {"routes": list(routes)}
        return cast(RecordedDay, self._call("POST", _path("sites", site, "days"), {**day, **given}))

    def sites(self) -> list[dict[str, Any]]:
        return list(self._call("GET", "/sites")["sites"])

    def site(self, site: str) -> dict[str, Any]:
        return dict(self._call("GET", _path("sites", site)))

    def days(self, site: str) -> list[dict[str, Any]]:
        return list(self._call("GET", _path("sites", site, "days"))["days"])

    def delete_day(self, site: str, day_id: str) -> None:
        self._call("DELETE", _path("sites", site, "days", day_id))

    def delete_customer(self, site: str, customer: str | int) -> None:
        self._call("DELETE", _path("sites", site, "customers", str(customer)))

    def delete_site(self, site: str) -> None:
        self._call("DELETE", _path("sites", site))

    def create_task(
        self,
        name: str,
        instances: Iterable[_Json | str] | None = None,
        *,
        generator: _Json | None = None,
        site: str | None = None,
        seconds: float | None = None,
        method: str | None = None,
        promote: bool = True,
        options: _Json | None = None,
        idempotency_key: str | None = None,
    ) -> Task:
        """Queues an update that learns from `instances`, a `generator` or a `site`, training for `seconds`.

        `options` are the solve options under which the days are learned and judged; by default, their own.
        """
        body = {
            "name": name,
            "instances": None if instances is None else list(instances),
            "generator": generator,
            "site": site,
            "budget": None if seconds is None else {"seconds": seconds},
            "method": method,
            "promote": promote,
            "options": options,
        }
        headers = {} if idempotency_key is None else {"Idempotency-Key": idempotency_key}
        given = {field: value for field, value in body.items() if value is not None}
        return cast(Task, self._call("POST", "/tasks", given, headers))

    def tasks(self) -> list[Task]:
        return cast(list[Task], self._call("GET", "/tasks")["tasks"])

    def task(self, task_id: str) -> Task:
        return cast(Task, self._call("GET", _path("tasks", task_id)))

    def wait(self, task_id: str, timeout: float | None = None) -> Task:
        """The task once it has ended, in whichever state. After a `TimeoutError` it goes on running."""
        task = cast(Task, self._wait_for_end(_path("tasks", task_id), timeout))
        if task["state"] in _UNFINISHED:
            raise TimeoutError(f"the task {task['name']!r} is still {task['state']} after {timeout} seconds")
        return task

    def cancel_task(self, task_id: str) -> Task:
        return cast(Task, self._call("POST", _path("tasks", task_id, "cancel")))

    def delete_task(self, task_id: str) -> None:
        self._call("DELETE", _path("tasks", task_id))

    def models(self) -> list[ModelVersion]:
        return cast(list[ModelVersion], self._call("GET", "/models")["models"])

    def promote(self, version: int, *, expected_live: int | None = None) -> ModelVersion:
        """Makes a version live. A `ConflictError` means that `expected_live` is no longer the live one."""
        body = {} if expected_live is None else {"expected_live": expected_live}
        return cast(ModelVersion, self._call("POST", f"/models/{version:d}/promote", body))

    def forgetting(self) -> list[Forgetting]:
        return cast(list[Forgetting], self._call("GET", "/forgetting")["problems"])

    def check_drift(self, instances: Iterable[_Json | str], *, register: bool = True) -> Drift:
        """Whether these days show a new pattern. With `register`, a new one becomes a task."""
        return cast(Drift, self._call("POST", "/drift", {"instances": list(instances), "register": register}))

    def register_drift(self, site: str | None = None) -> Drift:
        """Makes a task of what is new in recent traffic, or in a site's days. `task_id` is None if nothing is."""
        return cast(Drift, self._call("POST", "/drift", {} if site is None else {"site": site}))

    def drift(self, site: str | None = None) -> Drift:
        """The verdict on the service's recent traffic, or on a site's latest days."""
        return cast(Drift, self._call("GET", "/drift" if site is None else f"/drift?site={quote(site, safe='')}"))

    def _wait_for_end(self, path: str, timeout: float | None) -> Any:
        """The task or the job at `path`, once it has ended or the time is up."""
        started = time.monotonic()
        while True:
            work = self._call("GET", path)
            is_time_up = timeout is not None and time.monotonic() - started >= timeout
            if work["state"] not in _UNFINISHED or is_time_up:
                return work
            time.sleep(_POLL_SECONDS)

    def _call(self, method: str, path: str, body: _Json | None = None, headers: Mapping[str, str] = {}) -> Any:
        content = None if body is None else _encode(body)
        try:
            response = self._http.request(
                method, path, content=content, headers={"Content-Type": "application/json", **headers}
            )
        except httpx.RequestError as error:
            raise UnavailableError(f"no answer from the service: {error!r}", code="no_answer") from error
        if response.status_code == httpx.codes.NO_CONTENT:
            return None
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if not isinstance(answer, dict):  # such as a proxy's page
            detail = f"the answer is not the service's: HTTP {response.status_code} {response.reason_phrase}"
            raise UnavailableError(detail, code="no_answer")
        if not response.is_success:
            raise _error(response.status_code, answer)
        return answer


def _encode(body: _Json) -> str:
    """NaN is refused: as `null` it would silently close a road or drop a limit."""
    try:
        return json.dumps(body, allow_nan=False, separators=(",", ":"), default=_as_data)
    except (TypeError, ValueError) as error:
        raise InputError(f"the request cannot be written as JSON: {error}") from error


def _as_data(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Route):
        return value.to_dict()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def _path(*parts: str) -> str:
    """Dots are spelt out too, or deleting a customer called `..` would delete its site."""
    if not all(parts):
        raise InputError("a name or an id must not be empty")
    return "".join("/" + quote(part, safe="").replace(".", "%2E") for part in parts)


def _record(kind: type[_Record], data: _Json, **nested: Any) -> _Record:
    """A dataclass from the fields of `data` that it knows. `nested` has those that are already converted."""
    known = {field.name: data[field.name] for field in fields(kind) if field.name in data}
    return kind(**known | nested)


def _route(data: _Json) -> Route:
    return _record(
        Route,
        data,
        breaks=data.get("breaks") and [_record(TakenBreak, taken) for taken in data["breaks"]],
        fetches=data.get("fetches") and [_record(Fetch, fetch) for fetch in data["fetches"]],
        reloads=data.get("reloads") and [_record(Reload, reload) for reload in data["reloads"]],
    )


def _solution(data: _Json) -> Solution:
    return _record(
        Solution,
        data,
        routes=[_route(route) for route in data["routes"]],
        unassigned=[_record(Unassigned, stop) for stop in data["unassigned"]],
        warnings=[_record(PlanWarning, warning) for warning in data["warnings"]],
        history=data.get("history") and _record(HistorySummary, data["history"]),
        search=data.get("search") and _record(SearchSummary, data["search"]),
    )


def _checked_plan(data: _Json) -> CheckedPlan:
    return _record(
        CheckedPlan,
        data,
        routes=[_route(route) for route in data["routes"]],
        unassigned=[_record(Unplanned, stop) for stop in data["unassigned"]],
        history=data.get("history") and _record(HistorySummary, data["history"]),
        violations=[_record(Violation, violation) for violation in data["violations"]],
        warnings=[_record(PlanWarning, warning) for warning in data["warnings"]],
    )


def _error(status: int, problem: _Json) -> WellwornError:
    detail = str(problem.get("detail", f"HTTP {status}"))
    faults = [_record(Fault, fault) for fault in problem.get("errors", [])]
    return _error_class(status)(detail, faults=faults, code=problem.get("code"))


def _error_class(status: int) -> type[WellwornError]:
    """The first error class with this status, or one made for it. A 500 says nothing of its cause, so it has none."""
    if status != WellwornError.status:
        for kind in WellwornError.__subclasses__():
            if kind.status == status:
                return kind
    return type("WellwornError", (WellwornError,), {"status": status})
