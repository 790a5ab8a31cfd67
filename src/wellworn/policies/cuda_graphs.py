"""A decision step as a CUDA graph: its hundreds of small kernels are launched in one call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

import torch

Step = Callable[[], None]


class _Recorder:
    """Records all graphs of one GPU on one stream and into one pool of memory, so each reuses what the last one had.

    torch hands a block only to the stream and the pool that first asked for it, and frees none during a capture.
    With a new stream or pool for each graph, the GPU would fill up with blocks that nothing can use.
    """

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._stream = torch.cuda.Stream(device)
        self._latest: torch.cuda.CUDAGraph | None = None
        """Never replayed after its batch. A pool lives only as long as a graph does that was recorded into it."""

    def record(self, step: Step) -> Step:
        graph = torch.cuda.CUDAGraph()
        pool = None if self._latest is None else self._latest.pool()
        self._stream.wait_stream(torch.cuda.current_stream(self._device))
        with torch.cuda.device(self._device), torch.cuda.stream(self._stream):
            step()  # It also lets the libraries set themselves up, which they may not do during a capture.
            self._stream.synchronize()
            graph.capture_begin(pool=pool, capture_error_mode="thread_local")
            try:
                step()  # Recorded, and not run.
            finally:
                graph.capture_end()
        self._latest = graph
        return graph.replay

    def give_up_pool(self) -> None:
        self._latest = None


_recorders: dict[torch.device, _Recorder] = {}
_in_use = Lock()
"""Graphs that share a pool would overwrite each other's memory, so one is in use at a time."""


@contextmanager
def recorded(step: Step, device: torch.device) -> Iterator[Step]:
    """Takes the first step, and gives what takes each later one, until the block ends.

    `step` must keep all its state in tensors that it changes in place, and read none of them on the host.
    """
    if device.type != "cuda":
        step()
        yield step
        return
    with _in_use:
        if device not in _recorders:
            _recorders[device] = _Recorder(device)
        try:
            yield _recorders[device].record(step)
        finally:
            torch.cuda.current_stream(device).synchronize()


def release_memory() -> None:
    """Gives the driver back the graphs' pools, and all else that torch holds and does not use."""
    with _in_use:
        for recorder in _recorders.values():
            recorder.give_up_pool()
        torch.cuda.empty_cache()
