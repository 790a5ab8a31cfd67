"""What one vehicle drives, does and carries along given tasks, and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from wellworn.formats.vroom.matrices import Matrices, Table
from wellworn.formats.vroom.parts import Load, Rest, Van, VroomStop


class Times(NamedTuple):
    """In ticks. `rests` has the breaks of each leg, with their starts."""

    departure: int
    service_starts: list[int]
    rests: list[list[tuple[Rest, int]]]


@dataclass(frozen=True, eq=False)
class Trip:
    """There is a leg to each task and one to the end. Where the vehicle has no start or no end, that leg is empty.

    `durations`, `distances`, `costs` and `loads` have an entry for each leg, and `setups` and `services` for each
    task. Durations are seconds of the matrix, before the vehicle's `speed_factor`.
    """

    van: Van
    tasks: Sequence[VroomStop]
    times: Times
    durations: list[int]
    distances: list[int]
    costs: list[int] | None
    loads: list[Load]
    setups: list[int]
    services: list[int]

    @classmethod
    def along(cls, van: Van, tasks: Sequence[VroomStop], matrices: Matrices, times: Times) -> "Trip":
        locations = [van.start, *(task.location for task in tasks), van.end]
        legs = list(pairwise(None if location is None else location.site for location in locations))

        def cells(table: Table | None) -> list[int]:
            return [0 if table is None or None in leg else int(table[leg]) for leg in legs]

        has_moved = [origin != destination for origin, destination in legs]
        return cls(
            van=van,
            tasks=tasks,
            times=times,
            durations=cells(matrices.durations),
            distances=cells(matrices.distances),
            costs=None if matrices.costs is None else cells(matrices.costs),
            loads=_loads(tasks, len(van.entry.capacity)),
            setups=[task.setup(van.entry.type) if has_moved[k] else 0 for k, task in enumerate(tasks)],
            services=[task.service(van.entry.type) for task in tasks],
        )

    def travel(self, leg: int) -> int:
        """The ticks that the vehicle needs for a leg."""
        return self.durations[leg] * self.van.pace


def total(loads: Sequence[Sequence[int]], dimensions: int) -> list[int]:
    return [sum(load[dimension] for load in loads) for dimension in range(dimensions)]


def _loads(tasks: Sequence[VroomStop], dimensions: int) -> list[Load]:
    loads = [tuple(total([task.unloads for task in tasks if task.kind == "job"], dimensions))]
    for task in tasks:
        changes = zip(loads[-1], task.unloads, task.loads, strict=True)
        loads.append(tuple(held - unloaded + loaded for held, unloaded, loaded in changes))
    return loads
