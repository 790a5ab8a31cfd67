"""A VROOM problem as an `Instance`, and the way back from that instance's plan."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from wellworn.formats.vroom.given_routes import given_routes
from wellworn.formats.vroom.matrices import Matrices, Table
from wellworn.formats.vroom.parts import TICKS, Van, VroomStop, Window
from wellworn.formats.vroom.problem import VroomProblem
from wellworn.formats.vroom.schema import LARGEST
from wellworn.problem.fleet import ALWAYS, Break, Hint, Profile, Span, Vehicle
from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.instance import Instance
from wellworn.problem.loads import Loads
from wellworn.problem.solution import Route

HOUR = 3600
KILOMETRE = 1000

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Translation:
    """Equal vans are one of the instance's vehicles, with the name of the first. `fleets` has them by that name."""

    problem: VroomProblem
    instance: Instance
    fleets: dict[str | int, list[Van]]

    def van_of(self, route: Route) -> Van:
        assert route.vehicle is not None and route.unit is not None
        return self.fleets[route.vehicle][route.unit - 1]


def translate(problem: VroomProblem) -> Translation:
    """The problem must have its roads."""
    tasks = problem.tasks
    routes = given_routes(problem)
    places = _Places(problem)
    profiles = _Profiles(problem, places)

    fleets: dict[tuple[Vehicle, tuple[int, ...]], list[Van]] = {}
    for van in problem.vans:
        vehicle = _vehicle(van, problem, places, profiles.number_for(van))
        fleets.setdefault((vehicle, tuple(van.entry.capacity)), []).append(van)
    vehicles = [replace(vehicle, id=vans[0].name, count=len(vans)) for (vehicle, _), vans in fleets.items()]
    hints = [
        Hint(position, [task.place for task in routes[van]], unit)
        for position, vans in enumerate(fleets.values())
        for unit, van in enumerate(vans, 1)
        if van in routes
    ]

    own = profiles.numbered[0]
    is_own_enough = len(profiles.numbered) == 1 and own.tolls is None
    instance = Instance(
        problem="cvrp",
        ids=[task.name for task in tasks],
        metric="matrix",
        coordinates=None,
        geometry=own.geometry,
        durations=own.durations,
        speed=None,
        loads=_loads(tasks, [capacity for _, capacity in fleets], places),
        services=own.services,
        windows=np.array(places.rows([_span((task.windows[0][0], task.windows[-1][1])) for task in tasks], ALWAYS)),
        priorities=np.array(places.rows([task.priority for task in tasks], 0)),
        vehicles=[replace(vehicle, profile=None) for vehicle in vehicles] if is_own_enough else vehicles,
        hints=hints,
        options=problem.options,
        warnings=[],
        several_windows={task.place: tuple(map(_span, task.windows)) for task in tasks if len(task.windows) > 1},
        pickups={task.place: task.place - 1 for task in tasks if task.kind == "delivery"},
        skills={task.place: frozenset(task.skills) for task in tasks if task.skills},
        setups={place: seconds for place, seconds in enumerate(own.setups.tolist()) if seconds},
        profiles=() if is_own_enough else tuple(profiles.numbered),
        sites=places.sites,
        sums_priorities=True,
    )
    return Translation(problem, instance, {vans[0].name: vans for vans in fleets.values()})


class _Places:
    """The instance's places: the first vehicle's site as the depot, each task, then the vehicles' other sites."""

    def __init__(self, problem: VroomProblem) -> None:
        sides = (side for van in problem.vans for side in (van.start, van.end) if side is not None)
        depot, *self._others = dict.fromkeys(side.site for side in sides)
        self.sites: Ints = np.array([depot, *(task.location.site for task in problem.tasks), *self._others])
        first_other = 1 + len(problem.tasks)
        self.of_vehicle_site = {depot: 0} | {site: place for place, site in enumerate(self._others, first_other)}

    def rows(self, of_tasks: Iterable[T], of_others: T) -> list[T]:
        """A value for each place."""
        return [of_others, *of_tasks, *[of_others] * len(self._others)]

    def table(self, of_sites: Table) -> Floats:
        table = of_sites[np.ix_(self.sites, self.sites)].astype(np.float64)
        np.fill_diagonal(table, 0)
        return table


