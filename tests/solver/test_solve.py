"""Who makes a plan. The search itself is tested in tests/search."""

import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

import wellworn
from benchmarks.generated import plain_day
from tests.support.built_days import day_around_a_plan
from tests.support.solving import solved
from wellworn.policies.model import shipped_model
from wellworn.problem.request import parse_request
from wellworn.solver.solve import solve


def test_a_plain_request_is_searched_only_with_a_budget():
    request = plain_day(60, 3)
    alone, searched = solved(request), solved(request, effort=20)
    assert (alone["solver"], alone["model_version"], alone["search"]) == ("policy", 1, None)
    assert (searched["solver"], searched["model_version"]) == ("policy+search", 1)
    assert searched["distance"] <= alone["distance"] == pytest.approx(searched["search"]["start_distance"])
    assert solved(request, time_limit=0.05)["distance"] <= solved(request, decode="greedy")["distance"]


def test_the_search_works_without_a_model():
    solution = solve(parse_request(plain_day(20, 4)), None, model_version=7)
    assert (solution.solver, solution.model_version, solution.unassigned) == ("search", None, [])


def test_a_model_for_the_other_problem_is_refused():
    with pytest.raises(wellworn.InputError, match="model_version"):
        solve(parse_request(plain_day(3, 0)), shipped_model("tsp"), model_version=2)


def test_importing_the_package_loads_no_heavy_library():
    script = "import sys, wellworn; print(*{'numpy', 'fastapi', 'celery', 'pyvrp', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
    assert all(getattr(wellworn, name) for name in wellworn.__all__)


def test_rounding_leaves_no_wait():
    """Each van of this day sets out so that it is just in time for a window."""
    request = json.loads((Path(__file__).parents[2] / "examples" / "day.json").read_text())
    plan = wellworn.solve(request)
    checked = wellworn.check(request, plan.routes)
    waits = [wait for route in [*plan.routes, *checked.routes] for wait in route.waits]
    assert min(wait for wait in waits if wait) > 1


@pytest.mark.parametrize("options", [{"effort": 1e6}, {"effort": 1e6, "time_limit": 200}])
def test_no_search_goes_past_the_most_seconds(options):
    instance = parse_request(plain_day(60, 3) | {"options": options})
    solution = solve(instance, shipped_model("cvrp"), model_version=1, most_seconds=0.05)
    assert [warning.code for warning in solution.warnings] == ["search_cut_short"]
    assert solution.unassigned == []


@pytest.mark.parametrize("options", [{}, {"effort": 40}])
def test_the_most_seconds_do_not_change_a_search_that_fits(options):
    instance = parse_request(day_around_a_plan(1, 60, 0.1) | {"options": options})
    bounded, free = (solve(instance, None, model_version=None, most_seconds=most) for most in (60, math.inf))
    assert (bounded.routes, bounded.warnings) == (free.routes, free.warnings)
