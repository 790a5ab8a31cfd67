"""VROOM itself, through pyvroom, as the judge of answers in its format."""

import json
import math
import time
from datetime import timedelta
from functools import cache, partial
from itertools import pairwise

import vroom

from wellworn.formats.vroom.problem import read_problem
from wellworn.formats.vroom.translation import translate
from wellworn.policies.model import shipped_model
from wellworn.search.search import Search
from wellworn.solver.solve import solve
from wellworn.solver.vroom import plan_vroom, vroom_answer
from wellworn.solver.vroom_roads import VroomRoads
from wellworn.solver.vroom_trips import given_trips

TASK_TYPES = ("job", "pickup", "delivery")
_EXACT_TOTALS = ("setup", "service", "priority", "distance", "delivery", "pickup", "amount")


def solved_by_wellworn(request, osrm_urls=None):
    """As `POST /vroom` answers it: `time_limit` includes reading the request."""
    started = time.monotonic()
    roads = VroomRoads(osrm_urls or {})
    with_shipped_model = partial(solve, model=_model(), model_version=1, started=started)
    return vroom_answer(plan_vroom(read_problem(request), with_shipped_model, roads), roads)


def steps_as_trips(request):
    translation = translate(read_problem(request))
    return given_trips(translation, Search(translation.instance))


@cache
def _model():
    return shipped_model("cvrp")


def standing(answer, rounding=0):
    """VROOM's order of plans, the lowest being the best. `rounding` is taken off the cost."""
    summary = answer["summary"]
    return -summary["priority"], summary["unassigned"], summary["cost"] - rounding


def vroom_input(request, osrm_ports=None):
    """`osrm_ports` has a local OSRM server's port for each profile."""
    servers = {profile: f"127.0.0.1:{port}" for profile, port in (osrm_ports or {}).items()}
    problem = vroom.Input(servers=servers)
    problem._from_json(json.dumps(request), bool(request.get("options", {}).get("g")))
    return problem


def solved_by_vroom(request, level=5, osrm_ports=None):
    return as_json(vroom_input(request, osrm_ports).solve(level, nb_threads=1), request)


def as_json(solution, request):
    """The binding writes distances only if it is told to; VROOM's command does whenever it has some."""
    has_distances = any("distances" in tables for tables in request.get("matrices", {}).values())
    has_distance_costs = any(vehicle.get("costs", {}).get("per_km") for vehicle in request["vehicles"])
    solution._distances = has_distances or has_distance_costs or bool(request.get("options", {}).get("g"))
    return solution.to_dict()


def with_steps(request, answer, pinned=False):
    """The request with the answer's routes as `steps`. If `pinned`, plan mode has to keep the times of its tasks.

    Breaks are never pinned, since plan mode then refuses VROOM's own answers.
    """

    def step_of(step):
        named = {name: step[name] for name in ("type", "id") if name in step}
        begins = step["arrival"] + step["waiting_time"]
        is_pinned = pinned and step["type"] in TASK_TYPES
        return named | ({"service_after": begins, "service_before": begins + 1} if is_pinned else {})

    steps = {route["vehicle"]: list(map(step_of, route["steps"])) for route in answer["routes"]}
    return request | {"vehicles": [entry | {"steps": steps.get(entry["id"], [])} for entry in request["vehicles"]]}


def comparable(answer):
    """The answer without what differs from run to run."""
    summary = {name: value for name, value in answer["summary"].items() if name != "computing_times"}
    return answer | {"summary": summary, "unassigned": sorted(answer["unassigned"], key=_key)}


def vroom_faults(request, answer):
    """Where an answer breaks VROOM's rules, or does not add up as VROOM's does. The request must have matrices."""
    try:
        replayed = as_json(vroom_input(with_steps(request, answer, pinned=True)).check(), request)
    except vroom._vroom.VroomInputException as error:
        return [f"plan mode refuses it: {error}"]
    faults = [f"plan mode finds {violation}" for violation in replayed["summary"]["violations"]]
    if comparable(answer)["unassigned"] != comparable(replayed)["unassigned"]:
        faults.append("its unassigned tasks are not those that its routes leave out")
    for name, value in answer["summary"].items():
        if name in ("cost", "duration", "waiting_time") and value != sum(route[name] for route in answer["routes"]):
            faults.append(f"its summary's {name} is not the sum of its routes'")
        if name in (*_EXACT_TOTALS, "routes", "unassigned") and value != replayed["summary"][name]:
            faults.append(f"its summary's {name} is not VROOM's")
    vehicles = {vehicle["id"]: vehicle for vehicle in request["vehicles"]}
    for route, twin in zip(answer["routes"], replayed["routes"], strict=True):
        faults += _route_faults(vehicles[route["vehicle"]], route, twin)
    if not faults and answer["routes"] and not any(vehicle.get("breaks") for vehicle in request["vehicles"]):
        faults += _differences_from_solving_mode(request, answer)
    return faults


def _route_faults(vehicle, route, twin):
    """Times are cut to seconds at each step, so a `speed_factor` lets VROOM's own two modes differ a little."""
    name = f"route {route['vehicle']}"
    is_rounded = "speed_factor" in vehicle
    if route.keys() != twin.keys() or [step.keys() for step in route["steps"]] != [s.keys() for s in twin["steps"]]:
        yield f"{name} has other fields than VROOM's"
    if [step.get("load") for step in route["steps"]] != [step.get("load") for step in twin["steps"]]:
        yield f"{name} has other loads than VROOM's"
    for total in _EXACT_TOTALS:
        if route.get(total) != twin.get(total):
            yield f"{name} has {total} {route.get(total)}, and VROOM's {twin.get(total)}"
    for total in "duration", "cost":
        slack = {"rel_tol": 0.01, "abs_tol": len(route["steps"])} if is_rounded else {"abs_tol": 1}
        if not math.isclose(route[total], twin[total], **slack):
            yield f"{name} has {total} {route[total]}, and VROOM's {twin[total]}"
    for step, following in pairwise(route["steps"]):
        leaves = step["arrival"] + step["waiting_time"] + step["setup"] + step["service"]
        if not 0 <= following["arrival"] - leaves == following["duration"] - step["duration"]:
            yield f"{name} has times that do not follow from each other"
    windows = {rest["id"]: rest.get("time_windows", [[0, math.inf]]) for rest in vehicle.get("breaks", [])}
    for step in route["steps"]:
        begins = step["arrival"] + step["waiting_time"]
        if step["type"] == "break" and not any(opens <= begins <= closes for opens, closes in windows[step["id"]]):
            yield f"{name} takes a break outside its windows"
    opens, closes = vehicle.get("time_window", [0, math.inf])
    if route["steps"][0]["arrival"] < opens or route["steps"][-1]["arrival"] > closes:
        yield f"{name} is outside its vehicle's time_window"


def _differences_from_solving_mode(request, answer):
    """Given routes, no other tasks and no time, VROOM writes them as they are: equal in every field, to the second."""
    left_out = set(map(_key, answer["unassigned"]))
    jobs = [job for job in request.get("jobs", []) if ("job", job["id"]) not in left_out]
    shipments = [entry for entry in request.get("shipments", []) if ("pickup", entry["pickup"]["id"]) not in left_out]
    problem = vroom_input(with_steps(request | {"jobs": jobs, "shipments": shipments}, answer))
    echoed = as_json(problem.solve(0, nb_threads=1, timeout=timedelta(0)), request)
    if echoed["routes"] != answer["routes"]:
        yield "its routes are not what VROOM writes for the same steps"


def _key(task):
    return task["type"], task.get("id")
