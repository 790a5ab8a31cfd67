"""A policy's weights as plain arrays, so that serving needs no torch."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, cast

from wellworn.archive import Arrays, pack, unpack
from wellworn.errors import CorruptError
from wellworn.policies.parts import Part
from wellworn.policies.registry import ARCHITECTURES, SEARCH_PARTS
from wellworn.problem.plain import Problem

PARTS_PREFIX = "parts."
SERVED_ARCHITECTURE = "merge"
_STEERING = "steering"  # Stored models may have this part, which chose the search's settings. It is passed over.


@dataclass(frozen=True, eq=False)
class Model:
    """A checkpoint: `config` holds the arguments of the architecture's `Policy`, `weights` its state."""

    architecture: str
    problem: Problem
    config: dict[str, Any]
    weights: Arrays = field(repr=False)

    @cached_property
    def parts(self) -> dict[str, Arrays]:
        """The weights of each part that serves the search, under their names within the part."""
        found: dict[str, Arrays] = {}
        for name, value in self.weights.items():
            if name.startswith(PARTS_PREFIX):
                part, own_name = name.removeprefix(PARTS_PREFIX).split(".", 1)
                found.setdefault(part, {})[own_name] = value
        return found

    def with_part(self, part: str, weights: Arrays | None) -> "Model":
        """The model with these weights for the part, or with None, without it."""
        others = {name: value for name, value in self.weights.items() if part_of_weight(name) != part}
        own = {f"{PARTS_PREFIX}{part}.{name}": value for name, value in (weights or {}).items()}
        return replace(self, weights=others | own)

    def to_bytes(self) -> bytes:
        header = {
            "architecture": self.architecture,
            "features": ARCHITECTURES[self.architecture].features,
            "problem": self.problem,
            "config": self.config,
        }
        if self.parts:
            header["parts"] = {part: SEARCH_PARTS[part].features for part in sorted(self.parts)}
        return pack("model", header, self.weights)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        header, weights = unpack("model", data)
        header.get("parts", {}).pop(_STEERING, None)
        weights = {name: value for name, value in weights.items() if part_of_weight(name) != _STEERING}
        known = {policy: entry.features for policy, entry in (ARCHITECTURES | SEARCH_PARTS).items()}
        needed = {header["architecture"]: header["features"], **header.get("parts", {})}
        for policy, features in needed.items():
            if known.get(policy) != features:
                raise CorruptError(f"this release has no {policy!r} policy with features of version {features}")
        return cls(header["architecture"], header["problem"], header["config"], weights)


def part_of_weight(name: str) -> Part:
    return cast(Part, name.split(".")[1]) if name.startswith(PARTS_PREFIX) else "plain"


def shipped_file(problem: Problem, part: str, architecture: str = SERVED_ARCHITECTURE) -> bytes:
    """One part of a base model in the wheel: `model`, `buffer` or `evaluation`."""
    return (files("wellworn") / "pretrained" / f"{architecture}-{problem}" / f"{part}.safetensors").read_bytes()


@cache
def shipped_model(problem: Problem, architecture: str = SERVED_ARCHITECTURE) -> Model:
    return Model.from_bytes(shipped_file(problem, "model", architecture))
