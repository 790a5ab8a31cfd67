"""The whole loop through HTTP, with real training in the service's own child process."""

import re
from dataclasses import replace

import numpy as np

from tests.support.service import problem, running_service, solve_request, steady_traffic
from tests.support.stores import quick_settings, seed_small, small_base
from wellworn.learning.evaluation.sets import gaps, shipped_gaps
from wellworn.sources.ruled import pattern_request

SETTINGS = {"gate_instances": 16, "gate_tolerance": 0.05}


def damaged_base(kind):
    """The prior favours long edges, and the last layer's inputs are so large that one step of training helps.

    The TSP model is whole, so a moment of training cannot improve it.
    """
    base = small_base(kind)
    if kind == "tsp":
        return base
    weights = {name: np.zeros_like(values) for name, values in base.model.weights.items()}
    weights[sorted(name for name in weights if name.startswith("biases"))[-2]] += 200
    model = replace(base.model, weights=weights, config=base.model.config | {"shape": -1.5})
    recorded = {name: float(gaps(model, each).mean()) for name, each in base.sets.items()}
    return replace(base, model=model, gaps=recorded)


def served(service, **request):
    return service.http.post("/solve", json=solve_request(30, **request)).raise_for_status().json()


def history(service, kind):
    return next(each for each in service.http.get("/forgetting").json()["problems"] if each["problem"] == kind)


def test_upload_train_promote_reject_restart_and_roll_back(tmp_path):
    seed_small(quick_settings(tmp_path), damaged_base).close()
    with running_service(tmp_path, **SETTINGS) as service:
        before = served(service)
        days = [service.http.post("/instances", json=solve_request(30, seed=day)).json()["id"] for day in range(1, 31)]
        with steady_traffic(service) as versions:
            asked = {"name": "north", "instances": days, "budget": {"seconds": 2}}
            good = service.finished(service.http.post("/tasks", json=asked).json()["id"])
            assert (good["state"], good["progress"], good["model_version"]) == ("promoted", 1, 3), good["reason"]
            after = served(service)
        assert (versions[0], after["model_version"]) == (1, 3)
        assert [row["task"] for row in good["gate"]] == ["north", "base-uniform", "base-ring"]
        assert good["gate"][0]["gap_after"] < good["gate"][0]["gap_before"]
        assert service.metric("wellworn_task_gap_ratio", task="north") == good["gate"][0]["gap_after"]

        generator = {"problem": "tsp", "distribution": "grid", "size": 10}
        asked = {"name": "south", "generator": generator, "budget": {"seconds": 0.2}}
        bad = service.finished(service.http.post("/tasks", json=asked).json()["id"])
        assert (bad["state"], bad["model_version"]) == ("rejected", 4)
        assert "better on south" in bad["reason"]
        assert served(service, capacity=None)["model_version"] == 2

    with running_service(tmp_path, **SETTINGS) as service:
        assert service.http.get("/tasks").json() == {"tasks": [good, bad]}
        models = service.http.get("/models").json()["models"]
        assert [(each["version"], each["parent"], each["task"], each["live"]) for each in models] == [
            (1, None, None, False),
            (2, None, None, True),
            (3, 1, "north", True),
            (4, 2, "south", False),
        ]
        assert served(service)["routes"] == after["routes"]
        learned = history(service, "cvrp")
        assert (learned["versions"], learned["tasks"][-1]) == ([1, 3], "north")
        assert learned["gaps"][1][-1] == good["gate"][0]["gap_after"]
        assert {"AP", "AF", "AMF", "APl", "AG"} <= learned["metrics"].keys()
        assert service.metric("wellworn_gate_verdicts_total", verdict="rejected") == 1

        assert service.http.post("/models/1/promote", json={"expected_live": 3}).json()["live"]
        assert served(service)["routes"] == before["routes"]
        assert history(service, "cvrp")["versions"] == [1]
        assert served(service, model_version=3)["routes"] == after["routes"]

        assert service.http.post("/models/4/promote").json()["live"]
        assert served(service, capacity=None)["model_version"] == 4
        assert service.http.delete(f"/tasks/{bad['id']}").status_code == 204
        assert "south" not in history(service, "tsp")["tasks"]
        problem(service.http.get(f"/tasks/{bad['id']}"), 404)


def test_an_update_improves_the_shipped_model_on_days_with_windows_under_the_default_gate(tmp_path):
    """The days are asked for with no search, which would leave too little to gain in so short a training."""
    rng = np.random.default_rng(0)
    days = [pattern_request("tight_windows", 70, rng) | {"options": {"effort": 0}} for _ in range(160)]
    learned, unseen = days[:80], days[80:]

    with running_service(tmp_path) as service:

        def total_distance():
            plans = [service.http.post("/solve", json=day).raise_for_status().json() for day in unseen]
            assert not any(plan["unassigned"] for plan in plans)
            return sum(plan["distance"] for plan in plans)

        before = total_distance()
        asked = {"name": "appointments", "instances": learned, "budget": {"seconds": 25}}
        task = service.finished(service.http.post("/tasks", json=asked).raise_for_status().json()["id"])
        assert task["state"] == "promoted", task["reason"]
        judged_days = int(re.search(r"shorter on (\d+) held-out days with time windows", task["reason"])[1])
        assert 12 <= judged_days <= 32  # As many as there was time to make references for.
        assert [row["task"] for row in task["gate"]] == ["appointments", *shipped_gaps("cvrp")]
        assert total_distance() < 0.995 * before
