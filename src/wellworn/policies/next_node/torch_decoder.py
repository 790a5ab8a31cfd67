"""The torch decoder of every policy that picks the next place."""

from collections.abc import Callable

import torch
from torch import Tensor

from wellworn.policies.base import Scores
from wellworn.policies.next_node.layout import Singles
from wellworn.policies.next_node.partial_plans import PartialPlans, State
from wellworn.policies.steps import NO_ACTION, Actions

_LEAST_DRAW = 1e-12  # so that a draw of 0 does not take a missing road


def build_plans(
    env: PartialPlans, scores: Callable[[State], Scores], noise: Singles, starts: Tensor | None = None
) -> tuple[Actions, Singles]:
    """Builds a plan for each row of `noise`, all in step. Returns decisions and doubts, shaped as `noise`.

    `noise` is [plans, draws]: one uniform draw for each decision. A row that starts below zero is decoded greedily.
    `starts` [plans] forces the first decision of each plan, except where it is NO_ACTION.
    """
    state, draws = env.start(len(noise)), torch.tensor(noise, device=env.device)
    greedy = draws[:, :1] < 0
    decisions, doubts = torch.full_like(draws, NO_ACTION, dtype=torch.int32), torch.zeros_like(draws)
    due = 0  # Reading a GPU's result stalls it, so the end is looked for only when it could have come.
    for time in range(draws.shape[1]):
        if time == due and (due := time + int(state.waiting.sum(1).max())) == time:
            break
        building = state.waiting.any(1)
        offered, log_probs = scores(state)
        probs = log_probs.exp()
        slots = torch.where(greedy, probs.argmax(1, keepdim=True), _invert(probs, draws[:, time, None]))
        actions = torch.where(building, offered.gather(1, slots)[:, 0], NO_ACTION)
        decisions[:, time], doubts[:, time] = actions, building * (1 - probs.gather(1, slots)[:, 0])
        if time == 0 and starts is not None:
            actions = torch.where(starts == NO_ACTION, actions, starts)
            decisions[:, 0], doubts[:, 0] = actions, doubts[:, 0] * (starts == NO_ACTION)
        state = env.advance(state, actions)
    return decisions.cpu().numpy(), doubts.cpu().numpy()


def _invert(probs: Tensor, draws: Tensor) -> Tensor:
    """The first possible slot at which the cumulative probability reaches each row's draw: [plans, 1]."""
    cumulative = probs.cumsum(1).masked_fill(probs == 0, 0)
    reached = cumulative >= draws.clamp(_LEAST_DRAW, 1) * cumulative.amax(1, keepdim=True)
    return reached.byte().argmax(1, keepdim=True)
