"""Other solvers behind one interface, each on one thread, with its set-up counted against its time.

A peer takes a `WholeInstance`, a deadline and a seed, and returns routes. Every plan is costed by Wellworn's check,
so a peer that is given a rule it does not know gets no result, and never a better one.
"""

import math
import time
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import NamedTuple

import hygese
import numpy as np
import pyvrp
import vroom
from elkai import _elkai
from ortools.constraint_solver import pywrapcp, routing_enums_pb2

import wellworn
from benchmarks.whole_numbers import NEVER, WholeInstance, most_routes
from wellworn.problem.request import parse_request
from wellworn.solver.edited.plan import check_plan

_FORBIDDEN = 10**8  # With the 2**44 of PyVRP's own reader, its search does not end.
_LONGEST_HGS_LEG = 10_000


@dataclass(frozen=True)
class Outcome:
    cost: float
    """Infinite unless the plan is valid and serves every stop."""
    seconds: float


class PeerRoute(NamedTuple):
    """`kind` is a position in the fleet, and `reloads` has the number of stops before each."""

    stops: list
    kind: int = 0
    reloads: tuple = ()


def with_pyvrp(whole, deadline, seed):
    best = pyvrp.solve(_pyvrp_problem(whole), lambda _: time.monotonic() > deadline, seed, collect_stats=False).best
    routes = []
    for route in best.routes():
        stops, returns = [], set()
        for activity in route:
            if activity.is_depot():
                returns.add(len(stops))
            elif activity.is_client():
                stops.append(whole.singles[activity.idx])
            else:
                stops.append(whole.pairs[activity.idx][activity.is_delivery()])
        routes.append(PeerRoute(stops, route.vehicle_type(), tuple(sorted(returns - {0, len(stops)}))))
    return routes


def _pyvrp_problem(whole):
    def window(place):
        return whole.windows[place] if whole.instance.is_timed else [0, np.iinfo(np.int64).max]

    clients = [
        pyvrp.Client(stop, [whole.demands[stop]], [], whole.services[stop], *window(stop), whole.releases[stop])
        for stop in whole.singles
    ]
    shipments = [
        pyvrp.Shipment(
            *(pickup, delivery),
            *(*window(pickup), whole.services[pickup]),
            *(*window(delivery), whole.services[delivery]),
            amount=[whole.demands[delivery]],
        )
        for pickup, delivery in whole.pairs
    ]
    depots = sorted({0, *(kind.start for kind in whole.kinds), *(kind.end for kind in whole.kinds)})
    permissions = {kind.allowed.tobytes(): kind.allowed for kind in whole.kinds}
    fleet = [
        pyvrp.VehicleType(
            num_available=kind.count,
            capacity=[kind.capacity],
            start_depot=depots.index(kind.start),
            end_depot=depots.index(kind.end),
            fixed_cost=kind.fixed_cost,
            unit_distance_cost=kind.distance_cost,
            profile=list(permissions).index(kind.allowed.tobytes()),
            reload_depots=[0] if kind.max_trips > 1 else [],
            max_reloads=kind.max_trips - 1,
            **({"tw_early": kind.shift[0], "tw_late": kind.shift[1]} if whole.instance.is_timed else {}),
            **({"shift_duration": kind.max_duration} if kind.max_duration < NEVER else {}),
        )
        for kind in whole.kinds
    ]
    return pyvrp.ProblemData(
        locations=[pyvrp.Location(0, 0)] * len(whole.demands),
        clients=clients,
        depots=[pyvrp.Depot(place) for place in depots],
        vehicle_types=fleet,
        distance_matrices=[_only_between(allowed, whole.lengths) for allowed in permissions.values()],
        duration_matrices=[_only_between(allowed, whole.seconds) for allowed in permissions.values()],
        shipments=shipments,
    )


def _only_between(allowed, legs):
    if allowed.all():
        return legs
    return np.where(np.outer(allowed, allowed) | np.eye(len(legs), dtype=bool), legs, _FORBIDDEN)


def with_ortools(whole, deadline, _seed):
    """Guided local search from savings, or under windows from parallel insertion, with no callback into Python."""
    (kind,), is_timed = whole.kinds, whole.instance.is_timed
    manager = pywrapcp.RoutingIndexManager(len(whole.demands), kind.count, 0)
    model = pywrapcp.RoutingModel(manager)
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(whole.lengths.tolist()))
    model.AddDimension(model.RegisterUnaryTransitVector(whole.demands), 0, kind.capacity, True, "load")
    if is_timed:
        transit = model.RegisterTransitMatrix((whole.seconds + np.array(whole.services)[:, None]).tolist())
        model.AddDimension(transit, NEVER, kind.shift[1], False, "time")
        clock = model.GetDimensionOrDie("time")
        for place, window in enumerate(whole.windows[1:], 1):
            clock.CumulVar(manager.NodeToIndex(place)).SetRange(*window)
        for vehicle in range(kind.count):
            clock.CumulVar(model.Start(vehicle)).SetMin(kind.shift[0])
    starts, options = routing_enums_pb2.FirstSolutionStrategy, pywrapcp.DefaultRoutingSearchParameters()
    options.first_solution_strategy = starts.PARALLEL_CHEAPEST_INSERTION if is_timed else starts.SAVINGS
    options.local_search_metaheuristic = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    options.time_limit.FromMilliseconds(int(1000 * _seconds_until(deadline)))
    found = model.SolveWithParameters(options)

    def stops(vehicle):
        index = model.Start(vehicle)
        while not model.IsEnd(index := found.Value(model.NextVar(index))):
            yield manager.IndexToNode(index)

    return [PeerRoute(list(stops(vehicle))) for vehicle in range(kind.count)] if found else []


