"""Plays the demo, and saves a picture of the console at its end: `python -m docs.images.console [SECONDS]`."""

import sys
from pathlib import Path

from tests.support.browser import chromium
from wellworn.cli.demo import TRAINING_SECONDS
from wellworn.cli.demo_service import local_service
from wellworn.cli.demo_story import Story
from wellworn.client import Client


def screenshot(url):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(url)
        page.wait_for_selector("#map .stop-number")
        page.wait_for_selector("#drift-verdict .badge")
        return page.screenshot(full_page=True, animations="disabled")


if __name__ == "__main__":
    with local_service() as url, Client(url) as client:
        Story(client, float(sys.argv[1]) if sys.argv[1:] else TRAINING_SECONDS).play()
        Path(__file__).with_suffix(".png").write_bytes(screenshot(url))
