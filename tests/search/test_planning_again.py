"""What `initial_routes` keeps."""

import pytest

import wellworn
from tests.support.built_days import day_around_a_plan
from tests.support.solving import solved
from wellworn.errors import InputError


def as_initial(answer, **keeps):
    return [{field: route[field] for field in ("vehicle", "unit", "stops")} | keeps for route in answer["routes"]]


def on_a_line(initial_routes, van=None, **rules):
    stops = [
        {"id": name, "x": x, "y": 0, "demand": 1} | rules.get(name, {})
        for name, x in zip("abc", (1, 2, 3), strict=True)
    ]
    vehicles = [{"id": "van", "count": 5, "capacity": 3} | (van or {})]
    return {
        "depot": {"x": 0, "y": 0},
        "stops": stops,
        "vehicles": vehicles,
        "speed": 1,
        "initial_routes": initial_routes,
    }


@pytest.fixture(scope="module", params=range(3))
def new_order(request):
    """A day, and the plan that was made before its last stop was known."""
    day = day_around_a_plan(request.param, 60, 0.3, ("windows", "service"), chance=1, per_route=12)
    return day, solved(day | {"stops": day["stops"][:-1]})


def test_a_new_order_moves_no_kept_stop(new_order):
    day, before = new_order
    after = solved(day | {"initial_routes": as_initial(before, keep_order=True)})
    new = day["stops"][-1]["id"]
    without_it = [route | {"stops": [stop for stop in route["stops"] if stop != new]} for route in as_initial(after)]
    assert [route for route in without_it if route["stops"]] == as_initial(before)
    assert after["warnings"] == []


def test_the_first_stops_stay_first(new_order):
    day, before = new_order
    kept = [route | {"keep_first": min(2, len(route["stops"]))} for route in as_initial(before)]
    stops_of = {
        (route["vehicle"], route["unit"]): route["stops"] for route in solved(day | {"initial_routes": kept})["routes"]
    }
    assert [stops_of[route["vehicle"], route["unit"]][:2] for route in kept] == [route["stops"][:2] for route in kept]


@pytest.mark.parametrize(("size", "driver"), [(4, "cheap"), (5, "dear"), (20, "dear")])
def test_only_a_short_route_changes_to_a_cheaper_vehicle(size, driver):
    request = {"depot": {"x": 0, "y": 0}, "stops": [{"x": k, "y": 0} for k in range(size)]}
    request["vehicles"] = [{"id": "dear", "fixed_cost": 100}, {"id": "cheap"}]
    request["initial_routes"] = [{"vehicle": "dear", "stops": list(range(1, size + 1))}]
    assert [route["vehicle"] for route in solved(request)["routes"]] == [driver]


def test_a_route_that_stays_mostly_the_same_stays_on_its_unit(new_order):
    day, before = new_order
    count_of = {vehicle["id"]: vehicle["count"] for vehicle in day["vehicles"]}
    earlier = [route | {"unit": count_of[route["vehicle"]] + 1 - route["unit"]} for route in as_initial(before)]
    alike = [
        (old, new)
        for new in solved(day | {"initial_routes": earlier})["routes"]
        for old in earlier
        if 3 * len(set(old["stops"]) & set(new["stops"])) > 2 * max(len(old["stops"]), len(new["stops"]))
    ]
    assert alike
    assert all((old["vehicle"], old["unit"]) == (new["vehicle"], new["unit"]) for old, new in alike)


def test_the_routes_of_an_answer_can_be_given_as_they_are():
    request = on_a_line(None, {"capacity": 2, "max_trips": 2, "count": 1})
    first = wellworn.solve(request)
    assert first.routes[0].reloads
    for routes in first.routes, [route.to_dict() | {"keep_order": True} for route in first.routes]:
        again = wellworn.solve(request | {"initial_routes": routes, "options": {"effort": 0}})
        assert (again.routes, again.warnings) == (first.routes, [])


def test_routes_that_name_no_vehicle_get_vehicles_that_can_drive_them_all():
    """The long route would take the cheap van, which alone can carry the short one."""
    vans = [{"id": "cheap", "capacity": 9}, {"id": "dear", "capacity": 2, "fixed_cost": 50}]
    request = on_a_line([["a", "b"], ["c"]], c={"demand": 9}) | {"vehicles": vans}
    answer = solved(request, effort=0)
    assert [(route["vehicle"], route["stops"]) for route in answer["routes"]] == [
        ("cheap", ["c"]),
        ("dear", ["a", "b"]),
    ]
    assert answer["warnings"] == []


def test_a_route_keeps_a_unit_that_it_would_not_have_been_given():
    (route,) = solved(on_a_line([{"vehicle": "van", "unit": 4, "stops": ["a", "b"]}]))["routes"]
    assert (route["unit"], len(route["stops"])) == (4, 3)


def test_an_urgent_order_does_not_push_out_a_kept_one():
    request = on_a_line([{"stops": ["a", "b"], "keep_order": True}], {"count": 1, "capacity": 2}, c={"priority": 9})
    assert [(stop["id"], stop["reason"]) for stop in solved(request)["unassigned"]] == [("c", "fleet_full")]


@pytest.mark.parametrize(("capacity", "codes"), [(3, []), (2, ["initial_route_repaired"])])
def test_a_plan_that_had_to_be_repaired_gets_a_warning(capacity, codes):
    answer = solved(on_a_line([{"vehicle": "van", "stops": ["a", "b", "c"]}], {"capacity": capacity}))
    assert ([warning["code"] for warning in answer["warnings"]], answer["unassigned"]) == (codes, [])


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ({"van": {"capacity": 2}}, "capacity"),
        ({"a": {"window": [0, 4]}}, "window"),
        ({"van": {"max_distance": 5}}, "max_distance"),
        ({"van": {"max_stops": 2}}, "max_stops"),
        ({"b": {"skills": ["cold"]}}, "skill"),
    ],
)
def test_kept_stops_that_break_a_rule_are_refused_by_its_name(rules, named):
    with pytest.raises(InputError, match=named) as refusal:
        wellworn.solve(on_a_line([[], {"stops": ["c", "b", "a"], "keep_order": True}], **rules))
    assert refusal.value.faults[0].field.startswith("initial_routes[1]")
