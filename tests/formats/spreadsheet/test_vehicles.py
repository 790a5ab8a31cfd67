import pytest

from tests.support.samples import sample
from tests.support.tables import accepted, as_csv, as_workbook, orders, refusal
from wellworn.formats.reading import read
from wellworn.formats.sample import sample_csv, sample_workbook

ORDERS = orders("demand", "1")


@pytest.mark.parametrize(
    ("headings", "cells", "fields"),
    [
        ("Vehicle ID;Count;Max load", "van;3;1.200,5", {"id": "van", "count": 3, "capacity": 1200.5}),
        ("ID;CAPACITY;AMOUNT", "van;800;6", {"id": "van", "count": 6, "capacity": 800}),
        ("vehiculo_id;capacidad;costo_km", "F1;900;2", {"id": "F1", "capacity": 900, "distance_cost": 0.002}),
        ("Pojazd;Ładowność", "bus;900", {"id": "bus", "capacity": 900}),
        ("id;Capacity;Fixed cost\n;kg;$", "van;900;60", {"id": "van", "capacity": 900, "fixed_cost": 60}),
        ("id;Available\nbus;no", "van;yes", {"id": "van", "count": 1}),
        ("id;capacity", "van;unlimited", {"id": "van", "capacity": 10**9}),
        (
            "Shift;Break (min);Break window",
            "22:00-06:00;30;01:00-02:00",
            {"shift": [79200, 108000], "breaks": [{"duration": 1800, "window": [90000, 93600]}]},
        ),
        (
            "Overtime after (h);Overtime cost per hour;Min paid hours",
            "8;18;4",
            {"overtime_after": 28800, "overtime_cost": 0.005, "min_paid": 14400},
        ),
        ("Depot lat;Depot lon", "51;4", {"depot": {"lat": 51, "lon": 4}}),
        ("id;Depot", "van;51.5, 4.5", {"id": "van", "depot": {"lat": 51.5, "lon": 4.5}}),
        ("VEHICLE_TYPE;NUM_VEHICLES;Cost (€/km)", "van;3;0,5", {"id": "van", "count": 3, "distance_cost": 0.0005}),
        (
            "Fahrzeug;Anzahl;Kapazität;Schichtbeginn;Schichtende\n;Stk;kg;Uhr;Uhr",
            "van;2;900;7:00;15:00",
            {"id": "van", "count": 2, "capacity": 900, "shift": [25200, 54000]},
        ),
        ("Shift", "7am-3pm", {"shift": [25200, 54000]}),
        ("shift_start;shift_end", "0700;1500", {"shift": [25200, 54000]}),
        (
            "Max hours;Max distance (km);Max stops",
            "8;150;30",
            {"max_duration": 28800, "max_distance": 150_000, "max_stops": 30},
        ),
        ("Max duration;Max km", "08:30;1", {"max_duration": 30600, "max_distance": 1000}),
        (
            "Fixed cost;Cost per km;Cost per hour",
            "€ 80;0,5;36",
            {"fixed_cost": 80, "distance_cost": 0.0005, "time_cost": 0.01},
        ),
        ("Max trips;Reload time (min)", "2;20", {"max_trips": 2, "reload_time": 1200}),
        ("Skills;Speed factor", "fridge, lift;0,8", {"skills": ["fridge", "lift"], "speed_factor": 0.8}),
        ("Start lat;Start lon;Return to depot", "51;4;no", {"start": {"lat": 51, "lon": 4}, "return_to_depot": False}),
        ("id;End location", "van;51.5, 4.5", {"id": "van", "end": {"lat": 51.5, "lon": 4.5}}),
        ("Break (min);Break window", "30;11:30-13:30", {"breaks": [{"duration": 1800, "window": [41400, 48600]}]}),
        ("Break start;Break end", "12:00;12:30", {"breaks": [{"duration": 1800, "window": [43200, 43200]}]}),
        ("id;Lunch", "van;12:00-12:30", {"id": "van", "breaks": [{"duration": 1800, "window": [43200, 43200]}]}),
    ],
)
def test_a_file_of_vehicles(headings, cells, fields):
    request, warnings = accepted(ORDERS, vehicles=f"{headings}\n{cells}".encode())
    assert (request["vehicles"], warnings) == ([fields], "")


