import pytest

from tests.support.tables import accepted, orders, reading_of, refusal

WINDOW = {"window": [32400, 36000]}


@pytest.mark.parametrize(
    ("headings", "cells", "fields"),
    [
        ("TOTAL_WEIGHT_KG", "12.5", {"demand": 12.5}),
        ("order_wt", "12.5", {"demand": 12.5}),
        ("No. of parcels", "3", {"demand": 3}),
        ("Gewicht [kg]", "500 g", {"demand": 0.5}),
        ("DeliveryQuantities", "3 pcs", {"demand": 3}),
        (("Volume (m³)", "Gross weight"), ("0.2", "30"), {"demand": [0.2, 30]}),
        (("demand 2", "demand 1"), ("2", "1"), {"demand": [1, 2]}),
        (("weight", "volume", "Pickup volume"), ("1", "2", "3"), {"demand": [1, 2], "collect": [0, 3]}),
        (("demand", "collect"), ("1", "2"), {"demand": 1, "collect": 2}),
        (("order_start_time", "order_end_time"), ("9:00", "10:00"), WINDOW),
        (("Earliest Delivery Time", "Latest Delivery Time"), ("9:00", "10:00"), WINDOW),
        (("Deliver after", "Deliver by"), ("9:00", "10:00"), WINDOW),
        (("deliveryWindowStart", "deliveryWindowEnd"), ("9:00", "10:00"), WINDOW),
        (("Zeitfenster von", "Zeitfenster bis"), ("9:00", "10:00"), WINDOW),
        (("Anlieferung von", "Anlieferung bis"), ("9:00", "10:00"), WINDOW),
        (("TW open", "TW close"), ("9:00", "10:00"), WINDOW),
        (("Time From", "Time To"), ("9:00", "10:00"), WINDOW),
        ("Opening hours", "9-10am", WINDOW),
        ("Requested delivery slot", "9-10am", WINDOW),
        (("Auftragszeitfenster Start", "Auftragszeitfenster Ende"), ("9:00", "10:00"), WINDOW),
        (("Godzina od", "Godzina do", "Waga"), ("9:00", "10:00", "3"), WINDOW | {"demand": 3}),
        ("Fascia oraria", "dalle 9 alle 10", WINDOW),
        (("Chilled (kg)", "Dry (kg)"), ("120", "40"), {"demand": [120, 40]}),
        (("Gewicht (kg)", "Leergut (kg)"), ("120", "40"), {"demand": 120, "collect": 40}),
        (("weight", "order type"), ("25", "Pick-up"), {"collect": 25}),
        (("Gewicht", "Auftragsart"), ("25", "Abholung"), {"collect": 25}),
        ("Skip cost", "€ 25", {"skip_cost": 25}),
        (("Früheste Lieferzeit", "Späteste Lieferzeit"), ("9:00", "10:00"), WINDOW),
        ("Deliver after", "7:00", {"window": [25200, 630000]}),
        ("Priority", "High", {"priority": 2}),
        ("Priorität", "Express", {"priority": 2}),
        ("Required skills", "fridge; tail lift", {"skills": ["fridge", "tail lift"]}),
        (("Setup (min)", "Release time"), ("2", "10:30"), {"setup": 120, "release": 37800}),
        (("window", "Late cost per minute"), ("9-10am", "3"), WINDOW | {"late_cost": 0.05}),
    ],
)
def test_other_peoples_headings(headings, cells, fields):
    request, warnings = accepted(orders(headings, cells))
    assert (request["stops"], warnings) == ([{"id": "s1", "lat": 51.25, "lon": 4.5} | fields], "")


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Order date", "2026-03-01"),
        ("Order time", "10:00"),
        ("Order amount", "19.99"),
        ("Unit weight", "2"),
        ("Deliver to", "12"),
        ("Delivery time", "2 days"),
        ("Actual start time", "10:00"),
        ("Floor", "2"),
        ("Hausnummer", "8-12"),
        ("Created", "2026-03-01 10:00"),
        ("Price per kg", "2"),
        ("Location", "Ghent"),
        ("Address 2", "=1+1"),
        ("Phone", "007"),
    ],
)
def test_any_other_column_is_a_note_and_is_named(heading, cell):
    request, warnings = accepted(orders(heading, cell))
    assert request["stops"] == [{"id": "s1", "lat": 51.25, "lon": 4.5, "notes": {heading: cell}}]
    assert f"not used: {heading!r}" in warnings


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("CUSTOMER_LATITUDE;CUSTOMER_LONGITUDE", "51,25;-4,5"),
        ("Delivery_location_longitude;Delivery_location_latitude", "-4.5;51.25"),
        ("point.lat;point.lon", "51.25;-4.5"),
        ("Latitud Destino;Longitud Destino", "51,25;-4,5"),
        ("Y (lat);X (lon)", "51.25;-4.5"),
        ("coords.lat;coords.long", "51.25;-4.5"),
        ("lat;lon", "51.25 N;4.5° W"),
        ("lat;lon", 'N 51°15\';"4°30\'00""W"'),
        ("location", "51.25, -4.5"),
        ("GPS", "(51.25 -4.5)"),
        ("Koordinaten", "51,25, -4,5"),
        ("coordinates", "4.5W 51.25N"),
        ("Lat/Long", "51.25,-4.5"),
        ("lng,lat", "-4.5,51.25"),
        ("Position (lon, lat)", "[-4.5, 51.25]"),
        ("geometry", "POINT (-4.5 51.25)"),
        ("place", "https://maps.example/?q=51.25,-4.5"),
    ],
)
def test_a_place_however_it_is_written(headings, cells):
    request, warnings = accepted(f"id;{headings}\na;{cells}", depot="51.2 N, 4.4 E")
    assert (request["depot"], request["stops"]) == ({"lat": 51.2, "lon": 4.4}, [{"id": "a", "lat": 51.25, "lon": -4.5}])
    assert warnings == ""


