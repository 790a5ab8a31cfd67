"""Each architecture's network, and the way from a checkpoint to one."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any
from weakref import WeakKeyDictionary

import torch

from wellworn.policies.base import Policy, Recipe
from wellworn.policies.devices import torch_device
from wellworn.policies.model import Model
from wellworn.policies.parts import Part
from wellworn.policies.registry import ARCHITECTURES, SEARCH_PARTS
from wellworn.policies.start.network import StartPolicy
from wellworn.problem.plain import Problem

PARTS: dict[str, type[StartPolicy]] = {name: resolve_name(entry.network) for name, entry in SEARCH_PARTS.items()}

_loaded: WeakKeyDictionary[Model, dict[str, Policy]] = WeakKeyDictionary()


def policy_class(architecture: str) -> type[Policy]:
    found: type[Policy] = resolve_name(ARCHITECTURES[architecture].network)
    return found


def recipe_of(part: Part, plain: Recipe) -> Recipe:
    """How a part is trained, in a model whose plain part follows `plain`. All share its optimiser."""
    return plain if part == "plain" else PARTS[part].recipe


def untrained_model(architecture: str, problem: Problem, seed: int = 0, **config: Any) -> Model:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return policy_class(architecture)(problem, **config).to_model()


def with_start(model: Model) -> Model:
    """The model with an untrained start, if it has none. It makes the same plans as before."""
    if "start" in model.parts:
        return model
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        start = StartPolicy()
    return model.with_part("start", {name: value.numpy() for name, value in start.state_dict().items()})


def widened(model: Model, hidden: Sequence[int], seed: int) -> Model:
    """A merge model with more hidden units that makes the same decisions: no old unit reads a new one yet."""
    wide = untrained_model(model.architecture, model.problem, seed, **{**model.config, "hidden": hidden})
    for name, old in model.weights.items():
        new = wide.weights.setdefault(name, old.copy())
        old_outputs = old.shape[-1]
        new[..., :old_outputs] = 0
        old_corner = tuple(slice(length) for length in old.shape)
        new[old_corner] = old
    return wide


def load_policy(model: Model, device: str = "cpu") -> Policy:
    policy = policy_class(model.architecture)(model.problem, **model.config)
    policy.parts = torch.nn.ModuleDict({part: PARTS[part]() for part in PARTS if part in model.parts})
    policy.load_state_dict({name: torch.tensor(value) for name, value in model.weights.items()})
    return policy.to(torch_device(device))


def decoding_policy(model: Model, device: str) -> Policy:
    """Loaded once and shared for as long as the model lives, so it must not be trained."""
    policies = _loaded.setdefault(model, {})
    if device not in policies:
        policies[device] = load_policy(model, device)
    return policies[device]
