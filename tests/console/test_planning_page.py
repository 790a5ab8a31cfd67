"""A dispatcher's morning in Chromium, against a real service that has keys."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.console.pages import (
    HTML,
    PHONE,
    button,
    choose,
    downloaded,
    expect_plan,
    figure,
    file_of,
    find,
    hold,
    sign_in,
)

STOPS = f"id,lat,lon,demand,floor\ndepot,52,5,,\n{HTML},52.01,5,3,<i>1\nb,52,5.02,3,2\n<b>sofa</b>,51.99,5,50,3\n"
ODD_COLUMNS = "id,lat,lon,zz1,window,zz2\na,52.01,5,3,2-4pm,10\nb,52.02,5,4,8-11am,5\n"
HOUR = 3600


def plan_routes(page, name):
    button(page, "Plan routes").click()
    expect(page.locator("#reading-dialog")).to_be_hidden()
    expect_plan(page, name)


def open_request(page, name, request):
    choose(page, file_of(name, json.dumps(request)))
    expect_plan(page, name)


def drop(page, name, text):
    script = (
        "([name, text]) => { const data = new DataTransfer(); data.items.add(new File([text], name)); return data }"
    )
    page.dispatch_event("#result", "drop", {"dataTransfer": page.evaluate_handle(script, [name, text])})


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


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
    (route,) = json.loads(downloaded(page, "JSON"))["routes"]
    assert set(route["stops"]) == set(places)

    button(page, "Undo").click()
    expect(figure(page, "Routes")).to_have_text("2")
    find(page, "upstairs")
    page.locator(".stop[aria-current]").drag_to(page.locator("li:not(.unassigned) > .group[aria-expanded=false]"))
    expect(page.locator("#edit-summary")).to_contain_text("+20. The plan keeps every rule.")
    page.reload()
    expect(figure(page, "Distance")).to_have_text("60")

    held = hold(page, "**/console/solve?*")
    button(page, "Solve again").click()
    with page.expect_request("**/console/solve?*"):
        button(page, "Replace it").click()
    for name in "Print sheets", "Download workbook", "CSV":
        expect(button(page, name)).to_be_disabled()
    button(page, "Cancel").click()
    assert json.loads(downloaded(page, "JSON"))["distance"] == 60
    assert len(held) == 1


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
