"""A dispatcher's morning in Chromium, against a real service that has keys."""

import csv
import io
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.service.console.pages import (
    DESKTOP,
    HTML,
    PHONE,
    button,
    choose,
    downloaded,
    drop,
    expect_plan,
    figure,
    file_of,
    find,
    fits_the_screen,
    hold,
    plan_routes,
    sign_in,
)
from tests.support.tables import as_workbook, orders

STOPS = f"id,lat,lon,demand,floor\ndepot,52,5,,\n{HTML},52.01,5,3,<i>1\nb,52,5.02,3,2\n<b>sofa</b>,51.99,5,50,3\n"
ODD_COLUMNS = "id,lat,lon,zz1,window,zz2\na,52.01,5,3,2-4pm,10\nb,52.02,5,4,8-11am,5\n"
HOUR = 3600


def open_request(page, name, request):
    choose(page, file_of(name, json.dumps(request)))
    expect_plan(page, name)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_a_workbook_to_printed_sheets(page):
    sign_in(page)
    choose(page, file_of("monday.xlsx", downloaded(page, "Get a sample file")))
    expect(page.locator("#reading-summary")).to_have_text("12 stops · depot at 51.2194, 4.4025, from the file")
    expect(page.locator("#reading-error")).to_contain_text("needs a speed")
    expect(page.get_by_label("Column Weight (kg)")).to_have_value("demand")
    page.locator("#reading").get_by_label("Speed (km/h)").fill("30")
    assert page.locator("#reading-body").evaluate("body => body.scrollWidth == body.clientWidth")
    plan_routes(page, "monday.xlsx")
    expect(figure(page, "Stops served")).to_have_text("12")
    names = page.locator("#routes .group strong").all_inner_texts()
    expect(page.locator("#timeline-rows button")).to_have_text(names)

    find(page, "care HOME")
    row = page.locator(".stop[aria-current]")
    expect(row).to_contain_text("A-106")
    expect(page.locator(".stop-card")).to_contain_text("Ring twice")
    expect(page.locator("#map .selected")).to_have_text(row.locator(".stop-number").inner_text())
    expect(page.locator("#map .arrow").first).to_be_attached()
    time = row.locator("time").inner_text()
    assert "13:00" <= time <= "15:00"
    assert fits_the_screen(page)

    page.context.add_init_script("window.print = () => { window.wasPrinted = true }")
    with page.expect_popup() as popup:
        button(page, "Print sheets").click()
    sheets = popup.value
    expect(sheets.locator("h1")).to_have_text(names)
    expect(sheets.locator("tr", has_text="A-106")).to_contain_text(time)
    assert sheets.evaluate("window.wasPrinted")
    assert len(re.findall(rb"/Type /Page\b", sheets.pdf())) == len(names)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(downloaded(page, "Workbook")))
    assert set(names) <= set(workbook.sheet_names)


def test_no_control_is_cut_off_at_any_width(page):
    cut_off = """(card) => [...card.querySelectorAll("button, input, select")]
        .filter((control) => control.getBoundingClientRect().right > card.getBoundingClientRect().right)
        .map((control) => control.outerHTML)"""
    sign_in(page)
    for width in range(320, 1100, 35):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("#result").evaluate(cut_off) == [], width
        assert fits_the_screen(page), width


