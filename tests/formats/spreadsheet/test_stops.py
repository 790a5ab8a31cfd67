import pytest

from tests.support.samples import sample
from wellworn.errors import InputError, TooLargeError
from wellworn.formats.base import FileWarning
from wellworn.formats.reading import read

pytestmark = pytest.mark.filterwarnings("ignore:.*no vehicle has a capacity")


def request(text, **hints):
    return read(text.encode(), "stops.csv", **hints)


def test_times_are_seconds_and_the_depots_window_is_the_shift():
    found = request(sample("stops.csv"), capacity=2000, speed=8)
    assert found["depot"] == {"lat": 51.2194, "lon": 4.4025}
    assert found["vehicles"] == [{"count": 4, "capacity": 2000, "shift": [25200, 64800]}]
    assert [stop["id"] for stop in found["stops"]] == ["Café Müller", "007", "Peeters, An", "B-02"]
    assert found["stops"][1] == {
        **{"id": "007", "lat": 51.205, "lon": 4.3921},
        **{"demand": 1.5, "service": 600, "window": [34200, 50400]},
    }


@pytest.mark.parametrize(
    "text",
    [
        "id,lat,lon,demand\ndepot,51.2,4.4,\nA,51.205,-4.5,1234.5\nTotal,,,1234.5",
        "ID;Latitude;Longitude;Weight (kg)\nDEPOT;51,2;4,4;0\nA;51,205;−4,5;1.234,50\n",
        "sep=;\nMonday's stops;;;\n;;;\nOrder no.;lng;lat;qty;\n\nA;-4,5;51,205;1 234,5;\n;;;;\nDepot;4,4;51,2\n",
        'stop_id\tLat\tLong\tdemand_kg\ndepot\t51.2°\t4.4°\t0\n A \t51.205°\t-4.5°\t"1,234.5"',
        '"Week 3, all vans"\n,"id", "lat", "lon", "load"\n,depot,"51,2","4,4",0\n,A,"51,205","-4,5","1234,5"',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert request(text) == {
        "depot": {"lat": 51.2, "lon": 4.4},
        "stops": [{"id": "A", "lat": 51.205, "lon": -4.5, "demand": 1234.5}],
    }


@pytest.mark.parametrize(
    ("rows", "demand"),
    [
        ("id,x,y,demand\nA,1,1,1.250", 1.25),
        ("id;x;y;demand\nA;1;1;1,250", 1.25),
        ('id,x,y,demand\nA,1.5,1,"1,250"', 1250),
        ("id;x;y;demand\nA;1,5;1;1.250", 1250),
        ("id;x;y;demand\nA;1,5;1;1.250\nB;1;1;0.5", 1.25),
        ("id;x;y;demand\nA;1.5;1;1.250", 1.25),
        ("id;lat;lon;demand\nA;1,5;1;1.250", 1250),
        ("id;x;y;demand\nA;1;1;1.250.000", 1_250_000),
    ],
)
def test_the_file_settles_what_a_mark_before_three_digits_means(rows, demand):
    assert request(rows, depot="0,0")["stops"][0]["demand"] == demand


@pytest.mark.parametrize(
    "rows", ['id,x,y,demand\nA,1,1,"1,250"', "id;x;y;demand\nA;1;1;1.250", "id;lat;lon;demand\nA;1.5;1;1,250"]
)
def test_a_number_that_could_be_either_is_refused(rows):
    with pytest.raises(
        InputError, match=r"line 2: '1.250' under 'demand' is ambiguous: write 1250 or 1.2500, .* --decimal"
    ):
        request(rows, depot="0,0")
    readings = {request(rows, depot="0,0", decimal=mark)["stops"][0]["demand"] for mark in ("point", "comma")}
    assert readings == {1.25, 1250}


@pytest.mark.parametrize(
    ("headings", "cells", "fields"),
    [
        ("Time window", "8:00 - 12:30", {"window": [28800, 45000]}),
        ("window", "12 am to 9:15 PM", {"window": [0, 76500]}),
        ("ready,due", "100,250.5", {"window": [100, 250.5]}),
        ("earliest,latest", ",09:00:30", {"window": [0, 32430]}),
        ("earliest,latest", "60,", {"window": [60, 604860]}),
        ("earliest,latest", ",", {}),
        ("ServiceTime", "90", {"service": 90}),
        ("service_min", "0.1", {"service": 6}),
        ("Service time (hours)", "0:05", {"service": 300}),
        ("service", "1.5 Min", {"service": 90}),
        ("priority", "2", {"priority": 2}),
    ],
)
def test_times_and_priorities(headings, cells, fields):
    found = request(f"x,y,{headings}\n1,2,{cells}", depot="0,0", speed=1)
    assert found["stops"] == [{"x": 1, "y": 2} | fields]


@pytest.mark.parametrize(("depot", "place", "ids"), [("B", (3, 4), ["A"]), ("-5.5, 6", (-5.5, 6), ["A", "B"])])
def test_the_depot_is_a_rows_id_or_coordinates(depot, place, ids):
    found = request("id,x,y\nA,1,2\nB,3,4", depot=depot)
    assert (tuple(found["depot"].values()), [stop["id"] for stop in found["stops"]]) == (place, ids)


def test_coordinates_move_the_depots_row():
    assert request("id,x,y\ndepot,0,0\nA,1,2", depot="5,6") == request("id,x,y\ndepot,5,6\nA,1,2")


def test_unused_columns_are_named():
    with pytest.warns(FileWarning, match="not used: 'Name', 'weight', 'Address'"):
        found = request("Name,id,x,y,weight,demand,Address\nAn,A,1,2,30,3,Main St", depot="0,0")
    notes = {"Name": "An", "weight": "30", "Address": "Main St"}
    assert found["stops"] == [{"id": "A", "x": 1, "y": 2, "demand": 3, "notes": notes}]


@pytest.mark.parametrize(
    ("text", "hints", "message"),
    [
        ("id,address\nA,Main St", {}, "found no header .* but only 'id', 'address'"),
        ("Dear all,\nno orders today", {}, "this is not a format that Wellworn reads"),
        ("id,x,y\nA,1,2", {}, "no row has the id 'depot'"),
        ("id,x,y\nA,1,2", {"depot": "B"}, "--depot 'B' is neither a row's id nor X,Y"),
        ("id,x,y\nA,1,2\ndepot,0,0", {"depot": "A"}, "'depot' would be a second depot"),
        ("id,x,y\nA,1,2\n\nA,3,4", {}, "line 4: the id 'A' is already on line 2"),
        ("id,x,y\nA,1,5,2,5", {}, "line 2: '2' is beyond the last column"),
        ("id,x,y,demand\nA,,,12", {}, "line 2: there is nothing under 'x' and 'y' in the row with 'A'"),
        ("id,x,y\nA,1,2\nTotal,1,2", {}, "line 3: 'Total' looks like a row of totals"),
        ("id,x,y,priority\nA,1,2,soon", {}, "'soon' under 'priority' is neither a whole number, nor low, .* urgent"),
        ("id,x,y,From\nA,1,2,Ghent", {}, "line 2: 'Ghent' under 'From' is not a time"),
        ("id,x,y\nA,#N/A,2", {}, "line 2: '#N/A' under 'x' is not a number"),
        ('id,x,y\nA,1,"2\nB,3,4', {}, "line 2: .*quote"),
        ("id,lat,lon\nA,151.2,-33.9", {}, "line 2: '151.2' under 'lat' must be from -90 to 90"),
        ("id,x,y,demand\nA,1,2,-3", {}, "line 2: '-3' under 'demand' must be at least 0"),
        ("id,x,y\ndepot,0,0", {"capacity": 5}, "a capacity is given, but no column is called 'demand'"),
        ("id,x,y,x", {}, "the columns 'x' and 'x .column D.' could both be"),
        ("id,x,y,window\nA,1,2,morning", {}, "line 2: 'morning' under 'window' is not a window like 8:00-12:00"),
        ("id,x,y,service\ndepot,0,0\nA,1,2,60", {}, "give --speed, or --metric road"),
    ],
)
def test_a_fault_is_named(text, hints, message):
    with pytest.raises(InputError, match=message):
        request(text, **hints)


def test_too_many_rows_are_refused():
    with pytest.raises(TooLargeError, match="30,000 stops"):
        request("x,y\n" + "1,2\n" * 30_002)
