"""The torch decoder of every policy that picks the next place."""

from collections.abc import Callable

import torch
from torch import Tensor

from wellworn.experiment.policies.next_node.layout import Singles
from wellworn.experiment.policies.next_node.partial_plans import PartialPlans, State
from wellworn.policies.base import Scores
from wellworn.policies.steps import NO_ACTION, Actions

_LEAST_DRAW = 1e-12  # so that a draw of 0 does not take a missing road


def build_plans(
    env: PartialPlans, scores: Callable[[State], Scores], noise: Singles, starts: Tensor | None = None
) -> tuple[Actions, Singles]:
    """Builds a plan for each row of `noise`, all in step. Returns decisions and doubts, shaped as `noise`.

    `noise` is [plans, draws]: one uniform draw for each decision. A row that starts below zero is decoded greedily.
    `starts` [plans] forces the first decision of each plan, except where it is NO_ACTION.
    """
    state = env.start(len(noise))
    draws = torch.tensor(noise, device=env.device)
    is_greedy = draws[:, :1] < 0
    decisions = torch.full_like(draws, NO_ACTION, dtype=torch.int32)
    doubts = torch.zeros_like(draws)
    earliest_end = 0  # Reading a GPU's result stalls it, so the end is looked for only when it could have come.
    for time in range(draws.shape[1]):
        if time == earliest_end:
            most_waiting = int(state.waiting.sum(1).max())
            if most_waiting == 0:
                break
            earliest_end = time + most_waiting
        is_building = state.waiting.any(1)
        offered, log_probs = scores(state)
        probs = log_probs.exp()
        slots = torch.where(is_greedy, probs.argmax(1, keepdim=True), _drawn(probs, draws[:, time, None]))
        actions = torch.where(is_building, offered.gather(1, slots)[:, 0], NO_ACTION)
        doubt = is_building * (1 - probs.gather(1, slots)[:, 0])
        if time == 0 and starts is not None:
            is_free = starts == NO_ACTION
            actions = torch.where(is_free, actions, starts)
            doubt = doubt * is_free
        decisions[:, time] = actions
        doubts[:, time] = doubt
        state = env.advance(state, actions)
    return decisions.cpu().numpy(), doubts.cpu().numpy()


def _drawn(probs: Tensor, draws: Tensor) -> Tensor:
    """The first possible slot at which the cumulative probability reaches each row's draw: [plans, 1]."""
    cumulative = probs.cumsum(1).masked_fill(probs == 0, 0)
    total = cumulative.amax(1, keepdim=True)
    is_reached = cumulative >= draws.clamp(_LEAST_DRAW, 1) * total
    return is_reached.byte().argmax(1, keepdim=True)
