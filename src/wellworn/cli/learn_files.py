"""The days in the files that `wellworn learn` is given."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from wellworn.cli.files import load, naming
from wellworn.errors import InputError, MalformedError, TooLargeError
from wellworn.formats.base import Json
from wellworn.formats.table import printable
from wellworn.problem.day import Day
from wellworn.problem.schema import Options
from wellworn.sources.days import day_to_learn, why_left_out
from wellworn.sources.options import usual_budget


def read_days(paths: Sequence[str], options: Json, hints: Mapping[str, Any]) -> tuple[list[Day], Options | None]:
    """A day for each file, and their usual budget. `options` override each file's own.

    It reads them all before it raises `InputError`, so that one run names every bad file. A day that the update will
    pass over gets a warning.
    """
    days = []
    own_options = []
    refusals = []
    first_path: dict[str, str] = {}
    for path in paths:
        try:
            _, instance = load(path, options, **hints)
            with naming(path):
                day = day_to_learn(instance)
        except (InputError, MalformedError, TooLargeError) as error:
            refusals.append(error.detail)
            continue
        if day.key in first_path:
            _warn(path, f"not learned from: it is the same day as {click.format_filename(first_path[day.key])}")
        elif reason := why_left_out(day):
            _warn(path, reason)
        first_path.setdefault(day.key, path)
        days.append(day)
        own_options.append(instance.options)
    if refusals:
        raise InputError("\n".join([f"{len(refusals)} of {len(paths)} files cannot be used:", *refusals]))
    return days, usual_budget(own_options)


def _warn(path: str, message: str) -> None:
    click.echo(printable(f"Warning: {click.format_filename(path)}: {message}"), err=True)