def test_columns_depot_and_fleet_are_corrected_and_offered_for_the_next_file(page):
    sign_in(page)
    form = page.locator("#reading")
    choose(page, file_of("monday.csv", ODD_COLUMNS))
    expect(page.locator("#reading-summary")).to_have_text("2 stops")
    page.get_by_label("Column zz1").select_option("demand")
    page.get_by_label("Column zz2").select_option("service")
    page.get_by_label("Unit of zz2").select_option("min")
    form.get_by_label("Depot", exact=True).fill("52, 5")
    form.get_by_label("Speed (km/h)").fill("36")
    button(page, "Add vehicles").click()
    for label, text in {"How many": "2", "Carries": "5", "Leaves from": "07:00", "Back by": "18:00"}.items():
        form.get_by_label(label).fill(text)
    expect(page.locator("#columns .understood", has_text="14:00\N{EN DASH}16:00")).to_be_visible()
    plan_routes(page, "monday.csv")
    routes = {route["stops"][0]: route for route in json.loads(downloaded(page, "JSON"))["routes"]}
    assert 14 * HOUR <= routes["a"]["service_starts"][0] <= 16 * HOUR
    assert routes["a"]["duration"] == pytest.approx(routes["a"]["distance"] / 10 + 600)

    choose(page, file_of("tuesday.csv", ODD_COLUMNS))
    expect(page.locator("#reading-reused")).to_contain_text("depot")
    plan_routes(page, "tuesday.csv")
    expect(figure(page, "Routes")).to_have_text("2")
    button(page, "File settings").click()
    button(page, "Change the fleet").click()
    expect(form.get_by_label("Back by")).to_have_value("18:00")
    form.get_by_label("How many").fill("1")
    plan_routes(page, "tuesday.csv")
    expect(figure(page, "Unassigned")).to_have_text("1")

    choose(page, file_of("own-depot.csv", "id,lat,lon,window\ndepot,40,5,8:00-18:00\na,40.01,5,9:00-10:00\n"))
    expect(page.locator("#reading-summary")).to_contain_text("depot at 40, 5, from the file")
    expect(form.get_by_label("Depot", exact=True)).to_have_value("")
    form.get_by_label("Site", exact=True).fill("")
    form.get_by_label("Distances").select_option("road")
    button(page, "Plan routes").click()
    expect(page.locator("#solve-error")).to_contain_text(re.compile("own-depot.csv was not planned: .*OSRM"))
    button(page, "Back to its settings").click()
    form.get_by_label("Distances").select_option("")
    form.get_by_label("Speed (km/h)").fill("30")
    plan_routes(page, "own-depot.csv")
    expect(figure(page, "Distance")).to_have_text("2.2 km")
    expect(page.locator("#routes .group strong")).to_have_text(["Route 1"])

    button(page, "File settings").click()
    choose(page, file_of("fleet.csv", "vehicle,shift\nbike,8:00-12:00\n"), with_button="From a file…")
    plan_routes(page, "own-depot.csv")
    expect(page.locator("#routes .group strong")).to_have_text(["bike"])

    night = {"id": "van", "count": "1", "shiftStart": "22:00", "shiftEnd": "06:00"}
    night |= {"breakMinutes": "30", "breakFrom": "01:00", "breakBy": "02:00"}
    script = "async (row) => (await import('/console/static/reading/vehicles.js')).vehiclesOf([row])"
    (van,) = page.evaluate(script, night)
    assert (van["shift"], van["breaks"][0]["window"]) == ([22 * HOUR, 30 * HOUR], [25 * HOUR, 26 * HOUR])


def test_each_question_about_a_workbook_is_answered_in_the_dialog(page):
    day = orders(("Paino", "window"), (3, "4-7"), (4, "8-11"))
    fleet = [["Vehicle", "Capacity", "Vuoro"], ["van", 9, "7:00-20:00"]]

    def hide_a_row(book):
        book.worksheets()[1].set_row(3, options={"hidden": True})

    sign_in(page)
    form = page.locator("#reading")
    error = page.locator("#reading-error")
    choose(page, file_of("week.xlsx", as_workbook(hide_a_row, Mon=day, Tue=day, Own=fleet, Hired=fleet)))
    expect(error).to_contain_text("choose one with the option “Sheet”")
    form.locator("[name=sheet]").select_option("Tue")
    form.get_by_label("Sheet of vehicles").fill("Own")
    expect(error).to_contain_text("row 4 is hidden")
    form.get_by_label("Hidden rows").select_option("skip")
    page.get_by_label("Question about Paino").get_by_role("button", name="Notes").click()
    expect(error).not_to_contain_text("Paino")
    page.get_by_label("Unit of window").select_option("12h")
    expect(error).not_to_contain_text("4-7")
    page.get_by_label("Column Vuoro").select_option("window")
    form.get_by_label("Speed (km/h)").fill("30")
    plan_routes(page, "week.xlsx")
    (route,) = json.loads(downloaded(page, "JSON"))["routes"]
    assert (route["stops"], route["service_starts"]) == (["s1"], [16 * HOUR])

    button(page, "File settings").click()
    button(page, "Add vehicles").click()
    form.get_by_label("Leaves from").fill("08:00")
    form.get_by_label("Back by").fill("05:00")
    assert "tick Overnight" in form.get_by_label("Back by").evaluate("input => input.validationMessage")
    form.get_by_label("Overnight").check()
    plan_routes(page, "week.xlsx")


