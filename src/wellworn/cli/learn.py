"""`wellworn learn`"""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, get_args

import click
from tqdm import tqdm

from wellworn.cli.files import file_options
from wellworn.cli.learn_files import read_days
from wellworn.errors import InputError, TrainingError
from wellworn.formats.base import given
from wellworn.learning.names import METHOD_NAMES
from wellworn.problem.values import Objective
from wellworn.store.records import UNFINISHED, TaskRecord
from wellworn.store.settings import StoreSettings
from wellworn.store.spec import DEFAULT_SECONDS, TaskSpec
from wellworn.store.store import Store
from wellworn_worker.choice import runner_for

_POLL_SECONDS = 0.25
_SECONDS_BETWEEN_LINES = 30
_SOLVE_OPTIONS = ("decode", "time_limit", "effort", "objective")
_COLUMNS = {"gap_before": "before", "gap_after": "after", "gap_best": "best", "limit": "limit"}
VERDICTS = {
    "promoted": "is now live",
    "passed": "passed the gate, and is not live",
    "rejected": "was rejected, and the live model stays",
}


@click.command("learn")
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option("--site", help="Learn this site's habits from its driven days, in place of files.")
@click.option("--name", help="The task's name, which no other task may have.  [default: the date and time]")
@click.option("--seconds", type=float, default=DEFAULT_SECONDS, show_default=True, help="Training time.")
@click.option("--method", type=click.Choice(METHOD_NAMES), default=METHOD_NAMES[0], show_default=True)
@click.option("--promote/--no-promote", default=True, show_default=True, help="Make the model live if it passes.")
@click.option("--decode", type=click.Choice(["sample", "greedy"]), help="Learn for requests with this decoding.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Learn for requests with this time limit.")
@click.option("--effort", type=float, metavar="N", help="Learn for requests with this effort.")
@click.option("--objective", type=click.Choice(get_args(Objective)), help="What the plans keep low.")
@click.option("--json", "as_json", is_flag=True, help="Print the task as GET /tasks/{id} does.")
@file_options
def command(
    files: Sequence[str],
    site: str | None,
    name: str | None,
    seconds: float,
    method: str,
    promote: bool,
    as_json: bool,
    **hints: Any,
) -> None:
    """Learn a delivery pattern from files, one day in each, or the habits of a site.

    The days are learned and judged with their rules, under their own solve options or those given here.
    The new model goes live only if it is better on days that it did not train on, and no worse on every earlier
    pattern. A service on the same data folder or database follows within seconds.
    """
    options = given({field: hints.pop(field) for field in _SOLVE_OPTIONS})
    if bool(files) == (site is not None):
        raise InputError("give either files or --site; `wellworn record` adds files to a site's driven days")
    if site is not None and options:
        raise InputError(f"--{next(iter(options)).replace('_', '-')}: cannot be given with --site")
    days, budget = read_days(files, options, hints)
    if name is None:
        name = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    try:
        spec = TaskSpec(name, days, seconds=seconds, method=method, promote=promote, options=budget, site=site)
        with Store.open(StoreSettings.load()) as store:
            task = follow(store, store.tasks.create(spec))
    except InputError as error:
        raise _in_the_commands_words(error, files) from error
    if as_json:
        click.echo(json.dumps(asdict(task), default=datetime.isoformat))
    if task.gate is None:
        raise unjudged(task)
    if not as_json:
        click.echo(f"{gate_table(task.gate)}\n\nVersion {task.model_version} {VERDICTS[task.state]}. {task.reason}")


def follow(store: Store, task: TaskRecord) -> TaskRecord:
    """Follows the task to its end, whoever runs it. Ctrl-C cancels it.

    A terminal gets a progress bar. A file or a pipe gets a line for each stage, and then one now and again.
    """
    bar_format = "{percentage:3.0f}%|{bar}| {desc:<42}"
    last_activity = None
    line_due = 0.0
    with runner_for(store), tqdm(total=1, bar_format=bar_format, leave=False, disable=None) as bar:
        try:
            while (task := store.tasks.get(task.id)).state in UNFINISHED:
                activity = _activity(store, task)
                left = "" if task.seconds_left is None else f", up to {tqdm.format_interval(task.seconds_left)} left"
                if not bar.disable:
                    bar.n = task.progress
                    bar.set_description_str(activity + left)
                elif activity != last_activity or time.monotonic() > line_due:
                    click.echo(activity + left, err=True)
                    last_activity = activity
                    line_due = time.monotonic() + _SECONDS_BETWEEN_LINES
                time.sleep(_POLL_SECONDS)
        except KeyboardInterrupt:
            return store.tasks.cancel(task.id)
    return task


def _activity(store: Store, task: TaskRecord) -> str:
    if task.state != "queued":
        return task.stage or "starting"
    return "waiting for a worker" if store.settings.redis_url else "queued"


def unjudged(task: TaskRecord) -> TrainingError:
    """The error for a task that ended before the gate."""
    ending = "failed" if task.state == "failed" else "was stopped"
    return TrainingError(f"{task.name} {ending}: {task.reason}")


def _in_the_commands_words(error: InputError, files: Sequence[str]) -> InputError:
    """The error with the names of options and files in place of the fields of `POST /tasks`."""
    words = {"name": "--name", "budget.seconds": "--seconds", "instances": "FILE...", "site": "--site"}
    words |= {f"instances[{position}]": click.format_filename(path) for position, path in enumerate(files)}
    faults = (f"{words.get(fault.field, fault.field)}: {fault.message}" for fault in error.faults)
    return InputError("; ".join(faults) or error.detail)


def gate_table(gate: list[dict[str, Any]]) -> str:
    """The checks under other options stand below the new task."""
    rows = []
    for row in gate:
        rows.append(row)
        rows += [check | {"task": f"  with {check['task']}"} for check in row.get("checks", ())]
    width = max(len(name) for name in ["task", *(row["task"] for row in rows)])
    titles = "".join(f"{title:>9}" for title in _COLUMNS.values())
    lines = ["task".ljust(width) + titles]
    for row in rows:
        name = row["task"].ljust(width)
        gaps = "".join(f"{'-':>9}" if row[column] is None else f"{row[column]:>9.2%}" for column in _COLUMNS)
        mark = "ok" if row["passed"] else "FAILED"
        lines.append(f"{name}{gaps}  {mark}")
    return "\n".join(lines)