class _Profiles:
    """One `Profile` for each of VROOM's profiles and each vehicle type that has times of its own."""

    def __init__(self, problem: VroomProblem, places: _Places) -> None:
        self.numbered: list[Profile] = []
        self._tasks = problem.tasks
        self._places = places
        self._roads = {name: self._of_roads(matrices) for name, matrices in problem.matrices.items()}
        self._timed_types = set(_named_types(problem.tasks))
        self._numbers: dict[tuple[str, str], int] = {}

    def number_for(self, van: Van) -> int:
        vehicle_type = van.entry.type if van.entry.type in self._timed_types else ""
        number = self._numbers.setdefault((van.profile, vehicle_type), len(self._numbers))
        if number == len(self.numbered):
            geometry, durations, tolls = self._roads[van.profile]
            services = self._places.rows([task.service(vehicle_type) for task in self._tasks], 0)
            setups = self._places.rows([task.setup(vehicle_type) for task in self._tasks], 0)
            visit_times = np.array([services, setups], dtype=np.float64)
            self.numbered.append(Profile(geometry, durations, None, visit_times[0], visit_times[1], tolls))
        return number

    def _of_roads(self, matrices: Matrices) -> tuple[Geometry, Floats, Floats | None]:
        """Without distances, durations stand in for them, as they do in a request to `/solve`."""
        assert matrices.durations is not None
        durations = self._places.table(matrices.durations)
        distances = durations if matrices.distances is None else self._places.table(matrices.distances)
        tolls = None if matrices.costs is None else self._places.table(matrices.costs)
        return Geometry("matrix", distances), durations, tolls


def _named_types(tasks: Sequence[VroomStop]) -> Iterator[str]:
    for task in tasks:
        yield from task.entry.setup_per_type or ()
        yield from task.entry.service_per_type or ()


def _vehicle(van: Van, problem: VroomProblem, places: _Places, profile: int) -> Vehicle:
    """Without its id, so that equal vans give equal vehicles."""
    entry = van.entry
    costs = entry.costs
    has_own_costs = problem.matrices[van.profile].costs is not None
    # VROOM counts breaks as service, and a vehicle that is used takes them all.
    cost_of_rests = costs.per_task_hour * sum(rest.entry.service for rest in van.rests) / HOUR
    return Vehicle(
        id=None,
        count=1,
        load_is_list=True,
        start=None if van.start is None else places.of_vehicle_site[van.start.site],
        end=None if van.end is None else places.of_vehicle_site[van.end.site],
        shift=_span(van.shift),
        skills=frozenset(entry.skills),
        speed_factor=TICKS / van.pace,
        max_stops=None if entry.max_tasks is None else min(entry.max_tasks, len(problem.tasks)),
        max_distance=math.inf if entry.max_distance is None else entry.max_distance,
        max_driving=math.inf if entry.max_travel_time is None else entry.max_travel_time,
        breaks=tuple(_breaks(van)),
        fixed_cost=costs.fixed + cost_of_rests,
        distance_cost=0 if has_own_costs else costs.per_km / KILOMETRE,
        driving_cost=0 if has_own_costs else costs.per_hour / HOUR,
        visit_cost=costs.per_task_hour / HOUR,
        profile=profile,
    )


def _breaks(van: Van) -> Iterator[Break]:
    for position, rest in enumerate(van.rests, 1):
        max_load = tuple(rest.entry.max_load) if rest.entry.max_load else None
        yield Break(position, rest.entry.service, tuple(map(_span, rest.windows)), always=True, max_load=max_load)


def _span(window: Window) -> Span:
    opens, closes = window
    return float(opens), math.inf if closes == LARGEST else float(closes)


def _loads(tasks: Sequence[VroomStop], capacities: list[tuple[int, ...]], places: _Places) -> Loads:
    """A shipment's amount is its delivery's demand. An instance has at least one dimension, if only of zeros."""
    nothing = (0,) * max(1, len(capacities[0]))
    demands = places.rows([task.unloads or nothing for task in tasks], nothing)
    collects = places.rows([(task.loads or nothing) if task.kind == "job" else nothing for task in tasks], nothing)
    has_collects = any(map(any, collects))
    return Loads.of(demands, [capacity or None for capacity in capacities], collects if has_collects else None)
