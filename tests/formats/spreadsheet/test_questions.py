"""Where a cell has two readings, the refusal names it, and each option that it offers gives one of them."""

import re

import pytest

from tests.support.tables import accepted, orders, reading_of, refusal, windows_in

ENDS = ("from", "to")


def offered(message):
    """The `columns` that the first line of a refusal offers, by their meaning."""
    options = re.findall(r"'([^']+)=([^']+)'", message.splitlines()[0].partition("--column")[2])
    return {meaning: {heading: meaning} for heading, meaning in options}


@pytest.mark.parametrize(
    ("headings", "rows", "readings"),
    [
        ("window", ["13:00-16:00", "4-7"], {"window:12h": "16:00-19:00", "window:24h": "04:00-07:00"}),
        ("window", ["13:00-16:00", "4:00-7:00"], {"window:12h": "16:00-19:00", "window:24h": "04:00-07:00"}),
        ("window", ["after 3"], {"window:12h": "from 15:00", "window:24h": "from 03:00"}),
        ("window", ["before 5:30"], {"window:12h": "00:00-17:30", "window:24h": "00:00-05:30"}),
        ("window", ["2-4pm", "6-8"], {"window:12h": "18:00-20:00", "window:24h": "06:00-08:00"}),
        (ENDS, [("13", "16"), ("4", "7")], {"earliest:12h": "16:00-19:00", "earliest:24h": "04:00-07:00"}),
        ("window", ["12am-2pm"], {"window:12h": "12:00-14:00", "window:24h": "00:00-14:00"}),
        (ENDS, [("9:00 AM", "12:00 AM")], {"earliest:12h": "09:00-12:00", "earliest:24h": "09:00-24:00"}),
        (ENDS, [("20:00", "08:00")], {"earliest:24h": "20:00-08:00 +1"}),
        (ENDS, [("900", "1200")], {"earliest:hh:mm": "09:00-12:00", "earliest:min": "15:00-20:00"}),
        (ENDS, [("480", "720")], {"earliest:min": "08:00-12:00", "earliest:s": "00:08-00:12"}),
        (ENDS, [("8.25", "12.50")], {"earliest:hh:mm": "08:25-12:50", "earliest:h": "08:15-12:30"}),
        ("Okno", ["8:00-12:00", "2-4pm"], {"window": "14:00-16:00", "notes": ""}),
        ("Aika", ["8-12"], {"window": "08:00-12:00", "notes": ""}),
        (("from", "Loppu"), [("8:00", "12:00")], {"latest": "08:00-12:00", "notes": "from 08:00"}),
        ("Delivery time", ["10:30"], {"earliest": "from 10:30", "latest": "00:00-10:30", "notes": ""}),
        ("window", ["11-1", "6-9"], {"window:12h": "18:00-21:00", "window:24h": "06:00-09:00"}),
        (("from", "Loppu"), [("8", "12")], {"latest": "08:00-12:00"}),
        ("Remarks", ["ring twice", "dog", "before 10:00"], {"notes": ""}),
        ("Slot", ["AM"], {"notes": ""}),
    ],
)
def test_a_window(headings, rows, readings):
    table = orders(headings, *rows)
    message = refusal(table)
    assert any(repr(cell) in message for row in table[2:] for cell in row[3:])
    for meaning, window in readings.items():
        assert windows_in(accepted(table, columns=offered(message)[meaning])[0])[-1] == window


@pytest.mark.parametrize(
    ("headings", "row", "meaning", "fields"),
    [
        ("service", "5", "service:min", {"service": 300}),
        ("service", "60", "service:s", {"service": 60}),
        ("service", "05:30", "service:mm:ss", {"service": 330}),
        ("service", "1:30", "service:hh:mm", {"service": 5400}),
        ("service (min)", "600", "service:s", {"service": 600}),
        (("kg", "Aika (min)"), ("3", "10"), "service", {"service": 600}),
        (("kg", "Minutes"), ("3", "10"), "service", None),
        (("Collect", "Deliver"), ("3", "10"), "demand", {"demand": 10, "collect": 3}),
        (("kg", "Job type"), ("25", "Customer collection"), "kind", {"collect": 25}),
        ("Number of drums", "4", "demand", {"demand": 4}),
        ("Paino", "120", "demand", {"demand": 120}),
        (("pallets", "Paino"), ("1", "120 kg"), "collect", None),
        (("Weight", "Frozen (kg)"), ("120", "20"), "notes", {"demand": 120}),
        (("kg", "Shipping method"), ("25", "Pickup"), "kind", {"collect": 25, "demand": None}),
        (("kg", "Pickup?"), ("25", "yes"), "kind", {"collect": 25, "demand": None}),
        ("Pickup latitude", "51.3", "notes", {}),
        ("Vehicle", "van", "notes", {"vehicles": None}),
    ],
)
def test_a_column_of_stops(headings, row, meaning, fields):
    table = orders(headings, row)
    message = refusal(table)
    assert message.startswith(f"line 3: {table[2][-1]!r} under {table[0][-1]!r}")
    columns = offered(message)[meaning]
    if fields is not None:
        (stop,) = accepted(table, columns=columns)[0]["stops"]
        assert {field: stop.get(field) for field in fields} == fields


