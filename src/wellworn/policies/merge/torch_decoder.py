"""The merge policy's decoder in torch: all plans of many instances advance together, on any device."""

from collections.abc import Sequence
from itertools import count

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wellworn.policies.cuda_graphs import recorded
from wellworn.policies.merge.features import observe
from wellworn.policies.merge.graph import merge_graph
from wellworn.policies.merge.leftovers import is_wanted, leftover_options
from wellworn.policies.merge.passing import find_focus
from wellworn.policies.merge.state import MergeState
from wellworn.policies.merge.tables import at
from wellworn.policies.model import Model
from wellworn.policies.networks import decoding_policy
from wellworn.policies.steps import NO_ACTION, RolloutInput, Rollouts

_STEPS_A_LOOK = 16  # Reading a GPU's result stalls it, and steps past the end change nothing.


@torch.no_grad()
def roll_out(model: Model, inputs: Sequence[RolloutInput], device: str, *, half: bool = False) -> list[Rollouts]:
    """The instances are of one problem, and all or none have a matrix. With `half`, the network runs in bfloat16."""
    policy = decoding_policy(model, device)
    shape = model.config["shape"]
    graphs = [merge_graph(each.instance, shape) for each in inputs]
    state = MergeState(graphs, [len(each.noise) for each in inputs], policy.device)
    draws = torch.tensor(_stacked_noise(inputs), device=policy.device)  # [plans, steps]
    is_greedy = draws[:, :1] < 0
    decisions = torch.full_like(draws, NO_ACTION, dtype=torch.int64)
    doubts = torch.zeros_like(draws)
    is_going = torch.ones_like(is_greedy)

    def step() -> None:
        focus = find_focus(state, shape)
        active = focus.exists
        seen = observe(state, focus, shape)
        with torch.autocast(policy.device.type, torch.bfloat16, enabled=half, cache_enabled=False):
            probs = policy(seen.actions, seen.values).exp()  # [plans, candidates]
        drawn = _drawn(probs, seen.candidates.exists, at(draws, state.merges))
        chosen = torch.where(is_greedy, probs.argmax(dim=1, keepdim=True), drawn)
        doubt = torch.where(active, 1 - at(probs, chosen), 0)
        doubts.scatter_(1, state.merges, doubt)
        _merge(state, at(seen.candidates.a, chosen), at(seen.candidates.b, chosen), active, decisions)
        is_going.copy_(active)

    most_merges = draws.shape[1] - 1
    with recorded(step, policy.device) as step_again:
        for time in range(1, most_merges):
            if time % _STEPS_A_LOOK == 0 and not is_going.any():
                break
            step_again()
    has_merged = True
    while has_merged:
        has_merged = _merge_leftovers(state, decisions)
    return _by_instance(inputs, decisions, doubts, state.lengths(decisions))


def _stacked_noise(inputs: Sequence[RolloutInput]) -> NDArray[np.float32]:
    """[plans of all instances, steps of the longest]."""
    steps = max(each.noise.shape[1] for each in inputs)
    padded = [np.pad(each.noise, ((0, 0), (0, steps - each.noise.shape[1]))) for each in inputs]
    return np.concatenate(padded)


def _drawn(probs: Tensor, exists: Tensor, draws: Tensor) -> Tensor:
    """[plans, 1]: the first candidate at which the cumulative probability passes the draw, or else the last."""
    passed_over = (probs.cumsum(dim=1) <= draws).sum(dim=1, keepdim=True)
    last = exists.sum(dim=1, keepdim=True) - 1
    return passed_over.minimum(last)


def _merge(state: MergeState, a: Tensor, b: Tensor, active: Tensor, decisions: Tensor) -> None:
    decisions.scatter_(1, state.merges, torch.where(active, state.action(a, b), NO_ACTION))
    state.merge(a, b, active)


def _merge_leftovers(state: MergeState, decisions: Tensor) -> bool:
    """One round of plain savings. Returns whether it merged anything."""
    a, b = leftover_options(state)
    rank = torch.arange(a.shape[1], device=a.device)
    reached = torch.zeros_like(state.merges)  # options before it have been merged or passed over
    for time in count():
        usable = is_wanted(state, a, b) & (rank >= reached)
        if time % _STEPS_A_LOOK == 0 and not usable.any():
            break
        reached = torch.where(usable, rank, rank[-1]).amin(dim=1, keepdim=True)
        _merge(state, at(a, reached), at(b, reached), at(usable, reached), decisions)
    return time > 0


def _by_instance(inputs: Sequence[RolloutInput], decisions: Tensor, doubts: Tensor, lengths: Tensor) -> list[Rollouts]:
    all_decisions = decisions.int().cpu().numpy()
    all_doubts = doubts.cpu().numpy()
    all_lengths = lengths.cpu().numpy()
    found = []
    first = 0
    for instance, noise in inputs:
        plans, steps = noise.shape
        rows = slice(first, first + plans)
        own_decisions = all_decisions[rows, :steps].copy()
        own_doubts = all_doubts[rows, :steps].copy()
        found.append(Rollouts(instance, own_decisions, own_doubts, all_lengths[rows]))
        first += plans
    return found
