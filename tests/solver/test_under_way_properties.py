"""Random days are planned in the morning, and again and again as they go. `World` knows where the goods really are."""

import json
import math
import random

import pytest

import wellworn
from tests.support.driven import date_of
from tests.support.osrm import SIDE, corner
from tests.support.random_requests import random_request
from tests.support.timed_business import TimedBusiness
from tests.support.under_way import World
from wellworn.formats.writing import FORMATS, write_bytes
from wellworn.policies.model import shipped_model
from wellworn.problem.request import parse_request
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day
from wellworn.solver.roads import along_roads
from wellworn.solver.solve import solve


def answer_to(request, history=None):
    instance = parse_request(request | {"site": history and history.site})
    solution = solve(instance, shipped_model(instance.problem), model_version=1, history=history)
    return json.loads(json.dumps(solution.to_dict(), allow_nan=False))


def random_world(seed, size=None):
    rng = random.Random(f"under way {seed}")
    request = random_request(seed, size or rng.randint(3, 24), operation=True, timed=True)
    request.pop("initial_routes", None)
    request["options"]["effort"] = 3
    for name in request.keys() & {"matrix", "durations"}:
        request[name] = [[150 if cell is None else cell for cell in row] for row in request[name]]
    for vehicle in request.get("vehicles", []) if rng.random() < 0.4 else ():  # A wholesaler's long day.
        for limit in vehicle.keys() & {"shift", "max_duration", "max_distance", "max_stops"}:
            del vehicle[limit]
        vehicle["max_trips"] = 4
        for stop in request["stops"]:
            stop.pop("window", None)
    if rng.random() < 0.3:
        request["options"]["move_cost"] = rng.choice([5, 200])
    paired = {name for stop in request["stops"] if "pickup_at" in stop for name in (stop["id"], stop["pickup_at"])}
    late = [stop["id"] for stop in request["stops"] if stop["id"] not in paired and rng.random() < 0.3]
    return World(request, late, seed=seed, counts=rng.random() < 0.4, position_rows=rng.random() < 0.5)


def plannings(world, times=5, history=None):
    """Each request after the morning's, with its answer, which the world has adopted."""
    answer = answer_to(world.request(), history)
    world.adopt(answer)
    now = min((route["start"] for route in answer["routes"]), default=0)
    for _ in range(times):
        now += world.rng.uniform(10, 130)
        delay = world.rng.choice([0, 30, 100])
        world.advance(now, delay=delay, new_orders=2, breakdowns=world.rng.random() < 0.3, keeping=0.2)
        request = world.request()
        answer = answer_to(request, history)
        world.adopt(answer)
        yield request, answer


def alike(one, other):
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(alike(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(alike, one, other))
    return math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-4) if isinstance(one, float) else one == other


@pytest.mark.parametrize("seed", range(40))
def test_every_plan_can_be_driven_with_the_goods_where_they_are(seed):
    world = random_world(seed)
    for request, answer in plannings(world):
        assert world.faults(request, answer) == []
        checked = wellworn.check(request, answer["routes"]).to_dict()
        assert checked["violations"] == []
        assert alike(checked["routes"], answer["routes"]) and alike(checked["cost"], answer["cost"])


def random_habits(world):
    request = world.whole
    names = world.rng.sample(list(world.stops), len(world.stops))
    drivers = [{"vehicle": vehicle["id"], "unit": 1} for vehicle in request.get("vehicles", [])] or [{}]
    routes = [driver | {"stops": names[number :: len(drivers)]} for number, driver in enumerate(drivers)]
    days = [parse_driven_day(request | {"date": date_of(number), "routes": routes})[0] for number in range(3)]
    return History("north", days)


@pytest.mark.parametrize("seed", range(40, 48))
def test_habits_move_no_goods(seed):
    world = random_world(seed)
    world.whole["options"]["habit_budget"] = 1
    for request, answer in plannings(world, times=3, history=random_habits(world)):
        assert world.faults(request, answer) == []


def test_learned_times_and_their_margins_drop_no_order():
    business = TimedBusiness(3, customers=60)
    driven = [business.drive(day, business.routes_by_window(day)) for day in map(business.day, range(6))]
    history = History("north", [parse_driven_day(body)[0] for body in driven])
    world = World(business.day(7, effort=3), spread=200)
    world.adopt(answer_to(world.request(), history))
    for hour in 9, 10, 12:
        world.advance(hour * 3600, delay=3600, breakdowns=hour == 10)
        answer = answer_to(world.request(), history)
        world.adopt(answer)
        assert (answer["history"]["times"], world.faults(world.request(), answer)) == ("learned", [])


@pytest.mark.parametrize("seed", range(60, 66))
def test_every_plan_can_be_written_in_every_format(seed):
    for request, answer in plannings(random_world(seed), times=3):
        files = {format: write_bytes(request, answer, format) for format in FORMATS}
        assert all(name.encode() in files["csv"] for route in answer["routes"] for name in route.get("done", ()))


def test_a_day_on_real_roads(osrm_url):
    rng = random.Random(0)
    stops = [{"id": f"s{k}", "demand": 1, "service": 60} | corner(*rng.sample(range(SIDE), 2)) for k in range(16)]
    vans = [{"id": "van", "count": 3, "capacity": 4, "max_trips": 3}]
    request = {"depot": corner(0, 0), "stops": stops, "vehicles": vans, "metric": "road"}
    world = World(request, late=["s0", "s1"], spread=3e-4)
    world.adopt(wellworn.solve(world.request(), osrm_url=osrm_url).to_dict())
    for now in 400, 800, 1200:
        world.advance(now, delay=100, new_orders=1, breakdowns=now == 400, located=1)
        answer = wellworn.solve(world.request(), osrm_url=osrm_url).to_dict()
        world.adopt(answer)
        assert (answer["unassigned"], world.faults(world.request(), answer)) == ([], [])
        drawn = along_roads(world.request(), answer, osrm_url)["routes"]
        for van, route in zip(world.vans, drawn, strict=False):
            assert math.dist(route["line"][0], (van.position["lon"], van.position["lat"])) < 1e-3
