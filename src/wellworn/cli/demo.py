"""`wellworn demo`."""

import os
import signal
import sys

import click

_TRAINING_SECONDS = 120.0


@click.command()
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="The console's port.  [default: any free one]")
@click.option(
    "--seconds",
    default=_TRAINING_SECONDS,
    show_default=True,
    type=click.FloatRange(0, min_open=True),
    help="The longest training time of each of the two updates.",
)
def command(port: int, seconds: float) -> None:
    """Watch a service learn how two businesses drive.

    It plays simulated days against a service of its own, for about a minute, and keeps nothing.
    """
    from wellworn.cli.demo_service import local_service
    from wellworn.cli.demo_story import Story
    from wellworn.client import Client

    os.environ["no_proxy"] = "*"  # The demo talks only to its own service.
    for stop_signal in signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop_signal, signal.default_int_handler)
    with local_service(port) as url, Client(url) as client:
        click.echo(f"Follow along in the console: {url}/")
        Story(client, seconds).play()
        if sys.stdin.isatty():
            click.pause(f"\nThe console stays open at {url}/ until you press a key.")
