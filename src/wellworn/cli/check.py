"""`wellworn check`: what a given plan costs and breaks, with no server."""

import json
import sys
from typing import Any

import click

from wellworn.cli.files import content, file_options, naming, read_request, site_option, to_instance
from wellworn.cli.local_sites import local_sites
from wellworn.formats.plan_files import read_routes
from wellworn.formats.table import write_check
from wellworn.solver.edited.plan import check_plan


@click.command()
@click.argument("file")
@click.argument("plan")
@file_options
@site_option
@click.option(
    "--format", "output", type=click.Choice(["table", "json"]), help="Default: table at a terminal, else json."
)
def command(file: str, plan: str, output: str | None, site: str | None, **hints: Any) -> None:
    """Cost a plan, and say which rules it breaks.

    FILE is what `wellworn solve` reads. PLAN is its answer as json, csv or sol, or a JSON list of routes. Either may
    be - for standard input. The exit status is 1 if the plan breaks a rule.
    """
    if file == plan == "-":
        raise click.UsageError("only one of FILE and PLAN can be standard input")
    request, file_warnings = read_request(file, site, **hints)
    instance = to_instance(file, request, None, file_warnings)
    data = content(plan)
    with local_sites(instance) as sites:
        history = sites.history_for(instance) if sites else None
    with naming(plan):
        routes = read_routes(data, request)
        checked = check_plan(instance, routes, history=history)
    if output == "table" or (output is None and sys.stdout.isatty()):
        click.echo(write_check(request, checked.to_dict()), nl=False)
    else:
        click.echo(json.dumps(checked.to_dict()))
    sys.exit(1 if checked.violations else 0)
