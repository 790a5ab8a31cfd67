"""The fields of a request, and what each may hold. `request.parse_request` checks how they go together.

Stops and vehicles also have the fields of the table in `fields.py`.
"""

from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, StrictBool, Tag, create_model, model_validator

from wellworn.problem.fields import STOP_FIELDS, VEHICLE_FIELDS, Rule
from wellworn.problem.values import (
    MAX_BREAKS,
    MAX_FAULTS,
    Amount,
    Capacity,
    Coordinate,
    Count,
    Date,
    Demand,
    Done,
    Effort,
    Id,
    Ids,
    Latitude,
    Longitude,
    Metric,
    Objective,
    OnTime,
    Positive,
    Share,
    SiteName,
    Span,
    Speed,
    Table,
    Traffic,
    Unit,
    WholeNumber,
)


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


def _with_rules(base: type[_Fields], rules: list[Rule]) -> Any:
    fields: dict[str, Any] = {
        rule.name: (rule.values | None, Field(default=None, description=rule.description))
        for rule in rules
        if rule.name
    }
    return create_model("Rules", __base__=base, **fields)


_StopRules = _with_rules(Place, STOP_FIELDS)
_VehicleRules = _with_rules(_Fields, VEHICLE_FIELDS)


class Stop(_StopRules):  # type: ignore[misc, valid-type]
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
    collect: Demand | None = Field(default=None, description="Taken on here, and carried to the end of the trip.")


class BreakEntry(_Fields):
    """A rest between two stops. It may interrupt a drive, but never a service."""

    id: Id | None = Field(default=None, description="Unique within its vehicle. By default its position, from 1.")
    duration: Amount = Field(description="Seconds.")
    window: Span = Field(description="Its earliest and its latest start, in seconds.")
    always: StrictBool = Field(
        default=False, description="If false, a route that has ended when the window closes needs no break."
    )


class VehicleEntry(_VehicleRules):  # type: ignore[misc, valid-type]
    """`count` equal vehicles, each of which drives at most one route."""

    id: Id | None = Field(default=None, description="Unique. By default its position, from 1.")
    count: Count = 1
    capacity: Capacity | None = None
    return_to_depot: StrictBool = Field(default=True, description="If false, the route ends at its last stop.")
    start: Place | None = Field(default=None, description="By default its depot.")
    end: Place | None = Field(default=None, description="By default its depot.")
    depot: Place | None = Field(default=None, description="Where it reloads. By default the request's.")
    breaks: Annotated[list[BreakEntry], Field(max_length=MAX_BREAKS, fail_fast=True)] | None = None


class BreakTime(_Fields):
    """A break as an answer has it."""

    id: Id
    start: Amount
    after: WholeNumber | None = None


class FetchEntry(_Fields):
    """A call at a broken vehicle as an answer has it. Only `after` and `stops` are read."""

    after: WholeNumber
    stops: Ids
    vehicle: Id | None = None
    unit: Unit | None = None
    start: Amount | None = None


Counts = Annotated[list[WholeNumber], Field(fail_fast=True)]


class InitialRoute(_Fields):
    """A route of an earlier plan, and on a day that is under way, what has become of it."""

    vehicle: Id | None = None
    unit: Unit | None = Field(default=None, description="Which of the vehicle's `count`, from 1.")
    stops: Ids
    reloads: Counts | None = Field(
        default=None, description="For each return to the depot, the number of stops before it."
    )
    keep_order: StrictBool = Field(
        default=False, description="These stops stay served, on this vehicle and in this order. Others may go between."
    )
    keep_first: WholeNumber = Field(default=0, description="So many of these stops stay the route's first.")
    done: Done | None = Field(default=None, description="So many of its stops, or these, are served. It is under way.")
    position: Place | None = Field(default=None, description="Where it is. By default at its last served stop.")
    start: Amount | None = Field(default=None, description="When it left. By default when its shift began.")
    breaks: Annotated[list[BreakTime], Field(max_length=MAX_BREAKS, fail_fast=True)] | None = Field(
        default=None, description="One that started before `now` has been taken."
    )
    broken: StrictBool = Field(default=False, description="It goes no further, and others may fetch its load.")
    reloaded: StrictBool = Field(default=False, description="It has loaded what it was to load before its next stop.")
    done_reloads: Counts | None = Field(default=None, description="As an answer has them.")
    fetches: Annotated[list[FetchEntry], Field(fail_fast=True)] | None = None
    stranded: Ids | None = Field(default=None, description="As an answer has them.")

    @property
    def is_under_way(self) -> bool:
        return self.done is not None or self.position is not None or self.broken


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
    move_cost: Amount = Field(default=0, description="For each stop that leaves its vehicle of `initial_routes`.")
    habit_budget: Share = Field(default=0.03, description="How much dearer a plan may be for being more familiar.")
    on_time: OnTime = Field(default=0.98, description="The share of stops that should be reached in their windows.")
    times: Literal["learned", "given"] | None = Field(
        default=None, description="By default learned, once a site has them."
    )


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
    traffic: Traffic | None = Field(default=None, description="From each time on, driving takes so many times as long.")
    now: Amount | None = Field(default=None, description="The time of planning. No vehicle leaves before it.")
    site: SiteName | None = Field(default=None, description="The operation whose driven days inform the plan.")
    date: Date | None = Field(default=None, description="Only the site's driven days before it are used.")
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