def test_capacities_meet_the_loads_that_are_counted_alike_and_take_their_unit():
    rows = orders(("NUMBER_OF_ARTICLES", "TOTAL_WEIGHT_KG", "TOTAL_VOLUME_M3"), ("7", "30", "0.2"))
    request, _ = accepted(rows, vehicles=b"VEHICLE_CODE,VEHICLE_TOTAL_VOLUME_L,Payload (t)\nV1,8500,1.2")
    assert request["vehicles"] == [{"id": "V1", "capacity": [1200, 8.5]}]
    assert (request["stops"][0]["demand"], request["stops"][0]["notes"]) == ([30, 0.2], {"NUMBER_OF_ARTICLES": "7"})
    assert accepted(rows, vehicles=b"id,Capacity (m3)\nV1,8")[0]["stops"][0]["demand"] == 0.2
    assert accepted(rows, vehicles=b"id,capacity\nV1,9/1200/8")[0]["vehicles"][0]["capacity"] == [9, 1200, 8]
    assert "is counted like 'kg'" in refusal(orders("kg", "1"), vehicles=b"id,Capacity (m3)\nV1,8")


def test_stops_name_vehicles_and_skills_in_any_letter_case():
    rows = orders(("Vehicle", "Skills"), ("van, TRUCK", "Fridge"))
    request, _ = accepted(rows, vehicles=b"id,skills,count\nVan,fridge,1\nTruck,,1\nOff today,,0")
    assert (request["stops"][0]["vehicles"], request["stops"][0]["skills"]) == (["Van", "Truck"], ["fridge"])
    assert len(request["vehicles"]) == 2


def test_the_depots_hours_limit_each_shift_and_the_callers_capacity_is_for_vehicles_with_none():
    text = "id,lat,lon,demand,window\ndepot,1,1,,08:00-17:00\na,1,2,1,"
    request, _ = accepted(text, vehicles=b"id,capacity,shift\nearly,5,06:00-12:00\nother,,", capacity=9)
    assert request["vehicles"] == [
        {"id": "early", "capacity": 5, "shift": [28800, 43200]},
        {"id": "other", "capacity": 9, "shift": [28800, 61200]},
    ]


def test_a_capacity_does_not_override_the_vehicles_own():
    for fleet in b"id,capacity\nvan,5", [{"id": "van", "capacity": 5}]:
        assert "each vehicle has its own: leave out --capacity" in refusal(ORDERS, vehicles=fleet, capacity=9)
    request, _ = accepted(ORDERS, vehicles=b"id,capacity\nvan,5", capacity=9, columns={"capacity": "ignore"})
    assert request["vehicles"] == [{"id": "van", "capacity": 9}]


def test_vehicles_with_no_capacity_keep_that_of_a_request():
    request = read(sample("request.json").encode(), "day.json", vehicles=b"id,count\nbike,2")
    assert request["vehicles"] == [{"id": "bike", "count": 2, "capacity": 40}]


@pytest.mark.parametrize(
    "last_row",
    [
        "Total,,",
        "Fleet total,,900",
        "All vans,3,1400",
        ",3,900",
        "Razem,,1400",
        "Average,,450",
        "Van 3 is in the garage until Friday,,",
    ],
)
def test_a_total_or_a_remark_is_no_vehicle(last_row):
    request, _ = accepted(ORDERS, vehicles=f"id,count,capacity\nVan 1,2,500\nVan 2,1,400\n{last_row}".encode())
    assert [vehicle["id"] for vehicle in request["vehicles"]] == ["Van 1", "Van 2"]


@pytest.mark.parametrize(
    ("last_row", "message"),
    [
        ("Fleet total,1000", "line 4: 'Fleet total' looks like a row of totals"),
        ("Yhteensä,900", "line 4: 'Yhteensä' looks like a row of totals"),
        ("Van 2 is off on Friday,", "line 4: 'Van 2 is off on Friday' looks like a remark"),
        ("Ask Tom,", "line 4: 'Ask Tom' looks like a remark"),
        ("Printed on,09/03/2026", "line 4: '09/03/2026' under 'capacity' is not a number"),
        ("Van 3 sold,", "line 4: there is nothing under 'capacity' in the row with 'Van 3 sold'"),
    ],
)
def test_what_may_be_no_vehicle_is_refused(last_row, message):
    assert message in refusal(ORDERS, vehicles=f"id,capacity\nVan 1,500\nVan 2,400\n{last_row}".encode())


