"""The options with which `wellworn solve` starts from an earlier plan, also on a day that is under way."""

from typing import Any

import click

from wellworn.cli.files import Command, content, naming, osrm_url, with_options
from wellworn.errors import InputError
from wellworn.formats.base import Json, quoted
from wellworn.formats.plan_files import read_routes
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.durations import parse_duration
from wellworn.formats.spreadsheet.moments import DAWN, Moment, as_clock, parse_moment
from wellworn.formats.spreadsheet.numbers import marks_in, number
from wellworn.formats.spreadsheet.places import parse_place
from wellworn.formats.tours import by_id, coordinates
from wellworn.formats.under_way import on_the_plans_day, routes_under_way
from wellworn.problem.given_routes import parse_routes
from wellworn.problem.instance import Instance
from wellworn.problem.request import parse_request
from wellworn.solver.edited.plan import check_plan

_OPTIONS = (
    click.option("--from", "plan", metavar="PLAN", help="Start from this earlier plan, as json or csv."),
    click.option("--now", metavar="TIME", help="Like 10:30. Until then, the day has gone as in the earlier plan."),
    click.option("--late", multiple=True, metavar="VEHICLE=MINUTES", help="It is so far behind the earlier plan."),
    click.option("--served", multiple=True, metavar="VEHICLE=STOP", help="The last stop that it has served, or none."),
    click.option(
        "--at", multiple=True, metavar="VEHICLE=PLACE", help="Where it is: LAT,LON, X,Y, depot or a stop's id."
    ),
    click.option("--broken", multiple=True, metavar="VEHICLE", help="It goes no further. Others fetch its load."),
)
NAMES = ("plan", "now", "late", "served", "at", "broken")

_Pairs = tuple[str, ...]


def again_options(command: Command) -> Command:
    """Adds the options that `planning_again` takes by their `NAMES`."""
    return with_options(command, _OPTIONS)


def planning_again(
    file: str,
    request: Json,
    plan: str | None,
    now: str | None,
    late: _Pairs,
    served: _Pairs,
    at: _Pairs,
    broken: _Pairs,
) -> Json:
    """The fields to lay over the request in `file`."""
    if (late or served or at or broken) and (plan is None or now is None):
        raise InputError("--late, --served, --at and --broken go with --from and --now")
    if plan is None:
        return {} if now is None else {"now": _time(now)}
    if file == plan == "-":
        raise InputError("only one of FILE and --from can be standard input")
    day = {field: value for field, value in request.items() if field not in ("initial_routes", "now")}
    with naming(file):
        instance = parse_request(day)
    data = content(plan)
    with naming(plan):
        routes = read_routes(data, request, with_times=now is not None)
        if now is None:
            return {"initial_routes": routes}
        if any(stop.get("id") is None for stop in request["stops"]):
            raise InputError("--now needs an id for each stop, or a new order would take the place of a served one")
        if not instance.is_timed and instance.metric != "road":
            raise InputError("--now needs travel times: give --speed, or --metric road")
        routes = _with_times(routes, instance)
    news: list[tuple[str, Json]] = [(name, {"is_broken": True}) for name in broken]
    news += [(name, {"delay": _delay(text)}) for name, text in _split("--late", late)]
    news += [(name, {"last_served": text}) for name, text in _split("--served", served)]
    news += [(name, {"position": _place(text, request)}) for name, text in _split("--at", at)]
    try:
        time = on_the_plans_day(_time(now), routes)
        return {"now": time, "initial_routes": routes_under_way(request, routes, time, news)}
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"--from {quoted(plan)}: its times are not as `wellworn solve` writes them") from error


def _with_times(routes: Any, instance: Instance) -> list[Json]:
    """A plan that has only its stops, such as a SOL file, has the times that `wellworn check` gives it."""
    entries = (
        [entry if isinstance(entry, dict) else {"stops": entry} for entry in routes] if isinstance(routes, list) else []
    )
    plain = [{field: value for field, value in entry.items() if field != "marks"} for entry in entries]
    parse_routes(plain if entries else routes, None)
    if all(entry.get("duration") is not None or not entry["stops"] for entry in entries):
        return entries
    from wellworn.solver.roads import with_roads

    orders = [
        {field: entry[field] for field in ("vehicle", "unit", "stops", "reloads") if field in entry} for entry in plain
    ]
    timed = check_plan(with_roads(instance, osrm_url()), orders).to_dict()["routes"]
    return [own | checked for own, checked in zip(entries, timed, strict=True)]


def _split(option: str, pairs: _Pairs) -> list[tuple[str, str]]:
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"{option} {quoted(pair)} lacks a vehicle: write it like 'Van #2={pair}'")
    return [(name.strip(), text.strip()) for name, _, text in (pair.partition("=") for pair in pairs)]


def _time(text: str) -> float:
    """On the 24-hour clock, unless it has am or pm. A number that is no time on the clock counts seconds."""
    try:
        moment = parse_moment(text)
        if moment and moment.bare_number:
            is_clock = len(moment.bare_number) <= 4 or not moment.bare_number.isdecimal()
            moment = (as_clock(text) if is_clock else None) or Moment(seconds=number(text, frozenset("."), 0))
    except CellError:
        moment = None
    if moment is None or moment.seconds is None or moment.date:
        raise InputError(f"--now {quoted(text)} is not a time like 10:30 or 2pm")
    if moment.may_be_afternoon and moment.seconds < DAWN:
        raise InputError(f"--now {quoted(text)} may be in the night or the afternoon: write it like 02:30 or 14:30")
    return moment.seconds


def _delay(text: str) -> float:
    try:
        return parse_duration(text, marks_in(text), "min")
    except CellError:
        raise InputError(f"--late: {quoted(text)} is not a length of time like 20 or 1h30") from None


def _place(text: str, request: Json) -> Json:
    axes = coordinates(request)
    known = by_id(request["stops"]).get(text) or (request.get("depot") if text.lower() == "depot" else None)
    try:
        if known and axes:
            return {axis: known[axis] for axis in axes}
        if "lat" in axes:
            return parse_place(text)
        return {axis: number(part, frozenset(".")) for axis, part in zip(axes, text.split(","), strict=True)}
    except (CellError, ValueError):
        raise InputError(
            f"--at: {quoted(text)} is neither coordinates like the stops', a stop's id, nor depot"
        ) from None
