"""The tutorial's own commands, in a copy of examples/, give what the page says."""

import re
import shutil
from typing import NamedTuple

import pytest

from tests.support.manual import CHECKOUT, assert_text_shown, blocks, commands, run_in_shell
from tests.support.service import running_service, solve_request

TUTORIAL = blocks("docs/tutorial.md")
DRIVEN = re.compile(r"with (\d+)% of the drivers' own legs. Late at (\d+) of")


class Driven(NamedTuple):
    familiar: int
    late: int


@pytest.fixture
def examples(tmp_path):
    """As in a checkout. The tests' own environment is active already, so its script can be empty."""
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/activate").touch()
    made_by_a_reader = shutil.ignore_patterns("data", "bakery", "laundry")
    return shutil.copytree(CHECKOUT / "examples", tmp_path / "examples", ignore=made_by_a_reader)


@pytest.mark.timeout(900)
def test_the_bakerys_plans_become_familiar_and_on_time_and_stay_so(examples):
    first_terminal, second_terminal, clean_up, _for_other_days = (b.text for b in TUTORIAL if b.language == "sh")
    assert first_terminal == "WELLWORN_DATA_DIR=examples/data ./run\n"
    steps = [step for block in TUTORIAL if block.language == "console" for step in commands(block)]

    with running_service(examples, first_start=True) as service:

        def run(command):
            return run_in_shell(second_terminal + command, examples.parent, service, training_threads=1)

        printed = [run(command) for command, _ in steps]
        assert service.http.post("/solve", json=solve_request()).json()["model_version"] == 3
    print(*printed, sep="\n")
    for (_, shown), actual in zip(steps, printed, strict=True):
        assert_text_shown(shown, actual)

    shortest, *with_the_site = (Driven(*map(int, figures)) for figures in DRIVEN.findall("".join(printed)))
    assert shortest.late >= 5
    assert len(with_the_site) == 2
    for plan in with_the_site:
        assert plan.late <= 2
        assert plan.familiar >= shortest.familiar + 20

    run(clean_up)
    assert [path.name for path in examples.iterdir() if path.is_dir()] == []
