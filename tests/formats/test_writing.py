import csv
import io
import json

import matplotlib.image
import pytest
from vrplib.parse import parse_solution

from wellworn.errors import InputError
from wellworn.formats.picture import draw
from wellworn.formats.writing import write

REQUEST = {
    "depot": {"lat": 51.0, "lon": 4.0},
    "stops": [
        {"id": "A", "lat": 51.1, "lon": 4.1, "demand": 1.5},
        {"lat": 51.2, "lon": 4.2, "demand": 2},
        {"id": "big", "lat": 51.3, "lon": 4.3, "demand": 99},
        {"id": "D", "lat": 50.9, "lon": -4.4},
    ],
    "vehicles": [
        {"id": "van", "capacity": 5},
        {"capacity": 5, "start": {"lat": 50.0, "lon": 3.0}, "return_to_depot": False},
    ],
    "speed": 10,
}
PLAN = {
    "routes": [
        {"vehicle": "van", "unit": 1, "stops": [2, "A"], "load": 3.5, "distance": 52_340.5}
        | {"start": 28_800, "service_starts": [30_000, 32_000.5], "waits": [0, 60], "duration": 5400},
        {"vehicle": 2, "unit": 1, "stops": ["D"], "load": 0, "distance": 1000}
        | {"start": 0, "service_starts": [100], "waits": [0], "duration": 100},
    ],
    "unassigned": [{"id": "big", "reason": "exceeds_capacity", "detail": "no vehicle carries 99"}],
    "distance": 53_340.5,
    "metric": "haversine",
    "problem": "cvrp",
    "model_version": 1,
    "solver": "policy+search",
    "elapsed_ms": 12.3,
    "warnings": [{"code": "far_stop", "message": "D is far away", "stop": "D"}],
}


def tour_of(stop_id):
    """A request with one stop and only a matrix, and its plan."""
    route = {"vehicle": None, "stops": [stop_id], "load": 0, "distance": 2}
    plan = PLAN | {"routes": [route], "unassigned": [], "warnings": [], "problem": "tsp", "metric": "matrix"}
    return {"stops": [{"id": stop_id}], "matrix": [[0, 1], [1, 0]]}, plan


def test_json_is_the_response():
    assert json.loads(write(REQUEST, PLAN, "json")) == PLAN


def test_sol_numbers_customers_by_position():
    text = write(REQUEST, PLAN, "sol")
    assert text == "Route #1: 2 1\nRoute #2: 4\nUnassigned: 3\nCost 53340.5\n"
    assert parse_solution(text) == {"routes": [[2, 1], [4]], "unassigned": 3, "cost": 53340.5}


def test_csv_has_a_row_for_every_stop():
    assert write(REQUEST, PLAN, "csv").splitlines() == [
        "route,vehicle,unit,sequence,id,lat,lon,demand,service_start,wait,unassigned,time,route_start,route_end",
        "1,van,1,1,2,51.2,4.2,2,30000,0,,08:20,28800,34200",
        "1,van,1,2,A,51.1,4.1,1.5,32000.5,60,,08:53,28800,34200",
        "2,2,1,1,D,50.9,-4.4,,100,0,,00:02,0,100",
        ",,,,big,51.3,4.3,99,,,exceeds_capacity,,,",
    ]


@pytest.mark.parametrize("format", ["csv", "html"])
def test_a_range_of_arrival_is_rounded_outward(format):
    route = PLAN["routes"][1] | {"arrival_ranges": [[32_759, 33_841]]}
    assert "09:05–09:25" in write(REQUEST, PLAN | {"routes": [route]}, format)


def id_cell(stop_id):
    (row,) = csv.DictReader(io.StringIO(write(*tour_of(stop_id), "csv"), newline=""))
    return row["id"]


@pytest.mark.parametrize(
    "stop_id",
    ["=1+1", " +cmd", "-A", "@SUM(A1)", "\t1", "007", "1E5", "3-4", "1/2", "MAR1", "1.10", "8:30", "TRUE", 10**17],
)
def test_csv_marks_as_text_what_a_spreadsheet_would_run_or_change(stop_id):
    assert id_cell(stop_id) == f"'{stop_id}"


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("text", ["a;=1+1;b", "\t=1", 'a;"=1+1";b', "a| @x", "a\n-1+1", "a,=1+1", ";;+1"])
def test_no_cell_of_a_csv_file_is_a_formula_whatever_the_separator(text, separator):
    request, plan = tour_of(text)
    request["stops"][0]["notes"] = {text: text}
    rows = csv.reader(io.StringIO(write(request, plan, "csv"), newline=""), delimiter=separator)
    assert [cell for row in rows for cell in row if cell.strip().startswith(tuple("=+-@"))] == []


@pytest.mark.parametrize("stop_id", ["A-17", "17", "T1", "E12", "May", "70956c913", 'An "B", C\nD', "Müller"])
def test_csv_leaves_other_ids_alone(stop_id):
    assert id_cell(stop_id) == stop_id


def test_csv_tells_excel_when_it_is_not_ascii():
    assert write(*tour_of("Müller"), "csv").startswith("\ufeffroute,")


def test_geojson_is_longitude_first_and_follows_each_vehicle():
    closed, open_route, *points = json.loads(write(REQUEST, PLAN, "geojson"))["features"]
    assert closed["geometry"] == {"type": "LineString", "coordinates": [[4, 51], [4.2, 51.2], [4.1, 51.1], [4, 51]]}
    assert open_route["geometry"]["coordinates"] == [[3, 50], [-4.4, 50.9]]
    assert [(point["properties"]["kind"], point["properties"].get("id")) for point in points] == [
        ("depot", None),
        ("stop", 2),
        ("stop", "A"),
        ("stop", "D"),
        ("unassigned", "big"),
    ]


def test_a_map_needs_coordinates():
    with pytest.raises(InputError, match="needs the coordinates"):
        write(*tour_of("A"), "geojson")


def test_the_table():
    assert write(REQUEST, PLAN, "table").splitlines() == [
        "Route  Vehicle  Stops  Load  Distance    Start  Duration  Order",
        "    1   van #1      2   3.5   52.3 km  8:00:00   1:30:00  2, A",
        "    2     2 #1      1     0    1.0 km  0:00:00   0:01:40  D",
        "",
        "3 stops on 2 routes, distance 53.3 km, 1 unassigned (policy+search, model 1, 12 ms)",
        "Unassigned: big (exceeds_capacity): no vehicle carries 99",
        "Warning: D is far away",
    ]


def test_an_id_cannot_steer_the_terminal():
    assert r"\x1b[2Jé" in write(*tour_of("\x1b[2Jé"), "table")


def test_the_picture_has_a_colour_for_each_route():
    pixels = (255 * matplotlib.image.imread(io.BytesIO(draw(REQUEST, PLAN)))[..., :3]).round().reshape(-1, 3)
    blue, orange, green = (31, 119, 180), (255, 127, 14), (44, 160, 44)
    assert [(pixels == colour).all(axis=1).any() for colour in (blue, orange, green)] == [True, True, False]
