"""`wellworn experiment`: compare lifelong methods."""

import math
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import click
from tqdm import tqdm

from wellworn.errors import InputError, TrainingError
from wellworn.experiment import config
from wellworn.experiment.config import Cell
from wellworn.experiment.folder import ResultsFolder
from wellworn.experiment.local import Ended, run_here, run_in_processes
from wellworn.experiment.run import Allowance, Run

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("experiment")
@click.argument("source", metavar="PRESET|FILE")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder of results.")
@click.option("--seconds", type=float, help="CPU seconds a task, instead of the file's budget.")
@click.option("--steps", type=click.IntRange(1), help="Steps a task, instead of the file's budget.")
@click.option("--table", "names", multiple=True, help="Run only this table. Like the next three, it may be repeated.")
@click.option("--row", "rows", multiple=True, help="Run only this row.")
@click.option("--problem", "problems", multiple=True, help="Run only this problem.")
@click.option("--order", "orders", type=int, multiple=True, help="Run only this order.")
@click.option("--processes", type=click.IntRange(1, 256), default=1, show_default=True, help="Runs at once, here.")
@click.option("--workers", is_flag=True, help="Send the runs to `wellworn worker --experiments`.")
@click.option("--device", envvar="WELLWORN_DEVICE", default="auto", show_default=True, help="cpu, cuda or cuda:N.")
@click.option("--zero-shot", "library_folders", type=_FOLDER, multiple=True, help="TSPLIB or CVRPLIB files.")
@click.option("--report-only", is_flag=True, help="Train nothing: report the runs that are finished.")
@click.option("--into", type=_FILE, help="Also put the tables into this Markdown file, between its marks.")
def command(
    source: str,
    out: Path,
    seconds: float | None,
    steps: int | None,
    names: tuple[str, ...],
    rows: tuple[str, ...],
    problems: tuple[str, ...],
    orders: tuple[int, ...],
    processes: int,
    workers: bool,
    device: str,
    library_folders: tuple[Path, ...],
    report_only: bool,
    into: Path | None,
) -> None:
    """Run a lifelong experiment: the preset smoke, small or paper, or a TOML file. The same command resumes it."""
    from wellworn.experiment.markdown import with_tables
    from wellworn.experiment.report import write_report
    from wellworn.experiment.summary import comparisons
    from wellworn.experiment.zero_shot import add_zero_shot, read_library

    tables = config.load(source, _budget(seconds, steps))
    cells = config.select(tables, names, rows, problems, orders)
    folder = ResultsFolder(out)
    if workers and processes > 1:
        raise InputError("give --workers or --processes, not both")
    try:
        if into:
            with_tables(into.read_text(encoding="utf-8"), [])
        libraries = [read_library(path) for path in library_folders]
        pending = [] if report_only else _pending(cells, folder, device)
        ended = _train(pending, folder, device, processes, workers)
        wanted = {cell.run.name for cell in cells if cell.table.zero_shot}
        failures = []
        for run, failure in chain((Ended(cell.run) for cell in cells), ended):  # Earlier runs, then each as it ends.
            failures += [f"{run.name}: {failure}"] if failure else []
            for library in libraries if run.name in wanted else ():
                add_zero_shot(run, folder, library, device)
        found = list(comparisons(tables, folder))
        if any(each.rows for each in found):
            write_report(found, out, {cell.table.name for cell in cells})
            click.echo(out / "results.md")
        elif report_only and not into:
            raise InputError(f"{out} has no finished run of this experiment")
        if into:
            into.write_text(with_tables(into.read_text(encoding="utf-8"), found), encoding="utf-8")
    except (OSError, UnicodeError) as error:
        raise InputError(str(error)) from error
    if failures:
        raise TrainingError("\n".join(failures))


def _budget(seconds: float | None, steps: int | None) -> Allowance | None:
    if seconds is not None and (steps or not 0 < seconds < math.inf):
        raise InputError("--seconds must be a number above 0, and cannot go with --steps")
    return Allowance(seconds=seconds, steps=steps) if seconds or steps else None


def _pending(cells: Sequence[Cell], folder: ResultsFolder, device: str) -> list[Run]:
    """The runs that are still to be made, once it is sure that they can be, and that they fit those that are there."""
    from wellworn.experiment.checking import check
    from wellworn.experiment.execution import default_recipe
    from wellworn.policies.devices import torch_device

    torch_device(device)
    for cell in {(cell.table.name, cell.row, cell.run.problem): cell for cell in cells}.values():
        try:
            check(cell.run)
        except InputError as error:
            raise InputError(f"table {cell.table.name}, row {cell.row}: {error.detail}") from error
    runs: dict[str, Run] = {}
    for table in {cell.table.name: cell.table for cell in cells}.values():
        folder.refuse_others((cell.run for cell in table.cells()), default_recipe(table.policy))
        for cell in table.cells():
            if runs.setdefault(cell.run.name, cell.run) != cell.run:
                raise InputError(f"table {table.name}, row {cell.row}: an earlier table has it with other settings")
    folder.prepare()
    return [run for run in {cell.run.name: cell.run for cell in cells}.values() if folder.record(run) is None]


def _train(runs: Sequence[Run], folder: ResultsFolder, device: str, processes: int, workers: bool) -> Iterator[Ended]:
    if not runs:
        return
    ended = 0
    layout = "{l_bar}{bar}| {n:.1f}/{total} runs [{elapsed}<{remaining}]"
    with tqdm(total=len(runs), bar_format=layout, smoothing=0, mininterval=1, disable=None) as bar:

        def show(share: float) -> None:
            bar.update(ended + share - bar.n)

        outcomes: Iterator[Ended]
        if workers:
            from wellworn_worker.experiments import run_on_workers

            outcomes = run_on_workers(runs, folder)
        elif processes > 1:
            outcomes = run_in_processes(runs, folder, device, processes)
        else:
            outcomes = run_here(runs, folder, device, show)
        for each in outcomes:
            ended += 1
            show(0)
            line = f"{ended}/{len(runs)} {each.run.name}: {each.failure or 'done'}"
            tqdm.write(line, file=sys.stderr)
            yield each