def test_a_dropped_files_text_stays_text_and_a_mended_file_is_asked_for_again(page, tmp_path, tile_server):
    sign_in(page)
    drop(page, "<b>monday.csv", STOPS)
    page.locator("#reading").get_by_label("Capacity", exact=True).fill("4")
    plan_routes(page, "<b>monday.csv")
    expect(page.locator(".unassigned .group")).to_contain_text("1 too large")
    find(page, "onerror")
    expect(page.locator("#map-tip")).to_contain_text(HTML)
    expect(page.locator(".stop-card")).to_contain_text("<i>1")
    expect(page.locator("#map-credit")).to_have_text("<b>Grey maps</b>")
    expect(page.locator(".leaflet-tile-loaded").first).to_have_attribute("src", re.compile(tile_server))
    rows = csv.DictReader(io.StringIO(downloaded(page, "CSV").decode()))
    assert {row["id"]: row["unassigned"] for row in rows} == {HTML: "", "b": "", "<b>sofa</b>": "exceeds_capacity"}

    on_disk = tmp_path / "tuesday.csv"
    on_disk.write_text(STOPS.replace("52.01", "<b>north"))
    choose(page, on_disk)
    expect(page.locator("#reading-error")).to_contain_text(re.compile("line 3.*<b>north"))
    page.locator("#reading").get_by_label("Capacity", exact=True).fill("60")
    on_disk.unlink()
    on_disk.write_text(STOPS)
    button(page, "Plan routes").click()
    expect(page.locator("#reading-error")).to_contain_text("tuesday.csv has changed or moved")
    choose(page, file_of("mended.csv", STOPS), with_button="Choose a file…")
    plan_routes(page, "mended.csv")
    expect(figure(page, "Stops served")).to_have_text("3")

    choose(page, file_of("mended.csv", STOPS + "late,52,5.01,1,1\n"))
    button(page, "Plan routes").click()
    button(page, "Update the plan").click()
    button(page, "Plan the rest").click()
    expect(page.locator("#changes")).to_contain_text("New: late on Route 1.")


