import csv
import io
import re
import zipfile
from datetime import time

import pytest
from python_calamine import CalamineWorkbook

from wellworn.formats.clock import clock, clock_span, lasting
from wellworn.formats.sheets.itinerary import driver_sheets
from wellworn.formats.writing import write, write_bytes

HOUR = 3600
MARKUP = "<script>alert(1)</script>"
REQUEST = {
    "depot": {"lat": 51, "lon": 4},
    "stops": [
        {"id": "007", "lat": 51.1, "lon": 4, "demand": 3, "collect": 0.5, "service": 300}
        | {"window": [9 * HOUR, 11 * HOUR], "notes": {"Address": MARKUP, "Phone": "=1+1"}},
        {"id": "shop", "lat": 51.2, "lon": 4},
        {"id": "home", "lat": 51.3, "lon": 4, "demand": 2, "pickup_at": "shop"},
        {"id": "late", "lat": 51.4, "lon": 4, "demand": 4, "windows": [[0, HOUR], [12 * HOUR, 13 * HOUR]]},
        {"id": "piano", "lat": 51.5, "lon": 4, "demand": 99},
    ],
    "vehicles": [
        {"id": "van: [1]/2", "capacity": 5, "max_trips": 2}
        | {"breaks": [{"id": "lunch", "duration": 1800, "window": [12 * HOUR, 13 * HOUR]}]}
    ],
    "speed": 10,
}
ROUTE = {
    "vehicle": "van: [1]/2",
    "unit": 1,
    "stops": ["007", "shop", "home", "late"],
    "load": 4,
    "distance": 52_340,
    "start": 8.5 * HOUR,
    "duration": 6 * HOUR,
    "service_starts": [9 * HOUR, 10 * HOUR, 11 * HOUR, 13.5 * HOUR],
    "waits": [600, 0, 0, 0],
    "late": [0, 0, 0, 1800],
    "breaks": [{"id": "lunch", "after": 3, "start": 12.5 * HOUR}],
    "reloads": [{"after": 3, "leaves": 12 * HOUR}],
}
PLAN = {
    "routes": [ROUTE],
    "unassigned": [{"id": "piano", "reason": "exceeds_capacity", "detail": "no vehicle carries 99"}],
    "metric": "haversine",
}


def test_a_sheet_follows_the_driver_through_the_day():
    sheet, unassigned = driver_sheets(REQUEST, PLAN)
    assert sheet.summary == "4 stops · 52.3 km · 08:30 to 14:30 (6 h)"
    assert [(clock(step.time), step.name, step.on_board, step.remarks) for step in sheet.steps] == [
        ("08:30", "Leave the depot", (3,), ()),
        ("09:00", "007", (0.5,), ("after a wait of 10 min",)),
        ("10:00", "shop", (2.5,), ("pick up for home",)),
        ("11:00", "home", (0.5,), ("picked up at shop",)),
        ("12:00", "Reload, and leave the depot", (4,), ()),
        ("12:30", "Break: lunch", (), ()),
        ("13:30", "late", (0,), ("30 min late",)),
        ("14:30", "Back at the depot", (), ()),
    ]
    assert [(step.name, step.remarks) for step in unassigned.steps] == [("piano", ("no vehicle carries 99",))]


def test_the_page_has_a_section_for_each_route_and_keeps_text_as_text():
    page = write(REQUEST, PLAN, "html")
    assert re.findall(r"<h1[^>]*>(.*?)</h1>", page) == ["van: [1]/2", "Unassigned"]
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert "09:00–11:00" in page


def test_the_workbook_has_real_times_and_no_formula():
    content = write_bytes(REQUEST, PLAN, "xlsx")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    assert book.sheet_names == ["van   1  2", "Unassigned"]
    *_, header, _start, first = book.get_sheet_by_index(0, load_merged_cells=False).to_python()[:6]
    stop = dict(zip(header, first, strict=True))
    assert (stop["Time"], stop["Stop"], stop["Window"], stop["Unload"]) == (time(9), "007", "09:00–11:00", 3)
    assert (stop["Address"], stop["Phone"]) == (MARKUP, "=1+1")
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_an_edited_route_says_on_its_own_sheet_what_it_breaks():
    overload = {"code": "capacity", "route": 1, "message": "it carries 6, and the capacity is 5"}
    edited = PLAN | {"routes": [ROUTE, ROUTE], "violations": [overload]}
    caution = "This route breaks 1 rule: it carries 6, and the capacity is 5."
    assert [sheet.caution for sheet in driver_sheets(REQUEST, edited)] == ["", caution, ""]
    assert write(REQUEST, edited, "html").count(caution) == 1
    book = CalamineWorkbook.from_filelike(io.BytesIO(write_bytes(REQUEST, edited, "xlsx")))
    assert book.get_sheet_by_index(1, load_merged_cells=False).to_python()[2][0] == caution

    late = {"code": "time_window", "route": 1, "message": "stop 'a' is reached 5 min late"}
    _, sheet, _ = driver_sheets(REQUEST, edited | {"violations": [*[late] * 20, overload]})
    assert sheet.caution == f"This route breaks 21 rules: {overload['message']}; 20 stops are reached late."


def test_csv_has_clock_times_beside_its_seconds():
    first, *_, last, _piano = csv.DictReader(io.StringIO(write(REQUEST, PLAN, "csv").removeprefix("\ufeff")))
    assert (first["service_start"], first["time"], first["window"]) == ("32400", "09:00", "09:00–11:00")
    assert (first["trip"], first["Phone"]) == ("1", "'=1+1")
    assert (last["time"], last["late"], last["trip"]) == ("13:30", "1800", "2")


@pytest.mark.parametrize("format", ["html", "xlsx"])
def test_a_plan_with_no_routes_still_gives_a_file(format):
    assert write_bytes({"depot": {"x": 0, "y": 0}, "stops": []}, PLAN | {"routes": [], "unassigned": []}, format)


def test_seconds_in_words():
    assert [clock(seconds) for seconds in (0, 50_429, 86_399, 93_600)] == ["00:00", "14:00", "00:00 +1", "02:00 +1"]
    assert [clock_span(64_800, 86_400), clock_span(3600, 3600 + 7 * 86_400)] == ["18:00–24:00", "from 01:00"]
    assert [lasting(seconds) for seconds in (45, 330, 3900)] == ["45 s", "5 min 30 s", "1 h 05 min"]
