"""What matters on a GPU, as far as a CPU can show it."""

import logging
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from tests.support.plain import random_instance
from wellworn import cores, logs
from wellworn.errors import InputError
from wellworn.experiment.policies.next_node import decoder as next_node_decoder
from wellworn.policies.decoding import decode, draw_noise, roll_out
from wellworn.policies.devices import torch_device
from wellworn.policies.merge import decoder as merge_decoder
from wellworn.policies.model import shipped_model
from wellworn.policies.networks import load_policy
from wellworn.problem.request import parse_request
from wellworn.solver.solve import solve

NO_KERNELS = "CUDA error: no kernel image is available for execution on the device"


class Reads(TorchFunctionMode):
    """Counts the calls that would wait for a GPU to hand over a value."""

    count = 0

    def __torch_function__(self, func, types, args=(), kwargs=None):
        self.count += func.__name__ in ("__bool__", "__int__", "__float__", "__index__", "item", "tolist", "nonzero")
        return func(*args, **kwargs or {})


@pytest.mark.parametrize(
    ("architecture", "in_torch"), [("merge", merge_decoder.rollouts_torch), ("next-node", next_node_decoder.rollouts)]
)
def test_the_torch_decoders_read_a_result_only_every_few_steps(architecture, in_torch):
    model = shipped_model("cvrp", architecture)
    instance = random_instance("cvrp", size=30)
    noise = draw_noise(model, instance, 2, np.random.default_rng(0))
    with Reads() as reads:
        rollouts = in_torch(model, instance, noise, "cpu")
    assert 1 <= reads.count <= 8
    np.testing.assert_array_equal(rollouts.decisions, roll_out(model, instance, noise, "cpu").decisions)


def test_what_does_not_fit_on_the_gpu_is_decoded_on_the_cpu(monkeypatch, caplog):
    def on_a_gpu(*_):
        raise failure

    monkeypatch.setattr(merge_decoder, "rollouts_torch", on_a_gpu)
    monkeypatch.setattr(cores, "CORES", 0)
    model, instance = shipped_model("cvrp"), random_instance("cvrp")
    failure = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
    assert decode(model, instance, device="cuda") == decode(model, instance, device="cpu")
    assert "decoded on the CPU" in caplog.text

    failure = RuntimeError("CUDA error: an illegal memory access was encountered")
    with pytest.raises(RuntimeError, match="illegal"):
        decode(model, instance, device="cuda")


def test_a_request_stays_on_the_cpu_while_a_core_is_free(monkeypatch):
    monkeypatch.setattr(merge_decoder, "rollouts_torch", lambda *_: pytest.fail("it went to the GPU"))
    model, instance = shipped_model("cvrp"), random_instance("cvrp")
    assert decode(model, instance, device="cuda") == decode(model, instance, device="cpu")


@pytest.mark.parametrize(
    ("size", "options", "on_the_gpu"),
    [
        (200, {}, True),
        (201, {}, False),
        (30, {"decode": "greedy"}, False),
        (30, {"time_limit": 0.05}, False),
        (30, {"time_limit": 5, "effort": 1}, False),
    ],
)
def test_a_busy_service_gives_the_gpu_only_small_sampled_days_without_a_time_limit(
    size, options, on_the_gpu, monkeypatch
):
    gpu = Mock(side_effect=lambda model, instance, noise, _: merge_decoder.rollouts_native(model, instance, noise))
    monkeypatch.setattr(merge_decoder, "rollouts_torch", gpu)
    monkeypatch.setattr(cores, "CORES", 0)
    stops = [{"x": stop % 17, "y": stop // 17, "demand": 1} for stop in range(size)]
    request = {"depot": {"x": -1, "y": -1}, "stops": stops, "capacity": 10, "options": options}
    solve(parse_request(request), shipped_model("cvrp"), model_version=1, device="cuda")
    assert gpu.called == on_the_gpu


@pytest.fixture
def card_without_kernels(monkeypatch):
    """torch sees such a card, and fails at the first thing that it computes there."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "_lazy_init", Mock(side_effect=RuntimeError(f"{NO_KERNELS}\nFor debugging, …")))
    torch_device.cache_clear()
    yield
    torch_device.cache_clear()


def test_auto_takes_the_cpu_where_the_card_cannot_compute_and_says_why_once(card_without_kernels, caplog):
    for _ in range(2):
        assert load_policy(shipped_model("cvrp"), "auto").device.type == "cpu"
    assert caplog.messages == [f"the GPU cannot be used, so the CPU is: {NO_KERNELS}"]


def test_a_named_card_that_cannot_compute_is_refused_with_the_cause(card_without_kernels):
    with pytest.raises(InputError, match=f"'cuda', but that GPU cannot be used: {NO_KERNELS}$"):
        load_policy(shipped_model("cvrp"), "cuda")


@pytest.mark.parametrize(("text", "is_logged"), [(NO_KERNELS, True), ("no road to Mrs Miller", False)])
def test_the_log_has_the_text_of_a_cuda_error_and_of_no_other(text, is_logged):
    error = RuntimeError(text)
    record = logging.makeLogRecord({"msg": "it failed", "exc_info": (RuntimeError, error, None)})
    assert (text in logs.JsonFormatter().format(record)) == is_logged
