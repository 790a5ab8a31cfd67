"""`wellworn solve`: from a file to a plan, with no server."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import click
from tqdm import tqdm

from wellworn.cli import again
from wellworn.cli.files import file_options, osrm_url, read_request, site_option, to_instance
from wellworn.cli.local_sites import local_sites
from wellworn.errors import InputError
from wellworn.formats.base import Json, given
from wellworn.formats.sheets.itinerary import Printing
from wellworn.formats.table import remarks
from wellworn.formats.tours import counted, map_axes
from wellworn.formats.vroom import is_vroom_request
from wellworn.formats.writing import FORMATS, write_bytes
from wellworn.problem.instance import Instance, PlanWarning
from wellworn.problem.solution import Solution
from wellworn.problem.values import Objective
from wellworn.solver.models import choose_models
from wellworn.solver.patience import with_patience
from wellworn.solver.solve import solve, warm_up
from wellworn.store.settings import StoreSettings
from wellworn.updates.live import local_model

_REQUEST_OPTIONS = ("decode", "time_limit", "effort", "objective", "seed", "move_cost", "habit_budget", "on_time")


@click.command()
@click.argument("file")
@file_options
@again.again_options
@click.option(
    "--move-cost", type=float, metavar="COST", help="For each stop that leaves its vehicle of the earlier plan."
)
@site_option
@click.option("--habit-budget", type=float, metavar="SHARE", help="How much dearer a familiar plan may be, like 0.03.")
@click.option("--on-time", type=float, metavar="SHARE", help="The share of a site's stops to reach in their windows.")
@click.option("--decode", type=click.Choice(["sample", "greedy"]), help="The best of many plans (default), or one.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Spend this long on improving the plan.")
@click.option("--effort", type=float, metavar="N", help="Search iterations for each stop; the same plan every time.")
@click.option("--objective", type=click.Choice(get_args(Objective)), help="What the plan keeps low.")
@click.option("--seed", type=int, help="Another seed gives other samples.")
@click.option(
    "--format",
    "output",
    type=click.Choice([*FORMATS, "vroom"]),
    help="html and xlsx are sheets for drivers. Default: a table at a terminal, else json.",
)
@click.option("--plot", type=click.Path(path_type=Path), metavar="PNG", help="Also draw the routes to this file.")
@click.option(
    "--sheets",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="HTML|XLSX",
    help="Also write sheets for drivers to this file: a page to print, or a workbook.",
)
def command(file: str, output: str | None, plot: Path | None, sheets: tuple[Path, ...], **arguments: Any) -> None:
    """Solve a file, with no server.

    FILE is a JSON request, ours or VROOM's, a CSV file or workbook of stops, or a benchmark file; - is standard input.
    """
    output = output or ("table" if sys.stdout.isatty() else "json")
    if output == "xlsx" and sys.stdout.isatty():
        raise InputError("a workbook cannot be shown at a terminal: use --sheets FILE.xlsx")
    options = given({name: arguments.pop(name) for name in _REQUEST_OPTIONS})
    site = given({"site": arguments.pop("site")})
    earlier = {name: arguments.pop(name) for name in again.NAMES}
    if output == "vroom":
        _refuse_for_vroom(site | earlier)
        if plot or sheets:
            raise InputError("--plot and --sheets go with any --format but vroom")
        from wellworn.cli.vroom import echo_answer

        echo_answer(file, options, arguments, _solve)
        return

    request, file_warnings = read_request(file, **site, **arguments)
    needs_map = plot is not None or output == "geojson"
    if is_vroom_request(request):
        from wellworn.cli.vroom import plan_to_show

        _refuse_for_vroom(site | earlier)
        _check_outputs(plot, sheets, file)
        request, plan = plan_to_show(file, request, options, arguments, _solve, needs_map)
    else:
        request |= again.planning_again(file, request, **earlier)
        instance = to_instance(file, request, options, file_warnings)
        if needs_map:
            map_axes(request)
        _check_outputs(plot, sheets, file)
        plan = _solve(instance).to_dict()

    if output == "geojson" and osrm_url():
        from wellworn.solver.roads import along_roads

        plan = along_roads(request, plan, osrm_url())
    printing = Printing(
        "" if file == "-" else click.format_filename(file, shorten=True), time.strftime("%Y-%m-%d %H:%M")
    )
    click.echo(write_bytes(request, plan, output, printing), nl=False)
    _echo_remarks(plan, output, file_warnings)
    for path in sheets:
        sheet_format = path.suffix.lower().removeprefix(".")
        _save("--sheets", path, write_bytes(request, plan, sheet_format, printing))
    if plot:
        from wellworn.formats.picture import draw

        _save("--plot", plot, draw(request, plan))


def _refuse_for_vroom(options: Json) -> None:
    if any(options.values()):
        raise InputError("--site, --from and --now do not go with VROOM's format")


def _solve(instance: Instance) -> Solution:
    """Libraries load before the clock starts, so that they count in neither `elapsed_ms` nor the time limit."""
    if not instance.hints:  # An earlier plan is improved gently, so that the drivers still know it.
        instance = with_patience(instance)
    models = choose_models(instance, local_model)
    device = StoreSettings.load().device
    warm_up()
    with local_sites(instance) as sites, _progress(instance) as tick:
        history = sites.history_for(instance) if sites else None
        solution = solve(instance, **models, device=device, history=history, is_cancelled=tick)
        if sites:
            sites.note_plan(instance, solution)
    return solution


@contextmanager
def _progress(instance: Instance) -> Iterator[Callable[[], bool]]:
    """At a terminal, a line that counts the seconds. The search redraws it whenever it asks if it is cancelled."""
    time_limit = instance.options.time_limit
    doing = f"Planning {counted(instance.size, 'stop')}" + (f" for {time_limit:g} s" if time_limit else "")
    with tqdm(desc=doing, bar_format="{desc}: {elapsed_s:.1f} s", leave=False, disable=None, miniters=0) as line:

        def tick() -> bool:
            line.update(0)
            return False

        yield tick


def _echo_remarks(plan: Json, output: str, file_warnings: list[PlanWarning]) -> None:
    """Tells standard error of warnings and unassigned stops. A table has them itself, and so has JSON.

    But JSON usually goes to a program, so the person is still told what was odd about the file.
    """
    if output == "table":
        return
    if output == "json":
        plan = {"unassigned": [], "warnings": [vars(warning) for warning in file_warnings]}
    for remark in remarks(plan):
        click.echo(remark, err=True)


def _check_outputs(plot: Path | None, sheets: tuple[Path, ...], solved_file: str) -> None:
    if plot:
        _check_output("--plot", plot, (".png",), solved_file)
    for path in sheets:
        _check_output("--sheets", path, (".html", ".xlsx"), solved_file)


def _check_output(flag: str, path: Path, suffixes: tuple[str, ...], solved_file: str) -> None:
    """A path that cannot be written fails now, and not after a long search."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{flag} {click.format_filename(path)}: its name must end in {' or '.join(suffixes)}")
    _save(flag, path, b"", mode="ab")
    if solved_file != "-" and path.samefile(solved_file):
        raise InputError(f"{flag} {click.format_filename(path)}: this would overwrite the file that is solved")


def _save(flag: str, path: Path, content: bytes, mode: str = "wb") -> None:
    try:
        with path.open(mode) as file:
            file.write(content)
    except OSError as error:
        raise InputError(f"{flag} {click.format_filename(path)}: {error.strerror}") from error
