"""What the commands that read files share: their options, and the way from a path to an instance."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from wellworn.cli.local_sites import local_settings
from wellworn.errors import InputError, WellwornError
from wellworn.formats.at_site import inspect_at_site
from wellworn.formats.base import DECIMAL_MARKS, HIDDEN_ROWS, Json, given
from wellworn.formats.legs import TRUNCATED
from wellworn.formats.reading import Reading, inspect
from wellworn.formats.spreadsheet.typed import typed_speed
from wellworn.formats.table import printable
from wellworn.problem.instance import Instance, PlanWarning
from wellworn.problem.limits import default_limits
from wellworn.problem.request import parse_request
from wellworn.problem.values import Metric

Command = TypeVar("Command", bound=Callable[..., Any])


def _columns(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str] | None:
    columns = {}
    for pair in pairs:
        heading, _, field = pair.rpartition("=")
        if not heading:
            raise click.BadParameter(f"{pair!r} is not like 'Gewicht=demand' or 'Time on site=service:min'")
        columns[heading] = field
    return columns or None


def _vehicles(context: click.Context, option: click.Parameter, path: str | None) -> bytes | None:
    return None if path is None else content(path)


_TABLE_OPTIONS = (
    click.option("--depot", metavar="ID|LAT,LON|X,Y", help="A table's depot, if no row has the id 'depot'."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        callback=_columns,
        metavar="HEADING=FIELD[:UNIT]",
        help="What a table's column holds, like 'Stay=service:min'. Repeat it for each.",
    ),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet of stops, if it has several."),
    click.option("--hidden-rows", type=click.Choice(HIDDEN_ROWS), help="What to do with rows that a filter hides."),
    click.option("--decimal", type=click.Choice(DECIMAL_MARKS), help="A table's decimal mark, if it is unclear."),
    click.option("--date", metavar="YYYY-MM-DD", help="The day. Of a table with several, only its rows are read."),
    click.option("--timezone", metavar="ZONE", help="The drivers' zone, like Europe/Paris, for times in another."),
)
_PLANNING_OPTIONS = (
    click.option(
        "--capacity",
        metavar="C",
        help="What one vehicle carries; there are as many as needed. Like 1200, 1.2t, or for several loads 1200/8.5.",
    ),
    click.option(
        "--metric", type=click.Choice([*get_args(Metric), TRUNCATED]), help="How to measure a leg, over the file's way."
    ),
    click.option(
        "--speed",
        callback=lambda context, option, text: None if text is None else typed_speed(text),
        metavar="V",
        help="Like 30km/h, or distance per second (m/s with lat and lon). Time rules need it.",
    ),
    click.option(
        "--traffic",
        multiple=True,
        callback=lambda context, option, periods: ";".join(periods) or None,
        metavar="FROM-TO FACTOR",
        help="When driving takes longer, like '7:30-9:30 1.4'. Repeat it for each.",
    ),
    click.option("--vehicles", callback=_vehicles, metavar="FILE", help="A CSV file or a workbook of vehicles."),
    click.option("--vehicles-sheet", metavar="NAME", help="The workbook's sheet of vehicles, if it has several."),
)
site_option = click.option("--site", metavar="NAME", help="Use this site's settings, and what its days have taught.")


def file_options(command: Command) -> Command:
    """Adds the options that `load` takes as `hints`."""
    return with_options(command, (*_PLANNING_OPTIONS, *_TABLE_OPTIONS))


def driven_options(command: Command) -> Command:
    """Adds the options that `read_driven` takes as keywords."""
    return with_options(command, _TABLE_OPTIONS)


def with_options(command: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def load(path: str | Path, options: Json | None = None, **hints: Any) -> tuple[Json, Instance]:
    """The request in a file (`-` is standard input), and its instance. `options` override the request's own.

    Warnings about the file go to standard error at once, and are among the instance's warnings too.
    """
    request, file_warnings = read_request(path, **hints)
    for warning in file_warnings:
        click.echo(printable(f"Warning: {_name(path)}: {warning.message}"), err=True)
    return request, to_instance(path, request, options, file_warnings)


def read_request(path: str | Path, site: str | None = None, **hints: Any) -> tuple[Json, list[PlanWarning]]:
    """The request in a file, not yet validated, and the warnings about the file."""
    data = content(path)
    with naming(path):
        reading = _inspect(data, _name(path), site, hints)
        if reading.error is not None:
            raise reading.error
    assert reading.request is not None
    return reading.request | given({"site": site}), reading.warnings


def _inspect(data: bytes, name: str, site: str | None, hints: Json) -> Reading:
    """With the site's settings, of which a warning tells."""
    stored = local_settings(site)
    if stored is None:
        return inspect(data, name, **hints)
    read = inspect_at_site(data, name, *stored, **hints)
    if not read.supplied:
        return read.reading
    remark = PlanWarning("site_settings", f"taken from the site's settings: {', '.join(read.supplied)}")
    return replace(read.reading, warnings=[remark, *read.reading.warnings])


def to_instance(path: str | Path, request: Json, options: Json | None, file_warnings: list[PlanWarning]) -> Instance:
    """Validates a file's request, after putting `options` into it."""
    put_options(request, options)
    with naming(path):
        instance = parse_request(request)
        if instance.metric == "road":
            from wellworn.solver.roads import with_roads

            instance = with_roads(instance, osrm_url())
    return replace(instance, warnings=[*file_warnings, *instance.warnings])


def put_options(request: Json, options: Json | None) -> None:
    """Lays the command's options over the request's own. If those are no object, validation will refuse them."""
    own = request.get("options", {})
    if options and isinstance(own, dict):
        request["options"] = own | options


def osrm_url() -> str | None:
    return os.environ.get("WELLWORN_OSRM_URL") or None


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Puts the file's name before the message of an error."""
    try:
        yield
    except WellwornError as error:
        raise type(error)(f"{_name(path)}: {error.detail}", faults=error.faults, code=error.code) from error


def content(path: str | Path) -> bytes:
    """A file's bytes, but at most one more than the limit, which is enough for the reader to refuse it."""
    try:
        with click.open_file(path, "rb") as file:
            data: bytes = file.read(default_limits().max_body_bytes + 1)
    except OSError as error:
        raise InputError(f"{_name(path)}: {error.strerror}") from error
    return data


def _name(path: str | Path) -> str:
    return "standard input" if path == "-" else click.format_filename(path)
