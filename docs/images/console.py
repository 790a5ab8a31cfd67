"""Saves a picture of the console with the demo's bakery: `python -m docs.images.console`. It needs Chromium."""

import json
from pathlib import Path

from tests.service.console.pages import choose, expect_plan, file_of
from tests.support.browser import chromium
from wellworn.cli.demo_business import BAKERY, FORTNIGHT
from wellworn.cli.demo_service import local_service
from wellworn.client import Client


def screenshot(url):
    """Of the next Monday's plan, and of what the site has learned."""
    monday = json.dumps(BAKERY.request(FORTNIGHT) | {"site": BAKERY.name})
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(url)
        page.wait_for_selector("#site-cards:visible")
        expect_plan(page, "example-time-windows.json")
        choose(page, file_of("monday.json", monday))
        expect_plan(page, "monday.json")
        site = page.locator("#site").bounding_box()
        down_to_the_site = {"x": 0, "y": 0, "width": 1440, "height": site["y"] + site["height"] + 20}
        return page.screenshot(full_page=True, clip=down_to_the_site, animations="disabled")


if __name__ == "__main__":
    with local_service() as url, Client(url) as client:
        for day in range(FORTNIGHT):
            client.record(BAKERY.name, BAKERY.driven(day))
        Path(__file__).with_suffix(".png").write_bytes(screenshot(url))
