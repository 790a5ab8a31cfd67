import json

import pytest
from click.testing import CliRunner

from tests.support.samples import SAMPLES
from wellworn.cli.main import main

CROSS = str(SAMPLES / "cross.vrp")


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, ["check", *arguments], input=stdin, catch_exceptions=False)


def test_a_sol_file_is_costed():
    result = run(str(SAMPLES / "depots.vrp"), "-", stdin="Route #1:\nRoute #2: 2 0 3\nRoute #3: 4")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["distance"], answer["cost"], answer["violations"]) == (0, 33, 386, [])


def test_an_answer_is_checked_under_the_commands_options():
    answer = run(CROSS, "-", stdin="[[2, 3], [4, 5]]").stdout
    result = run(CROSS, "-", "--capacity", "9", stdin=answer)
    assert result.exit_code == 1
    assert [(each["route"], each["amount"]) for each in json.loads(result.stdout)["violations"]] == [(0, 1), (1, 1)]


def test_the_table_says_what_is_broken_and_what_is_left_out():
    lines = run(CROSS, "-", "--format", "table", stdin="[[], [2, 3, 4]]").stdout.splitlines()
    assert lines[-3:] == [
        "3 stops on 1 route, distance 53, 1 unassigned; it breaks 1 rule",
        "Route 2 (capacity): it carries 15, and the capacity is 10",
        "Unassigned: 5 (not_in_plan): no route has it",
    ]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("{}", "it has no routes"),
        ("[[2,", "not JSON"),
        ("[2, 3]", "routes[0]: must be a list"),
        ("2 3", "a plan must be"),
    ],
)
def test_a_plan_that_cannot_be_read_is_refused_by_its_name(plan, message):
    result = run(CROSS, "-", stdin=plan)
    assert result.exit_code == 2
    assert "standard input: " in result.stderr
    assert message in result.stderr
