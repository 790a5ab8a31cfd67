"""A real OSRM server, on a made-up town or on any map.

The town is a square grid of streets about 100 m apart. Its row `ONE_WAY_ROW` runs east only, and `ISLAND` lies on a
street that no other meets.
"""

import socket
import subprocess
from itertools import product
from pathlib import Path

import pytest

from tests.support.servers import Server, program, running

SIDE = 20
ONE_WAY_ROW = 3


def corner(row, column):
    """A place in the town, or beyond it. Rows run north from 0, and columns east."""
    return {"lat": round(50 + 0.0009 * row, 6), "lon": round(4 + 0.0014 * column, 6)}


ISLAND = corner(-20, 0)
OFF_MAP = corner(-200, 0)


def town_map(side=SIDE):
    """As OpenStreetMap XML."""
    streets = [([(row, column) for column in range(side)], row == ONE_WAY_ROW) for row in range(side)]
    streets += [([(row, column) for row in range(side)], False) for column in range(side)]
    streets += [([(-20, 0), (-20, 1)], False)]
    numbers = {place: k for k, place in enumerate([*product(range(side), repeat=2), (-20, 0), (-20, 1)], 1)}
    lines = ['<node id="{}" lat="{lat}" lon="{lon}"/>'.format(k, **corner(*place)) for place, k in numbers.items()]
    for number, (places, is_one_way) in enumerate(streets, 1):
        nodes = "".join(f'<nd ref="{numbers[place]}"/>' for place in places)
        tags = f'<tag k="highway" v="residential"/><tag k="oneway" v="{"yes" if is_one_way else "no"}"/>'
        lines.append(f'<way id="{number}">{nodes}{tags}</way>')
    return "\n".join(['<osm version="0.6">', *lines, "</osm>"])


def car_profile():
    return next(Path(program("osrm-extract")).resolve().parents[1].glob("share/**/car.lua"))


def prepare(map_file, *options, steps=("osrm-contract",)):
    """Turns a map into OSRM's files for cars, beside it. Returns their common name."""
    extract, profile = program("osrm-extract"), car_profile()
    dataset = map_file.with_name(map_file.name.partition(".")[0] + ".osrm")
    subprocess.run([extract, "--threads=1", "--profile", profile, *options, map_file], check=True, capture_output=True)
    for step in steps:
        subprocess.run([program(step), "--threads=1", dataset], check=True, capture_output=True)
    return dataset


class OsrmServer(Server):
    def __init__(self, dataset, *options):
        super().__init__()
        is_partitioned = Path(f"{dataset}.partition").exists()
        self._arguments = [dataset, f"--algorithm={'MLD' if is_partitioned else 'CH'}", *options]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def client(self):
        return socket.create_connection(("127.0.0.1", self.port))

    def _launch(self):
        options = ["--ip=127.0.0.1", f"--port={self.port}", "--verbosity=NONE"]
        return subprocess.Popen([program("osrm-routed"), *self._arguments, *options], stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def osrm_town(tmp_path_factory):
    map_file = tmp_path_factory.mktemp("osrm") / "town.osm"
    map_file.write_text(town_map())
    keep_the_island = "--small-component-size=1"
    return prepare(map_file, keep_the_island, steps=("osrm-partition", "osrm-customize"))  # A grid contracts slowly.


@pytest.fixture(scope="session")
def osrm_url(osrm_town):
    with running(OsrmServer(osrm_town)) as server:
        yield server.url
