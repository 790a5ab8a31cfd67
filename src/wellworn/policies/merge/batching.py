"""Micro-batching for the merge policy's torch decoder, whose time hardly depends on how many plans it makes."""

from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import Future
from threading import Lock

from wellworn.policies.model import Model
from wellworn.policies.steps import RolloutInput, Rollouts

_MOST_DECISIONS = 2_000_000  # of one batch: each takes about 2 kB

_waiting: dict[tuple[Model, str], list[tuple[RolloutInput, Future[Rollouts]]]] = {}
_queueing, _decoding = Lock(), Lock()


def batched(model: Model, job: RolloutInput, device: str) -> Rollouts:
    """Nobody waits for company: whoever gets the decoder also takes all jobs that came while it was busy."""
    result: Future[Rollouts] = Future()
    with _queueing:
        _waiting.setdefault((model, device), []).append((job, result))
    with _decoding:
        if not result.done():
            with _queueing:
                jobs, results = zip(*_waiting.pop((model, device)), strict=True)
            try:
                for each, rollouts in zip(results, roll_out_together(model, jobs, device), strict=True):
                    each.set_result(rollouts)
            except BaseException as error:
                for each in results:
                    each.set_exception(error)
    return result.result()


def roll_out_together(model: Model, jobs: Sequence[RolloutInput], device: str, *, half: bool = False) -> list[Rollouts]:
    from wellworn.policies.merge import torch_decoder

    found: dict[int, Rollouts] = {}
    for batch in _batches(jobs):
        found |= zip(batch, torch_decoder.roll_out(model, [jobs[at] for at in batch], device, half=half), strict=True)
    return [found[at] for at in range(len(jobs))]


def _batches(jobs: Sequence[RolloutInput]) -> Iterator[list[int]]:
    """Positions of jobs that are of one kind, and within a factor of two in size, since all pay for the largest."""
    alike: dict[Hashable, list[int]] = {}
    for at, (instance, _) in enumerate(jobs):
        kind = instance.problem, instance.geometry.kind == "matrix", instance.size.bit_length()
        alike.setdefault(kind, []).append(at)
    for positions in alike.values():
        count = max(1, _MOST_DECISIONS // max(jobs[at].noise.size for at in positions))
        yield from (positions[start : start + count] for start in range(0, len(positions), count))
