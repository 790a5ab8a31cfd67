"""Small requests with their right answers, in tests/cases."""

import json
import math
from pathlib import Path

_FOLDER = Path(__file__).parents[1] / "cases"
CASES = {f"{path.parent.name}/{path.stem}": json.loads(path.read_bytes()) for path in sorted(_FOLDER.glob("*/*.json"))}


def body(case):
    return (case["body"] if "body" in case else json.dumps(case["request"])).encode()


def surprises(answer, expect, request=None):
    """How a plan, or an error's problem details, differs from what its case expects."""
    if expect["status"] != 200:
        text = json.dumps(answer, ensure_ascii=False)
        return [f"no mention of {word!r}" for word in expect["mentions"] if word not in text]
    if "serves_all_of_priority" in expect:
        urgent = {
            stop["id"] for stop in request["stops"] if stop.get("priority", 0) >= expect["serves_all_of_priority"]
        }
        return [f"{stop['id']} is left out" for stop in answer["unassigned"] if stop["id"] in urgent]
    holds = {
        "routes": lambda count: len(answer["routes"]) == count,
        "served": lambda count: sum(len(route["stops"]) for route in answer["routes"]) == count,
        "reasons": lambda reasons: sorted(stop["reason"] for stop in answer["unassigned"]) == reasons,
        "warnings": lambda codes: {warning["code"] for warning in answer["warnings"]} == set(codes),
        "distance": lambda distance: math.isclose(answer["distance"], distance, rel_tol=1e-6),
        "cost": lambda cost: math.isclose(answer["cost"], cost, rel_tol=1e-6),
        "longest": lambda seconds: math.isclose(max(route["duration"] for route in answer["routes"]), seconds),
        "plan": lambda plan: _fields(answer["routes"], plan) == plan,
        "at_most": lambda distance: answer["distance"] <= distance,
    }
    wanted = {"reasons": []} | expect
    return [f"expected {key}: {wanted[key]}" for key in holds if key in wanted and not holds[key](wanted[key])]


def _fields(routes, wanted):
    """By vehicle, the fields of its route that are asked for."""
    return {route["vehicle"]: {name: route.get(name) for name in wanted.get(route["vehicle"], ())} for route in routes}
