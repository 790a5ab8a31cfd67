"""Tiny days in traffic, and tiny days under way, against a search of all their plans."""

import pytest

from tests.support.brute_force import best_score, day_in_traffic, day_under_way, excess_lateness, is_as_good


@pytest.mark.parametrize("seed", range(15))
def test_a_day_in_traffic_gets_its_best_plan(seed):
    request = day_in_traffic(seed)
    assert is_as_good(request, best_score(request))


@pytest.mark.parametrize("seed", range(15))
def test_a_day_under_way_gets_its_best_plan_or_the_least_lateness(seed):
    request = day_under_way(seed)
    best = best_score(request)
    assert best is None or is_as_good(request, best)
    assert all(excess < 1e-3 for excess in excess_lateness(day_under_way(seed, most_delay=300)))
