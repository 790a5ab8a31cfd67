"""`wellworn restore`"""

from typing import IO

import click

from wellworn.store.backup import restore
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store


@click.command("restore")
@click.argument("file", type=click.File("rb"))
def command(file: IO[bytes]) -> None:
    """Fill a new database from FILE, which `wellworn backup` wrote, or with - from standard input."""
    with Store(StoreSettings.load()) as store:
        restore(file, store)
        click.echo(f"Restored. The files are in the folder {store.database.id} of the checkpoint store.")
