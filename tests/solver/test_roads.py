"""Roads from a real OSRM server. Only the answers that it never gives come from a stand-in."""

import json
import logging
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import numpy as np
import polyline
import pytest

import wellworn
from tests.support.osrm import ISLAND, OFF_MAP, ONE_WAY_ROW, SIDE, OsrmServer, corner, prepare
from tests.support.servers import running
from wellworn.errors import CancelledError
from wellworn.formats.writing import write
from wellworn.solver import osrm, roads

BLOCK_METRES = 100


@pytest.fixture
def strict_server(osrm_town):
    """It allows tables of 3 × 3 places, and routes of 3."""
    with running(OsrmServer(osrm_town, "--max-table-size=3", "--max-viaroute-size=3")) as server:
        yield server


def day(*stops, depot=None, **more):
    return {"depot": depot or corner(10, 10), "stops": list(stops), "metric": "road", **more}


def lat_lon(places):
    return [(place["lat"], place["lon"]) for place in places]


def warned(solution):
    return [(warning.code, warning.stop) for warning in solution.warnings if warning.code != "far_stop"]


def test_tiles_make_the_whole_table(osrm_url):
    cells = np.random.default_rng(0).integers(5, SIDE, (160, 2))  # Many of them twice.
    tables = roads.road_tables(lat_lon(corner(*cell) for cell in cells.tolist()), osrm_url)
    blocks = np.abs(cells[:, None] - cells).sum(axis=2)
    assert len(np.unique(cells, axis=0)) > 100
    assert tables.distances == pytest.approx(BLOCK_METRES * blocks, rel=0.01)
    assert np.array_equal(tables.durations > 0, blocks > 0)


def test_a_one_way_street_is_longer_against_its_direction(osrm_url):
    tables = roads.road_tables(lat_lon([corner(ONE_WAY_ROW, 2.5), corner(ONE_WAY_ROW, 4.5)]), osrm_url)
    assert tables.distances == pytest.approx(BLOCK_METRES * np.array([[0, 2], [6, 0]]), rel=0.01)


def test_more_queries_than_osrm_answers_on_a_connection_and_a_small_table_limit(osrm_url, strict_server, monkeypatch):
    monkeypatch.setattr(roads, "_QUERIES_AT_ONCE", 1)
    places = lat_lon(corner(row, column) for row in range(5) for column in range(10))[:46]  # 529 tiles of 2 × 2
    tables = roads.road_tables(places, strict_server.url)
    assert tables.durations == pytest.approx(roads.road_tables(places, osrm_url).durations)


def test_a_plan_is_in_road_metres_and_its_places_are_not_logged(osrm_url, caplog):
    caplog.set_level(logging.INFO)
    solution = wellworn.solve(day(corner(13, 14), {"id": "island"} | ISLAND), osrm_url=osrm_url)
    assert (solution.metric, warned(solution)) == ("road", [])
    assert solution.distance == pytest.approx(14 * BLOCK_METRES, rel=0.01)
    assert 4 < solution.distance / solution.routes[0].duration < 8  # m/s in a residential street
    assert [(stop.id, stop.reason) for stop in solution.unassigned] == [("island", "unreachable")]
    assert "50.0117" not in caplog.text


def test_a_stop_off_the_map_is_left_out_and_one_far_from_a_road_is_served_with_a_warning(osrm_url):
    stops = {"near": corner(SIDE, 5), "farm": corner(SIDE + 4, 5), "abroad": OFF_MAP, "next door": OFF_MAP}
    solution = wellworn.solve(day(*({"id": name} | place for name, place in stops.items())), osrm_url=osrm_url)
    assert sorted(solution.routes[0].stops) == ["farm", "near"]
    assert {stop.id: stop.reason for stop in solution.unassigned} == dict.fromkeys(list(stops)[2:], "unreachable")
    assert warned(solution) == [("off_map", "abroad"), ("off_map", "next door"), ("far_from_road", "farm")]
    assert solution.warnings[0].message == "stop 'abroad' is not on OSRM's map: the nearest road is 18 km away"


@pytest.mark.parametrize(
    ("request_", "field"),
    [
        (day(corner(1, 1), depot=OFF_MAP), "depot"),
        (day(OFF_MAP, depot=OFF_MAP), "depot"),
        (day(corner(1, 1), vehicles=[{"id": "a"}, {"id": "b", "end": OFF_MAP}]), "vehicles[1].end"),
    ],
)
def test_a_depot_off_the_map_is_refused(osrm_url, request_, field):
    with pytest.raises(wellworn.InputError, match="not on OSRM's map") as caught:
        wellworn.solve(request_, osrm_url=osrm_url)
    assert (caught.value.code, caught.value.faults[0].field) == ("no_road", field)


def test_a_depot_far_from_a_road_gets_a_warning(osrm_url):
    solution = wellworn.solve(day(corner(1, 1), depot=corner(SIDE + 4, 5)), osrm_url=osrm_url)
    assert warned(solution) == [("far_from_road", None)]


