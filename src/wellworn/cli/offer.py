"""`wellworn offer`"""

import math
from pathlib import Path

import click

from wellworn.cli.learn import VERDICTS, follow, gate_table, unjudged
from wellworn.cli.models import read_model
from wellworn.errors import InputError
from wellworn.store.offers import offer
from wellworn.store.settings import StoreSettings
from wellworn.store.spec import DEFAULT_SECONDS, MAX_SECONDS
from wellworn.store.store import Store


@click.command("offer")
@click.argument("path", type=click.Path(exists=True, path_type=Path), metavar="MODEL")
@click.option(
    "--seconds",
    type=click.FloatRange(0, MAX_SECONDS),
    default=DEFAULT_SECONDS,
    show_default=True,
    help="Time in which it learns your tasks again.",
)
@click.option("--promote/--no-promote", default=True, show_default=True, help="Make the model live if it passes.")
@click.option("--override", is_flag=True, help="Make the model live even if the gate rejects it.")
def command(path: Path, seconds: float, promote: bool, override: bool) -> None:
    """Put a model from `wellworn train` before the gate. MODEL is its file or its folder.

    It becomes a version, and goes live only if it is better than the live one on all tasks together, and no worse
    on any. A service on the same data folder or database follows within seconds.
    """
    if math.isnan(seconds):
        raise InputError("--seconds: must be a number")
    if override and not promote:
        raise InputError("--override: cannot be given with --no-promote")
    model = read_model(path, "MODEL")
    with Store.open(StoreSettings.load()) as store:
        task_id = offer(store.database, store.files, model, seconds=seconds, promote=promote)
        task = follow(store, store.tasks.get(task_id))
        if task.gate is None or task.model_version is None:
            raise unjudged(task)
        verdict = VERDICTS[task.state]
        reason = task.reason or ""
        if override and task.state != "promoted":
            store.versions.promote(task.model_version)
            verdict = "is now live, by override"
            reason, _, _ = reason.partition("\n")  # What the gate found. The other lines are no longer true.
    click.echo(f"{gate_table(task.gate)}\n\nVersion {task.model_version} {verdict}. {reason}")