@pytest.mark.parametrize(
    ("heading", "cell", "meaning", "fields"),
    [
        ("Kantavuus", "800", "capacity", {"capacity": 800}),
        ("Nombre", "3", "count", {"count": 3}),
        ("Vuoro", "7:00-15:00", "window", {"shift": [25200, 54000]}),
        ("Shift", "3-11", "window:12h", {"shift": [54000, 82800]}),
        ("Shift", "18:00-06:00", "window:24h", {"shift": [64800, 108000]}),
        ("Max duration", "8", "max_duration:h", {"max_duration": 28800}),
        ("Max distance", "150", "max_distance:km", {"max_distance": 150_000}),
        ("Reload time", "20", "reload_time:min", {"reload_time": 1200}),
    ],
)
def test_a_column_of_vehicles(heading, cell, meaning, fields):
    fleet = f"id,{heading}\nvan,{cell}".encode()
    message = refusal(orders("kg", "1"), vehicles=fleet)
    assert message.startswith(f"the file of vehicles, line 2: {cell!r} under {heading!r}")
    request, _ = accepted(orders("kg", "1"), vehicles=fleet, columns=offered(message)[meaning])
    assert request["vehicles"] == [{"id": "van"} | fields]


def test_cancelled_orders_and_vehicles_in_the_garage():
    table = orders("Status", "open", "Cancelled")
    fleet = b"id,State\nvan,ok\nbus,in the garage"
    assert re.match("line 4: 'Cancelled' .*\n.*line 3: 'in the garage'", refusal(table, vehicles=fleet))
    request, _ = accepted(table, vehicles=fleet, columns={"Status": "status", "State": "status"})
    assert ([stop["id"] for stop in request["stops"]], request["vehicles"]) == (["s1"], [{"id": "van"}])


def test_loads_in_several_units_need_one_for_their_column():
    table = orders("weight", "1.2 t", "300 kg", "40")
    request, _ = accepted(table, columns=offered(refusal(table))["demand:kg"])
    assert [stop["demand"] for stop in request["stops"]] == [1200, 300, 40]


def test_places():
    plane = "id,x,y\ndepot,4.4025,51.2194\na,4.416,51.2301"
    assert "'x=lon' or 'x=x'" in refusal(plane)
    assert accepted(plane, columns={"x": "x"})[0]["depot"] == {"x": 4.4025, "y": 51.2194}
    assert accepted(plane, columns={"x": "lon", "y": "lat"})[0]["depot"] == {"lat": 51.2194, "lon": 4.4025}
    lists = 'id,location\ndepot,"[4.4, 51.2]"'
    assert accepted(lists, columns=offered(refusal(lists))["place:lon,lat"])[0]["depot"] == {"lat": 51.2, "lon": 4.4}
    assert "may mark the depot" in refusal("id,type,lat,lon\n1,shop,3,4\n2,Warehouse,1,2")


def test_the_order_of_day_and_month():
    table = orders("date", "03/04/2026", "04/03/2026")
    columns = offered(refusal(table))["date:month-first"]
    assert [stop["id"] for stop in accepted(table, columns=columns, date="2026-03-04")[0]["stops"]] == ["s1"]


@pytest.mark.parametrize("hints", [{}, {"vehicles": b"id,count\nvan,2"}])
def test_loads_need_a_capacity_before_they_are_planned(hints):
    table = orders("Weight", "120")
    error = reading_of(table, **hints).error
    assert (error.code, offered(error.detail)) == ("needs_capacity", {"notes": {"Weight": "notes"}})
    assert reading_of(table, columns={"Weight": "notes"}, **hints).error is None
    assert reading_of(table, capacity=500, **hints).error is None
