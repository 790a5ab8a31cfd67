"""A dispatcher's Monday from the file to the evening, and a colleague's Tuesday, in Chromium."""

import json
import re
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import expect

from tests.service.console.pages import (
    LAPTOP,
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
    plan_routes,
    watched_page,
)
from tests.support.service import running_service
from tests.support.tables import as_workbook

PLACES = np.random.default_rng(3).uniform((51.95, 4.92), (52.05, 5.08), (18, 2)).round(4).tolist()
CUSTOMERS = ["Café d\N{RIGHT SINGLE QUOTATION MARK}Ørsted", *(f"Shop {number}" for number in range(1, len(PLACES)))]
FLEET = (
    "Vehicle,Capacity (t),Shift\nAnna,0.8,8:00-19:00\nBert,0.8,8:00-19:00\nCleo,0.8,8:00-19:00\nSpare,0.8,8:00-19:00\n"
)


def workbook(day, with_places):
    rows = [["Order", "Customer", "zz", "Window", "Service (min)", "Latitude", "Longitude"]]
    for number, (customer, place) in enumerate(zip(CUSTOMERS, PLACES, strict=True)):
        window = ["8:00-10:00", "9:00-16:00", "2-5"][number % 3]
        rows.append([f"{day}-{number}", customer, 100, window, 20, *place])
    return as_workbook(Orders=rows if with_places else [row[:5] for row in rows])


def telematics(dates):
    """Drives are slow before ten, and the café takes its time."""
    rows = ["Date,Vehicle,Customer,Latitude,Longitude,Arrival,Departure"]
    for date in dates:
        for driver, first in ("Anna", 0), ("Bert", 6), ("Cleo", 12):
            minutes = 8 * 60
            for number in range(first, first + 6):
                leg = np.hypot(*np.subtract(PLACES[number], PLACES[number - 1]) * (111, 68))
                arrives = minutes + round(leg * (3 if minutes < 600 else 2))
                minutes = arrives + (45 if number == 0 else 20)
                times = [f"{time // 60:02}:{time % 60:02}" for time in (arrives, minutes)]
                rows.append(",".join(map(str, [date, driver, CUSTOMERS[number], *PLACES[number], *times])))
    return "\n".join(rows)


@contextmanager
def new_browser(browser, service, screen):
    with watched_page(browser, service.url, screen) as page:
        page.context.add_init_script("window.print = () => {}")
        expect_plan(page, "example-time-windows.json")
        yield page


def drivers(page):
    """By each order's number, who drives it."""
    routes = json.loads(downloaded(page, "JSON"))["routes"]
    return {
        order.partition("-")[2]: route["vehicle"]
        for route in routes
        for order in route.get("done", []) + route["stops"]
    }


def printed(page, with_button):
    with page.expect_popup() as popup:
        button(page, with_button).click()
    expect(popup.value.locator("section").first).to_contain_text(
        re.compile(r"For 2026-03-02 · North · from .* printed 20")
    )
    names = popup.value.locator("h1").all_inner_texts()
    popup.value.close()
    return names


def plan_monday(page):
    form = page.locator("#reading")
    choose(page, file_of("monday.xlsx", workbook("mon", with_places=True)))
    page.get_by_label("Column zz").select_option("demand")
    page.get_by_label("Unit of zz").select_option("kg")
    expect(page.get_by_label("Question about Window")).to_contain_text("Are these afternoons?")
    button(page, "Yes, afternoons").click()
    for label, text in {"Site": "North", "Date": "2026-03-02", "Depot": "52, 5", "Speed (km/h)": "32,5"}.items():
        form.get_by_label(label, exact=True).fill(text)
    choose(page, file_of("fleet.csv", FLEET), with_button="From a file…")
    plan_routes(page, "monday.xlsx")
    expect(figure(page, "Unassigned")).to_have_text("0")


def give_the_cafe_to_another_driver(page):
    planned = drivers(page)
    other = next(driver for driver in planned.values() if driver != planned["0"])
    find(page, "cafe d'orsted")
    page.get_by_label("Move to").select_option(label=other)
    expect(page.get_by_label("Position").locator("option:checked")).to_contain_text(re.compile(r"\d\d:\d\d · best"))
    button(page, "Move").dblclick()
    expect(page.locator("#edit-summary")).to_contain_text(
        re.compile(f"mon-0 is now stop . of {other}.*keeps every rule")
    )
    for part in "#undo", "#edit-summary", ".stop[aria-current]", "#print":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator(".stop[aria-current]")).to_be_focused()
    return planned | {"0": other}


