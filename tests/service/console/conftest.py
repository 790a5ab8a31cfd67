import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from tests.service.console.pages import DESKTOP, watched_page
from tests.support.browser import chromium
from tests.support.service import running_service
from tests.support.stores import learn, quick_settings, seed_small, spec


class GreyTiles(BaseHTTPRequestHandler):
    def do_GET(self):
        tile = io.BytesIO()
        Image.new("L", (1, 1), 230).save(tile, "PNG")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(tile.getvalue())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def tile_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), GreyTiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def service(tmp_path_factory, tile_server):
    """Has keys. Version 3 has passed the gate and is not live: whether real training passes is left to chance.

    Each file has its own, because a service remembers its traffic, and which files share a process varies.
    """
    folder = tmp_path_factory.mktemp("console")
    with seed_small(quick_settings(folder)) as store:
        learn(store, spec("<i>north</i>", promote=False), gaps={"<i>north</i>": 0.03})
    keys = {"api_key": "reader", "admin_key": "admin"}
    tiles = {"tile_url": tile_server + "/{z}/{x}/{y}.png", "tile_attribution": "<b>Grey maps</b>"}
    with running_service(folder, gate_instances=6, processes=1, **keys, **tiles) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def screen():
    """Options for the browser's context. A test asks for others by parametrizing this."""
    return DESKTOP


@pytest.fixture
def page(browser, service, tile_server, screen):
    with watched_page(browser, service.url, screen, tile_server) as page:
        yield page
    for site in service.http.get("/sites").json()["sites"]:  # Or its settings would reach the next test's files.
        service.http.delete(f"/sites/{site['site']}").raise_for_status()
