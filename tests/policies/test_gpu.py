"""Starting on a GPU, and its memory. Without one, stand-ins for CUDA's graphs and streams show who shares what."""

import subprocess
import weakref
from contextlib import nullcontext
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from tests.support.plain import NEEDS_GPU, random_instance
from tests.support.rollouts import assert_native
from tests.support.service import WELLWORN, service_environment
from wellworn.errors import InputError
from wellworn.policies import cuda_graphs, decoding, gpu
from wellworn.policies.merge import batching
from wellworn.policies.merge import torch_decoder as merge_torch_decoder
from wellworn.policies.model import shipped_model
from wellworn.policies.steps import RolloutInput


def random_inputs(count, size=30):
    model, rng = shipped_model("cvrp"), np.random.default_rng(0)
    days = [random_instance("cvrp", size=size, seed=seed) for seed in range(count)]
    return [RolloutInput(day, decoding.draw_noise(model, day, 8, rng)) for day in days]


@pytest.mark.parametrize("arguments", [("serve", "--port", "0"), ("worker",)])
def test_nothing_starts_on_a_gpu_that_is_not_there(arguments, tmp_path, redis_server):
    variables = service_environment(tmp_path, device="cuda:99", redis_url=redis_server.url)
    refused = subprocess.run([WELLWORN, *arguments], env=variables, capture_output=True, text=True, timeout=120)
    assert refused.returncode == 2
    assert "WELLWORN_DEVICE is 'cuda:99', but torch sees" in refused.stderr


def test_warming_up_decodes_each_problem_where_it_is_told_to(monkeypatch):
    def on_the_cpu(model, batch, device, half):
        asked.append((model.problem, device))
        return roll_out(model, batch, "cpu", half=half)

    asked, roll_out = [], merge_torch_decoder.roll_out
    monkeypatch.setattr(merge_torch_decoder, "roll_out", on_the_cpu)
    for device in "auto", "cpu", "cuda:1":
        gpu.warm_up(device)
    assert sorted(asked) == [("cvrp", "cuda:1"), ("tsp", "cuda:1")]


def test_a_gpu_that_cannot_be_used_is_named(monkeypatch):
    monkeypatch.setattr(merge_torch_decoder, "roll_out", Mock(side_effect=RuntimeError("no kernel image is available")))
    with pytest.raises(InputError, match="WELLWORN_DEVICE is 'cuda', but that GPU cannot be used: no kernel image"):
        gpu.warm_up("cuda")


def test_training_goes_on_when_a_capture_runs_out_of_memory(monkeypatch):
    failure = RuntimeError("operation failed due to a previous error during capture")
    failure.__context__ = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
    monkeypatch.setattr(merge_torch_decoder, "roll_out", Mock(side_effect=failure))
    monkeypatch.setattr(decoding, "_DECISIONS_FOR_A_GPU", 1)
    monkeypatch.setattr(torch.cuda, "empty_cache", Mock())
    model, batch = shipped_model("cvrp"), random_inputs(2)
    assert_native(model, batch, decoding.roll_out_for_training(model, batch, "cuda"))
    torch.cuda.empty_cache.assert_called_once()


def test_graphs_share_one_stream_and_one_pool_and_only_the_latest_is_kept(monkeypatch):
    class Graph:
        def capture_begin(self, pool, capture_error_mode):
            self._pool = pool or object()
            pools.append(self._pool)
            alive.add(self)

        def pool(self):
            return self._pool

        def capture_end(self): ...
        def replay(self): ...

    def decode_a_batch():
        with cuda_graphs.recorded(lambda: None, torch.device("cuda:0")) as again:
            again()

    pools, alive = [], weakref.WeakSet()
    stand_ins = {"CUDAGraph": Graph, "Stream": Mock(), "current_stream": Mock(), "empty_cache": Mock()}
    for name, stand_in in (stand_ins | {"device": nullcontext, "stream": nullcontext}).items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    monkeypatch.setattr(cuda_graphs, "_recorders", {})
    for _ in range(3):
        decode_a_batch()
    assert (torch.cuda.Stream.call_count, len(set(pools)), len(alive)) == (1, 1, 1)

    cuda_graphs.release_memory()
    assert not alive
    decode_a_batch()
    assert len(set(pools)) == 2


@NEEDS_GPU
def test_the_gpus_memory_does_not_grow_from_batch_to_batch():
    def reserved_after(rounds):
        for batch in batches * rounds:
            batching.roll_out_together(shipped_model("cvrp"), batch, "cuda")
        return torch.cuda.memory_reserved()

    batches = [random_inputs(4, 100), random_inputs(16, 30), random_inputs(1, 60)]
    settled = reserved_after(3)
    assert reserved_after(20) <= settled


@NEEDS_GPU
def test_a_gpu_that_was_full_is_used_again(monkeypatch, caplog):
    monkeypatch.setattr(decoding, "_DECISIONS_FOR_A_GPU", 1)
    model, batch = shipped_model("cvrp"), random_inputs(64, 100)
    cuda_graphs.release_memory()
    torch.cuda.set_per_process_memory_fraction(1e-6)
    try:
        assert_native(model, batch, decoding.roll_out_for_training(model, batch, "cuda"))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert "decoded on the CPU" in caplog.text
    assert_native(model, batch[:2], batching.roll_out_together(model, batch[:2], "cuda"))
