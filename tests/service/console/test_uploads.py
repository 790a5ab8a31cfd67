"""The routes by which files go to the console, and come back from it."""

import io
import json

import httpx
import pytest
from python_calamine import CalamineWorkbook

from tests.support.service import problem

ORDERS = b"Nr;Pos;Aika;Paino\nA;51.25, 4.5;5;3\n"
FLEET = b"id,capacity,shift\nvan,9,8am-5pm\n"


def read(service, content, **fields):
    return service.http.post("/console/read", content=content, params=fields)


def test_the_sample_goes_from_its_preview_to_a_sheet_for_each_driver(service):
    sample = httpx.get(f"{service.url}/console/sample.xlsx", trust_env=False).raise_for_status().content
    reading = read(service, sample, name="sample.xlsx").json()
    assert (reading["request"], reading["error"]["code"]) == (None, "needs_speed")
    assert "the option “Speed”" in reading["error"]["detail"]
    preview = reading["preview"]
    assert (preview["sheets"], preview["stops"], preview["vehicles"]) == (["Orders", "Vehicles"], 12, 2)

    request = json.loads(read(service, sample, speed=30).json()["request"])
    plan = service.http.post("/solve", json=request).json()
    assert plan["unassigned"] == []
    download = service.http.post("/console/download?format=xlsx", json={"request": request, "plan": plan})
    assert download.headers["content-disposition"] == 'attachment; filename="plan.xlsx"'
    assert len(CalamineWorkbook.from_filelike(io.BytesIO(download.content)).sheet_names) == len(plan["routes"])


def test_a_reading_can_be_corrected_and_a_file_of_vehicles_added(service):
    refused = read(service, ORDERS).json()
    assert refused["error"]["code"] == "needs_columns"
    assert [column["heading"] for column in refused["preview"]["columns"]] == ["Nr", "Pos", "Aika", "Paino"]

    columns = json.dumps({"Pos": "place", "Aika": "service:min", "Paino": "demand"})
    fields = {"columns": columns, "depot": "51.2, 4.4", "speed": 8, "vehicles_bytes": len(FLEET)}
    request = json.loads(read(service, ORDERS + FLEET, **fields).json()["request"])
    assert request["stops"] == [{"id": "A", "lat": 51.25, "lon": 4.5, "demand": 3, "service": 300}]
    assert request["vehicles"] == [{"id": "van", "capacity": 9, "shift": [28800, 61200]}]


def test_a_site_and_rush_hours_go_into_the_request(service):
    fields = {"site": "north", "date": "2026-03-09", "traffic": "8-9 2", "speed": 8}
    request = json.loads(read(service, b"id,x,y\ndepot,0,0\na,1,1", **fields).json()["request"])
    assert [request[field] for field in ("site", "date", "traffic")] == [
        "north",
        "2026-03-09",
        [[28800, 2], [32400, 1]],
    ]


def test_a_site_keeps_settings_only_when_asked_and_they_reach_an_updates_files(service):
    columns = json.dumps({"Pos": "place", "Aika": "service:min", "Paino": "demand"})
    typed = {"site": "east", "columns": columns, "depot": "51.2, 4.4", "speed": "32,4", "capacity": "9"}
    request = json.loads(read(service, ORDERS, **typed).json()["request"])
    assert request["speed"] == 9
    assert read(service, ORDERS, site="east").json()["request"] is None
    read(service, ORDERS, keep=True, **typed)
    assert json.loads(read(service, ORDERS, site="east").json()["request"]) == request
    assert service.http.post("/console/instances?site=east", content=ORDERS).is_success
    assert service.http.get("/sites/east").json()["days"] == 0
    assert service.http.get("/console/sites/east/territories").json() == {"customers": []}

    service.http.delete("/console/sites/east/settings").raise_for_status()
    assert read(service, ORDERS, site="east").json()["request"] is None


def test_a_vroom_request_is_told_where_to_go(service):
    assert "POST /vroom" in read(service, b'{"jobs": [], "vehicles": []}').json()["error"]["detail"]


@pytest.mark.parametrize("fields", [{"columns": "[1]"}, {"vehicles": "{"}, {"vehicles_bytes": 999}])
def test_a_bad_field_is_named(service, fields):
    assert next(iter(fields)) in problem(read(service, ORDERS, **fields), 422)["detail"]


@pytest.mark.parametrize(
    ("format", "plan", "cause"),
    [
        ("pdf", {}, "the format must be"),
        ("csv", None, "plan"),
        ("html", {"routes": [1]}, "not an answer"),
    ],
)
def test_a_bad_download_is_refused_with_its_cause(service, format, plan, cause):
    body = {"request": {"depot": {"x": 0, "y": 0}, "stops": []}, "plan": plan}
    assert cause in problem(service.http.post("/console/download", params={"format": format}, json=body), 422)["detail"]
