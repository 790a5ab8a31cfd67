"""The one table of policies. It names their modules without importing them, so that serving needs no torch.

So too the product loads nothing from `experiment/`, unless a model is of an architecture from there.
"""

from typing import NamedTuple

from wellworn.habits.steps import FEATURES_VERSION

_TRAINER = "wellworn.learning.trainer:Trainer"
_BACKBONES = "experiment.policies.backbones"


class Entry(NamedTuple):
    features: int  # the version of the features that this release computes
    network: str  # its class, as module:name
    decoder: str  # its module
    trainer: str  # the class that trains a base model


def _entry(folder: str, network: str, features: int, trainer: str = _TRAINER) -> Entry:
    package = f"wellworn.{folder}"
    return Entry(features, network=f"{package}.{network}", decoder=f"{package}.decoder", trainer=trainer)


ARCHITECTURES = {
    "merge": _entry("policies.merge", "network:MergePolicy", features=1),
    "next-node": _entry("experiment.policies.next_node", "network:NextNodePolicy", features=1),
    "pomo": _entry(_BACKBONES, "pomo:PomoPolicy", features=1),
    "omni": _entry(_BACKBONES, "omni:OmniPolicy", features=1, trainer="wellworn.experiment.meta:MetaTrainer"),
    "invit": _entry(_BACKBONES, "invit:InvitPolicy", features=1),
}
"""The policies that plan plain days. A model has one of them."""

SEARCH_PARTS = {
    "start": _entry("policies.start", "network:StartPolicy", features=1),
    "habit": _entry("policies.habit", "network:HabitPolicy", features=FEATURES_VERSION),
}
"""The policies that serve the search. A model of any architecture may have them, or lack them."""
