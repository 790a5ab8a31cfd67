"""Holds a VROOM request to its limits and its schema, with errors that name the field and the task."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from wellworn.errors import Fault, InputError, TooLargeError
from wellworn.formats.vroom.schema import MAX_PROFILES, MAX_TYPES, VroomRequest
from wellworn.problem.limits import Limits
from wellworn.problem.schema import MAX_BREAKS, MAX_FAULTS
from wellworn.problem.validation import refusal

_MESSAGES = {
    "missing": "is required",
    "model_type": "must be an object",
    "dict_type": "must be an object",
    "list_type": "must be a list",
    "tuple_type": "must be a list of two numbers",
    "int_type": "must be a whole number",
    "too_short": "must not be empty",
    "string_too_short": "must not be empty",
}


def validate(data: Any, limits: Limits) -> VroomRequest:
    if not isinstance(data, Mapping):
        raise refusal("", "a VROOM request must be an object with vehicles, and jobs or shipments")
    if faults := list(_size_faults(data, limits)):
        raise TooLargeError(faults=faults)
    try:
        request = VroomRequest.model_validate(data)
    except ValidationError as error:
        found = error.errors(include_url=False, include_input=False)
        raise InputError(faults=[_fault(data, details) for details in found[:MAX_FAULTS]]) from None
    if not request.jobs and not request.shipments:
        raise refusal("", "there is no task: give jobs or shipments")
    if request.options.plan_mode:
        raise refusal("options.c", "plan mode is not supported; POST /check times and judges given routes")
    if (request.options.time_limit or 0) > limits.max_time_limit:
        raise refusal("options.time_limit", f"must be at most {limits.max_time_limit:g} seconds")
    return request


def _size_faults(data: Mapping[str, Any], limits: Limits) -> Iterator[Fault]:
    """Counts come first, so that nothing is built from a request that is too large."""
    most_tasks = min(limits.max_stops, limits.max_matrix_stops)
    jobs, shipments, vehicles = (_entries(data, key) for key in ("jobs", "shipments", "vehicles"))
    tasks = len(jobs) + 2 * len(shipments)
    if tasks > most_tasks:
        yield Fault("", f"jobs and shipments have {tasks:,} tasks; the limit is {most_tasks:,}")
    elif len(vehicles) > limits.max_vehicles:
        yield Fault("vehicles", f"has {len(vehicles):,} entries; the limit is {limits.max_vehicles:,}")
    else:
        steps = sum(len(_entries(vehicle, "steps")) for vehicle in vehicles)
        if steps > tasks + (2 + MAX_BREAKS) * len(vehicles) + most_tasks:
            yield Fault("vehicles", f"have {steps:,} steps, which is far more than there are tasks and breaks")
        if len(_entries(data, "matrices")) > MAX_PROFILES:
            yield Fault("matrices", f"has more than the limit of {MAX_PROFILES} profiles")
        ends = [end for entry in shipments if isinstance(entry, Mapping) for end in map(entry.get, _ENDS)]
        for key in "setup_per_type", "service_per_type":
            if any(len(_entries(task, key)) > MAX_TYPES for task in [*jobs, *ends]):
                yield Fault(key, f"has more than the limit of {MAX_TYPES:,} types")


_ENDS = ("pickup", "delivery")


def _entries(owner: Any, key: str) -> Any:
    """What a field holds, if that can be counted. The schema refuses anything else later."""
    value = owner.get(key) if isinstance(owner, Mapping) else None
    return value if isinstance(value, list | tuple | Mapping) else ()


def _fault(data: Mapping[str, Any], error: ErrorDetails) -> Fault:
    path = error["loc"]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:100]}" for part in path).removeprefix(".")
    if error["type"] == "too_long":
        message = f"must have at most {error['ctx']['max_length']:,} entries"
    else:
        message = _MESSAGES.get(error["type"], error["msg"].replace("Input should", "must"))
    return Fault(field, message, _task_at(data, path))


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
