"""The device that a `WELLWORN_DEVICE` value names."""

import logging
import re
from functools import cache

import torch

from wellworn.errors import InputError

log = logging.getLogger(__name__)


@cache
def torch_device(name: str) -> torch.device:
    """`auto` is the GPU if torch can compute on it, and else the CPU. A named GPU that fails is an `InputError`."""
    if name == "auto":
        return _best_device()
    device = named_device(name)
    fault = _fault_of(device) if device.type == "cuda" else None
    if fault is not None:
        raise InputError(f"WELLWORN_DEVICE is {name!r}, but that GPU cannot be used: {fault}")
    return device


def named_device(name: str) -> torch.device:
    """An `InputError` if torch does not see it. This starts no GPU."""
    if not re.fullmatch(r"cpu|cuda(:\d{1,2})?", name):
        raise InputError(f"WELLWORN_DEVICE must be auto, cpu, cuda or cuda:N, not {name!r}")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"WELLWORN_DEVICE is {name!r}, but torch sees {torch.cuda.device_count()} GPUs")
    return device


def _best_device() -> torch.device:
    if torch.cuda.is_available():
        gpu = torch.device("cuda")
        fault = _fault_of(gpu)
        if fault is None:
            return gpu
        log.warning("the GPU cannot be used, so the CPU is: %s", fault)
    return torch.device("cpu")


def _fault_of(gpu: torch.device) -> str | None:
    """torch also sees a card that it has no kernels for, or that another process has filled. Only computing tells."""
    try:
        ones = torch.ones(2, 2, device=gpu)
        (ones @ ones).sum().item()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return None
