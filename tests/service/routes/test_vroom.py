import re
from pathlib import Path

import pytest
from pydantic import ValidationError

from tests.support.vroom import comparable, solved_by_vroom
from tests.support.vroom_requests import small_vroom_request
from wellworn.errors import TooLargeError, UnavailableError, WellwornError
from wellworn.formats.vroom.errors import RoutingError
from wellworn_service.http.problems import BusyError, UnauthorizedError, problem_response
from wellworn_service.settings import ServiceSettings


def vroom_error(response):
    assert response.headers["content-type"] == "application/json"
    body = response.json()
    assert body.keys() == {"code", "error"}
    return response.status_code, body["code"], body["error"]


@pytest.mark.parametrize("path", ["/vroom", "/vroom/"])
def test_the_answer_is_vrooms(service, path):
    request = small_vroom_request()
    answer = service.http.post(path, json=request).raise_for_status().json()
    assert comparable(answer) == comparable(solved_by_vroom(request))
    assert answer["summary"]["computing_times"].keys() == {"loading", "solving", "routing"}


def test_a_large_body_is_read_too(service):
    request = small_vroom_request(padding="x" * 2**21)
    assert service.http.post("/vroom", json=request).json()["summary"]["cost"] == 1880


def test_the_manuals_example_gives_what_the_manual_says(service):
    manual = (Path(__file__).parents[3] / "docs" / "vroom.md").read_text()
    answer = service.http.post("/vroom", content=re.search(r"-d '(.*?)'", manual, re.S)[1]).json()
    assert f"a `cost` of {answer['summary']['cost']}, job {answer['unassigned'][0]['id']} in `unassigned`" in manual


def test_health_is_where_vroom_express_has_it(service):
    assert service.http.get("/vroom/health").status_code == 200


@pytest.mark.parametrize(
    ("body", "status", "code", "message"),
    [
        ([], 400, 2, "must be an object"),
        (small_vroom_request(jobs=[{"id": 1}]), 400, 2, "jobs[0].location_index"),
        (small_vroom_request(options={"c": True}), 400, 2, "plan mode"),
        (small_vroom_request(jobs=[{}] * 3001), 413, 4, "the limit is 3,000"),
        ({"vehicles": [{"id": 1, "start": [4, 50]}], "jobs": [{"id": 1, "location": [4, 51]}]}, 400, 3, "OSRM_URL"),
    ],
)
def test_errors_have_vrooms_codes(service, body, status, code, message):
    found_status, found_code, found_message = vroom_error(service.http.post("/vroom", json=body))
    assert (found_status, found_code) == (status, code)
    assert message in found_message


def test_errors_from_before_the_route_are_in_vrooms_format_too(service):
    assert vroom_error(service.http.post("/vroom", content=b"{"))[:2] == (400, 2)
    assert vroom_error(service.http.get("/vroom"))[:2] == (405, 2)
    assert vroom_error(service.http.post("/vroom", json={}, headers={"origin": "http://other.example"}))[:2] == (403, 2)


@pytest.mark.parametrize(
    ("error", "status", "code"),
    [
        (WellwornError("why"), 500, 1),
        (BusyError("why"), 429, 1),
        (UnavailableError("why"), 503, 1),
        (UnauthorizedError("why"), 401, 2),
        (RoutingError("why"), 500, 3),
        (TooLargeError("why"), 413, 4),
    ],
)
def test_each_kind_of_failure_has_its_status_and_code(error, status, code):
    _, response = problem_response(error, "/vroom")
    assert (response.status_code, response.body) == (status, b'{"code":%d,"error":"why"}' % code)


def test_the_operator_names_an_osrm_server_for_each_profile(monkeypatch):
    monkeypatch.setenv("WELLWORN_OSRM_URL", "http://cars")
    monkeypatch.setenv("WELLWORN_OSRM_PROFILES", "bike=http://bikes, foot=http://feet")
    assert ServiceSettings().osrm_urls == {"car": "http://cars", "bike": "http://bikes", "foot": "http://feet"}
    monkeypatch.setenv("WELLWORN_OSRM_PROFILES", "http://bikes")
    with pytest.raises(ValidationError, match="must be like bike="):
        ServiceSettings()