def test_places_that_cannot_be_meant_are_named():
    assert "line 3: the place 0, 0 lies in the ocean" in refusal("id,lat,lon\ndepot,51,4\na,0,0")
    assert "line 4: the place 4, 51.1 is far from the others" in refusal("id,lat,lon\ndepot,51,4\na,51,4.1\nb,4,51.1")


def test_the_id_is_a_column_that_tells_the_orders_apart():
    text = "Customer ID,Order number,Name,x,y\nC1,1001,An,1,1\nC1,1002,An,1,1"
    request, _ = accepted(text, depot="0,0")
    assert request["stops"][1] == {
        "id": "1002",
        "x": 1,
        "y": 1,
        "customer": "C1",
        "notes": {"Customer ID": "C1", "Name": "An"},
    }


@pytest.mark.parametrize(
    "text",
    [
        "no,type,lat,lon\n0,Warehouse,1,2\n1,shop,3,4",
        "Order no,Name,lat,lon\n,Depot,1,2\n1,An,3,4",
        "id,Store_Latitude,Store_Longitude,Drop_Latitude,Drop_Longitude\n1,1,2,3,4",
    ],
)
def test_a_file_may_mark_its_depot_in_other_ways(text):
    request, _ = accepted(text)
    assert request["depot"] == {"lat": 1, "lon": 2}
    assert [(stop["id"], stop["lat"]) for stop in request["stops"]] == [("1", 3)]


def test_a_site_knows_a_stop_again_by_its_customer_and_zone():
    rows = orders(
        ("Customer", "Kundennr", "Postcode", "District", "Delivery date"),
        ("An", "007", "2000", "Old  town", "13/03/2026"),
    )
    request, _ = accepted(rows)
    (stop,) = request["stops"]
    assert (request["date"], stop["customer"], stop["zone"], len(stop["notes"])) == ("2026-03-13", "007", "Old town", 4)
    (stop,) = accepted(rows, columns={"Customer": "customer", "District": "notes"})[0]["stops"]
    assert (stop["customer"], stop["zone"]) == ("An", "2000")
    assert accepted("Customer,x,y\nAn,1,1", depot="0,0")[0]["stops"] == [{"id": "An", "x": 1, "y": 1, "customer": "An"}]
    assert "date" not in accepted(orders("date", "03/04/2026"))[0]


def test_pairs_name_their_pickup():
    rows = orders(("demand", "pickup at"), ("", ""), ("2", "s1"))
    assert accepted(rows, capacity=2)[0]["stops"][1]["pickup_at"] == "s1"
    assert refusal(orders("pickup at", "s9")) == "line 3: 's9' under 'pickup at' is the id of no stop"


