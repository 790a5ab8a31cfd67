"""Micro-batching for the merge policy's torch decoder, whose time hardly depends on how many plans it makes."""

from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import Future
from threading import Lock
from typing import NamedTuple

from wellworn.policies.model import Model
from wellworn.policies.steps import RolloutInput, Rollouts

_MOST_DECISIONS = 2_000_000  # of one batch: each takes about 2 kB


class _Waiter(NamedTuple):
    asked: RolloutInput
    answer: Future[Rollouts]


_waiting: dict[tuple[Model, str], list[_Waiter]] = {}  # by model and device
_queueing = Lock()  # guards `_waiting`
_decoding = Lock()  # is held by the thread that has the decoder


def batched(model: Model, asked: RolloutInput, device: str) -> Rollouts:
    """Nobody waits for company: whoever gets the decoder also takes all inputs that came while it was busy."""
    waiter = _Waiter(asked, Future())
    with _queueing:
        _waiting.setdefault((model, device), []).append(waiter)
    with _decoding:
        if not waiter.answer.done():
            _answer_all_waiting(model, device)
    return waiter.answer.result()


def roll_out_together(
    model: Model, inputs: Sequence[RolloutInput], device: str, *, half: bool = False
) -> list[Rollouts]:
    from wellworn.policies.merge import torch_decoder

    by_position: dict[int, Rollouts] = {}
    for positions in _batches(inputs):
        batch = [inputs[position] for position in positions]
        found = torch_decoder.roll_out(model, batch, device, half=half)
        by_position.update(zip(positions, found, strict=True))
    return [by_position[position] for position in range(len(inputs))]


def _answer_all_waiting(model: Model, device: str) -> None:
    with _queueing:
        waiters = _waiting.pop((model, device))
    try:
        found = roll_out_together(model, [waiter.asked for waiter in waiters], device)
        for waiter, rollouts in zip(waiters, found, strict=True):
            waiter.answer.set_result(rollouts)
    except BaseException as error:
        for waiter in waiters:
            waiter.answer.set_exception(error)


def _batches(inputs: Sequence[RolloutInput]) -> Iterator[list[int]]:
    """Positions of inputs that are of one kind, and within a factor of two in size, since all pay for the largest."""
    alike: dict[Hashable, list[int]] = {}
    for position, (instance, _) in enumerate(inputs):
        has_matrix = instance.geometry.kind == "matrix"
        kind = instance.problem, has_matrix, instance.size.bit_length()
        alike.setdefault(kind, []).append(position)
    for positions in alike.values():
        largest = max(inputs[position].noise.size for position in positions)
        batch_size = max(1, _MOST_DECISIONS // largest)
        for start in range(0, len(positions), batch_size):
            yield positions[start : start + batch_size]
