import json
import random
import subprocess
import sys
import time

import pytest

import wellworn
from benchmarks.generated import mixed_fleet_day, plain_day, windowed_day
from tests.support.oracle import best_score, score
from tests.support.plans import faults
from tests.support.random_requests import random_request
from wellworn.instance.request import parse_request
from wellworn.policies.model import shipped_model
from wellworn.search import exhaustive
from wellworn.solver import planning
from wellworn.solver.solve import solve


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(planning, "_ITERATIONS", 200)


def solved(request):
    answer = json.loads(json.dumps(wellworn.solve(request).to_dict(), allow_nan=False))
    assert faults(request, answer) == []
    return answer


@pytest.mark.parametrize("seed", range(48))
def test_random_requests_get_valid_plans(seed):
    solved(random_request(seed, size=300 if seed % 16 == 0 else 8 + seed, kinds=20 if seed % 8 == 0 else 3))


@pytest.mark.parametrize("seed", range(120))
def test_a_few_stops_get_the_best_plan(seed):
    request = random_request(seed, size=seed % 6, kinds=2)
    request["options"]["time_limit"] = 300
    found, best = score(request, solved(request)), best_score(request)
    assert found.missed == best.missed
    assert found.total == pytest.approx(best.total, abs=1e-5)


@pytest.mark.parametrize("seed", range(30))
def test_the_search_serves_the_stops_that_brute_force_does(seed, monkeypatch):
    monkeypatch.setattr(exhaustive, "is_affordable", lambda *_: False)
    request = random_request(seed, size=5, kinds=2)
    assert score(request, solved(request)).missed == best_score(request).missed


@pytest.mark.parametrize("size", [60, 400])
def test_many_priorities_are_served_in_order(size):
    request, rng = plain_day(size, 0), random.Random(0)
    del request["capacity"]
    for stop in request["stops"]:
        stop["priority"] = rng.randrange(100)
    answer = solved(request | {"vehicles": [{"count": 4, "capacity": size // 2}]})
    served = [request["stops"][stop - 1] for route in answer["routes"] for stop in route["stops"]]
    best_missed = max(request["stops"][stop["id"] - 1]["priority"] for stop in answer["unassigned"])
    # What is served below that priority only fills gaps, in which the largest demand has no room.
    assert sum(stop["demand"] for stop in served if stop["priority"] < best_missed) < 4 * 9


def test_parcels_on_board_start_on_their_own_vans():
    request = plain_day(400, 0) | {"capacity": None, "vehicles": [{}] * 20, "options": {"time_limit": 1e-9}}
    for k, stop in enumerate(request["stops"]):
        stop["vehicles"] = [1 + k % 20]
    assert solved(request)["unassigned"] == []


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("seed", range(10))
def test_a_valid_plan_never_comes_back_worse(seed, named):
    request = random_request(seed, size=25, kinds=4)
    first = solved(request)
    routes = [{"vehicle": r["vehicle"], "stops": r["stops"]} if named else r["stops"] for r in first["routes"]]
    again = request | {"initial_routes": routes, "options": request["options"] | {"time_limit": 1e-9}}
    second_score, first_score = score(again, solved(again)), score(request, first)
    assert (second_score.missed, second_score.total) <= (first_score.missed, first_score.total + 1e-5)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
@pytest.mark.parametrize("day", [plain_day, windowed_day, mixed_fleet_day])
def test_scaling_and_shifting_keep_the_quality(day, scale, shift):
    request, moved = day(40, 1, per_route=10), day(40, 1, per_route=10)
    for place in moved["depot"], *moved["stops"]:
        place |= {axis: place[axis] * scale + shift for axis in "xy"}
    if "speed" in moved:
        moved["speed"] *= scale
    assert solved(moved)["distance"] / scale == pytest.approx(solved(request)["distance"], rel=0.03)


def test_without_a_time_limit_the_plan_is_repeatable():
    request = windowed_day(300, 2)
    assert solved(request)["routes"] == solved(request)["routes"]


def test_a_plain_request_is_searched_only_with_a_time_limit():
    request = plain_day(60, 3)
    alone, searched = solved(request), solved(request | {"options": {"time_limit": 0.05}})
    assert searched["distance"] <= solved(request | {"options": {"decode": "greedy"}})["distance"]
    assert (alone["solver"], alone["model_version"], searched["solver"]) == ("policy", 1, "policy+search")


def test_the_search_works_without_a_model():
    solution = solve(parse_request(plain_day(20, 4)), None, model_version=7)
    assert (solution.solver, solution.model_version, solution.unassigned) == ("search", None, [])


@pytest.mark.parametrize("day", [plain_day, windowed_day, mixed_fleet_day])
def test_a_limit_that_has_run_out_still_gets_a_valid_plan(day):
    request = day(500, 5) | {"options": {"time_limit": 1}}
    solution = solve(parse_request(request), shipped_model("cvrp"), model_version=1, started=time.monotonic() - 2)
    assert faults(request, solution.to_dict()) == []
    assert len(solution.unassigned) < 25


def test_a_model_for_the_other_problem_is_refused():
    with pytest.raises(wellworn.InputError, match="model_version"):
        solve(parse_request(plain_day(3, 0)), shipped_model("tsp"), model_version=2)


def test_importing_the_package_loads_no_heavy_library():
    script = "import sys, wellworn; print(*{'numpy', 'fastapi', 'celery', 'pyvrp', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
    assert all(getattr(wellworn, name) for name in wellworn.__all__)
