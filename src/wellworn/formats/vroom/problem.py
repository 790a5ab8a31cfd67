"""From a VROOM request, as JSON data, to a validated `VroomProblem`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from wellworn.formats.vroom.locations import Sites
from wellworn.formats.vroom.matrices import Matrices, check_table_size, given_matrices, read_matrices
from wellworn.formats.vroom.parts import ANY_TIME, Kind, Load, Rest, Van, VroomStop, Window
from wellworn.formats.vroom.schema import VroomJob, VroomOptions, VroomRequest, VroomShipment, VroomTask, VroomVehicle
from wellworn.formats.vroom.validation import validate
from wellworn.problem.fleet import Break, end_of_breaks
from wellworn.problem.limits import Limits, default_limits
from wellworn.problem.schema import Options
from wellworn.problem.validation import refusal

EFFORT_OF_LEVEL = (15, 30, 60, 125, 250, 500)
"""Search iterations for each task, at each of VROOM's exploration levels."""

_SHORTEST_TIME_LIMIT = 0.001


@dataclass(frozen=True, eq=False)
class VroomProblem:
    """`matrices` has each profile that a vehicle uses. `coordinates` is (lon, lat) for each site, if all have one."""

    tasks: list[VroomStop]
    vans: list[Van]
    matrices: dict[str, Matrices]
    coordinates: list[tuple[float, float]] | None
    wants_geometry: bool
    reports_distances: bool
    options: Options

    @property
    def has_windows(self) -> bool:
        """VROOM rounds the cost of travel in one way if anything has a window, and in another if not."""
        vans_have = any(van.rests or van.shift != ANY_TIME for van in self.vans)
        return vans_have or any(task.windows != (ANY_TIME,) for task in self.tasks)


def read_problem(data: Any, limits: Limits | None = None) -> VroomProblem:
    """Raises `TooLargeError` past a limit, and `InputError` for anything else that is wrong."""
    limits = limits or default_limits()
    request = validate(data, limits)
    given = given_matrices(request)
    sites = Sites(is_indexed=any(matrix is not None for tables in given.values() for _, matrix in tables))
    dimensions = len(request.vehicles[0].capacity)

    named = zip(_vehicle_names(request.vehicles), request.vehicles, strict=True)
    vans = [_van(f"vehicles[{k}]", name, entry, sites, dimensions) for k, (name, entry) in enumerate(named)]
    tasks = _tasks(request, sites, dimensions)
    check_table_size(given, tasks, vans, limits)
    matrices = read_matrices(request, given, vans, sites)

    if any(tables.needs_roads for tables in matrices.values()):
        sites.require_coordinates(_why_roads(vans, matrices))
    if request.options.geometry:
        sites.require_coordinates("options.g asks for geometry")
    has_distances = any(tables.distances is not None for tables in given.values())
    return VroomProblem(
        tasks=tasks,
        vans=vans,
        matrices=matrices,
        coordinates=sites.coordinates(),
        wants_geometry=request.options.geometry,
        reports_distances=request.options.geometry or has_distances or any(van.entry.costs.per_km for van in vans),
        options=_options(request.options, limits),
    )


def _why_roads(vans: list[Van], matrices: dict[str, Matrices]) -> str:
    for van in vans:
        tables = matrices[van.profile]
        if van.field_for_distances and tables.durations is not None and tables.distances is None:
            return f"{van.field_for_distances} needs matrices.{van.profile}.distances, or else distances from OSRM"
    return "durations or distances that matrices does not give come from OSRM"


def _options(given: VroomOptions, limits: Limits) -> Options:
    """`l` only cuts a search short, as it does in VROOM, so one above the operator's limit is no error."""
    effort = given.effort
    time_limit = given.time_limit
    if effort is None and time_limit is None:
        effort = EFFORT_OF_LEVEL[int(min(given.exploration, len(EFFORT_OF_LEVEL) - 1))]
    if given.longest_time is not None:
        time_limit = max(_SHORTEST_TIME_LIMIT, min(given.longest_time, time_limit or limits.max_time_limit))
    return Options(
        objective="cost", effort=effort, time_limit=time_limit, seed=given.seed, model_version=given.model_version
    )


def _vehicle_names(entries: list[VroomVehicle]) -> Iterator[str | int]:
    shifts: Counter[int] = Counter()
    for entry in entries:
        shifts[entry.id] += 1
        yield entry.id if shifts[entry.id] == 1 else f"{entry.id} (shift {shifts[entry.id]})"


