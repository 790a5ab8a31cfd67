"""A site's settings supply what its tables leave unsaid."""

import pytest

from tests.support.tables import as_workbook
from wellworn.formats.at_site import inspect_at_site, settings_after
from wellworn.formats.reading import inspect
from wellworn.formats.spreadsheet.typed import typed_speed
from wellworn.sites.settings import SiteSettings

MONDAY = b"id,lat,lon,zz1\na,52.01,5,700\nb,52.02,5,800\n"
IN_TONNES = b"Order;Latitude;Longitude;zz2\nc;52,01;5;0,7\n"
TYPED = {"depot": "52, 5", "speed": 9, "columns": {"zz1": "demand:kg"}}


def planned(settings, data, **hints):
    read = inspect_at_site(data, "day", settings, {}, **hints)
    assert read.reading.error is None
    return read.reading.request, settings_after(read, settings)


@pytest.mark.parametrize("fleet", [{"capacity": "1,2 t"}, {"vehicles": b"vehicle,count,capacity (kg)\nvan,2,1200\n"}])
def test_the_next_day_needs_nothing_typed_and_a_second_layout_forgets_nothing(fleet):
    monday, settings = planned(SiteSettings(), MONDAY, **TYPED, **fleet)
    second, settings = planned(settings, IN_TONNES, columns={"zz2": "demand:t"})
    assert [day.get("vehicles", [day])[0]["capacity"] for day in (monday, second)] == [1200, 1.2]
    assert (second["depot"], second["speed"]) == ({"lat": 52, "lon": 5}, 9)
    settings = SiteSettings.model_validate_json(settings.model_dump_json())
    assert planned(settings, MONDAY)[0] == monday
    assert planned(settings, IN_TONNES)[0] == second


def test_what_a_file_says_is_never_overridden():
    _, settings = planned(SiteSettings(), MONDAY, **TYPED, capacity="1000")
    orders = [["id", "lat", "lon", "demand"], ["depot", 40, 5, ""], ["a", 40.01, 5, 3]]
    request, _ = planned(settings, as_workbook(Orders=orders, Vehicles=[["vehicle", "capacity"], ["bike", 9]]))
    assert (request["depot"]["lat"], request["vehicles"]) == (40, [{"id": "bike", "capacity": 9}])


def test_a_file_whose_loads_are_not_found_is_told_so():
    _, settings = planned(SiteSettings(), MONDAY, **TYPED, capacity="1000")
    reading = inspect_at_site(b"id,lat,lon\na,52.01,5\n", "day", settings, {}).reading
    assert [warning.code for warning in reading.warnings] == ["no_loads"]


def test_the_sheet_is_remembered_unless_each_day_has_one():
    today = [["id", "lat", "lon"], ["depot", 52, 5], ["a", 52.01, 5]]
    customers = [["customer", "latitude", "longitude"], ["x", 50, 5]]
    _, settings = planned(SiteSettings(), as_workbook(First=customers, Second=today), sheet="Second")
    assert planned(settings, as_workbook(First=customers, Second=today))[0]["stops"][0]["id"] == "a"
    week = inspect_at_site(as_workbook(Second=today, Third=today), "week", settings, {})
    assert "--sheet" in week.reading.error.detail


@pytest.mark.parametrize("data", [b"id,customer\na,Bakery\n", b"id,customer,lat,lon\na,Bakery,,\nb,Bakery,52.2,5\n"])
def test_a_known_customer_needs_no_coordinates(data):
    places = {"Bakery": {"lat": 52.1, "lon": 5}}
    stops = inspect(data, "day", depot="52,5", places=places).request["stops"]
    assert [stop["lat"] for stop in stops] == [52.1, 52.2][: len(stops)]
    assert "line 2" in inspect(data.replace(b"a,Bakery", b"a,Inn"), "day", depot="52,5", places=places).error.detail


@pytest.mark.parametrize(
    ("load", "typed", "capacity"),
    [("7,5", "1.200", 1200), ("7.5", "1,200", 1200), ("7", "1 200", 1200), ("7", "1,5 t", 1500), ("7", "1.200", None)],
)
def test_a_typed_capacity_is_read_as_the_files_numbers_are(load, typed, capacity):
    reading = inspect(f"id;lat;lon;Weight (kg)\na;52.1;5;{load}".encode(), "day", depot="52,5", capacity=typed)
    if capacity is None:
        assert "ambiguous" in reading.error.detail
    else:
        assert reading.request["capacity"] == capacity


def test_a_typed_speed_may_have_either_decimal_mark():
    assert typed_speed("32,4", "km/h") == typed_speed("32.4km/h") == typed_speed("9") == 9


def test_the_preview_shows_odd_cells_and_asks_about_afternoons():
    rows = [f"s{k},52.0{k},5,8:00-9:00,12" for k in range(6)] + ["odd,52.1,5,4-7,12", "other,52.2,5,8:00-9:00,9 min"]
    preview = inspect("\n".join(["id,lat,lon,window,service (min)", *rows]).encode(), "day").preview
    *_, window, service = preview["columns"]
    assert (window["cells"][-1], window["refused"][-1]) == ("4-7", True)
    assert set(window["question"]["meanings"]) == {"window:12h", "window:24h"}
    assert "9 min" in service["cells"]
