"""The one table of policies. It names their modules without importing them, so that serving needs no torch."""

from typing import NamedTuple


class Entry(NamedTuple):
    features: int  # the version of the features that this release computes
    network: str  # its class, as module:name
    decoder: str  # its module


def _entry(folder: str, network: str, features: int) -> Entry:
    package = f"wellworn.policies.{folder}"
    return Entry(features, network=f"{package}.{network}", decoder=f"{package}.decoder")


ARCHITECTURES = {
    "merge": _entry("merge", "network:MergePolicy", features=1),
    "next-node": _entry("next_node", "network:NextNodePolicy", features=1),
    "pomo": _entry("backbones", "pomo:PomoPolicy", features=1),
    "omni": _entry("backbones", "omni:OmniPolicy", features=1),
    "invit": _entry("backbones", "invit:InvitPolicy", features=1),
}
"""The policies that plan plain days. A model has one of them."""

SEARCH_PARTS = {
    "start": _entry("start", "network:StartPolicy", features=1),
    "steering": _entry("steering", "network:SteeringPolicy", features=1),
}
"""The policies that serve the search. A model of any architecture may have them, or lack them."""
