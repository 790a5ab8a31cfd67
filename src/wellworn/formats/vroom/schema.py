"""The fields of a VROOM request, and what each may hold. `problem.read_problem` checks how they go together."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SkipValidation, model_validator

from wellworn.problem.values import (
    MAX_BREAKS,
    MAX_DIMENSIONS,
    MAX_NOTE_LENGTH,
    MAX_SKILLS,
    MAX_WINDOWS,
    Effort,
    Number,
    Positive,
)
from wellworn.problem.values import WholeNumber as Seed

LARGEST = 2**32 - 1
"""VROOM keeps times, amounts and costs in 32 bits."""

DEFAULT_PROFILE = "car"
OSRM_NAMES = {"driving-car": DEFAULT_PROFILE, "cycling-regular": "bike", "foot-walking": "foot"}
"""Of the profiles of openrouteservice that OSRM has too."""
DEFAULT_PER_HOUR = 3600
MAX_PROFILES = 32
MAX_TYPES = 3000


def _whole(value: Any) -> Any:
    """300.0 is 300 to vroom-express, as to all JavaScript."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _first_two(value: Any) -> Any:
    """VROOM reads no further, so a location may carry an altitude."""
    return value[:2] if isinstance(value, list) else value


def _or_no_options(value: Any) -> Any:
    """Null is no options, and so is the empty list that PHP writes for an empty object."""
    return value or {}


VroomInteger = Annotated[int, Field(strict=True, ge=0, le=LARGEST), BeforeValidator(_whole)]
Id = Annotated[int, Field(strict=True, ge=0, le=2**64 - 1), BeforeValidator(_whole)]
Priority = Annotated[int, Field(strict=True, ge=0, le=100), BeforeValidator(_whole)]
Name = Annotated[str, Field(strict=True, max_length=1000)]
Description = Annotated[str, Field(strict=True, max_length=MAX_NOTE_LENGTH)]
Coordinates = Annotated[tuple[Number, Number], BeforeValidator(_first_two), Field(description="[lon, lat]")]
Window = Annotated[tuple[VroomInteger, VroomInteger], BeforeValidator(_first_two)]
Windows = Annotated[list[Window], Field(min_length=1, max_length=MAX_WINDOWS, fail_fast=True)]
Amounts = Annotated[list[VroomInteger], Field(max_length=MAX_DIMENSIONS, fail_fast=True)]
Skills = Annotated[list[VroomInteger], Field(max_length=MAX_SKILLS, fail_fast=True)]
SecondsPerType = Annotated[dict[Annotated[Name, Field(min_length=1)], VroomInteger], Field(max_length=MAX_TYPES)]
Matrix = SkipValidation[list[list[VroomInteger]] | None]
"""Millions of cells are checked faster as an array: see `matrices.read_matrix`."""


class _Fields(BaseModel):
    """Unknown fields are ignored, as VROOM ignores them."""

    model_config = ConfigDict(extra="ignore", frozen=True)

    nullable: ClassVar[tuple[str, ...]] = ()
    """The fields, besides those whose default is None, that clients send as null when they have no value."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if not cls.nullable or not isinstance(data, dict):
            return data
        return {field: value for field, value in data.items() if value is not None or field not in cls.nullable}


class VroomTask(_Fields):
    """A visit. `location_index` is its row in the matrices; without matrices, it needs a `location`."""

    id: Id
    description: Description = ""
    location: Coordinates | None = None
    location_index: VroomInteger | None = None
    setup: VroomInteger = 0
    service: VroomInteger = 0
    setup_per_type: SecondsPerType | None = None
    service_per_type: SecondsPerType | None = None
    time_windows: Windows | None = None


class VroomJob(VroomTask):
    """Its `delivery` is on board from the route's start, and its `pickup` stays until the end."""

    delivery: Amounts | None = None
    pickup: Amounts | None = None
    amount: Amounts | None = Field(default=None, description="An older name of `delivery`.")
    skills: Skills = []
    priority: Priority = 0