def test_monaco_is_planned_and_antwerp_is_not_on_its_map(data_folder, tmp_path):
    map_file = tmp_path / "monaco.osm.pbf"
    shutil.copyfile(data_folder / "roads" / map_file.name, map_file)
    station, casino = {"lat": 43.7384, "lon": 7.4195}, {"lat": 43.7392, "lon": 7.4273}
    with running(OsrmServer(prepare(map_file))) as server:
        request = day(casino, {"id": "Antwerp", "lat": 51.2194, "lon": 4.4025}, depot=station)
        solution = wellworn.solve(request, osrm_url=server.url)
    assert 1_300 < solution.distance < 6_000  # They are 630 m apart.
    assert warned(solution) == [("off_map", "Antwerp")]


def test_a_line_keeps_to_the_streets_whatever_the_servers_limit(osrm_url, strict_server):
    places = lat_lon([corner(10, 10), corner(12, 13), corner(15, 11), corner(6, 6), corner(10, 10)])
    for url in osrm_url, strict_server.url:
        line = roads.road_line(places, url)
        steps = np.abs(np.diff(line, axis=0)) / [0.0009, 0.0014]
        assert (line[0], line[-1]) == (places[0], places[-1])
        assert set(places) <= set(line)
        assert steps.min(axis=1).max() < 0.01
        assert steps.sum() == pytest.approx(5 + 5 + 14 + 8)
    assert polyline.decode(roads.encoded_road_line(places, osrm_url)) == roads.road_line(places, osrm_url)


def drawn(request, url):
    """The first route's GeoJSON feature, and the codes of the plan's warnings."""
    plan = roads.along_roads(request, wellworn.solve(request).to_dict(), url)
    return json.loads(write(request, plan, "geojson"))["features"][0], [each["code"] for each in plan["warnings"]]


def test_geojson_follows_the_roads(osrm_url):
    route, _ = drawn(day(corner(11, 11), metric="haversine"), osrm_url)
    points = route["geometry"]["coordinates"]
    assert points[0] == [4.014, 50.009]
    assert [4.0154, 50.009] in points or [4.014, 50.0099] in points
    assert "line" not in route["properties"]


@pytest.mark.parametrize("stop", [OFF_MAP, ISLAND])
def test_a_route_that_the_roads_cannot_follow_is_drawn_straight(osrm_url, stop):
    route, _ = drawn(day(stop, metric="haversine"), osrm_url)
    assert len(route["geometry"]["coordinates"]) == 3


def test_a_plane_is_drawn_straight(osrm_url):
    route, _ = drawn({"depot": {"x": 0, "y": 0}, "stops": [{"x": 1, "y": 1}]}, osrm_url)
    assert route["geometry"]["coordinates"] == [[0, 0], [1, 1], [0, 0]]


def test_a_server_that_has_stopped_fails_a_solve_but_not_a_drawing(strict_server):
    strict_server.stop()
    with pytest.raises(wellworn.UnavailableError, match="cannot be reached"):
        wellworn.solve(day(corner(1, 1)), osrm_url=strict_server.url)
    route, warnings = drawn(day(corner(1, 1), metric="haversine"), strict_server.url)
    assert (len(route["geometry"]["coordinates"]), warnings) == (3, ["straight_lines"])


def test_a_server_that_is_frozen_is_unavailable(strict_server, monkeypatch):
    monkeypatch.setattr(osrm, "TIMEOUT", httpx.Timeout(0.05))
    with strict_server.frozen(), pytest.raises(wellworn.UnavailableError, match="in time"):
        wellworn.solve(day(corner(1, 1)), osrm_url=strict_server.url)


def test_a_cancelled_solve_stops_asking(osrm_url):
    with pytest.raises(CancelledError):
        roads.road_tables(lat_lon([corner(1, 1), corner(2, 2)]), osrm_url, is_cancelled=lambda: True)


def test_no_server_is_the_callers_mistake():
    with pytest.raises(wellworn.InputError, match="WELLWORN_OSRM_URL"):
        wellworn.solve(day(corner(1, 1)))


class FixedReply(BaseHTTPRequestHandler):
    def do_GET(self):
        status, answer = self.server.reply
        self.server.agents.append(self.headers["User-Agent"])
        self.send_response(status)
        self.end_headers()
        self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ((400, {"code": "NoSegment"}), 422),
        ((400, {"code": "TooBig"}), 503),
        ((400, {"code": "InvalidQuery", "message": "near 4.014,50.009"}), 503),
        ((502, b"<html>Bad Gateway</html>"), 503),
        ((200, []), 503),
        ((200, {"code": "Ok", "durations": [[0]]}), 503),
        ((200, {"code": "Ok", "durations": [[0]], "distances": [[0]]}), 503),
    ],
)
def test_a_bad_answer_is_a_clear_error(reply, status):
    with ThreadingHTTPServer(("127.0.0.1", 0), FixedReply) as server:
        server.reply, server.agents = reply, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with pytest.raises(wellworn.WellwornError, match="OSRM") as caught:
            wellworn.solve(day(corner(1, 1)), osrm_url=f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()
    assert caught.value.status == status
    assert "50.009" not in caught.value.detail
    assert {agent.partition("/")[0] for agent in server.agents} == {"wellworn"}
    assert len(server.agents) == 4 or reply[0] != 502
