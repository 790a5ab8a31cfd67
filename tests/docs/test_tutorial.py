"""The tutorial's own commands, in a copy of examples/, give what the page says."""

import json
import re
import shutil

import pytest

from tests.support.manual import CHECKOUT, assert_json_shown, assert_text_shown, blocks, run_in_shell
from tests.support.service import running_service

TUTORIAL = blocks("docs/tutorial.md")
SETTINGS = {"training_threads": 1, "gate_instances": 100}
"""They save processor time, and make a promotion no easier: training does less, and the gate has more noise."""


def section(heading):
    return [block.text for block in TUTORIAL if block.heading == heading]


@pytest.fixture
def examples(tmp_path):
    """As in a checkout. The tests' own environment is active already, so its script can be empty."""
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/activate").touch()
    made_by_a_reader = shutil.ignore_patterns("data", "march", "april")
    return shutil.copytree(CHECKOUT / "examples", tmp_path / "examples", ignore=made_by_a_reader)


@pytest.mark.timeout(900)
def test_plan_a_day_learn_a_month_read_the_verdict_and_roll_back(examples):
    first_terminal, second_terminal = section("1. Start the service")
    assert first_terminal == "WELLWORN_DATA_DIR=examples/data ./run\n"

    with running_service(examples, first_start=True, **SETTINGS) as service:

        def run(commands):
            return run_in_shell(second_terminal + commands, examples.parent, service, **SETTINGS)

        def plan_an_unseen_day():
            day = json.loads((examples / "april/01.json").read_text()) | {"options": {"effort": 0}}
            return service.http.post("/solve", json=day).raise_for_status().json()

        plan_a_day(run)
        was_retried = learn_a_month(run)
        measure_the_gain(run)
        assert plan_an_unseen_day()["model_version"] == (4 if was_retried else 3)
        roll_back(run, was_retried)
        assert plan_an_unseen_day()["model_version"] == 1

    run(*section("7. Clean up"))
    assert [path.name for path in examples.iterdir() if path.is_dir()] == []


def plan_a_day(run):
    post, answer, solve, table = section("2. Plan a day")
    assert_json_shown(json.loads(answer), json.loads(run(post)))
    routes, _, _summary_with_its_time = table.partition("\n\n")
    printed = run(solve)
    assert printed.startswith(routes)
    assert_text_shown(table, printed)


def learn_a_month(run):
    """Training runs by the clock, so a rejection is possible. The test then does what the page tells the reader."""
    printed = run(*section("3. Learn a month"))
    is_rejected = "was rejected" in printed
    if is_rejected:
        assert "FAILED" in printed
        printed = run(*section("If it is rejected")).replace("repairs-again", "repairs")
    assert_text_shown(*section("4. Read the verdict"), printed)
    assert "on 12 held-out days" in printed
    return is_rejected


def measure_the_gain(run):
    compare, shown = section("5. Measure the gain")
    printed = run(compare)
    assert_text_shown(shown, printed)
    costs = [[int(cost) for cost in line] for line in re.findall(r"costs (\d+) before and (\d+) now", printed)]
    (unsearched_before, unsearched_now), searched = costs
    assert unsearched_now < unsearched_before
    assert max(searched) < unsearched_now


def roll_back(run, was_retried):
    list_versions, versions, promote, promoted = section("6. Roll back")
    listed = json.loads(run(list_versions))
    if was_retried:
        *base_models, _rejected, live = listed["models"]
        listed["models"] = [*base_models, live | {"version": 3, "task": "repairs"}]
    assert_json_shown(json.loads(versions), listed)
    assert_json_shown(json.loads(promoted), json.loads(run(promote)))
