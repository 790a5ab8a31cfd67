"""The fields of a request, and what each may hold. `request.parse_request` checks how they go together."""

from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    GetPydanticSchema,
    SkipValidation,
    StrictBool,
    Tag,
    model_validator,
)
from pydantic_core import core_schema

LARGEST = 1e30
"""No number may be larger, so that sums and squares stay finite."""

MAX_DIMENSIONS = 32
MAX_WINDOWS = 100
MAX_SKILLS = 1000
MAX_BREAKS = 20
MAX_NOTES = 100
MAX_NOTE_NAME = 200
MAX_NOTE_LENGTH = 10_000
MAX_UNIT = 100_000
MAX_FAULTS = 20
_INT64 = 2**63 - 1


def _or_say(message: str) -> GetPydanticSchema:
    """One plain message for a value that fits none of its forms, in place of one message for each form."""
    return GetPydanticSchema(
        lambda source, handler: core_schema.custom_error_schema(
            handler(source), "invalid", custom_error_message=message
        )
    )


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Coordinate = Annotated[Number, Field(ge=-LARGEST, le=LARGEST), _or_say("must be a number from -1e30 to 1e30")]
Latitude = Annotated[Number, Field(ge=-90, le=90), _or_say("must be a number from -90 to 90; are lat and lon swapped?")]
Longitude = Annotated[Number, Field(ge=-180, le=180), _or_say("must be a number from -180 to 180")]
Amount = Annotated[Number, Field(ge=0, le=LARGEST), _or_say("must be a number from 0 to 1e30")]
Positive = Annotated[Number, Field(gt=0, le=LARGEST), _or_say("must be a number above 0, up to 1e30")]
Speed = Annotated[Number, Field(ge=1 / LARGEST, le=LARGEST), _or_say("must be a number from 1e-30 to 1e30")]
WholeNumber = Annotated[int, Field(strict=True, ge=0, le=_INT64), _or_say("must be a whole number from 0 to 2**63 - 1")]
Count = Annotated[int, Field(strict=True, ge=1, le=_INT64), _or_say("must be a whole number from 1 to 2**63 - 1")]
Id = Annotated[
    Annotated[str, Field(strict=True, max_length=1000)] | Annotated[int, Field(strict=True, ge=-_INT64, le=_INT64)],
    _or_say("must be Unicode text of at most 1,000 characters, or a 64-bit integer"),
]
Ids = Annotated[list[Id], Field(fail_fast=True)]
Span = Annotated[tuple[Amount, Amount], _or_say("must be two times in seconds, each from 0 to 1e30")]
Demand = Annotated[
    Amount | Annotated[list[Amount], Field(min_length=1, max_length=MAX_DIMENSIONS, fail_fast=True)],
    _or_say(f"must be a number from 0 to 1e30, or a list of 1 to {MAX_DIMENSIONS} such numbers"),
]
Capacity = Annotated[
    Positive | Annotated[list[Amount], Field(min_length=1, max_length=MAX_DIMENSIONS, fail_fast=True)],
    _or_say(f"must be a number above 0, up to 1e30, or a list of 1 to {MAX_DIMENSIONS} numbers from 0 to 1e30"),
]
Windows = Annotated[
    list[Span],
    Field(min_length=1, max_length=MAX_WINDOWS, fail_fast=True),
    _or_say(f"must be a list of 1 to {MAX_WINDOWS} windows, each two times in seconds from 0 to 1e30"),
]
SkillNames = Annotated[
    list[Id],
    Field(max_length=MAX_SKILLS, fail_fast=True),
    _or_say(f"must be a list of at most {MAX_SKILLS:,} texts or integers"),
]
Notes = Annotated[
    dict[
        Annotated[str, Field(strict=True, max_length=MAX_NOTE_NAME)],
        Annotated[str, Field(strict=True, max_length=MAX_NOTE_LENGTH)],
    ],
    Field(max_length=MAX_NOTES),
    _or_say(
        f"must be an object of at most {MAX_NOTES} texts, each of at most {MAX_NOTE_LENGTH:,} characters, "
        f"under names of at most {MAX_NOTE_NAME}"
    ),
]
Factor = Annotated[Number, Field(ge=0.001, le=1000), _or_say("must be a number from 0.001 to 1,000")]
Effort = Annotated[Number, Field(ge=0, le=1e6), _or_say("must be a number from 0 to 1,000,000")]
Unit = Annotated[int, Field(strict=True, ge=1, le=MAX_UNIT), _or_say(f"must be a whole number from 1 to {MAX_UNIT:,}")]
Table = SkipValidation[list[list[Amount | None]] | None]
"""Millions of cells are checked faster as an array: see `tables.read_table`."""

