"""The steering process: before a search, each step picks a level for one of its settings.

A level moves a setting away from its fixed value, and level 0 leaves it there. An action id is a position in `LEVELS`.
The first decision is forced, and names the effort that the search is going to get.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wellworn import _native
from wellworn.policies.graph import Singles
from wellworn.policies.parts import FIRST_EFFORT_ACTION
from wellworn.problem.geometry import Floats
from wellworn.search.search import Search
from wellworn.search.settings import SORTINGS, Stage

FEATURES: tuple[str, ...] = _native.STEERING_FEATURES
LEVELS = np.arange(-4.0, 5.0)
HIGHEST_MEAN = 3.5
SPREAD = 1.2
"""A policy gives a mean level. Its softmax is a bell over the levels, with this standard deviation."""

BIAS_GAIN = 8
"""What all days of a pattern share is learned by the last biases, which this lets move as fast as all weights do."""

KNOWN_EFFORTS = (3, 30, 300)
"""Each has outputs of its own, so that what suits a short search leaves a long one alone."""

SETTINGS = {
    "heat_at_start": 0.5,
    "heat_after_a_third": 0.5,
    "heat_after_two_thirds": 0.5,
    "heat_at_end": 0.6,
    "removed_early": 0.3,
    "removed_late": 0.3,
    "longest_string": 0.35,
    "blink": 0.8,
    "tail_swap_chance": 0.6,
    "new_route_chance": 0.7,
    "route_price_early": 1.5,
    "route_price_midway": 1.5,
    "delay_price_early": 0.012,
    "delay_price_late": 0.008,
    **{f"sort_{sorting}": 0.8 for sorting in SORTINGS},
}
"""In the order of the steps, with what one level adds: to a price, or else to the setting's logarithm."""

_LEAST_STOPS = 20
_ACTIONS_A_DOUBLING = 64


def can_steer(search: Search) -> bool:
    """On a smaller day the search finds the best plan whatever its settings."""
    return search.movable >= _LEAST_STOPS


def effort_action(effort: float) -> int:
    return FIRST_EFFORT_ACTION + round(_ACTIONS_A_DOUBLING * math.log2(1 + effort))


def effort_named_by(action: int) -> float:
    return float(2 ** ((action - FIRST_EFFORT_ACTION) / _ACTIONS_A_DOUBLING) - 1)


def observe(search: Search, effort: float) -> tuple[Singles, Singles]:
    """The day's features, and the share that each of the known efforts has in the mean levels.

    Past the highest the shares fade, and at ten times as much the fixed settings rule.
    """
    knots = np.log([*KNOWN_EFFORTS, 10 * KNOWN_EFFORTS[-1]])
    position = math.log(max(effort, 1))
    shares = [np.interp(position, knots, peak) for peak in np.eye(len(KNOWN_EFFORTS), len(knots))]
    return search.day.observe_for_steering(effort), np.array(shares, dtype=np.float32)


def steered(stages: Sequence[Stage], levels: Floats) -> list[Stage]:
    """The three fixed stages, moved by a level for each setting."""
    shift = {name: size * level for (name, size), level in zip(SETTINGS.items(), levels.tolist(), strict=True)}
    factor = {name: math.exp(value) for name, value in shift.items()}
    heats = [factor[f"heat_{when}"] for when in ("at_start", "after_a_third", "after_two_thirds", "at_end")]
    removed = np.geomspace(factor["removed_early"], factor["removed_late"], len(stages)).tolist()
    delay_prices = np.linspace(shift["delay_price_early"], shift["delay_price_late"], len(stages)).tolist()
    route_prices = [shift["route_price_early"], shift["route_price_midway"], 0.0]
    return [
        replace(
            stage,
            first_heat=stage.first_heat * heats[position],
            last_heat=stage.last_heat * heats[position + 1],
            mean_removed=stage.mean_removed * removed[position],
            longest_string=stage.longest_string * factor["longest_string"],
            blink=stage.blink * factor["blink"],
            tail_swap_chance=stage.tail_swap_chance * factor["tail_swap_chance"],
            new_route_chance=stage.new_route_chance * factor["new_route_chance"],
            route_price=stage.route_price + route_prices[position],
            delay_price=stage.delay_price + delay_prices[position],
            sorting_weights=tuple(
                weight * factor[f"sort_{sorting}"]
                for sorting, weight in zip(SORTINGS, stage.sorting_weights, strict=True)
            ),
        )
        for position, stage in enumerate(stages)
    ]
