import csv
import json

import pytest
from click.testing import CliRunner

from tests.support.osrm import corner
from tests.support.samples import SAMPLES
from tests.support.vroom import comparable, solved_by_vroom
from tests.support.vroom_requests import small_vroom_request
from wellworn.cli.main import main

pytestmark = pytest.mark.usefixtures("own_folders")


def run(request, *arguments):
    return CliRunner().invoke(main, ["solve", "-", *arguments], input=json.dumps(request), catch_exceptions=False)


def test_the_answer_is_vrooms():
    request = small_vroom_request()
    result = run(request, "--format", "vroom", "--effort", "20", "--seed", "3")
    assert comparable(json.loads(result.stdout)) == comparable(solved_by_vroom(request))


def test_an_error_is_written_as_vroom_writes_it_and_told_too():
    result = run(small_vroom_request(jobs=[{"id": 1}]), "--format", "vroom")
    message = "standard input: jobs[0].location_index (stop 1): is required"
    assert (result.exit_code, json.loads(result.stdout)) == (2, {"code": 2, "error": message})
    assert message in result.stderr


def test_the_other_formats_name_the_requests_own_vehicles():
    request = small_vroom_request()
    request["vehicles"] = [request["vehicles"][0] | {"id": number, "capacity": [1]} for number in (41, 42)]
    request["jobs"][1] |= {"delivery": [1], "description": "Ring twice"}
    request["jobs"].append({"id": 9, "location_index": 1, "delivery": [2]})
    rows = {row["id"]: row for row in csv.DictReader(run(request, "--format", "csv").stdout.splitlines())}
    assert {rows["7"]["vehicle"], rows["8"]["vehicle"]} == {"41", "42"}
    assert (rows["8"]["description"], rows["9"]["unassigned"]) == ("Ring twice", "exceeds_capacity")


def test_a_profiles_server_gives_the_geometry(osrm_url, monkeypatch):
    monkeypatch.setenv("WELLWORN_OSRM_PROFILES", f"bike={osrm_url}")
    start, place = ([point["lon"], point["lat"]] for point in (corner(5, 0), corner(5, 10)))
    request = {"vehicles": [{"id": 1, "profile": "bike", "start": start}], "jobs": [{"id": 1, "location": place}]}
    (route,) = json.loads(run(request | {"options": {"g": True}}, "--format", "vroom").stdout)["routes"]
    assert route["geometry"]
    assert route["distance"] == pytest.approx(1000, abs=10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--capacity", "5"], "--capacity does not apply to a VROOM request"),
        (["--objective", "longest"], "--objective does not apply to a VROOM request"),
        (["--format", "geojson"], "needs the coordinates of every place"),
        (["--format", "vroom", "--plot", "plan.png"], "any --format but vroom"),
    ],
)
def test_a_flag_that_cannot_be_followed_is_refused(arguments, message):
    result = run(small_vroom_request(), *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_vrooms_format_is_only_for_vrooms_requests():
    result = CliRunner().invoke(main, ["solve", str(SAMPLES / "cross.vrp"), "--format", "vroom"])
    assert result.exit_code == 2
    assert "--format vroom is for a request in VROOM's format" in result.stderr
