from importlib.resources import files

import numpy as np
import pytest

from wellworn import archive
from wellworn.errors import CorruptError, InputError
from wellworn.learning.base_model import base_tasks, searched_base_tasks
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.evaluation.sets import gaps, shipped_gaps, shipped_sets
from wellworn.learning.experience import recall
from wellworn.policies.devices import torch_device
from wellworn.policies.model import Model, shipped_file, shipped_model
from wellworn.policies.networks import load_policy, untrained_model
from wellworn.policies.registry import ARCHITECTURES
from wellworn.problem.plain import PROBLEMS


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_checkpoint_survives_storage_and_torch(architecture):
    data = untrained_model(architecture, "tsp").to_bytes()
    assert load_policy(Model.from_bytes(data)).to_model().to_bytes() == data


def test_checkpoints_that_this_release_cannot_serve_are_refused(monkeypatch):
    model = untrained_model("merge", "cvrp")
    with monkeypatch.context() as later_release:
        later_release.setitem(ARCHITECTURES, "merge", ARCHITECTURES["merge"]._replace(features=99))
        other_features = model.to_bytes()
        later_release.setattr(archive, "FORMAT_VERSION", 99)
        other_format = model.to_bytes()
    for data, cause in [
        (other_features, "features of version 99"),
        (other_format, "newer release"),
        (model.to_bytes()[:500], "cut short"),
        (MemoryBuffer().to_bytes(), "found a buffer"),
    ]:
        with pytest.raises(CorruptError, match=cause):
            Model.from_bytes(data)


@pytest.mark.parametrize("name", ["cuda:99", "gpu", "cuda:x"])
def test_a_device_that_is_not_there_is_named(name):
    with pytest.raises(InputError, match=name):
        torch_device(name)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_shipped_buffer_and_gaps_belong_to_the_shipped_weights(problem):
    model, buffer = shipped_model(problem), MemoryBuffer.from_bytes(shipped_file(problem, "buffer"))
    assert list(shipped_gaps(problem)) == [*base_tasks(problem), *searched_base_tasks(problem)]
    assert set(buffer.counts()) == set(shipped_gaps(problem))
    log_probs, stored, _ = recall(load_policy(model), buffer.sample(200, np.random.default_rng(0)))
    # Another processor may round a tie between two candidates the other way.
    assert (log_probs.exp() - stored).abs().mean() < 1e-3
    measured = gaps(model, shipped_sets(problem)["base-uniform"])
    assert len(measured) == 100
    assert measured.mean() == pytest.approx(shipped_gaps(problem)["base-uniform"], abs=1e-3)


def test_the_shipped_files_stay_under_10_mb():
    folders = (files("wellworn") / "pretrained").iterdir()
    assert 0 < sum(len(part.read_bytes()) for folder in folders for part in folder.iterdir()) < 10_000_000


def test_weights_are_read_in_the_order_of_their_names():
    names = list(shipped_model("cvrp").weights)
    assert names == sorted(names)
