"""`wellworn backup`"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from wellworn.store.backup import back_up
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def command(file: Path) -> None:
    """Write the database and its files to FILE, or with - to standard output. The service may keep running."""
    with Store(StoreSettings.load()) as store:
        try:
            if str(file) == "-":
                back_up(store, sys.stdout.buffer)
            else:
                _replace_when_whole(store, file)
        except OSError as error:
            raise click.ClickException(f"the backup could not be written to {file}: {error.strerror}") from error


def _replace_when_whole(store: Store, file: Path) -> None:
    with TemporaryDirectory(dir=file.parent) as folder:
        partial = Path(folder, file.name)
        partial.touch(mode=0o600)
        with partial.open("wb") as output:
            back_up(store, output)
        partial.replace(file)
