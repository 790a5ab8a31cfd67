"""How a search goes about its work, and how much work it does."""

import math
from dataclasses import dataclass

import numpy as np

from wellworn.problem.instance import Instance
from wellworn.search.rules import Rules

DEFAULT_EFFORT = 30
"""Iterations for each stop of a day with rules."""

GREEDY_EFFORT = 3
"""The same with the greedy decode."""

STAGES = 3

_ITERATIONS_A_SECOND = 150_000  # Of one core, roughly, on a plain day.
_SMALL_DAY_ITERATIONS = 3000  # A small day's optimum is within reach, and takes more than so many a stop.
_PATIENCE_A_STOP = 30
_LEAST_PATIENCE = 5000
_PATIENT_SHARE = 0.03  # Of a long search.
_PATIENCES = 50  # The most that is spent past the default effort.
_EFFORT_UNDER_WAY = 10
_PATIENCE_UNDER_WAY = 250


@dataclass(frozen=True)
class Stage:
    """The settings of an equal share of the budget. `native/search/settings.hpp` says what each means."""

    first_heat: float
    last_heat: float
    mean_removed: float = 10
    longest_string: float = 10
    blink: float = 0.01
    neighbours: int = 10
    route_price: float = 0
    tail_swap_chance: float = 0
    new_route_chance: float = 0
    sorting_weights: tuple[float, ...] = (4, 4, 2, 1, 0, 0, 0)


@dataclass(frozen=True)
class SearchBudget:
    """`native/search/settings.hpp` says what each field means."""

    seconds: float
    iterations: float
    patience: float
    extra_iterations: float
    core_seconds: float = math.inf
    most_seconds: float = math.inf
    serving_iterations: float = math.inf

    @classmethod
    def of(cls, stops: int, *, effort: float | None, seconds: float | None, is_greedy: bool = False) -> "SearchBudget":
        """For so many stops that may move. From the default effort up, it is stretched while orders are left out."""
        patience: float = max(min(_LEAST_PATIENCE, 200 * stops**2), _PATIENCE_A_STOP * stops)
        extra_iterations = _PATIENCES * patience
        if effort is None and seconds is None:
            iterations: float = max(DEFAULT_EFFORT * stops, min(_SMALL_DAY_ITERATIONS, 80 * stops**2))
            return cls(
                math.inf, iterations * (GREEDY_EFFORT / DEFAULT_EFFORT if is_greedy else 1), patience, extra_iterations
            )
        iterations = math.inf if effort is None else effort * stops
        seconds = math.inf if seconds is None else seconds
        patience = max(patience, _PATIENT_SHARE * min(iterations, seconds * _ITERATIONS_A_SECOND))
        return cls(seconds, iterations, patience, extra_iterations if iterations >= DEFAULT_EFFORT * stops else 0)

    @classmethod
    def under_way(cls, stops: int, on_board: int) -> "SearchBudget":
        """The default for a day whose plan is good already, and whose stops `on_board` have few places to go."""
        iterations = max(_EFFORT_UNDER_WAY * (stops - 0.7 * on_board), min(_SMALL_DAY_ITERATIONS / 2, 80 * stops**2))
        return cls(math.inf, iterations, _PATIENCE_UNDER_WAY, _PATIENCES * _PATIENCE_UNDER_WAY)

    def effort(self, stops: int, speed: float = _ITERATIONS_A_SECOND) -> float:
        """About how many iterations each stop will get, at so many a second."""
        if self.iterations < math.inf and self.seconds * speed > self.iterations / 4:
            return self.iterations / stops
        return max(0, self.seconds) * speed / stops


def usual_speed(instance: Instance, rules: Rules) -> float:
    """About how many iterations one core makes in a second. Some rules need a pass along the route."""
    vehicles = instance.vehicles
    if (rules.needs_timetable and not rules.fits_a_clock) or rules.has_changing_loads:
        return _ITERATIONS_A_SECOND / (15 if rules.has_pairs else 6)
    limits_duration = any(vehicle.max_duration < math.inf for vehicle in vehicles)
    pays_for_time = instance.options.objective in ("duration", "longest") or any(
        vehicle.time_cost for vehicle in vehicles
    )
    weighs_vehicles = len(vehicles) > 1 or limits_duration or pays_for_time
    speed = _ITERATIONS_A_SECOND / (1.7 if rules.fits_a_clock else 1.4 if rules.has_windows else 1)
    return speed / 2 if weighs_vehicles else speed


def effort_within(time_limit: float, instance: Instance) -> float:
    """About the effort that one core reaches in this time."""
    return time_limit * usual_speed(instance, Rules.of(instance)) / max(1, instance.size)


def fixed_stages(effort: float, *, has_windows: bool, has_mixed_fleet: bool, warmth: float = 1) -> list[Stage]:
    """The best fixed settings that were found on generated days.

    With more effort the search starts hotter, since it has the time to rebuild more of its first plan. `warmth`
    scales that first heat.
    """

    def by_effort(*at_0_10_100_and_1000: float) -> float:
        return float(np.interp(math.log10(1 + effort), [0, 1, 2, 3], at_0_10_100_and_1000))

    first_heat = warmth * (by_effort(0.05, 0.7, 2, 2.5) if has_windows else by_effort(0.05, 0.4, 1.5, 2.5))
    last_heat = min(first_heat, by_effort(0.005, 0.02, 0.04, 0.05))
    heats = np.geomspace(first_heat, last_heat, STAGES + 1).tolist()
    # A short search of a new plan gains from early spare routes, and from putting the farthest stops back first.
    haste = float(np.interp(math.log10(1 + effort), [1.5, 2.5], [1, 0])) if warmth == 1 else 0
    route_prices = -1.6 * haste, -0.7 * haste, 0
    farthest = 4.5**haste
    sorting_weights = (4, 2, 3 * farthest, 1, 2, 0.5, 0.5) if has_windows else (4, 4, 2 * farthest, 1, 0, 0, 0)
    return [
        Stage(
            first_heat=heats[stage],
            last_heat=heats[stage + 1],
            longest_string=by_effort(6, 7, 8, 10),
            neighbours=16 if has_windows else 10,
            route_price=route_prices[stage],
            tail_swap_chance=0.05,
            new_route_chance=0.03 if has_mixed_fleet else 0.005,
            sorting_weights=sorting_weights,
        )
        for stage in range(STAGES)
    ]
