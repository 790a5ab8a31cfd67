"""What matters on a GPU, as far as a CPU can show it."""

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from tests.support.plain import random_instance
from wellworn import cores
from wellworn.experiment.policies.next_node import decoder as next_node_decoder
from wellworn.policies.decoding import decode, draw_noise
from wellworn.policies.merge import decoder as merge_decoder
from wellworn.policies.model import shipped_model


class Reads(TorchFunctionMode):
    """Counts the calls that would wait for a GPU to hand over a value."""

    count = 0

    def __torch_function__(self, func, types, args=(), kwargs=None):
        self.count += func.__name__ in ("__bool__", "__int__", "__float__", "__index__", "item", "tolist", "nonzero")
        return func(*args, **kwargs or {})


@pytest.mark.parametrize("decoder", [merge_decoder, next_node_decoder])
def test_the_torch_decoders_read_a_result_only_every_few_steps(decoder):
    model = shipped_model("cvrp", "merge" if decoder is merge_decoder else "next-node")
    instance = random_instance("cvrp", size=30)
    noise = draw_noise(model, instance, 2, np.random.default_rng(0))
    with Reads() as reads:
        rollouts = decoder.rollouts_torch(model, instance, noise, "cpu")
    assert 1 <= reads.count <= 8
    np.testing.assert_array_equal(rollouts.decisions, decoder.rollouts_native(model, instance, noise, "cpu").decisions)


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
