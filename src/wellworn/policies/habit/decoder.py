"""The habit policy on numpy, so that serving needs no torch. The network runs the same layers on tensors."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

import numpy as np
from scipy.special import log_softmax, softmax

from wellworn.archive import Arrays, pack, unpack
from wellworn.errors import CorruptError
from wellworn.habits.legs import Offer
from wellworn.habits.steps import (
    FEATURES_VERSION,
    NEXT,
    VEHICLE,
    VEHICLE_FEATURES,
    VEHICLE_WIDTH,
    Features,
    HabitSteps,
)
from wellworn.policies.model import Model

LAYERS = 3
_KIND = "habit policy"
_ABSENT = -1e9
_Array = TypeVar("_Array", bound=Any)


def habit_weights(model: Model | None) -> Arrays:
    """A model that has learned no site has no habit policy of its own, and plans with the shipped one."""
    return (model and model.parts.get("habit")) or shipped_weights()


@cache
def shipped_weights() -> Arrays:
    header, weights = unpack(_KIND, (files("wellworn") / "pretrained" / "habit" / "model.safetensors").read_bytes())
    if header["features"] != FEATURES_VERSION:
        raise CorruptError(f"the shipped {_KIND} has features of version {header['features']}")
    return weights


def packed(weights: Arrays) -> bytes:
    """The weights as the wheel has them."""
    return pack(_KIND, {"features": FEATURES_VERSION}, weights)


def logits(weights: Mapping[str, _Array], network: str, features: _Array) -> _Array:
    """[steps, width, outputs] of the network for `legs` or for `vehicles`."""
    values = features.reshape(-1, features.shape[-1])
    for layer in range(LAYERS - 1):
        values = (values @ weights[f"{network}.weights{layer}"] + weights[f"{network}.biases{layer}"]).clip(min=0)
    outputs = values @ weights[f"{network}.weights{LAYERS - 1}"]
    return outputs.reshape(*features.shape[:2], outputs.shape[-1])  # type: ignore[no-any-return]


def probabilities(weights: Arrays, network: str, offer: Offer) -> Features:
    """[outputs, stops, width]"""
    by_output = np.moveaxis(logits(weights, network, offer.features), -1, 0)
    return np.asarray(softmax(np.where(offer.offered, by_output, _ABSENT), axis=-1))


def log_probs(weights: Arrays, steps: HabitSteps) -> Features:
    """[steps, WIDTH], as the network's `score` has them."""
    scores = np.zeros(steps.offered.shape, dtype=np.float32)
    is_vehicle = steps.questions == VEHICLE
    both_ways = logits(weights, "legs", steps.features[~is_vehicle].astype(np.float32))
    is_next = steps.questions[~is_vehicle, None] == NEXT
    scores[~is_vehicle] = np.where(is_next, both_ways[..., 0], both_ways[..., 1])
    of_vehicles = steps.features[is_vehicle, :VEHICLE_WIDTH, :VEHICLE_FEATURES].astype(np.float32)
    scores[is_vehicle, :VEHICLE_WIDTH] = logits(weights, "vehicles", of_vehicles)[..., 0]
    return np.asarray(log_softmax(np.where(steps.offered, scores, _ABSENT), axis=1))