def test_one_capacity_for_several_loads_needs_a_choice():
    rows = orders(("Weight", "Volume"), ("30", "0.2"))
    assert "'Weight' and 'Volume' could both be the load" in refusal(rows, capacity=100)
    assert accepted(rows, capacity=[100, 1])[0]["stops"][0]["demand"] == [30, 0.2]
    stop = accepted(rows, capacity=1, columns={"volume": "demand"})[0]["stops"][0]
    assert (stop["demand"], stop["notes"]) == (0.2, {"Weight": "30"})


def test_the_caller_says_which_column_is_which():
    text = "Tilaus;Pohjoinen;Itä;Aika;From;Hinta\nT-1;60,1;24,9;5;Espoo;12"
    assert reading_of(text).error.code == "needs_columns"
    columns = {
        "tilaus": "id",
        "Pohjoinen": "lat",
        "Itä": "lon",
        "Aika": "service:min",
        "From": "notes",
        "Hinta": "ignore",
    }
    request, warnings = accepted(text, columns=columns, depot="60,25")
    assert request["stops"] == [{"id": "T-1", "lat": 60.1, "lon": 24.9, "service": 300, "notes": {"From": "Espoo"}}]
    assert warnings == ""


def test_a_table_with_no_header_keeps_its_first_row():
    columns = {"column A": "id", "column B": "lat", "column C": "lon"}
    request, _ = accepted("a,51.25,4.5\nb,51.3,4.6", columns=columns, depot="51,4")
    assert [stop["id"] for stop in request["stops"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"Gewicht": "demand"}, "'Gewicht' is no heading of the file, which has 'id', 'lat', 'lon', 'Stay'"),
        ({"Stay": "pause"}, "'pause' is not one of the fields id, lat"),
        ({"Stay": "service:kg"}, "the unit of service must be one of s, min, h"),
        ({"Stay": "lat", "lat": "lat"}, "could both be 'lat'"),
    ],
)
def test_a_wrong_choice_of_columns_is_named(columns, message):
    assert message in refusal(orders("Stay", "5"), columns=columns)


def test_a_report_with_units_page_headers_and_totals():
    header = "id,lat,lon,weight,service\n"
    text = f"Location:,Ghent\n{header},°,°,kg,min\na,1,2,3,4\nSubtotal,,,3,\n{header}b,1,2,3,4\nTotal,2,4,6,8"
    request, warnings = accepted(text, depot="0,0")
    assert [(stop["id"], stop["service"]) for stop in request["stops"]] == [("a", 240), ("b", 240)]
    assert warnings == ""


def test_all_bad_cells_are_reported_at_once_in_the_order_of_the_file():
    error = reading_of("id,lat,lon,kg,window\ndepot,1,1\na,1,2,lots,14:00-12:00\nb,91,4.4 N,1,\na,,2,1,8-9am").error
    assert error.detail.splitlines() == [
        "line 3: '14:00-12:00' under 'window' ends before it starts; for the next day, write 12:00 +1: "
        "settle it with --column 'window=window:24h'",
        "line 3: 'lots' under 'kg' is not a number",
        "line 4: '91' under 'lat' must be from -90 to 90",
        "line 4: '4.4 N' under 'lon' is not a longitude: are the two swapped?",
        "line 5: the id 'a' is already on line 3",
        "line 5: there is nothing under 'lat' in the row with 'a'",
    ]
    assert [fault.field for fault in error.faults] == ["line 3"] * 2 + ["line 4"] * 2 + ["line 5"] * 2


def test_the_list_of_bad_cells_has_an_end():
    assert refusal(orders("demand", *["?"] * 250)).endswith("\nand 50 more")


def test_the_preview_shows_how_far_a_refused_file_was_understood():
    reading = reading_of(orders(("Slot", "Stay (min)", "Phone"), ("2-4pm", "5", "007"), ("x", "", "")), speed=None)
    columns = {column.pop("heading"): column for column in reading.preview["columns"]}
    assert {column.pop("question") for column in columns.values()} == {None}
    assert sum(sum(column.pop("refused")) for column in columns.values()) == 1
    assert columns["Slot"] == {"field": "window", "unit": "hh:mm", "cells": ["2-4pm", "x"], "read": ["14:00–16:00", ""]}
    assert columns["Stay (min)"] == {"field": "service", "unit": "min", "cells": ["5"], "read": ["5 min"]}
    assert columns["Phone"]["field"] == "notes"
    assert reading.preview["depot"] == {"id": "depot", "place": "51.2, 4.4", "is_given": False}
    assert (reading.preview["stops"], reading.preview["needs_speed"], reading.request) == (2, True, None)
