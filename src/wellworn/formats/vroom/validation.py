"""Holds a VROOM request to its limits and its schema, with errors that name the field and the task."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from wellworn.errors import Fault, InputError, TooLargeError
from wellworn.formats.vroom.schema import VroomRequest
from wellworn.problem.limits import Limits
from wellworn.problem.schema_faults import fault_of, findings
from wellworn.problem.validation import refusal


def validate(data: Any, limits: Limits) -> VroomRequest:
    if not isinstance(data, Mapping):
        raise refusal("", "a VROOM request must be an object with vehicles, and jobs or shipments")
    _check_counts(data, limits)
    try:
        request = VroomRequest.model_validate(data)
    except ValidationError as error:
        found = findings(error)
        faults = [fault_of(finding, _task_at(data, finding["loc"])) for finding in found]
        is_too_large = any(finding["type"] == "too_long" for finding in found)
        raise (TooLargeError if is_too_large else InputError)(faults=faults) from None
    if not request.jobs and not request.shipments:
        raise refusal("", "there is no task: give jobs or shipments")
    if request.options.plan_mode:
        raise refusal("options.c", "plan mode is not supported; POST /check times and judges given routes")
    if (request.options.time_limit or 0) > limits.max_time_limit:
        raise refusal("options.time_limit", f"must be at most {limits.max_time_limit:g} seconds")
    return request


def _check_counts(data: Mapping[str, Any], limits: Limits) -> None:
    """They come first, so that nothing is built from a request that is too large."""
    counts = {field: len(entries) for field, entries in data.items() if isinstance(entries, list | tuple)}
    tasks = counts.get("jobs", 0) + 2 * counts.get("shipments", 0)
    most_tasks = min(limits.max_stops, limits.max_matrix_stops)
    if tasks > most_tasks:
        raise TooLargeError(f"jobs and shipments have {tasks:,} tasks; the limit is {most_tasks:,}")
    if counts.get("vehicles", 0) > limits.max_vehicles:
        message = f"has {counts['vehicles']:,} entries; the limit is {limits.max_vehicles:,}"
        raise TooLargeError(faults=[Fault("vehicles", message)])


def _task_at(data: Mapping[str, Any], path: tuple[str | int, ...]) -> int | None:
    """The id of the task that the path leads into, if it has a valid one."""
    match path:
        case ("jobs", int(position), _, *_):
            task_id = data["jobs"][position].get("id")
        case ("shipments", int(position), "pickup" | "delivery" as end, _, *_):
            task_id = data["shipments"][position][end].get("id")
        case _:
            return None
    return task_id if type(task_id) is int and 0 <= task_id < 2**64 else None
