"""Starting on a GPU, and going on without it when its memory runs out. A process on the CPU never loads torch here."""

import logging
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from wellworn.errors import InputError
from wellworn.policies.merge.batching import roll_out_together
from wellworn.policies.model import shipped_model
from wellworn.policies.steps import RolloutInput
from wellworn.problem.plain import PROBLEMS
from wellworn.sources.generators import GeneratedDays

log = logging.getLogger(__name__)

_WARM_UP_STOPS = 20

_Result = TypeVar("_Result")


def check_device(device: str) -> None:
    """An `InputError` if this `WELLWORN_DEVICE` names a GPU that torch does not see. It starts no GPU."""
    if device.startswith("cuda"):
        from wellworn.policies.devices import named_device

        named_device(device)


def warm_up(device: str) -> None:
    """If a GPU is named, decodes a small day of each problem on it.

    Then no request waits for CUDA to start, and a GPU that torch sees but cannot use is an `InputError` at once.
    """
    if not device.startswith("cuda"):
        return
    rng = np.random.default_rng(0)
    for problem in PROBLEMS:
        day = GeneratedDays(problem, "uniform", _WARM_UP_STOPS).sample(rng)
        noise = rng.random((2, day.size), dtype=np.float32)
        try:
            roll_out_together(shipped_model(problem), [RolloutInput(day, noise)], device)
        except RuntimeError as error:
            raise InputError(f"WELLWORN_DEVICE is {device!r}, but that GPU cannot be used: {error}") from error


def unless_out_of_memory(decode: Callable[[], _Result], on_the_cpu: Callable[[], _Result]) -> _Result:
    """What `decode` returns, or else `on_the_cpu`. The next batch then finds the GPU's memory free again."""
    try:
        return decode()
    except RuntimeError as error:
        if not _ran_out_of_memory(error):
            raise
    # Only here has the error let go of the frames that hold the batch's tensors.
    from wellworn.policies.cuda_graphs import release_memory

    release_memory()
    log.warning("the GPU is out of memory, so this batch is decoded on the CPU")
    return on_the_cpu()


def _ran_out_of_memory(error: BaseException | None) -> bool:
    """torch's allocator and the driver raise different classes, and ending a failed capture can raise on top."""
    return error is not None and ("out of memory" in str(error) or _ran_out_of_memory(error.__context__))
