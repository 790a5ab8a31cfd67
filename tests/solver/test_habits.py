"""Plans for a site: they follow its driven days within the budget, and never at the cost of a rule or an order."""

import json
import math
import random

import pytest

from tests.support.driven import date_of
from tests.support.plans import faults
from tests.support.random_requests import random_request
from wellworn.policies.model import shipped_model
from wellworn.problem.request import parse_request
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day
from wellworn.solver.solve import solve


def history_of(request, routes, days=6):
    bodies = (request | {"date": date_of(number), "routes": routes} for number in range(days))
    return History("north", [parse_driven_day(body)[0] for body in bodies])


def at_site(request, history, **options):
    request = request | {"site": "north", "options": request.get("options", {}) | options}
    instance = parse_request(request)
    solution = solve(instance, shipped_model(instance.problem), model_version=1, history=history)
    answer = json.loads(json.dumps(solution.to_dict(), allow_nan=False))
    assert not faults(request, answer)
    return answer


def stops_of(answer):
    return [route["stops"] for route in answer["routes"]]


def ring(size, **more):
    angles = [2 * math.pi * number / size for number in range(size)]
    stops = [{"id": k, "x": 100 * math.cos(angle), "y": 100 * math.sin(angle)} for k, angle in enumerate(angles)]
    return {"depot": {"x": 120, "y": -20}, "stops": [stop | {"demand": 1} for stop in stops], **more}


ODD_TOUR = [11, 10, 9, 7, 8, 6, 5, 0, 4, 3, 2, 1]


def test_with_a_budget_of_one_the_driven_tour_comes_back():
    answer = at_site(ring(12), history_of(ring(12), [ODD_TOUR]), habit_budget=1)
    assert stops_of(answer) == [ODD_TOUR]
    shortest = at_site(ring(12), None)["distance"]
    assert answer["history"] == {
        "site": "north",
        "days": 6,
        "known_stops": 1,
        "usual_vehicle": None,
        "usual_legs": 1,
        "extra": pytest.approx(answer["distance"] / shortest - 1),
        "times": "given",
        "model_version": None,
    }


def test_a_larger_budget_buys_more_usual_legs_and_is_never_overdrawn():
    history = history_of(ring(12), [ODD_TOUR])
    shortest = at_site(ring(12), None)["distance"]
    usual_legs = []
    for budget in 0.01, 0.2, 0.9:
        answer = at_site(ring(12), history, habit_budget=budget)
        assert answer["distance"] <= shortest * (1 + budget)
        usual_legs.append(answer["history"]["usual_legs"])
    assert usual_legs[0] < usual_legs[1] < usual_legs[2] == 1


@pytest.mark.parametrize("direction", [1, -1])
def test_a_tour_is_driven_the_usual_way_round_for_nothing(direction):
    tour = list(range(30))[::direction]
    answer = at_site(ring(30), history_of(ring(30), [tour]), habit_budget=0.001)
    assert stops_of(answer) == [tour]


@pytest.mark.parametrize("objective", ["distance", "duration", "longest"])
def test_habits_buy_no_lateness_where_the_objective_does_not_count_it(objective):
    request = ring(12, speed=1, options={"objective": objective})
    for stop in request["stops"]:
        stop |= {"window": [0, 40 + 55 * stop["id"]], "late_cost": 1e-4}
    assert stops_of(at_site(request, history_of(request, [ODD_TOUR]), habit_budget=1)) == [list(range(12))]


def test_a_budget_of_zero_gives_the_plan_of_no_site():
    request = ring(12, capacity=5)
    answer = at_site(request, history_of(request, [ODD_TOUR[:4], ODD_TOUR[4:8], ODD_TOUR[8:]]), habit_budget=0)
    assert answer["routes"] == at_site(request, None)["routes"]
    assert answer["history"]["extra"] == 0


def test_only_earlier_dates_are_read_and_a_site_without_any_is_warned_of():
    history = history_of(ring(12), [ODD_TOUR])
    assert at_site(ring(12, date=date_of(2)), history)["history"]["days"] == 2
    first = at_site(ring(12, date=date_of(0)), history)
    assert "no_driven_days" in [warning["code"] for warning in first["warnings"]]
    assert first["history"]["days"] == first["history"]["known_stops"] == 0


def test_routes_go_to_their_usual_vans_however_high_their_numbers():
    request = ring(12, vehicles=[{"id": "van", "count": 60, "capacity": 6}, {"id": 7, "capacity": 7}])
    driven = [
        {"vehicle": "van", "unit": 41, "stops": [0, 1, 2, 3, 4, 5]},
        {"vehicle": 7, "unit": 1, "stops": [6, 7, 8, 9, 10, 11]},
    ]
    answer = at_site(request, history_of(request, driven), habit_budget=0.5)
    assert [{field: route[field] for field in driven[0]} for route in answer["routes"]] == driven
    assert answer["history"]["usual_vehicle"] == 1


