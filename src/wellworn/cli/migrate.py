"""`wellworn migrate`"""

import click

from wellworn.store.schema import REVISION
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store


@click.command("migrate")
@click.option(
    "--own-files",
    is_flag=True,
    help="Let this database remove every file in its folder that it does not name. No other may use that folder.",
)
def command(own_files: bool) -> None:
    """Bring the database to this release's schema.

    A new database also gets the base models. The service and the workers do the same when they start, and any
    number of them may do so at once.
    """
    with Store.open(StoreSettings.load()) as store:
        if own_files:
            with store.database.read() as session:
                noted = store.files.noted(session)
            store.files.own({*noted, *store.files.names()})
    click.echo(f"The database has schema {REVISION}.")
