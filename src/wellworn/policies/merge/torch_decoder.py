"""The merge policy's decoder in torch: all plans of many instances advance together, on any device."""

from collections.abc import Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor

from wellworn.policies.cuda_graphs import recorded
from wellworn.policies.merge.features import observe
from wellworn.policies.merge.graph import merge_graph
from wellworn.policies.merge.state import ROUNDING, MergeState, at
from wellworn.policies.model import Model
from wellworn.policies.networks import decoding_policy
from wellworn.policies.steps import NO_ACTION, RolloutInput, Rollouts

_STEPS_A_LOOK = 16  # Reading a GPU's result stalls it, and steps past the end change nothing.


@torch.no_grad()
def roll_out(model: Model, jobs: Sequence[RolloutInput], device: str, *, half: bool = False) -> list[Rollouts]:
    """The instances are of one problem, and all or none have a matrix. With `half`, the network runs in bfloat16."""
    policy, shape = decoding_policy(model, device), model.config["shape"]
    plans, steps = [len(job.noise) for job in jobs], max(job.noise.shape[1] for job in jobs)
    state = MergeState([merge_graph(job.instance, shape) for job in jobs], plans, policy.device)
    noise = np.concatenate([np.pad(job.noise, ((0, 0), (0, steps - job.noise.shape[1]))) for job in jobs])
    draws = torch.tensor(noise, device=policy.device)  # [plans, steps]
    decisions, doubts = torch.full_like(draws, NO_ACTION, dtype=torch.int64), torch.zeros_like(draws)
    going = torch.ones_like(state.merges, dtype=torch.bool)

    def step() -> None:
        focus_a, focus_b, active = state.find_focus()
        seen = observe(state, focus_a, focus_b, shape)
        with torch.autocast(policy.device.type, torch.bfloat16, enabled=half, cache_enabled=False):
            probs = policy(seen.actions, seen.values).exp()  # [plans, candidates]
        last = (seen.actions != NO_ACTION).sum(dim=1, keepdim=True) - 1
        sampled = (probs.cumsum(dim=1) <= at(draws, state.merges)).sum(dim=1, keepdim=True).minimum(last)
        chosen = torch.where(draws[:, :1] < 0, probs.argmax(dim=1, keepdim=True), sampled)
        doubts.scatter_(1, state.merges, torch.where(active, 1 - at(probs, chosen), 0))
        _merge(state, at(seen.a, chosen), at(seen.b, chosen), active, decisions)
        going.copy_(active)

    with recorded(step, policy.device) as again:
        for time in range(1, steps - 1):
            if time % _STEPS_A_LOOK == 0 and not going.any():
                break
            again()
    _merge_leftovers(state, decisions)

    results = decisions.int(), doubts, state.lengths(decisions)
    parts = (np.split(result.cpu().numpy(), np.cumsum(plans)[:-1]) for result in results)
    return [
        Rollouts(instance, decided[:, : noise.shape[1]].copy(), doubted[:, : noise.shape[1]].copy(), lengths)
        for (instance, noise), decided, doubted, lengths in zip(jobs, *parts, strict=True)
    ]


def _merge(state: MergeState, a: Tensor, b: Tensor, active: Tensor, decisions: Tensor) -> None:
    decisions.scatter_(1, state.merges, torch.where(active, state.action(a, b), NO_ACTION))
    state.merge(a, b, active)


def _merge_leftovers(state: MergeState, decisions: Tensor) -> None:
    """Rounds of plain savings, until one merges nothing."""
    merged = True
    while merged:
        merged, cursor = False, torch.zeros_like(state.merges)
        a, b = state.leftover_options()
        rank = torch.arange(a.shape[1], device=a.device)
        for time in count():
            usable = state.fits(a, b) & ((state.saving(a, b) >= -ROUNDING) | state.tour) & (rank >= cursor)
            if time % _STEPS_A_LOOK == 0 and not usable.any():
                break
            merged, cursor = True, torch.where(usable, rank, rank[-1]).amin(dim=1, keepdim=True)
            _merge(state, at(a, cursor), at(b, cursor), at(usable, cursor), decisions)