Metric = Literal["euclidean", "euclidean_rounded", "haversine", "road"]
Objective = Literal["distance", "duration", "cost", "longest"]


class _Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _few_unknown_fields(cls, data: Any) -> Any:
        """Each unknown field costs an error's time and memory, and the first few say enough."""
        if not isinstance(data, dict) or len(data) <= MAX_FAULTS:
            return data
        return dict(islice(data.items(), MAX_FAULTS)) | {name: data[name] for name in cls.model_fields if name in data}


class Place(_Fields):
    """Either `x` and `y`, or `lat` and `lon` in degrees. With a matrix it may have neither."""

    x: Coordinate | None = None
    y: Coordinate | None = None
    lat: Latitude | None = None
    lon: Longitude | None = None


class Stop(Place):
    """A place to visit once."""

    id: Id | None = Field(default=None, description="Unique, and returned as given. By default its position, from 1.")
    demand: Demand = Field(
        default=0, description="Exact, also with decimals. A list has one for each capacity dimension."
    )
    service: Amount = Field(default=0, description="Seconds on site.")
    window: Span | None = Field(default=None, description="The earliest and the latest start of service, in seconds.")
    priority: WholeNumber = Field(default=0, description="When not all stops fit, higher ones are served first.")
    vehicles: Annotated[Ids, Field(min_length=1)] | None = Field(
        default=None, description="The only ones that may serve it."
    )
    windows: Windows | None = Field(
        default=None, description="In place of `window`: several, in order and apart. Service starts in one of them."
    )
    late_cost: Amount | None = Field(
        default=None, description="Service may start after the last window closes, at this cost a second."
    )
    collect: Demand | None = Field(default=None, description="Taken on here, and carried to the end of the trip.")
    pickup_at: Id | None = Field(
        default=None,
        description="The stop where `demand` is taken on, in place of the depot, earlier on the same trip.",
    )
    skills: SkillNames | None = Field(default=None, description="The vehicle must have them all.")
    setup: Amount | None = Field(
        default=None, description="Seconds before `service`, saved when the vehicle has not moved since its last stop."
    )
    release: Amount | None = Field(default=None, description="Its trip does not leave before this time.")
    notes: Notes | None = Field(
        default=None, description="Your own texts, for sheets and files. They are never stored or logged."
    )


class BreakEntry(_Fields):
    """A rest between two stops. It may interrupt a drive, but never a service."""

    id: Id | None = Field(default=None, description="Unique within its vehicle. By default its position, from 1.")
    duration: Amount = Field(description="Seconds.")
    window: Span = Field(description="Its earliest and its latest start, in seconds.")
    always: StrictBool = Field(
        default=False, description="If false, a route that has ended when the window closes needs no break."
    )


class VehicleEntry(_Fields):
    """`count` equal vehicles, each of which drives at most one route."""

    id: Id | None = Field(default=None, description="Unique. By default its position, from 1.")
    count: Count = 1
    capacity: Capacity | None = None
    max_distance: Amount | None = None
    max_duration: Amount | None = Field(default=None, description="Seconds, with service and waiting.")
    shift: Span | None = Field(default=None, description="The earliest departure and the latest end, in seconds.")
    return_to_depot: StrictBool = Field(default=True, description="If false, the route ends at its last stop.")
    start: Place | None = Field(default=None, description="By default the depot.")
    end: Place | None = Field(default=None, description="By default the depot.")
    fixed_cost: Amount | None = Field(default=None, description="For being used. By default 0.")
    distance_cost: Amount | None = Field(default=None, description="For a unit of distance. By default 1.")
    time_cost: Amount | None = Field(default=None, description="For a second of the route's duration. By default 0.")
    breaks: Annotated[list[BreakEntry], Field(max_length=MAX_BREAKS, fail_fast=True)] | None = None
    max_trips: Count = Field(default=1, description="Between two trips it goes back to the depot, and loads again.")
    reload_time: Amount = Field(default=0, description="Seconds at the depot between two trips.")
    skills: SkillNames | None = None
    max_stops: Count | None = Field(default=None, description="On all its trips together.")
    speed_factor: Factor = Field(default=1, description="Travel times are divided by it.")


