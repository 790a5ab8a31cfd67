"""Updates, versions, keys and outages in Chromium, against a real service that has keys."""

import re

import pytest
from playwright.sync_api import expect

from tests.service.console.pages import HTML, PHONE, button, enter_key, file_of, fits_the_screen, hold, sign_in
from tests.support.service import solve_request
from tests.support.stores import days


def day_file(number, day):
    places = zip(["depot", *range(day.size)], day.geometry.values.tolist(), day.demands.tolist(), strict=True)
    rows = "".join(f"{name},{x},{y},{demand}\n" for name, (x, y), demand in places)
    return file_of(f"day-{number}.csv", "id,x,y,demand\n" + rows)


def test_an_update_from_files_runs_to_the_gates_table(page, service):
    sign_in(page, "admin")
    files, form = [day_file(*numbered) for numbered in enumerate(days(12, 15))], page.locator("#update")
    button(page, "Start an update").click()
    form.get_by_label("Name").fill(HTML)
    form.get_by_label("Training time").fill("0.2")
    form.get_by_label("Go live").uncheck()
    form.get_by_label("Days (12").set_input_files([*files[:2], file_of("empty.csv", "")])
    button(page, "Start").click()
    expect(page.locator("#update-error")).to_contain_text(
        re.compile("day-0.csv, day-1.csv: .*capacity.*empty.csv: ", re.DOTALL)
    )
    form.get_by_label("Fleet, unless").set_input_files(file_of("fleet.csv", "vehicle,count,capacity\nvan,15,30\n"))
    form.get_by_label("Time limit").fill("0,01")
    form.get_by_label("Days (12").set_input_files([*files[:2], files[0] | {"name": "copy.csv"}])
    button(page, "Start").click()
    expect(page.locator("#update-error")).to_contain_text("Days: a task needs at least 12")
    expect(page.locator("#update-error")).to_contain_text("copy.csv: not counted: the same day as day-0.csv")
    form.get_by_label("Days (12").set_input_files(files)
    button(page, "Start").click()

    shown = page.locator("#tasks > li", has_text=HTML)
    expect(shown.get_by_role("progressbar")).to_be_visible()
    expect(shown).to_contain_text("min left")
    expect(shown.get_by_role("table")).to_be_visible()
    (task,) = (task for task in service.http.get("/tasks").json()["tasks"] if task["name"] == HTML)
    assert task["state"] in ("passed", "rejected")
    expect(shown.locator(".badge")).to_have_text(task["state"])
    expect(shown.locator(".verdict")).to_have_text(task["reason"])
    new, *old = task["gate"]
    rows = [new, *(check | {"task": f"with {check['task']}"} for check in new["checks"]), *old]
    expect(shown.get_by_role("rowheader")).to_have_text([row["task"] for row in rows])
    after = [float(text.rstrip("%")) / 100 for text in shown.locator("td:nth-of-type(2)").all_inner_texts()]
    assert after == pytest.approx([row["gap_after"] for row in rows], abs=1e-4)

    service.http.delete(f"/tasks/{task['id']}").raise_for_status()
    version = page.locator("#versions li", has_text="A deleted task")
    assert ("rejected by the gate" in version.inner_text()) == (task["state"] == "rejected")


@pytest.mark.parametrize("screen", [PHONE], ids=["phone"])
def test_an_update_from_a_generator_is_cancelled_and_its_name_used_again(page):
    def start():
        button(page, "Start an update").click()
        page.locator("#update").get_by_label("Name").fill(name)
        page.get_by_label("Learn from").select_option("generator")
        button(page, "Start").click()

    def cancel():
        button(page, f"Cancel {name}").click()
        expect(shown.locator(".badge")).to_have_text("cancelled")

    name = "long" * 25
    shown = page.locator("#tasks > li", has_text=name)
    sign_in(page, "admin")
    start()
    cancel()
    assert fits_the_screen(page)

    start()
    button(page, "Delete the update of that name…").click()
    button(page, "Delete it").click()
    cancel()
    button(page, f"Delete {name}").click()
    button(page, "Delete it").click()
    expect(shown).to_have_count(0)


def test_one_button_learns_the_new_pattern_in_recent_traffic(page, service):
    sign_in(page, "admin")
    expect(button(page, "Learn this pattern")).to_be_hidden()
    assert not service.metric("wellworn_drift_window_instances")  # The example was a trial, and no traffic.
    requests = [solve_request(12, seed=seed, decode="greedy") for seed in range(20)]
    for request in requests:
        for stop in request["stops"]:
            stop["x"] += 20
    service.http.post("/solve/batch", json={"requests": requests}).raise_for_status()
    expect(page.locator("#drift-verdict")).to_have_text("New pattern")

    with page.expect_response(lambda response: response.request.method == "POST") as registered:
        button(page, "Learn this pattern").click()
    task = service.http.get(f"/tasks/{registered.value.json()['task_id']}").json()
    button(page, f"Cancel {task['name']}").click()
    expect(page.locator("#drift-verdict")).to_have_text("Seen, not learned")
    button(page, "Learn it again").click()
    with page.expect_response(lambda response: response.request.method == "POST") as registered:
        button(page, "Delete it").click()
    again = service.http.get(f"/tasks/{registered.value.json()['task_id']}").json()
    assert again["id"] != task["id"]
    button(page, f"Cancel {again['name']}").click()


def test_only_the_admin_key_rolls_back_and_the_keyboard_is_enough(page, service):
    def promote(label):
        button(page, label).press("Enter")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")

    enter_key(page, "wrong")
    expect(page.locator("#key-error")).to_have_text("The key is wrong.")
    sign_in(page, "reader")

    button(page, "Key").press("Enter")
    enter_key(page, "typo")
    expect(page.locator("#key-error")).to_have_text("The key is wrong.")
    page.keyboard.press("Escape")
    promote("Make live: version 3")
    expect(page.locator("#versions-error")).to_contain_text("needs the admin key")  # So the API key has stayed.

    button(page, "Key").press("Enter")
    enter_key(page, "admin")
    expect(page.locator("#versions-error")).to_be_hidden()
    promote("Make live: version 3")
    learned = page.locator("#gaps tr", has_text="<i>north</i>")
    expect(learned.get_by_role("cell")).to_have_text(["8.00%", "3.00% \N{MINUS SIGN}5.00"])
    assert service.metric("wellworn_model_version", problem="cvrp") == 3
    expect(page.locator("#tasks > li", has_text="<i>north</i>")).to_contain_text("has since been made live by hand")

    page.reload()
    promote("Roll back to version 1")
    expect(page.locator("#connection")).to_have_text("Live: fleet v1 · one tour v2")
    expect(learned).to_have_count(0)
    assert service.metric("wellworn_model_version", problem="cvrp") == 1


def test_a_service_that_hangs_is_told_of_and_its_errors_go_when_it_is_back(page):
    sign_in(page)
    page.route("**/console/examples/*", lambda route: route.abort())
    button(page, "Parcels").click()
    expect(page.locator("#solve-error")).to_have_text("The service did not answer.")
    hold(page, "**/models")
    expect(page.locator("#connection")).to_have_text("The service does not answer")
    expect(page.locator("#learning-stale")).to_be_visible()

    page.unroute_all()
    expect(page.locator("#connection")).to_contain_text("Live: ")
    expect(page.locator(".error:visible, #learning-stale:visible")).to_have_count(0)