def _van(field: str, name: str | int, entry: VroomVehicle, sites: Sites, dimensions: int) -> Van:
    start = sites.locate(f"{field}.start", entry.start_index, entry.start)
    end = sites.locate(f"{field}.end", entry.end_index, entry.end)
    if start is None and end is None:
        raise refusal(field, "needs a start or an end")
    _load(f"{field}.capacity", entry.capacity, dimensions)
    (shift,) = _windows(f"{field}.time_window", None if entry.time_window is None else [entry.time_window])

    _refuse_repeats((f"{field}.breaks[{k}]", rest.id) for k, rest in enumerate(entry.breaks))
    rests = []
    for position, rest in enumerate(entry.breaks):
        _load(f"{field}.breaks[{position}].max_load", rest.max_load, dimensions)
        rests.append(Rest(rest, _windows(f"{field}.breaks[{position}].time_windows", rest.time_windows)))
    rests.sort(key=lambda rest: rest.windows[0])
    opens, closes = shift
    if end_of_breaks((Break(rest.entry.id, rest.entry.service, rest.windows) for rest in rests), opens) > closes:
        raise refusal(f"{field}.breaks", "cannot all be taken, in the order of their windows, within time_window")
    return Van(field, name, entry, start, end, shift, tuple(rests))


def _tasks(request: VroomRequest, sites: Sites, dimensions: int) -> list[VroomStop]:
    _refuse_repeats((f"jobs[{k}]", job.id) for k, job in enumerate(request.jobs))
    _refuse_repeats((f"shipments[{k}].pickup", entry.pickup.id) for k, entry in enumerate(request.shipments))
    _refuse_repeats((f"shipments[{k}].delivery", entry.delivery.id) for k, entry in enumerate(request.shipments))
    tasks = []
    for place, (field, kind, entry, order, unloads, loads) in enumerate(_task_entries(request, dimensions), 1):
        location = sites.locate(f"{field}.location", entry.location_index, entry.location, entry.id)
        if location is None:
            raise refusal(f"{field}.{'location_index' if sites.is_indexed else 'location'}", "is required", entry.id)
        windows = _windows(f"{field}.time_windows", entry.time_windows, entry.id)
        skills = frozenset(order.skills)
        tasks.append(VroomStop(place, kind, entry, location, windows, unloads, loads, skills, order.priority))
    return tasks


def _task_entries(
    request: VroomRequest, dimensions: int
) -> Iterator[tuple[str, Kind, VroomTask, VroomJob | VroomShipment, Load, Load]]:
    """Each task's field, kind and entry, the job or shipment that it is of, and what it unloads and loads."""
    nothing = (0,) * dimensions
    for position, job in enumerate(request.jobs):
        field = f"jobs[{position}]"
        if job.delivery is None and job.pickup is None:
            unloads = _load(f"{field}.amount", job.amount, dimensions, job.id)
        elif any(job.amount or ()) and job.amount not in (job.delivery, job.pickup):
            raise refusal(f"{field}.amount", "has no effect beside delivery or pickup: give it as one of them", job.id)
        else:
            unloads = _load(f"{field}.delivery", job.delivery, dimensions, job.id)
        yield field, "job", job, job, unloads, _load(f"{field}.pickup", job.pickup, dimensions, job.id)
    for position, shipment in enumerate(request.shipments):
        field = f"shipments[{position}]"
        amount = _load(f"{field}.amount", shipment.amount, dimensions, shipment.pickup.id)
        yield f"{field}.pickup", "pickup", shipment.pickup, shipment, nothing, amount
        yield f"{field}.delivery", "delivery", shipment.delivery, shipment, amount, nothing


def _load(field: str, amounts: list[int] | None, dimensions: int, task_id: int | None = None) -> Load:
    if amounts is None:
        return (0,) * dimensions
    if len(amounts) != dimensions:
        raise refusal(field, f"has {len(amounts)} amounts, but vehicles[0].capacity has {dimensions}", task_id)
    return tuple(amounts)


def _windows(field: str, given: list[Window] | None, task_id: int | None = None) -> tuple[Window, ...]:
    windows = sorted(given or [ANY_TIME])
    for opens, closes in windows:
        if opens > closes:
            raise refusal(field, f"[{opens}, {closes}] ends before it starts", task_id)
    for earlier, later in pairwise(windows):
        if later[0] <= earlier[1]:
            raise refusal(field, f"{list(earlier)} and {list(later)} overlap", task_id)
    return tuple(windows)


def _refuse_repeats(entries: Iterable[tuple[str, int]]) -> None:
    first_use: dict[int, str] = {}
    for field, entry_id in entries:
        earlier = first_use.setdefault(entry_id, field)
        if earlier != field:
            raise refusal(f"{field}.id", f"{entry_id} is a duplicate of the id of {earlier}")
