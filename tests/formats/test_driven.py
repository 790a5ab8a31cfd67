"""Driven days from files. Every body is also given to the parser of the route that records it."""

import json
from datetime import datetime

import pytest

import wellworn
from tests.support.tables import as_bytes, as_workbook
from wellworn.errors import InputError
from wellworn.formats.driven import read_driven
from wellworn.formats.writing import write_bytes
from wellworn.sites.reading import parse_driven_day

HOUR = 3600
EXPORT = """Stop report, all vehicles

Vehicle;Driver;Customer no;Customer name;Latitude;Longitude;Planned arrival;Actual arrival;Actual departure
Van 1;An;Depot;;51,2;4,4;;;09.03.2026 07:30
VAN  1;An;C2;Kiosk;51,22;4,42;08:00;09.03.2026 09:00;09.03.2026 09:10
Van 1;An;C1;Bakery;51,21;4,41;09:00;09.03.2026 08:00;09.03.2026 08:05
Van 1;An;C1;Bakery;51,21;4,41;09:00;09.03.2026 08:00;09.03.2026 08:05
Van 1;An;Depot;;51,2;4,4;;09.03.2026 10:00;09.03.2026 10:30
Van 1;An;Unknown;;;;;09.03.2026 10:45;09.03.2026 10:50
Van 1;An;C1;Bakery;0;0;;09.03.2026 11:00;soon
Van 1;An;Depot;;51,2;4,4;;09.03.2026 12:00;
Van 2;Bo;C9;New shop;;;;10.03.2026 08:00;10.03.2026 08:15
Total;;;;;;;;
"""


def driven(content, name="export.csv", **options):
    file = read_driven(as_bytes(content), name, **options)
    for day in file.days:
        parse_driven_day(day)
    return file


def only_route(content, **options):
    (day,) = driven(content, **options).days
    (route,) = day["routes"]
    return day["date"], route


def test_an_untidy_export_of_several_dates():
    file = driven(EXPORT)
    monday, tuesday = file.days
    assert monday == {
        "date": "2026-03-09",
        "depot": {"lat": 51.2, "lon": 4.4},
        "stops": [
            {"id": "C1", "customer": "C1", "lat": 51.21, "lon": 4.41},
            {"id": "C2", "customer": "C2", "lat": 51.22, "lon": 4.42},
        ],
        "vehicles": [{"id": "Van 1", "count": 1}],
        "routes": [
            {
                "vehicle": "Van 1",
                "stops": ["C1", "C2", "C1"],
                "reloads": [2],
                "start": 7.5 * HOUR,
                "end": 12 * HOUR,
                "arrivals": [8 * HOUR, 9 * HOUR, 11 * HOUR],
                "departures": [8 * HOUR + 300, 9 * HOUR + 600, None],
            }
        ],
    }
    assert (tuesday["date"], tuesday["stops"]) == ("2026-03-10", [{"id": "C9", "customer": "C9"}])
    assert [remark.partition(":")[0] for remark in file.passed_over] == ["line 7", "line 9", "line 10", "line 13"]
    assert driven(EXPORT, date="2026-03-10").days == [tuesday]


@pytest.mark.parametrize(
    ("headings", "cells", "options"),
    [
        ("Date,Arrival,Departure", "2026-07-09,8:30,8:40 AM", {}),
        ("Datum,Ankunft,Standzeit (min)", "9.7.2026,0830,10", {}),
        ("Date,Time in,Time out", "46212,0.354166667,0.361111111", {}),
        ("Date,arrival,departure", "2026-07-09,30600,31200", {}),
        ("Arrived at,Departed at", "46212.354166667,46212.361111111", {}),
        ("Start time,End time", "2026-07-09T08:30:00+02:00,2026-07-09T08:40:00.000+02:00", {}),
        ("Arrival,Departure", "2026-07-09T06:30:00Z,2026-07-09 06:40 UTC", {"timezone": "Europe/Paris"}),
        ("Arrival (UTC),Departure (UTC)", "2026-07-09 06:30,2026-07-09 06:40", {"timezone": "Europe/Paris"}),
        ("Arrival,Departure", "1783578600,1783579200000", {"timezone": "Europe/Paris"}),
        ("Arrival,Duration", "7/9/2026 8:30 AM,0:10:00", {"columns": {"Arrival": "arrival:month-first"}}),
        ("Arrival,Departure", "08:30,08:40", {"date": "2026-07-09"}),
        ("Arrival,Departure", "08:30,08:40", {"name": "days/van-2026-07-09.csv"}),
    ],
)
def test_times_however_they_are_written(headings, cells, options):
    date, route = only_route(f"Vehicle,Customer,{headings}\nvan,a,{cells}", **options)
    assert (date, route["arrivals"], route["departures"]) == ("2026-07-09", [30600], [31200])