def with_vroom(whole, deadline, _seed, level):
    """VROOM shares its time among all the starts of a level, so on large instances a low level does better."""
    is_timed = whole.instance.is_timed

    def visit(stop):
        windows = [vroom.TimeWindow(*whole.windows[stop])] if is_timed else []
        return {"id": stop, "location": stop, "default_service": whole.services[stop], "time_windows": windows}

    problem = vroom.Input()
    problem.set_durations_matrix("car", whole.seconds)
    problem.set_costs_matrix("car", whole.lengths)
    kind_of_vehicle = [position for position, kind in enumerate(whole.kinds) for _ in range(kind.count)]
    for number, position in enumerate(kind_of_vehicle):
        kind = whole.kinds[position]
        shift = vroom.TimeWindow(*kind.shift) if is_timed else None
        problem.add_vehicle(vroom.Vehicle(number, kind.start, kind.end, capacity=[kind.capacity], time_window=shift))
    for stop in whole.singles:
        problem.add_job(vroom.Job(**visit(stop), delivery=[whole.demands[stop]]))
    for pickup, delivery in whole.pairs:
        steps = vroom.ShipmentStep(**visit(pickup)), vroom.ShipmentStep(**visit(delivery))
        problem.add_shipment(*steps, amount=vroom.Amount([whole.demands[delivery]]))
    timeout = None if deadline == math.inf else timedelta(seconds=_seconds_until(deadline))
    steps = problem.solve(level, nb_threads=1, timeout=timeout).routes
    visits = steps[steps["type"].isin(["job", "pickup", "delivery"])].groupby("vehicle_id")
    return [PeerRoute(own["id"].tolist(), kind_of_vehicle[vehicle]) for vehicle, own in visits]


def with_hgs(whole, deadline, seed):
    """Vidal's HGS-CVRP, with SWAP*. It refuses long legs and empty demands, and works in floating point."""
    (kind,), instance = whole.kinds, whole.instance
    points = instance.coordinates.values - instance.coordinates.values.min(axis=0)
    is_tour = instance.problem == "tsp"
    problem = {
        "x_coordinates": points[:, 0].copy(),
        "y_coordinates": points[:, 1].copy(),
        "distance_matrix": whole.lengths * min(1, _LONGEST_HGS_LEG / whole.lengths.max()),
        "demands": [0, *[1] * instance.size] if is_tour else instance.loads.demands[:, 0],
        "vehicle_capacity": instance.size if is_tour else int(instance.loads.capacities[0, 0]),
        "num_vehicles": kind.count,
    }
    parameters = hygese.AlgorithmParameters(timeLimit=_seconds_until(deadline), seed=seed)
    return [PeerRoute(list(stops)) for stops in hygese.Solver(parameters, verbose=False).solve_cvrp(problem).routes]


def with_lkh(whole, deadline, seed):
    """LKH, for tours with rounded legs. elkai's own classes cannot pass it a time limit, so this writes its files.

    Its limit does not count the choice of candidate edges, so on large tours it takes longer than the others.
    """
    points = whole.instance.coordinates.values.tolist()
    rows = "".join(f"{node} {x} {y}\n" for node, (x, y) in enumerate(points, 1))
    problem = f"TYPE : TSP\nDIMENSION : {len(points)}\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n{rows}"
    limits = f"RUNS = 1\nMAX_TRIALS = 1000000\nSEED = {seed + 1}\nTIME_LIMIT = {_seconds_until(deadline):.3f}\n"
    tour = [node - 1 for node in _elkai.solve_problem(f"{limits}PROBLEM_FILE = :stdin:\n", problem)]
    depot = tour.index(0)
    return [PeerRoute(tour[depot + 1 :] + tour[:depot])]


def _seconds_until(deadline):
    return max(0.001, deadline - time.monotonic())


PEERS = {
    "PyVRP": with_pyvrp,
    "OR-Tools": with_ortools,
    **{f"VROOM {level}": partial(with_vroom, level=level) for level in range(6)},
    "HGS": with_hgs,
    "LKH": with_lkh,
}


def run(peer, instance, seconds, seed=0):
    """One of `PEERS` on an instance. Only VROOM ends by itself, and can be given None for `seconds`."""
    started = time.monotonic()
    deadline = math.inf if seconds is None else started + seconds
    routes = PEERS[peer](WholeInstance(instance), deadline, seed)
    return checked(instance, routes, time.monotonic() - started)


def with_wellworn(request, seconds):
    """Unlike the peers', this time includes validating the request and checking the plan."""
    started = time.monotonic()
    solution = wellworn.solve(request | {"options": {"time_limit": seconds}})
    elapsed = time.monotonic() - started
    return Outcome(cost_of(parse_request(request), solution.routes), elapsed)


def checked(instance, routes, seconds):
    """The outcome of a peer's routes."""
    given = [
        {
            "vehicle": instance.vehicles[route.kind].id,
            "stops": [instance.ids[stop - 1] for stop in route.stops],
            "reloads": list(route.reloads),
        }
        for route in routes
        if route.stops
    ]
    return Outcome(cost_of(instance, given), seconds)


def cost_of(instance, routes):
    plan = check_plan(instance, routes)
    is_valid = not plan.violations and not plan.unassigned and len(routes) <= most_routes(instance)
    return plan.cost if is_valid else math.inf