def test_a_truck_may_carry_as_much_as_two_vans():
    assert len(accepted(ORDERS, vehicles=b"id,capacity\nVan 1,500\nVan 2,500\nTruck,1000")[0]["vehicles"]) == 3


def test_a_vehicles_own_weight_is_no_capacity():
    fleet = b"id,Capacity (kg),Max weight (kg),Tare (kg)\nvan,800,3500,2700"
    assert accepted(orders("Weight (kg)", "1"), vehicles=fleet)[0]["vehicles"] == [{"id": "van", "capacity": 800}]


def test_vehicles_and_orders_name_their_depots():
    depots = [
        ["Depot", "lat", "lon", "open", "close"],
        ["North", 52, 4, "7:00", "15:00"],
        ["South", 51, 4, "9:00", "17:00"],
    ]
    fleet = [["id", "capacity", "Depot"], ["n", 9, "north"], ["s", 9, "South"]]
    day = [["id", "lat", "lon", "kg", "Depot"], ["a", 51.5, 4, 1, "South"], ["b", 51.5, 4, 1]]
    request, _ = accepted(as_workbook(Orders=day, Vehicles=fleet, Depots=depots))
    assert request["vehicles"] == [
        {"id": "n", "capacity": 9, "depot": {"lat": 52, "lon": 4}, "shift": [25200, 54000]},
        {"id": "s", "capacity": 9, "depot": {"lat": 51, "lon": 4}, "shift": [32400, 61200]},
    ]
    assert [stop.get("vehicles") for stop in request["stops"]] == [["s"], None]
    assert "'north' under 'Depot' is on no sheet" in refusal(as_workbook(Orders=day, Vehicles=fleet), depot="51,4")
    assert "the sheet of depots has several" in refusal(as_workbook(Orders=day, Depots=depots))


def test_compartments_meet_by_their_names():
    rows = orders(("Chilled (kg)", "Dry (kg)"), ("120", "40"))
    assert accepted(rows, vehicles=b"id,Dry (t),Chilled (t)\nvan,0.9,0.5")[0]["vehicles"][0]["capacity"] == [500, 900]


def test_shifts_and_windows_count_from_the_same_date():
    rows = orders(("from", "to"), ("2026-03-10 01:00", "2026-03-10 03:00"))
    request, _ = accepted(rows, vehicles=b"start time,end time\n2026-03-09 22:00,2026-03-10 06:00")
    assert (request["vehicles"][0]["shift"], request["stops"][0]["window"]) == ([79200, 108000], [90000, 97200])


def test_bad_cells_of_both_tables_are_reported_together():
    book = as_workbook(Orders=orders("vehicle", "bus"), Fleet=[["id", "count", "break"], ["van", 1.5, "30 min"]])
    assert refusal(book).splitlines() == [
        "row 3: 'bus' under 'vehicle' is none of the vehicles",
        "sheet 'Fleet', row 2: '1.5' under 'count' is not a whole number",
        "sheet 'Fleet', row 2: a break needs a time: add a column 'Break window', with cells like 11:30-13:30",
    ]


def test_the_callers_vehicles_take_the_place_of_the_files():
    typed = [{"id": "bike", "capacity": 3}]
    assert accepted(sample_workbook(), vehicles=typed)[0]["vehicles"] == [typed[0] | {"shift": [25200, 61200]}]
    request = read(sample("request.json").encode(), "day.json", vehicles=as_csv([["id", "capacity"], ["bike", 3]]))
    assert (request["vehicles"], "capacity" in request) == (typed, False)


def test_the_samples_hold_the_same_orders():
    from_workbook, warnings = accepted(sample_workbook())
    assert accepted(sample_csv())[0]["stops"] == from_workbook["stops"]
    assert [vehicle["capacity"] for vehicle in from_workbook["vehicles"]] == [600, 300]
    assert warnings.endswith("not used: 'Instructions'")
