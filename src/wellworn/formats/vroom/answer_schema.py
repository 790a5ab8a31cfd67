"""The fields of VROOM's answers, for the API's reference. `answer.write_answer` and `errors.write_error` fill them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

_Violations = Annotated[list[Any], Field(max_length=0, description="Always empty, as in VROOM's solving mode.")]


class _Totals(BaseModel):
    cost: int
    setup: int
    service: int = Field(description="Breaks count too.")
    duration: int = Field(description="Seconds of travel.")
    waiting_time: int
    priority: int
    violations: _Violations
    delivery: list[int] | None = None
    pickup: list[int] | None = None
    amount: list[int] | None = Field(default=None, description="An older name of `delivery`.")
    distance: int | None = None


class _Named(BaseModel):
    description: str | None = None
    location: tuple[float, float] | None = None
    location_index: int | None = None


class VroomStep(_Named):
    """`duration` and `distance` count from the route's start, and `load` is what is on board afterwards."""

    type: Literal["start", "job", "pickup", "delivery", "break", "end"]
    id: int | None = None
    job: int | None = Field(default=None, description="An older name of `id`.")
    arrival: int
    waiting_time: int
    setup: int
    service: int
    duration: int
    distance: int | None = None
    load: list[int] | None = None
    violations: _Violations


class VroomRoute(_Totals):
    vehicle: int
    description: str | None = None
    steps: list[VroomStep]
    geometry: str | None = Field(default=None, description="An encoded polyline, with `options.g`.")


class VroomUnassigned(_Named):
    type: Literal["job", "pickup", "delivery"]
    id: int


class VroomComputingTimes(BaseModel):
    """Milliseconds."""

    loading: int
    solving: int
    routing: int


class VroomSummary(_Totals):
    routes: int
    unassigned: int
    computing_times: VroomComputingTimes


class VroomAnswer(BaseModel):
    code: Literal[0]
    summary: VroomSummary
    unassigned: list[VroomUnassigned]
    routes: list[VroomRoute]


class VroomError(BaseModel):
    code: Literal[1, 2, 3, 4] = Field(description="1: internal; 2: input; 3: routing; 4: too large.")
    error: str
