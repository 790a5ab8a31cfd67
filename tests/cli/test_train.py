import numpy as np
import pytest
from click.testing import CliRunner

from wellworn.archive import unpack
from wellworn.cli.main import main
from wellworn.learning.base_model import base_tasks
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.evaluation.sets import unpack_sets
from wellworn.learning.trainer import Trainer
from wellworn.policies.habit.decoder import shipped_weights
from wellworn.policies.model import Model, shipped_model


def train(folder, *options):
    return CliRunner().invoke(main, ["train", "--problem", "tsp", "--steps", "3", "--out", str(folder), *options])


def test_it_writes_a_whole_base_model(tmp_path):
    result = train(tmp_path, "--evaluation-size", "1")
    assert result.exit_code == 0, result.output
    assert "3/3" in result.stderr
    model = Model.from_bytes((tmp_path / "model.safetensors").read_bytes())
    assert (model.architecture, model.problem, model.weights["weights.2"].any()) == ("merge", "tsp", True)
    sets, gaps = unpack_sets((tmp_path / "evaluation.safetensors").read_bytes())
    buffer = MemoryBuffer.from_bytes((tmp_path / "buffer.safetensors").read_bytes())
    assert (len(sets), sets["base-searched"].options.effort) == (8, 10)
    assert set(sets) == set(gaps) >= set(buffer.counts()) >= set(base_tasks("tsp"))


def test_no_steps_keep_the_weights(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(weights := shipped_model("tsp").to_bytes())
    result = train(tmp_path, "--from", str(tmp_path), "--steps", "0", "--evaluation-size", "0")
    assert result.exit_code == 0, result.output
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [weights]


def test_an_interrupted_run_resumes_from_its_last_epoch(tmp_path, monkeypatch):
    monkeypatch.setattr("wellworn.learning.base_model._STEPS_AN_EPOCH", 1)
    train(tmp_path / "unbroken", "--evaluation-size", "0")
    run_epoch, started = Trainer.run_epoch, []

    def interrupted_once(trainer, on_step):
        started.append(trainer.epoch)
        if started == [0, 1, 2]:
            raise KeyboardInterrupt
        run_epoch(trainer, on_step)

    monkeypatch.setattr(Trainer, "run_epoch", interrupted_once)
    assert [train(tmp_path / "broken", "--evaluation-size", "0").exit_code for _ in range(2)] == [1, 0]
    assert started == [0, 1, 2, 2]
    assert len({(tmp_path / run / "model.safetensors").read_bytes() for run in ("broken", "unbroken")}) == 1


def test_a_folder_that_cannot_be_made_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    result = train(tmp_path / "file" / "folder")
    assert (result.exit_code, "cannot write to" in result.stderr) == (2, True)


@pytest.fixture
def trained(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(shipped_model("tsp").to_bytes())
    return str(tmp_path)


def test_it_goes_on_from_a_model_and_widens_it(tmp_path, trained):
    out, old = tmp_path / "out", shipped_model("tsp").weights["weights.0"]
    train(out, "--evaluation-size", "0")  # It leaves a checkpoint, which belongs to another start.
    result = train(out, "--from", trained, "--hidden", "136", "72", "--evaluation-size", "0")
    assert result.exit_code == 0, result.output
    model = Model.from_bytes((out / "model.safetensors").read_bytes())
    assert model.config["hidden"] == [136, 72]
    assert 0 < np.abs(model.weights["weights.0"][:, : old.shape[1]] - old).max() < 0.1
    assert model.weights["weights.2"][64:].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--problem", "cvrp"], "--problem: is cvrp, but that of the model in --from is tsp"),
        (["--policy", "pomo"], "--policy: is pomo, but"),
        (["--hidden", "8", "8"], "--hidden: must be multiples of 8, and at least"),
        (["--hidden", "130", "64"], "--hidden: must be multiples of 8"),
        (["--from", __file__], "--from: "),
    ],
)
def test_options_that_do_not_fit_the_model_are_refused(tmp_path, trained, options, message):
    result = train(tmp_path / "out", "--from", trained, *options)
    assert (result.exit_code, message in result.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_the_habit_policy_is_trained_the_same_every_time(tmp_path):
    options = ["train", "--part", "habit", "--businesses", "1", "--steps", "3", "--out"]
    for folder in "first", "second":
        result = CliRunner().invoke(main, [*options, str(tmp_path / folder)])
        assert result.exit_code == 0, result.output
    first, second = ((tmp_path / folder / "model.safetensors").read_bytes() for folder in ("first", "second"))
    assert first == second
    assert unpack("habit policy", first)[1].keys() == shipped_weights().keys()
    assert "takes no --problem" in train(tmp_path, "--part", "habit").output
