"""`wellworn migrate`"""

import click

from wellworn.store.schema import REVISION
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store


@click.command("migrate")
def command() -> None:
    """Bring the database to this release's schema.

    A new database also gets the base models. The service and the workers do the same when they start, and any
    number of them may do so at once.
    """
    Store.open(StoreSettings.load()).close()
    click.echo(f"The database has schema {REVISION}.")