def add_a_late_order(page):
    form = page.locator("#day-form")
    button(page, "Update the day…").click()
    typed = {"Time now": "10:30", "Order": "mon-late", "Place": "52.01, 5.02", "Load": "0,05 t", "Time window": "1-4pm"}
    for label, text in typed.items():
        form.get_by_label(label, exact=True).fill(text)
    button(page, "Plan the rest").click()
    expect(page.locator("#edit-summary")).to_contain_text("Updated at 10:30")
    expect(page.locator("#changes")).to_contain_text("No order changed vehicle")
    expect(page.locator(":focus")).to_be_in_viewport()


def test_two_days(browser, tmp_path):
    with running_service(tmp_path) as service, new_browser(browser, service, LAPTOP) as page:
        plan_monday(page)
        edited = give_the_cafe_to_another_driver(page)
        assert set(printed(page, "Print sheets")) == set(edited.values())

        add_a_late_order(page)
        driven = drivers(page)
        assert driven == edited | {"late": driven["late"]}
        assert printed(page, "Print changed sheets") == [driven["late"]]

        with page.expect_event("dialog") as leaving:
            page.once("dialog", lambda dialog: dialog.dismiss())
            page.evaluate("setTimeout(() => location.reload())")
        assert leaving.value.type == "beforeunload"
        saved = downloaded(page, "Save plan")
        button(page, "Time windows").click()
        button(page, "Replace it").click()
        expect_plan(page, "example-time-windows.json")
        choose(page, file_of("monday.wellworn", saved))
        expect_plan(page, "monday.xlsx")
        assert drivers(page) == driven

        button(page, "This is what we drove").click()
        button(page, "Record").click()
        expect(page.locator("#recorded")).to_have_text("1 day recorded for North.")
        expect(page.locator("#nearness")).to_contain_text("2026-03-02")
        expect(page.locator("#territories-legend li")).to_have_count(len(set(edited.values()) | {driven["late"]}))

    with running_service(tmp_path) as service, new_browser(browser, service, PHONE) as page:
        choose(page, file_of("tuesday.xlsx", workbook("tue", with_places=False)))
        expect(page.locator("#fleet-note")).to_contain_text("1 \N{MULTIPLICATION SIGN} Anna (800 kg)")
        plan_routes(page, "tuesday.xlsx")
        expect(page.locator("#routes .group").first).to_contain_text("of 800")
        usual = drivers(page)
        assert sum(usual[order] == edited[order] for order in usual) >= len(PLACES) - 1  # The café's may cost too much.
        expect(page.locator("#familiarity")).to_contain_text("with their usual driver")
        page.get_by_label("Familiar or cheap").select_option(label="Most familiar")
        expect(page.locator("#familiarity")).to_contain_text("100% of known stops")
        assert drivers(page) == edited
        find(page, "shop 7")
        button(page, "Move").tap()
        expect(page.locator("#edit-summary")).to_contain_text("tue-7 is now")
        for part in "#undo", "#edit-summary", ".stop[aria-current]":
            expect(page.locator(part)).to_be_in_viewport(ratio=1)

        button(page, "Update the day…").tap()
        page.get_by_label("Time now").fill("10:15")
        page.get_by_label("Anna is broken").check()
        page.get_by_label("Bert is late by").fill("20")
        page.get_by_label("Cleo has served up to").select_option(index=2)
        button(page, "Plan the rest").tap()
        expect(page.locator("#changes")).to_contain_text(re.compile(r"Moved: tue-\d+ from Anna to "))
        expect(page.locator(".group", has_text="Anna")).to_contain_text("broken down")
        expect(page.locator(".group", has_text="Cleo")).to_contain_text("1 served")

        drop(page, "export.csv", telematics(f"2026-02-{day}" for day in range(16, 21)), on="#site")
        button(page, "Record").click()
        expect(page.locator("#recorded")).to_have_text("5 days recorded for North.")
        expect(page.locator("#pace li").first).to_contain_text("8h")
        expect(page.locator("#slow-customers")).to_contain_text(CUSTOMERS[0])
        assert fits_the_screen(page)
