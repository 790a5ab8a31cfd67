"""The tasks and the vehicles of a VROOM request, with what the request leaves to be understood made plain."""

import math
from dataclasses import dataclass
from typing import Literal

from wellworn.formats.vroom.schema import DEFAULT_PROFILE, LARGEST, VroomBreak, VroomTask, VroomVehicle

Kind = Literal["job", "pickup", "delivery"]
Load = tuple[int, ...]
Window = tuple[int, int]

ANY_TIME: Window = (0, LARGEST)
TICKS = 100
"""In a second. VROOM counts time in whole hundredths, and cuts it to seconds only in the answer."""


@dataclass(frozen=True)
class Location:
    """`index` and `coordinates` are as the request gave them. Locations with one `site` are the same place."""

    site: int
    index: int | None
    coordinates: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class VroomStop:
    """A job, or one end of a shipment. Its `place` counts from 1, and a shipment's delivery follows its pickup."""

    place: int
    kind: Kind
    entry: VroomTask
    location: Location
    windows: tuple[Window, ...]
    unloads: Load
    loads: Load
    skills: frozenset[int]
    priority: int

    @property
    def name(self) -> str | int:
        """Unique, which ids are only within a kind."""
        return self.entry.id if self.kind == "job" else f"{self.kind} {self.entry.id}"

    def setup(self, vehicle_type: str) -> int:
        return (self.entry.setup_per_type or {}).get(vehicle_type, self.entry.setup)

    def service(self, vehicle_type: str) -> int:
        return (self.entry.service_per_type or {}).get(vehicle_type, self.entry.service)


@dataclass(frozen=True, eq=False)
class Rest:
    """A break, with its windows in order."""

    entry: VroomBreak
    windows: tuple[Window, ...]


@dataclass(frozen=True, eq=False)
class Van:
    """One of the request's vehicles. `field` is its path there, and `rests` are in the order that they are taken.

    Entries with one id are the shifts of one vehicle. Each is planned as a van of its own, and has its own `name`.
    """

    field: str
    name: str | int
    entry: VroomVehicle
    start: Location | None
    end: Location | None
    shift: Window
    rests: tuple[Rest, ...]

    @property
    def profile(self) -> str:
        return self.entry.profile or DEFAULT_PROFILE

    @property
    def field_for_distances(self) -> str | None:
        """The field, if it has one, that cannot be honoured without the legs' distances."""
        if self.entry.max_distance is not None and self.entry.max_distance < LARGEST:
            return f"{self.field}.max_distance"
        return f"{self.field}.costs.per_km" if self.entry.costs.per_km else None

    @property
    def pace(self) -> int:
        """The ticks that it needs for a second of its matrix."""
        return nearest(1 / self.entry.speed_factor * TICKS)


def nearest(value: float) -> int:
    """Halves go up, where Python's own rounding takes them to the even number."""
    return math.floor(value + 0.5)
