"""The routes behind the page."""

import json
import re

import httpx
import pytest
from pydantic import ValidationError

from tests.support.plans import faults
from tests.support.service import problem
from wellworn_service.console.examples import EXAMPLES
from wellworn_service.console.page import security_policy
from wellworn_service.settings import ServiceSettings

CSV = b"id,x,y,demand,colour\ndepot,0,0,,\na,0,3,2,red\nb,4,0,2,blue\n"


def read(service, content, **fields):
    return service.http.post("/console/read", content=content, params=fields)


def solve(service, request, **fields):
    return service.http.post("/console/solve", json=request, params=fields)


def sources(policy):
    words = {word for rule in policy.split(";") for word in rule.split()[1:]}
    return {word for word in words if not word.startswith("'sha256-")}


def test_by_default_the_page_may_load_nothing_from_elsewhere():
    policy = security_policy(ServiceSettings.model_fields["tile_url"].default)
    assert policy.startswith("default-src 'none'")
    assert sources(policy) == {"'none'", "'self'", "'script'"}


def test_the_page_needs_no_key_and_may_load_images_from_the_tile_server(service, tile_server):
    page = httpx.get(service.url, trust_env=False).raise_for_status()
    assert f"; img-src 'self' {tile_server} data:;" in page.headers["content-security-policy"]
    assert set(re.findall(r'<button value="([^"]+)">', page.text)) == set(EXAMPLES)


def test_a_tile_server_with_subdomains_is_allowed_without_showing_its_key():
    url = ServiceSettings(tile_url="https://{s}.tiles.example.com/{z}/{x}/{y}{r}.png?key=secret").tile_url
    assert sources(security_policy(url)) - sources(security_policy(None)) == {"https://*.tiles.example.com", "data:"}


@pytest.mark.parametrize(
    "url", ["example.com/{z}/{x}/{y}", "https://example.com/", "https://a;b/{z}/{x}/{y}", "https://a/{z}/{x}/{y}?{key}"]
)
def test_a_tile_address_that_cannot_work_is_refused(url):
    with pytest.raises(ValidationError, match="must be like"):
        ServiceSettings(tile_url=url)


@pytest.mark.parametrize("path", ["static/page.py", "static/..%2Fpage.py", "static/%00", "examples/other"])
def test_only_its_own_files_are_served(service, path):
    problem(service.http.get(f"/console/{path}"), 404)


@pytest.mark.parametrize(
    ("method", "path", "key", "status"),
    [
        *(
            ("POST", path, "wrong", 401)
            for path in ("read", "solve", "move", "update", "download", "instances", "sites/a/file")
        ),
        ("GET", "tiles", "wrong", 401),
        ("POST", "instances", "reader", 403),
    ],
)
def test_they_need_the_keys_of_their_public_routes(service, method, path, key, status):
    problem(service.http.request(method, f"/console/{path}", headers={"Authorization": f"Bearer {key}"}), status)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_gets_a_valid_plan_with_no_warning(service, name):
    example = service.http.get(f"/console/examples/{name}").json()
    view = solve(service, example, time_limit=0.2).raise_for_status().json()
    assert faults(example, json.loads(view["plan"])) == []
    assert view["warnings"] == []
    left_out = ["grand piano", "night bakery"] if name == "time-windows" else []
    assert [stop["id"] for stop in view["unassigned"]] == left_out


def test_the_fields_apply_to_the_file(service):
    reading = read(service, CSV, name="day.csv", capacity=2).json()
    view = solve(service, json.loads(reading["request"]), time_limit=0.1).json()
    assert sorted(route["path"] for route in view["routes"]) == [[[0, 0], [0, 3], [0, 0]], [[0, 0], [4, 0], [0, 0]]]
    assert view["distance"] == 14
    assert "colour" in reading["warnings"][0]


def test_a_matrix_has_no_map_and_a_long_id_keeps_its_digits(service):
    view = solve(service, {"stops": [{"id": 2**53 + 1}], "matrix": [[0, 1], [2, 0]]}).json()
    (stop,) = view["routes"][0]["stops"]
    assert (view["axes"], stop["id"], stop["at"]) == ([], "9007199254740993", [])
    assert "geojson" not in view["formats"]


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (b"", {}, "the file is empty"),
        (b"id,x,y\na,1,2\n", {}, "“Depot”"),
        (CSV, {"capacity": -1}, "Capacity"),
        (CSV, {"capacity": 9, "metric": "crow"}, "Distances"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(service, content, fields, cause):
    assert cause in read(service, content, **fields).json()["error"]["detail"]


@pytest.mark.parametrize(
    ("body", "time_limit", "cause"),
    [
        ({"depot": {"x": 0, "y": 0}, "stops": []}, 1e9, "Time limit"),
        ({"depot": {"x": 0, "y": 0}, "stops": []}, "nan", "Time limit"),
        ({"stops": [], "options": 1}, 1, "options"),
        ([], 1, "object"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(service, body, time_limit, cause):
    assert cause in problem(solve(service, body, time_limit=time_limit), 422)["detail"]
