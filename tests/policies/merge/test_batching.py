"""The GPU's tensor code. Without a GPU it runs on the CPU."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

from tests.support.plain import NEEDS_GPU, noisy_model, random_instance
from tests.support.rollouts import assert_native, rollout_inputs
from tests.support.servers import wait_for
from wellworn.policies.merge import batching
from wellworn.policies.merge import torch_decoder as merge_torch_decoder
from wellworn.policies.model import shipped_model

DEVICES = ["cpu", pytest.param("cuda", marks=NEEDS_GPU)]


def inputs_for(model, shapes, plans=3):
    instances = [random_instance(model.problem, kind, size, seed) for seed, (kind, size) in enumerate(shapes)]
    return rollout_inputs(model, instances, plans)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("problem", ["cvrp", "tsp"])
def test_instances_of_any_size_and_kind_get_together_the_plans_that_each_gets_alone(problem, device):
    model = noisy_model("merge", problem)
    shapes = [("euclidean", 17), ("matrix", 20), ("haversine", 30), ("euclidean_rounded", 24), ("missing roads", 29)]
    inputs = inputs_for(model, [*shapes, ("euclidean", 2), ("euclidean", 3)])
    assert_native(model, inputs, batching.roll_out_together(model, inputs, device))


def test_a_step_that_is_recorded_once_can_be_replayed_to_the_end(monkeypatch):
    """As a CUDA graph does, a trace forgets all Python state, and refuses to read a tensor's value."""
    monkeypatch.setattr(merge_torch_decoder, "recorded", lambda step, _: nullcontext(make_fx(step)()))
    model = noisy_model("merge", "cvrp")
    inputs = inputs_for(model, [("euclidean", 20), ("far clusters", 110)])
    assert_native(model, inputs, merge_torch_decoder.roll_out(model, inputs, "cpu"))


@pytest.mark.parametrize("device", DEVICES)
def test_half_precision_makes_plans_as_short(device):
    model = shipped_model("cvrp")
    inputs = inputs_for(model, [("euclidean", 30)] * 24, plans=32)  # The standard error is a fifth of the limit.
    full, half = (merge_torch_decoder.roll_out(model, inputs, device, half=half) for half in (False, True))
    assert any((one.doubts != other.doubts).any() for one, other in zip(full, half, strict=True))
    ratios = np.concatenate([other.lengths / one.lengths for one, other in zip(full, half, strict=True)])
    assert ratios.mean() == pytest.approx(1, abs=0.002)


def wait_together(model, inputs):
    """Futures of inputs that all came while the decoder was busy."""
    with ThreadPoolExecutor(len(inputs)) as threads, batching._decoding:
        futures = [threads.submit(batching.batched, model, asked, "cpu") for asked in inputs]
        wait_for(lambda: len(batching._waiting.get((model, "cpu"), ())) == len(inputs))
    return futures


def test_requests_that_wait_are_decoded_in_one_batch(monkeypatch):
    def counted(model, inputs, device, half):
        sizes.append(len(inputs))
        return roll_out(model, inputs, device, half=half)

    sizes, roll_out, model = [], merge_torch_decoder.roll_out, shipped_model("cvrp")
    monkeypatch.setattr(merge_torch_decoder, "roll_out", counted)
    inputs = inputs_for(model, [("euclidean", size) for size in range(16, 22)])
    assert_native(model, inputs, [future.result() for future in wait_together(model, inputs)])
    assert sizes == [6]


def test_each_request_of_a_failed_batch_gets_the_error(monkeypatch):
    def too_large(*_, half):
        raise torch.OutOfMemoryError("out of memory")

    monkeypatch.setattr(merge_torch_decoder, "roll_out", too_large)
    model = shipped_model("cvrp")
    futures = wait_together(model, inputs_for(model, [("euclidean", 9)] * 3))
    assert [type(future.exception()) for future in futures] == [torch.OutOfMemoryError] * 3
    assert not batching._waiting
