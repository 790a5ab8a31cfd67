import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from tests.support.service import WELLWORN, service_environment
from wellworn.cli.main import main
from wellworn.experiment import checking, config, execution
from wellworn.experiment.cache import Cache
from wellworn.experiment.paper import ABLATIONS
from wellworn.learning.names import METHODS
from wellworn.policies.model import Model, shipped_model

TINY = """
budget = { steps = 3 }
network = { width = 32, layers = 1 }
training = { batch_stops = 10, samples = 8, experiences = 4, last_pass = 2, update_learning_rate = 0.05 }
orders = [1]
tasks = 3
size = 10
instances = 4
plans = 2
checks = 1

[[tables]]
name = "tiny"
zero_shot = true
rows = ["llr-bc", "fine-tuning"]
"""


def experiment(source, out, *options):
    return CliRunner().invoke(main, ["experiment", str(source), "--out", str(out), *map(str, options)])


def gaps(out):
    return {path.name: json.loads(path.read_text())["gaps"] for path in (out / "runs").iterdir()}


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY)
    return tmp_path / "tiny.toml"


def test_smoke_runs_every_method_and_ablation_and_then_has_nothing_left_to_do(tmp_path):
    result = experiment("smoke", tmp_path)
    assert result.exit_code == 0, result.output
    rows = json.loads((tmp_path / "results.json").read_text())["rows"]
    assert {row["row"] for row in rows} >= {*METHODS, *ABLATIONS}
    assert rows[0]["against_references"]["AP"][1] > 0  # the interval over two orders
    assert "| 4.2 |" in (tmp_path / "results.md").read_text()  # the paper's AP, beside ours
    assert (tmp_path / "curves" / "main-cvrp.png").read_bytes().startswith(b"\x89PNG")
    again = experiment("smoke", tmp_path, "--table", "main")
    assert (again.exit_code, "done" in again.stderr) == (0, False)


def test_a_run_that_is_stopped_resumes_after_its_last_task(tiny, tmp_path):
    def stop_in_the_third_task(share):
        if share > 0.7:
            raise KeyboardInterrupt

    run, shares = config.select(config.load(str(tiny)))[0].run, []
    with pytest.raises(KeyboardInterrupt):
        execution.execute(run, Cache(tmp_path / "broken"), "cpu", stop_in_the_third_task)
    resumed = execution.execute(run, Cache(tmp_path / "broken"), "cpu", shares.append)
    unbroken = execution.execute(run, Cache(tmp_path / "unbroken"), "cpu")
    assert min(shares) > 2 / 3
    assert (resumed.record.gaps, resumed.model) == (unbroken.record.gaps, unbroken.model)


def test_zero_shot_tables_in_a_page_and_results_of_another_budget(tiny, tmp_path):
    library, page = tmp_path / "library", tmp_path / "page.md"
    library.mkdir()
    shutil.copy(Path(__file__).parents[1] / "formats" / "samples" / "cross.vrp", library)
    page.write_text("Before\n<!-- results -->\nold\n<!-- end of results -->\nAfter\n")
    assert "no best known length" in experiment(tiny, tmp_path / "out", "--zero-shot", library).stderr

    (library / "cross.sol").write_text("Route #1: 1\nCost 1\n")
    result = experiment(tiny, tmp_path / "out", "--zero-shot", library, "--into", page)
    assert result.exit_code == 0, result.output
    assert ("library (1)" in page.read_text(), "old" in page.read_text().split()) == (True, False)

    other = experiment(tiny, tmp_path / "out", "--steps", 4)
    assert (other.exit_code, "was made with budget 3 steps, not 4 steps" in other.stderr) == (2, True)


def test_one_model_learns_both_problems(tiny, tmp_path):
    tiny.write_text(TINY + 'problems = ["mixed"]\n')
    run = config.select(config.load(str(tiny)))[0].run
    outcome = execution.execute(run, Cache(tmp_path), "cpu")
    assert [task.problem for task in run.sequence.values()] == ["tsp", "cvrp", "tsp"]
    assert (len(outcome.record.gaps), len(outcome.model) > 0) == (4, True)


def test_the_start_is_learned_from_its_prior(tmp_path):
    run = config.select(config.load("smoke"), names=["start"])[0].run
    learned = Model.from_bytes(execution.execute(run, Cache(tmp_path), "cpu").model)
    reached, shipped = (np.abs(model.parts["start"]["last"]).max() for model in (learned, shipped_model("cvrp")))
    assert 0 < reached < 0.1 * shipped
    np.testing.assert_equal(learned.weights["weights.0"], shipped_model("cvrp").weights["weights.0"])


def test_workers_make_the_runs_that_this_process_makes(tiny, tmp_path, redis_server, monkeypatch):
    assert experiment(tiny, tmp_path / "here", "--row", "llr-bc").exit_code == 0
    monkeypatch.setenv("WELLWORN_REDIS_URL", redis_server.url)
    environment = service_environment(tmp_path, redis_url=redis_server.url)
    with subprocess.Popen([WELLWORN, "worker", "--experiments"], env=environment) as worker:
        try:
            result = experiment(tiny, tmp_path / "there", "--row", "llr-bc", "--workers")
        finally:
            worker.terminate()
    assert result.exit_code == 0, result.output
    assert gaps(tmp_path / "there") == gaps(tmp_path / "here")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tasks = 3", "tasks = 7", "tasks: must be less than or equal to 6"),
        ("tasks = 3", "taks = 3", "taks: is not a known field"),
        ("tasks = 3", "tasks =", "is not TOML"),
        ('"fine-tuning"', '"finetuning"', "row finetuning: method: must be one of"),
        ('"fine-tuning"', '"llr-bc"', "has the row llr-bc twice"),
        ("samples = 8", "sample = 8", "options.sample: is not one of"),
        ("tasks = 3", 'policy = "start"', "the start has 3 orders of 3 tasks"),
        ("width = 32", "depth = 2", "network: does not fit"),
    ],
)
def test_a_fault_in_the_file_is_named_before_anything_runs(tiny, tmp_path, old, new, message):
    tiny.write_text(TINY.replace(old, new))
    result = experiment(tiny, tmp_path / "out")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "out").exists()


def test_a_file_as_an_editor_on_windows_saves_it(tiny):
    clean = config.load(str(tiny))
    tiny.write_bytes(TINY.replace("\n", "\r\n").encode("utf-8-sig"))
    assert config.load(str(tiny)) == clean


@pytest.mark.parametrize("preset", ["small", "paper"])
def test_every_row_of_a_preset_can_be_run(preset):
    cells = config.select(config.load(preset), orders=[1])
    assert {cell.row for cell in cells} >= {*METHODS, *ABLATIONS}
    for run in {(cell.run.policy, cell.row): cell.run for cell in cells}.values():
        checking.check(run)