@pytest.mark.parametrize(
    "rows",
    [
        "Date,Arrival\nvan,b,2026-03-09,01:00\nvan,a,2026-03-09,23:00",
        "Arrival\nvan,a,2026-03-09 23:00\nvan,b,2026-03-10 01:00",
        "Date,Arrival\nvan,a,2026-03-09,2026-03-09 23:00\nvan,b,2026-03-09,2026-03-10 01:00",
    ],
)
def test_a_night_is_one_route(rows):
    date, route = only_route(f"Vehicle,Customer,{rows}")
    assert (date, route["stops"], route["arrivals"]) == ("2026-03-09", ["a", "b"], [23 * HOUR, 25 * HOUR])


def test_a_row_with_no_time_keeps_its_place_in_a_workbook_with_the_newest_first():
    times = {"e": 12, "d": 11, "c": None, "b": 9, "a": 8}
    rows = [["van", name, hour and datetime(2026, 3, 9, hour)] for name, hour in times.items()]
    book = as_workbook(Cover=[["March"]], Stops=[["Vehicle", "Customer", "Arrival"], *rows])
    assert only_route(book)[1]["stops"] == ["a", "b", "c", "d", "e"]


def test_a_time_from_a_device_with_no_clock_is_named():
    stamps = {"a": "2026-03-09 08:00", "b": "1970-01-01 00:03", "c": "2026-03-09 09:00"}
    file = driven([["Vehicle", "Customer", "Arrival"], *(["van", *visit] for visit in stamps.items())])
    assert file.days[0]["routes"][0]["arrivals"] == [8 * HOUR, None, 9 * HOUR]
    assert file.passed_over == ["line 3: it has a time on a date that cannot be right"]


def test_a_plans_csv_has_routes_but_no_recorded_times():
    stops = [
        {"id": name, "x": x, "y": 0, "demand": [1, 2], "window": [0, HOUR]}
        for x, name in enumerate(["007", "b", "c"], 1)
    ]
    day = {"depot": {"x": 0, "y": 0}, "stops": stops, "speed": 1}
    day["vehicles"] = [{"id": "van", "count": 2, "capacity": [1, 2], "max_trips": 2}]
    routes = [{"vehicle": "van", "unit": 2, "stops": ["b", "007"], "reloads": [1]}]
    file = driven(write_bytes(day, wellworn.check(day, routes).to_dict(), "csv"), date="2026-03-09", depot="0,0")
    assert (file.days[0]["routes"], file.days[0]["depot"]) == (routes, day["depot"])
    assert file.days[0]["stops"][1] == {"id": "007", "x": 1, "y": 0, "demand": 1, "window": [0, HOUR]}
    assert file.passed_over == ["line 4: it is on no vehicle or route"]


def test_json_has_one_day_a_list_or_one_on_each_line():
    day = {"date": "2026-03-09", "depot": {"x": 0, "y": 0}, "stops": [{"x": 1, "y": 1}], "routes": [[1]]}
    earlier = day | {"date": "2026-03-02"}
    assert driven(json.dumps(day, indent=1)).days == [day]
    assert driven(json.dumps(day | {"date": None}), date="2026-03-02").days == [earlier]
    assert driven(json.dumps([day, earlier])).days == [earlier, day]
    file = driven("\n".join([json.dumps(day), "", '{"date": "2026-', "{}", json.dumps(earlier)]))
    assert (file.days, [remark[:6] for remark in file.passed_over]) == ([earlier, day], ["line 3", "line 4"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Auto,Customer,Arrival\nvan,a,8:00", "is a `vehicle` or a `route`: name it with --column"),
        ("Vehicle,Asiakas,Arrival\nvan,a,8:00", "is a `customer`"),
        ("Vehicle,Customer,Arrival\nvan,a,8:00", "it has no dates: give --date"),
        ("Vehicle,Customer,Date,Saapui\nvan,a,2026-03-09,8:00", "'Saapui=arrival' or 'Saapui=departure'"),
        ("Vehicle,Customer,Arrival\nvan,a,2026-03-09T08:00Z", "line 2: .* is in UTC: .* --timezone"),
        ("Vehicle,Customer,Date\nvan,a,03/04/2026", "'Date=date:day-first' or 'Date=date:month-first'"),
        ("Vehicle,Customer,Date\n,a,2026-03-09", "it has no driven day\nline 2: it is on no vehicle"),
        ('{"routes": []}', "the file is no request with `stops` and `routes`"),
    ],
)
def test_what_bears_on_the_whole_file_is_asked(text, message):
    with pytest.raises(InputError, match=message):
        driven(text)
