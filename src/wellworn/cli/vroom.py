"""The part of `wellworn solve` that is about VROOM's files."""

import json
from collections.abc import Callable
from typing import Any

import click

from wellworn.cli.files import naming, put_options, read_request
from wellworn.errors import InputError, WellwornError
from wellworn.formats.base import Json, given
from wellworn.formats.tours import map_axes
from wellworn.formats.vroom import is_vroom_request
from wellworn.formats.vroom.errors import write_error
from wellworn.formats.vroom.problem import VroomProblem, read_problem
from wellworn.formats.vroom.view import shown_plan, shown_request
from wellworn.problem.instance import Instance
from wellworn.problem.solution import Solution
from wellworn.solver.vroom import plan_vroom, vroom_answer
from wellworn.solver.vroom_roads import VroomRoads
from wellworn_service.settings import ServiceSettings

Solve = Callable[[Instance], Solution]

_OPTIONS = ("time_limit", "effort", "seed")


def echo_answer(path: str, options: Json, hints: dict[str, Any], solve: Solve) -> None:
    """Writes VROOM's answer to standard output. An error is written there too, in VROOM's format, and then raised."""
    try:
        request, _ = read_request(path, **hints)
        if not is_vroom_request(request):
            raise InputError("--format vroom is for a request in VROOM's format, which has jobs or shipments")
        problem = _read(path, request, options, hints)
        roads = _roads()
        with naming(path):
            answer = vroom_answer(plan_vroom(problem, solve, roads), roads)
    except WellwornError as error:
        _, body = write_error(error.to_dict())
        click.echo(json.dumps(body))
        raise
    click.echo(json.dumps(answer))


def plan_to_show(
    path: str, request: Json, options: Json, hints: dict[str, Any], solve: Solve, needs_map: bool
) -> tuple[Json, Json]:
    """The request and its plan, as the writers of all other formats take them."""
    problem = _read(path, request, options, hints)
    if needs_map:
        map_axes(shown_request(problem))
    with naming(path):
        plan = plan_vroom(problem, solve, _roads())
    return shown_request(problem, plan.trips), shown_plan(plan.translation, plan.solution)


def _read(path: str, request: Json, options: Json, hints: dict[str, Any]) -> VroomProblem:
    """`options` and `hints` are the command's flags. One that would have no effect is refused."""
    for name in options | given(hints):
        if name not in _OPTIONS:
            flag = "--column" if name == "columns" else f"--{name}"
            raise InputError(f"{flag} does not apply to a VROOM request")
    put_options(request, options)
    with naming(path):
        return read_problem(request)


def _roads() -> VroomRoads:
    return VroomRoads(ServiceSettings.load().osrm_urls)
