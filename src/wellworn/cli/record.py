"""`wellworn record`: driven days from files, with no server."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click
from tqdm import tqdm

from wellworn.cli.files import content, driven_options, naming, osrm_url
from wellworn.errors import InputError, TooLargeError
from wellworn.formats.base import Json
from wellworn.formats.driven import read_driven
from wellworn.formats.table import printable
from wellworn.sites.reading import parse_driven_day
from wellworn.solver.roads import with_roads
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store


@click.command("record")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--site", required=True, metavar="NAME", help="Whose days they are. A new name begins a site.")
@driven_options
def command(files: Sequence[str], site: str, **hints: Any) -> None:
    """Record the days that were really driven.

    FILE is JSON, a plan's CSV, or a telematics export with a row for each visit; - is standard input. What cannot be
    used is named, and the rest is kept. The exit status is 1 if a whole day was passed over. A service on the same data
    folder or database uses the days from its next request on.
    """
    bodies = [(path, body) for path in files for body in _read(path, hints)]
    with Store.open(StoreSettings.load()) as store:
        outcomes = [_record(store, site, path, body) for path, body in tqdm(bodies, leave=False, disable=None)]
    counts = {
        "recorded": outcomes.count(True),
        "stored already": outcomes.count(False),
        "passed over": outcomes.count(None),
    }
    click.echo(f"Days of {site}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) + ".")
    sys.exit(1 if None in outcomes else 0)


def _read(path: str, hints: dict[str, Any]) -> list[Json]:
    data = content(path)
    with naming(path):
        read = read_driven(data, path, **hints)
    for remark in read.passed_over:
        _warn(path, remark)
    return read.days


def _record(store: Store, site: str, path: str, body: Json) -> bool | None:
    """Whether the day is new. None if it cannot be used."""
    date = str(body.get("date") or "a day")[:20]
    try:
        day, warnings = parse_driven_day(body, with_roads=partial(with_roads, osrm_url=osrm_url()), site=site)
    except (InputError, TooLargeError) as error:
        _warn(path, f"{date} is passed over: {error.detail}")
        return None
    for warning in warnings:
        _warn(path, f"{date}: {warning.message}")
    _, is_new = store.sites.record(site, day)
    return is_new


def _warn(path: str, message: str) -> None:
    tqdm.write(printable(f"Warning: {click.format_filename(path)}: {message}"), file=sys.stderr)