def test_a_move_says_what_it_costs_and_breaks_and_is_in_the_download(page):
    long_id = 2**53 + 1
    places = {"east": (10, 0), "upstairs": (10, 0), long_id: (-10, 0)}
    stops = [{"id": name, "x": x, "y": y, "demand": 2} for name, (x, y) in places.items()]
    stops.append({"id": "piano", "x": 0, "y": 5, "demand": 9})
    sign_in(page)
    open_request(page, "day.json", {"depot": {"x": 0, "y": 0}, "stops": stops, "capacity": 4})
    expect(page.locator(".leaflet-tile")).to_have_count(0)  # A plane has no streets.
    page.mouse.click(*centre(page.locator("#map [data-orders='\N{MULTIPLICATION SIGN}2']")))
    expect(page.locator(".neighbours button")).to_have_text(re.compile("east|upstairs"))
    full_route = page.locator(".group[aria-expanded=true] strong").inner_text()

    find(page, str(long_id))
    page.get_by_label("Move to").select_option(label=full_route)
    button(page, "Move").click()
    expect(page.locator("#edit-summary")).to_contain_text("+0. The plan breaks 1 rule.")
    expect(page.locator("#violations")).to_contain_text("capacity")
    expect(page.locator(".unassigned .group")).to_contain_text("1 too large")
    (route,) = (route for route in json.loads(downloaded(page, "JSON"))["routes"] if route["stops"])
    assert set(route["stops"]) == set(places)

    button(page, "Undo").click()
    expect(figure(page, "Routes")).to_have_text("2")
    find(page, "upstairs")
    page.locator(".stop[aria-current]").drag_to(page.locator("li:not(.unassigned) > .group[aria-expanded=false]"))
    expect(page.locator("#edit-summary")).to_contain_text("+20. The plan keeps every rule.")
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(figure(page, "Distance")).to_have_text("60")

    held = hold(page, "**/console/again?*")
    with page.expect_request("**/console/again?*"):
        button(page, "Solve again").click()
    for name in "Print sheets", "Workbook", "CSV":
        expect(button(page, name)).to_be_disabled()
    button(page, "Cancel").click()
    assert json.loads(downloaded(page, "JSON"))["distance"] == 60
    assert len(held) == 1

    page.unroute_all()
    find(page, "upstairs")
    button(page, "Release").click()
    button(page, "Solve again").click()
    expect(page.locator("#changes")).to_contain_text("Moved: ")
    expect(figure(page, "Distance")).to_have_text("40")
    button(page, "Undo").click()
    expect(figure(page, "Distance")).to_have_text("60")


def test_3000_stops_with_hundreds_unassigned_stay_in_reach_and_survive_a_reload(page):
    places = np.random.default_rng(0).uniform((51.9, 4.8), (52.1, 5.2), (3000, 2)).round(5).tolist()
    demands = [1] * 2500 + [99] * 500
    stops = [{"id": f"s{k}", "lat": lat, "lon": lon, "demand": demands[k]} for k, (lat, lon) in enumerate(places)]
    request = {"depot": {"lat": 52, "lon": 5}, "stops": stops, "capacity": 50, "options": {"decode": "greedy"}}
    sign_in(page)
    open_request(page, "large.json", request)
    page.reload()
    expect_plan(page, "large.json")
    expect(figure(page, "Unassigned")).to_have_text("500")
    expect(page.locator(".group", has_text="Route 1").first).to_be_in_viewport()

    find(page, "s2499")
    expect(page.locator(".stop[aria-current]")).to_be_in_viewport()
    expect(page.locator("#map .selected")).to_be_in_viewport()
    assert page.locator("#plan *").count() < len(stops) / 2
    assert page.locator("#map .stop-number").count() > 10  # It has zoomed in, so the route's numbers have room.

    page.locator("#listing").evaluate("listing => listing.scrollTop = 100")
    button(page, "Parcels").click()
    expect_plan(page, "example-parcels.json")
    assert page.locator("#listing").evaluate("listing => listing.scrollTop") == 0


@pytest.mark.parametrize("screen", [PHONE], ids=["phone"])
def test_the_map_zooms_by_wheel_and_by_pinch(page):
    def expect_tiles_closer_than(zoom):
        page.wait_for_function(f"() => ({closest_zoom})() > {zoom} && !document.querySelector('.leaflet-zoom-anim')")

    closest_zoom = "() => Math.max(...[...document.querySelectorAll('.leaflet-tile')].map(t => t.src.split('/')[3]))"
    sign_in(page)
    page.locator("#map").scroll_into_view_if_needed()
    expect_tiles_closer_than(0)
    x, y = centre(page.locator("#map"))

    zoom = page.evaluate(closest_zoom)
    devtools = page.context.new_cdp_session(page)
    for kind, reach in ("touchStart", 20), ("touchMove", 50), ("touchMove", 100), ("touchEnd", 100):
        fingers = [{"x": x - reach, "y": y, "id": 0}, {"x": x + reach, "y": y, "id": 1}]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect_tiles_closer_than(zoom)

    zoom = page.evaluate(closest_zoom)
    page.mouse.move(x, y)
    page.mouse.wheel(0, -600)
    expect_tiles_closer_than(zoom)