def test_an_earlier_plans_vans_come_before_the_usual_ones():
    request = ring(12, vehicles=[{"id": "van", "count": 3, "capacity": 6}])
    halves = [list(range(6)), list(range(6, 12))]

    def on(*units):
        return [{"vehicle": "van", "unit": unit, "stops": stops} for unit, stops in zip(units, halves, strict=True)]

    answer = at_site(request | {"initial_routes": on(3, 1)}, history_of(request, on(1, 2)))
    assert {route["unit"]: route["stops"] for route in answer["routes"]} == {3: halves[0], 1: halves[1]}


def test_new_addresses_are_served_zone_by_zone_in_the_usual_order():
    order = ["C", "A", "E", "B", "F", "D"]

    def day(seed):
        rng = random.Random(seed)
        stops = [
            {"id": f"{zone}{k}", "zone": zone, "x": 100 * (ord(zone) % 3 + rng.random()), "y": rng.uniform(0, 100)}
            for zone in order
            for k in range(6)
        ]
        return {
            "depot": {"x": 0, "y": 0},
            "stops": sorted(stops, key=lambda stop: (order.index(stop["zone"]), stop["x"])),
        }

    bodies = [day(n) | {"date": date_of(n), "routes": [[stop["id"] for stop in day(n)["stops"]]]} for n in range(10)]
    history = History("north", [parse_driven_day(body)[0] for body in bodies])
    (tour,) = stops_of(at_site(day(10), history, habit_budget=1))
    assert [name[0] for name in tour] == [zone for zone in order for _ in range(6)]


def test_customers_with_no_coordinates_are_known_by_name():
    points = [(place["x"], place["y"]) for place in [ring(12)["depot"], *ring(12)["stops"]]]
    request = {
        "stops": [{"id": number, "customer": f"shop {number}"} for number in range(12)],
        "matrix": [[math.dist(here, there) for there in points] for here in points],
    }
    assert stops_of(at_site(request, history_of(request, [ODD_TOUR]), habit_budget=1)) == [ODD_TOUR]


@pytest.mark.parametrize("size", [0, 1, 2])
@pytest.mark.parametrize("fleet", [{}, {"vehicles": [{"id": "van", "count": 2}]}])
def test_the_smallest_days_are_planned(size, fleet):
    history = history_of(ring(12, **fleet), [ODD_TOUR])
    assert sum(map(len, stops_of(at_site(ring(size, **fleet), history)))) == size


def test_stops_at_one_point_are_planned():
    request = {"depot": {"x": 1, "y": 1}, "stops": [{"id": k, "x": 1, "y": 1, "zone": "Ω 1"} for k in range(12)]}
    assert at_site(request, history_of(request, [ODD_TOUR]))["history"]["extra"] == 0


def test_a_time_limit_with_no_room_for_habits_says_so():
    answer = at_site(ring(12), history_of(ring(12), [ODD_TOUR]), time_limit=1e-6)
    assert "habits_skipped" in [warning["code"] for warning in answer["warnings"]]


@pytest.mark.parametrize("seed", range(40))
def test_habits_that_ignore_every_rule_break_none_and_cost_no_order(seed):
    rng = random.Random(seed)
    request = random_request(seed, 6 + seed, operation=seed % 4 > 0)
    for stop in request["stops"] if seed % 3 == 0 else ():
        stop["zone"] = f"zone {rng.randrange(5)}"
    names = rng.sample([stop["id"] for stop in request["stops"]], len(request["stops"]))
    drivers = [{"vehicle": vehicle["id"], "unit": 1} for vehicle in request.get("vehicles", [])] or [{}]
    routes = [driver | {"stops": names[number :: len(drivers)]} for number, driver in enumerate(drivers)]
    history = history_of(request, routes, days=3)

    budget = [0.05, 1][seed % 2]
    cheapest = at_site(request, history, habit_budget=0, effort=10)
    familiar = at_site(request, history, habit_budget=budget, effort=10)
    assert [stop["id"] for stop in familiar["unassigned"]] == [stop["id"] for stop in cheapest["unassigned"]]
    assert budget == 1 or familiar["history"]["extra"] <= budget
    if budget < 1 and parse_request(request).options.objective == "cost":
        assert familiar["cost"] <= cheapest["cost"] * (1 + budget) + 1e-6
