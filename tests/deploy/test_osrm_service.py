"""The command of Compose's OSRM service, with real OSRM and with folders of this host in place of its volumes."""

import signal
import subprocess
from pathlib import Path

import yaml

from tests.support.osrm import OsrmServer, car_profile, corner, town_map
from tests.support.servers import running
from wellworn.solver.roads import road_tables

DEPLOY = Path(__file__).parents[2] / "deploy"


class ComposedOsrm(OsrmServer):
    stop_signal = signal.SIGKILL  # It would take two seconds to end by itself.

    def __init__(self, map_file, folder, log):
        super().__init__(None)
        command = yaml.safe_load((DEPLOY / "compose.osrm.yaml").read_text())["services"]["osrm"]["command"]
        here = {
            "/maps/start.sh": DEPLOY / "osrm" / "start.sh",
            "/maps/map.osm.pbf": map_file,
            "/opt/car.lua": car_profile(),
            "/data": folder,
        }
        self.command = [*(here.get(word, word) for word in command), "--ip=127.0.0.1", f"--port={self.port}"]
        self._log = log

    def _launch(self):
        return subprocess.Popen(self.command, stdout=self._log, stderr=self._log)


def test_a_map_is_prepared_once_and_again_when_it_changes_and_no_place_is_logged(tmp_path):
    def metres_west():
        with running(server):
            places = [tuple(corner(3, column).values()) for column in (2, 1)]
            return road_tables(places, server.url).distances[0, 1]

    map_file, folder, log_file = tmp_path / "map.osm", tmp_path / "data", tmp_path / "log"
    folder.mkdir()
    with log_file.open("w") as log:
        server = ComposedOsrm(map_file, folder, log)
        assert "There is no map" in subprocess.run(server.command, capture_output=True, text=True).stderr

        map_file.write_text(town_map(side=5))
        around_the_block = metres_west()
        prepared_at = (folder / "prepared").stat().st_mtime_ns
        assert metres_west() == around_the_block
        assert (folder / "prepared").stat().st_mtime_ns == prepared_at

        map_file.write_text(town_map(side=5).replace('k="oneway" v="yes"', 'k="oneway" v="no"'))
        assert metres_west() < around_the_block / 2
    assert "/table/" not in log_file.read_text()
