"""VROOM itself, through pyvroom, as the judge of answers in its format."""

import json
from copy import deepcopy

import vroom

TASK_TYPES = ("job", "pickup", "delivery")


def vroom_input(request, osrm_ports=None):
    """`osrm_ports` has a local OSRM server's port for each profile."""
    servers = {profile: f"127.0.0.1:{port}" for profile, port in (osrm_ports or {}).items()}
    problem = vroom.Input(servers=servers)
    problem._from_json(json.dumps(request), bool(request.get("options", {}).get("g")))
    return problem


def solved_by_vroom(request, level=5, osrm_ports=None):
    return _as_json(vroom_input(request, osrm_ports).solve(level, nb_threads=1), request)


def replayed_by_vroom(request, answer):
    """What VROOM's plan mode makes of the answer's routes, when each step has to begin in the answer's second."""
    request = deepcopy(request)
    routes = {route["vehicle"]: route for route in answer["routes"]}
    for vehicle in request["vehicles"]:
        steps = routes[vehicle["id"]]["steps"] if vehicle["id"] in routes else []
        vehicle["steps"] = [_pinned(step) for step in steps]
    return _as_json(vroom_input(request).check(), request)


def with_steps(request, answer):
    """The request, to be searched from the answer's routes."""
    steps = {route["vehicle"]: [_named(step) for step in route["steps"]] for route in answer["routes"]}
    return request | {"vehicles": [entry | {"steps": steps.get(entry["id"], [])} for entry in request["vehicles"]]}


def _named(step):
    return {name: step[name] for name in ("type", "id") if name in step}


def _pinned(step):
    begins = step["arrival"] + step["waiting_time"]
    return _named(step) | {"service_after": begins, "service_before": begins + 1}


def _as_json(solution, request):
    """The binding writes distances only if it is told to; VROOM's command does whenever it was given some."""
    has_distances = any("distances" in tables for tables in request.get("matrices", {}).values())
    has_distance_costs = any(vehicle.get("costs", {}).get("per_km") for vehicle in request["vehicles"])
    solution._distances = has_distances or has_distance_costs or bool(request.get("options", {}).get("g"))
    return solution.to_dict()
