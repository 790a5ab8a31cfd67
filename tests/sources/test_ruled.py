from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

import wellworn
from wellworn.errors import InputError
from wellworn.problem.day import RuledDay, day_of
from wellworn.problem.request import parse_request
from wellworn.sources.day_kinds import PATTERNS, FurtherRule, random_kind
from wellworn.sources.named import named_source
from wellworn.sources.ruled import FURTHER_SHARE, VariedRuledDays, draw_instance, draw_request, pattern_request

TRAITS = {
    "a window on every stop": lambda day: np.isfinite(day.windows[day.stops]).all(),
    "no windows": lambda day: not day.has_windows,
    "no fleet": lambda day: not day.has_fleet,
    "a mixed fleet": lambda day: len(np.unique(day.loads.capacities)) > 1,
    "a longest duration": lambda day: day.vehicles[0].max_duration < np.inf,
    "one-way streets": lambda day: day.durations is not None and (day.durations != day.durations.T).any(),
    "a matrix": lambda day: day.metric == "matrix",
    "the objective duration": lambda day: day.options.objective == "duration",
}
FURTHER_RULES = {
    "breaks": lambda day: day.vehicles[0].breaks,
    "costs": lambda day: day.options.objective == "cost",
    "pairs": lambda day: day.pickups,
    "trips": lambda day: day.vehicles[0].max_trips > 1,
    "skills": lambda day: day.skills,
    "tied": lambda day: day.is_tied.any(),
    "depots": lambda day: any(vehicle.start for vehicle in day.vehicles),
}


def test_days_are_of_many_kinds():
    rng = np.random.default_rng(0)
    days = [VariedRuledDays(sizes=(20, 40)).sample(rng).instance for _ in range(150)]
    for trait, has_it in TRAITS.items():
        assert 3 < sum(bool(has_it(day)) for day in days) < 120, trait
    assert 15 < sum(any(has_it(day) for has_it in FURTHER_RULES.values()) for day in days) < 45


@pytest.mark.parametrize("rule", get_args(FurtherRule))
def test_each_further_rule_reaches_the_day(rule):
    kind = replace(PATTERNS["mixed_fleet"], further_rules=frozenset([rule]), roads="lengths_and_times")
    day = draw_instance(kind, 40, np.random.default_rng(0))
    assert [name for name, has_it in FURTHER_RULES.items() if has_it(day)] == [rule]
    assert len(day.durations) == len(day.windows)


def test_a_sampled_day_is_the_day_of_its_request():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        rng.random()  # The source draws a size first.
        request = draw_request(random_kind(rng, FURTHER_SHARE), 25, rng)
        sampled = VariedRuledDays(sizes=(25, 25)).sample(np.random.default_rng(seed))
        assert sampled.key == day_of(parse_request(request)).key


@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_stop_of_a_named_pattern_is_served(pattern):
    assert isinstance(named_source("cvrp", pattern, 30).sample(np.random.default_rng(0)), RuledDay)
    assert not wellworn.solve(pattern_request(pattern, 30, np.random.default_rng(0))).unassigned


def test_a_pattern_with_vehicles_is_no_tour():
    with pytest.raises(InputError, match="must be cvrp"):
        named_source("tsp", "slots", 30)