class InitialRoute(_Fields):
    """A route of an earlier plan."""

    vehicle: Id | None = None
    unit: Unit | None = Field(default=None, description="Which of the vehicle's `count`, from 1.")
    stops: Ids
    reloads: Annotated[list[Count], Field(fail_fast=True)] | None = Field(
        default=None, description="For each return to the depot, the number of stops before it."
    )
    keep_order: StrictBool = Field(
        default=False, description="These stops stay served, on this vehicle and in this order. Others may go between."
    )
    keep_first: WholeNumber = Field(default=0, description="So many of these stops stay the route's first.")


def _without_default(schema: dict[str, Any]) -> None:
    del schema["default"]


class Options(_Fields):
    """How to solve."""

    objective: Objective = Field(
        default="distance",
        description="By default `cost` once any cost is given, and otherwise `distance`.",
        json_schema_extra=_without_default,
    )
    decode: Literal["greedy", "sample"] = Field(
        default="sample", description="`sample` keeps the best of many seeded plans."
    )
    time_limit: Positive | None = Field(
        default=None, description="Seconds. What the policy leaves goes to local search."
    )
    effort: Effort | None = Field(
        default=None, description="Search iterations for each stop: a budget that gives the same plan every time."
    )
    seed: WholeNumber = 0
    model_version: WholeNumber | None = Field(default=None, description="By default the live version.")


def _form_of_route(route: Any) -> str | None:
    if isinstance(route, list | tuple):
        return "(list)"
    return "(object)" if isinstance(route, dict | InitialRoute) else None


ROUTE_FORMS = ("(list)", "(object)")
"""Pydantic puts these tags into the path of an error, where they mean nothing to the caller."""

EarlierRoute = Annotated[
    Annotated[Ids, Tag("(list)")] | Annotated[InitialRoute, Tag("(object)")],
    Discriminator(
        _form_of_route,
        custom_error_type="invalid",
        custom_error_message='must be a list of stop ids, or {"vehicle": id, "stops": [ids]}',
    ),
]
_EXAMPLE: dict[str, Any] = {
    "depot": {"lat": 51.2194, "lon": 4.4025},
    "stops": [
        {"id": "A-17", "lat": 51.2301, "lon": 4.416, "demand": 3},
        {"id": "B-02", "lat": 51.205, "lon": 4.3921, "demand": 1.5},
    ],
    "capacity": 40,
}


class Request(_Fields):
    """A routing problem. With neither `capacity` nor `vehicles`, it is one tour."""

    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    depot: Place | None = None
    stops: Annotated[list[Stop], Field(fail_fast=True)]
    capacity: Capacity | None = Field(default=None, description="As many vehicles of this capacity as are needed.")
    vehicles: Annotated[list[VehicleEntry], Field(min_length=1, fail_fast=True)] | None = None
    metric: Metric | None = Field(
        default=None, description="By default `euclidean` for x, y and `haversine` for lat, lon."
    )
    matrix: Table = Field(
        default=None, description="Distances, row = from: depot, stops, vehicles' places. null = no road."
    )
    durations: Table = Field(default=None, description="Travel seconds, laid out like `matrix`.")
    speed: Speed | None = Field(default=None, description="Distance per second, in place of `durations`.")
    initial_routes: Annotated[list[EarlierRoute], Field(fail_fast=True)] | None = Field(
        None, description="A plan to start from."
    )
    options: Options = Options()


class GivenRoutes(_Fields):
    routes: Annotated[list[EarlierRoute], Field(fail_fast=True)] = Field(
        description="The plan to check, in the form of `initial_routes`."
    )


class CheckRequest(GivenRoutes, Request):
    """A routing problem, and a plan for it."""

    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE | {"routes": [["B-02", "A-17"]]}]})
