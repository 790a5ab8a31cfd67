"""A site is a task: its update imitates the driven days, and later ones must not forget it."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

from tests.support.contrary import contrary_days
from tests.support.stores import environment, noisy, quick_settings, seed_small, spec, task_row, version_row
from wellworn.cli.main import main
from wellworn.errors import InputError
from wellworn.learning import imitation, lessons
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.lessons import BASE_HABITS
from wellworn.problem.schema import Options
from wellworn.store.offers import offer
from wellworn.store.spec import TaskSpec
from wellworn.updates import exams, training
from wellworn.updates.update import run_update

BASE_TASKS = ["base-uniform", "base-ring"]


@cache
def few_generated_cases(held_out):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lessons, "_BUSINESSES", 4)
        patch.setattr(lessons, "_DATES_OF_A_BUSINESS", (2, 4))
        return lessons.generated_cases(held_out=held_out)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(imitation, "_LEAST_STEPS", 1)
    monkeypatch.setattr(imitation, "_PASSES", 12)
    for module in exams, training:
        monkeypatch.setattr(module, "generated_cases", few_generated_cases)


def record(store, site, habit="reversed", dates=14):
    for day in contrary_days(habit, dates):
        store.sites.record(site, day)


def run(store, task_spec=None):
    if task_spec:
        store.tasks.create(task_spec)
    lease = store.leases.claim("cvrp")
    run_update(store, lease)
    return store.tasks.get(lease.task_id)


def learn(store, name, site):
    """Live whatever the verdict."""
    task = run(store, TaskSpec(name, site=site))
    assert task.model_version, task.reason
    store.versions.promote(task.model_version)
    return task


def rows(task):
    return [row["task"] for row in task.gate]


def same_weights(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[name], other[name]) for name in one)


def test_two_sites_and_a_pattern_in_turn_through_redis(tmp_path, redis_server):
    with seed_small(quick_settings(tmp_path, redis_url=redis_server.url, gate_tolerance=0.005)) as store:
        record(store, "north")
        record(store, "south", "shuffled")
        north = run(store, TaskSpec("north-1", site="north"))
        assert (north.state, north.site, north.problem) == ("promoted", "north", "cvrp"), north.reason
        assert rows(north) == ["north-1", *BASE_TASKS, BASE_HABITS]
        assert "on the site's 4 latest dates, the model gives what was really driven a chance of" in north.reason
        assert north.gate[1]["limit"] == pytest.approx(north.gate[1]["gap_best"] + 0.005)
        assert north.gate[-1]["limit"] >= north.gate[-1]["gap_best"] + 0.05
        base, learned = store.versions.model(1), store.versions.model(3)
        assert same_weights(learned.with_part("habit", None).weights, base.weights)
        assert version_row(store, 3).buffer_counts.keys() == {"base-uniform", BASE_HABITS, "north-1"}
        assert [each.name for each in store.patterns("cvrp")] == BASE_TASKS

        pattern = run(store, spec("rings", method="ewc"))
        assert same_weights(store.versions.model(pattern.model_version).parts["habit"], learned.parts["habit"])
        store.versions.promote(pattern.model_version)
        south = learn(store, "south-1", "south")
        assert rows(south) == ["south-1", *BASE_TASKS, "north-1", BASE_HABITS, "rings"]
        forgetting = store.forgetting()[0]
        on_north = [gaps[forgetting.tasks.index("north-1")] for gaps in forgetting.gaps]
        assert on_north[0] > on_north[1] == on_north[2] != on_north[3]

        again = learn(store, "north-2", "north")
        assert "north-1" not in [*rows(again), *version_row(store, again.model_version).buffer_counts]
        store.versions.promote(1)
        assert store.forgetting()[0].tasks == BASE_TASKS


def test_a_deletion_leaves_no_step_of_the_site_and_the_next_update_protects_what_remains(tmp_path, redis_server):
    def stored_tasks():
        """Of the steps in every buffer file that is on the disk."""
        files = [name for name in store.files.names() if ".buffer." in name]
        return {task for name in files for task in MemoryBuffer.from_bytes(store.files.read(name)).counts()}

    with seed_small(quick_settings(tmp_path, redis_url=redis_server.url)) as store:
        record(store, "north")
        record(store, "south", "shuffled")
        learn(store, "north-1", "north")
        store.tasks.create(TaskSpec("south-1", site="south"))
        lease = store.leases.claim("cvrp")
        store.buffers.open(version_row(store, 3).buffer_file)
        store.buffers.open(version_row(store, 3).buffer_file, as_generation=lease.generation)

        with store.forgetting_site("north"):
            assert store.sites.delete_customer("north", "customer 3")
        assert "north-1" not in stored_tasks()
        assert (store.buffers.generations(), task_row(store, lease.task_id).state) == (set(), "queued")
        south = run(store)
        assert "north-1" in rows(south)
        assert "north-1" in version_row(store, south.model_version).buffer_counts

        with store.forgetting_site("north"):
            store.sites.delete("north")
        assert "north-1" not in {*stored_tasks(), *store.forgetting()[0].tasks}
        assert [task.name for task in store.tasks.all()] == ["south-1"]


def test_an_offered_model_keeps_the_sites_that_were_learned(store):
    record(store, "north")
    learn(store, "north-1", "north")
    offer(store.database, store.files, noisy(store.versions.model(1), 0.01), seconds=0.1)
    task = run(store)
    assert same_weights(*(store.versions.model(version).parts["habit"] for version in (3, task.model_version)))
    assert rows(task)[-2:] == ["north-1", BASE_HABITS]


def test_a_site_whose_days_were_taken_back_meanwhile_fails_with_the_reason(store):
    record(store, "north", dates=8)
    store.tasks.create(TaskSpec("north-1", site="north"))
    store.sites.delete_day("north", store.sites.days("north")[0].id)
    task = run(store)
    assert (task.state, task.reason) == ("failed", "too few of the site's days are left to learn from")


def test_a_task_that_cannot_be_learned_is_refused_at_once(store):
    record(store, "young", dates=7)
    for fields, message in [
        ({"site": "young"}, "at least 8 dates.*'young' has 7"),
        ({"site": "no\0where"}, "has 0"),
        ({"site": "young", "options": Options(effort=1)}, "cannot be given with a site"),
        ({"site": "young", "generator": spec().generator}, "either"),
    ]:
        with pytest.raises(InputError, match=message):
            store.tasks.create(replace(TaskSpec("task", site="young"), **fields))


def test_the_command_learns_a_site(store):
    record(store, "north", dates=8)

    def command(*arguments):
        return CliRunner().invoke(main, ["learn", *arguments], env=environment(store.settings))

    for arguments in [], ["day.json", "--site", "north"], ["--site", "south"], ["--site", "north", "--effort", "1"]:
        refused = command(*arguments)
        assert (refused.exit_code, "--site" in refused.stderr) == (2, True), refused.stderr
    result = command("--site", "north", "--seconds", "0.2", "--json")
    task = json.loads(result.stdout)
    assert (task["site"], task["model_version"]) == ("north", 3), task["reason"]
    assert "left" in result.stderr