class VroomShipment(_Fields):
    """An `amount` that one vehicle carries from the pickup to the delivery."""

    pickup: VroomTask
    delivery: VroomTask
    amount: Amounts | None = None
    skills: Skills = []
    priority: Priority = 0


class VroomCosts(_Fields):
    fixed: VroomInteger = 0
    per_hour: VroomInteger = Field(default=DEFAULT_PER_HOUR, description="Of travel.")
    per_task_hour: VroomInteger = Field(default=0, description="Of setup and service.")
    per_km: VroomInteger = 0


class VroomBreak(_Fields):
    """Every route of its vehicle takes it."""

    id: Id
    description: Description = ""
    time_windows: Windows | None = None
    service: VroomInteger = 0
    max_load: Amounts | None = None


class VroomVehicleStep(_Fields):
    """A step of a route to start the search from."""

    type: Literal["start", "job", "pickup", "delivery", "break", "end"]
    id: Id | None = None


class VroomVehicle(_Fields):
    """It needs a start, an end, or both."""

    id: Id
    description: Description = ""
    profile: Name = DEFAULT_PROFILE
    type: Name = ""
    start: Coordinates | None = None
    start_index: VroomInteger | None = None
    end: Coordinates | None = None
    end_index: VroomInteger | None = None
    capacity: Amounts = []
    costs: VroomCosts = VroomCosts()
    skills: Skills = []
    time_window: Window | None = None
    breaks: Annotated[list[VroomBreak], Field(max_length=MAX_BREAKS, fail_fast=True)] = []
    speed_factor: Annotated[Number, Field(ge=0.001, le=5)] = 1
    max_tasks: VroomInteger | None = None
    max_travel_time: VroomInteger | None = None
    max_distance: VroomInteger | None = None
    steps: Annotated[list[VroomVehicleStep], Field(fail_fast=True)] = []


class VroomMatrices(_Fields):
    """One profile's legs, row = from. `costs` takes the place of `per_hour` and `per_km`."""

    durations: Matrix = None
    distances: Matrix = None
    costs: Matrix = None


class VroomOptions(_Fields):
    """The options of vroom-express, and Wellworn's own."""

    nullable = ("g", "c", "x", "seed")

    geometry: bool = Field(default=False, alias="g", description="Add each route's `geometry`, and distances.")
    plan_mode: bool = Field(default=False, alias="c", description="Plan mode, which is refused.")
    exploration: float = Field(default=5, alias="x", ge=0, description="How hard to search, from 0 to 5.")
    longest_time: float | None = Field(default=None, alias="l", ge=0, description="Stop after so many seconds.")
    time_limit: Positive | None = Field(default=None, description="Search for so many seconds, in place of `x`.")
    effort: Effort | None = Field(default=None, description="Search iterations for each task, in place of `x`.")
    seed: Seed = 0
    model_version: Seed | None = None


_EXAMPLE: dict[str, Any] = {
    "vehicles": [{"id": 1, "start_index": 0, "end_index": 0}],
    "jobs": [{"id": 7, "location_index": 1, "service": 300}, {"id": 8, "location_index": 2}],
    "matrices": {"car": {"durations": [[0, 600, 900], [620, 0, 400], [880, 420, 0]]}},
}


class VroomRequest(_Fields):
    """A problem in the format of VROOM's solving mode."""

    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})
    nullable = ("jobs", "shipments")

    vehicles: Annotated[list[VroomVehicle], Field(min_length=1, fail_fast=True)]
    jobs: Annotated[list[VroomJob], Field(fail_fast=True)] = []
    shipments: Annotated[list[VroomShipment], Field(fail_fast=True)] = []
    matrices: Annotated[dict[Name, VroomMatrices], Field(max_length=MAX_PROFILES)] | None = None
    matrix: Matrix = Field(default=None, description="The durations of the only profile, or else of `car`.")
    options: Annotated[VroomOptions, BeforeValidator(_or_no_options)] = VroomOptions()
