"""Each folder was written by a release. `0.1.0` is from commit fc0c96c, which had no days with rules and no jobs."""

import json
import logging
import shutil

import pytest

from tests.store.make_data_folder import DATA_FOLDERS, RELEASE, contents
from tests.support.driven import customers_on
from tests.support.service import running_service, solve_request
from tests.support.stores import quick_settings, task_row
from wellworn.problem.day import day_of
from wellworn.problem.request import parse_request
from wellworn.sites.reading import parse_driven_day
from wellworn.store.spec import TaskSpec
from wellworn.store.store import Store
from wellworn.updates.update import run_update

FOLDERS = sorted(folder.name for folder in DATA_FOLDERS.iterdir())
FIRST, *LATER = FOLDERS


def assert_includes(found, expected):
    """A later release may add fields."""
    if isinstance(expected, dict):
        for name in expected:
            assert_includes(found[name], expected[name])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_includes(*pair)
    else:
        assert found == pytest.approx(expected)


@pytest.fixture
def released(folder, tmp_path):
    settings = quick_settings(tmp_path)
    shutil.copytree(DATA_FOLDERS / folder, settings.data_dir)
    with Store.open(settings) as store:
        yield store


def note(folder, name):
    return json.loads((DATA_FOLDERS / folder / f"{name}.json").read_text())


def test_this_release_has_left_a_data_folder():
    assert RELEASE in FOLDERS, "run python -m tests.store.make_data_folder"


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_releases_data_folder_opens_whole(released, folder):
    assert_includes(contents(released), note(folder, "contents"))
    assert {pattern.knows_rules for pattern in released.patterns("cvrp")} == {folder != FIRST}
    north, _ = released.tasks.all()
    again = TaskSpec("north", released.tasks.instances(north.id), seconds=5, method=north.method)
    assert released.tasks.create(again, idempotency_key="first") == north


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_service_plans_with_each_of_its_versions_and_solves_its_job(released, folder, tmp_path):
    released.tasks.cancel(released.tasks.all()[1].id)
    with running_service(tmp_path) as service:
        for each in service.http.get("/models").json()["models"]:
            request = solve_request(capacity=30 if each["problem"] == "cvrp" else None, model_version=each["version"])
            plan = service.http.post("/solve", json=request).raise_for_status().json()
            assert plan["model_version"] == each["version"]
            assert sorted(stop for route in plan["routes"] for stop in route["stops"]) == list(range(1, 21))
        if folder != FIRST:
            job = service.ended(note(folder, "sent")["job"])
            assert job["state"] == "solved", job["error"]
            assert job["plan"]["routes"]
        assert '"level":"error"' not in service.log()


@pytest.mark.parametrize("folder", FOLDERS)
def test_it_goes_on_learning(released, folder, caplog):
    _, south = released.tasks.all()
    assert (task_row(released, south.id).checkpoint_file is not None) == (folder != FIRST)
    with caplog.at_level(logging.INFO, "wellworn"):
        run_update(released, released.leases.claim("cvrp"))
    assert ("resumes after epoch 1" in caplog.text) == (folder != FIRST)
    south = released.tasks.get(south.id)
    assert [row["task"] for row in south.gate or []] == ["south", "base-uniform", "base-ring", "north"], south.reason


@pytest.mark.parametrize("folder", LATER)
def test_its_days_keep_every_rule_and_their_keys(released, folder):
    for upload in note(folder, "sent")["uploads"]:
        (stored,) = released.instances.resolve([upload["id"]])
        assert stored.key == upload["id"]
        if "request" in upload:
            assert day_of(parse_request(upload["request"])).key == upload["id"]


@pytest.mark.parametrize("folder", [folder for folder in LATER if "driven" in note(folder, "sent")])
def test_its_driven_days_keep_their_routes_and_times_and_are_known_again(released, folder):
    bodies = note(folder, "sent")["driven"]
    days = released.sites.history("bakery").days
    assert [customers_on(day) for day in days] == [[["ann", "bob"], ["cy", "di"]]] * len(bodies)
    assert days[0].routes[0].arrivals[1:3].tolist() == [29_000, 29_500]
    _, is_new = released.sites.record("bakery", parse_driven_day(bodies[0])[0])
    assert not is_new
