"""The entry point. A command's module is imported only when it is asked for, so that each starts quickly."""

from importlib import import_module
from typing import Any

import click

from wellworn.errors import WellwornError

COMMANDS = (
    "serve",
    "solve",
    "check",
    "record",
    "sites",
    "learn",
    "train",
    "offer",
    "experiment",
    "worker",
    "migrate",
    "backup",
    "restore",
    "demo",
)
"""Each is a module of this package with a click command called `command`."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"wellworn.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WellwornError as error:
            failure = click.ClickException(error.detail)
            failure.exit_code = 2 if error.status < 500 else 1  # type: ignore[misc]
            raise failure from error


@click.group(cls=_Commands)
@click.version_option(package_name="wellworn")
def main() -> None:
    """Vehicle routing with a neural policy that keeps learning."""
