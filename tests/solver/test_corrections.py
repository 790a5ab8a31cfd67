"""Lateness under other objectives, breaks before the start, kept pickups, and whole numbers with a point."""

import pytest

import wellworn
from tests.support.solving import reasons, solved
from wellworn.errors import InputError

LUNCH = {"duration": 1800, "window": [1000, 5000]}


def on_a_line(*stops, **fields):
    return {"depot": {"x": 0, "y": 0}, "speed": 1, "stops": [{"y": 0} | stop for stop in stops]} | fields


@pytest.mark.parametrize("objective", ["distance", "duration", "longest"])
@pytest.mark.parametrize("late_cost", [1e-6, 1, 1e6])
def test_lateness_comes_before_another_objective_at_any_price(objective, late_cost):
    stops = [{"x": 100, "y": y, "service": 50, "window": [0, 101], "late_cost": late_cost} for y in (-1, 1)]
    answer = solved(on_a_line(*stops, vehicles=[{"count": 2}]), objective=objective)
    assert [route.get("late") for route in answer["routes"]] == [None, None]


def test_lateness_that_cannot_be_avoided_goes_by_its_price():
    stops = [{"x": x, "window": [0, 10], "late_cost": price} for x, price in [(10, 1), (-11, 5)]]
    assert solved(on_a_line(*stops), objective="distance")["routes"][0]["stops"] == [2, 1]


@pytest.mark.parametrize("traffic", [[], [[0, 1.5]]])
@pytest.mark.parametrize("always", [False, True])
def test_a_van_that_leaves_after_lunch_takes_none_unless_it_always_does(always, traffic):
    vans = [{"breaks": [LUNCH | {"always": always}]}]
    (route,) = solved(on_a_line({"x": 100, "window": [12_000, 13_000]}, vehicles=vans, traffic=traffic))["routes"]
    assert (route["start"] > 5000, "breaks" in route) == (not always, always)


def test_a_route_is_not_put_off_only_to_pass_a_break_unless_time_has_a_price():
    request = on_a_line({"x": 4000}, vehicles=[{"breaks": [LUNCH]}])
    assert solved(request)["routes"][0]["start"] < 5000
    assert solved(request, objective="duration")["routes"][0]["duration"] == 8000


def test_a_break_that_closes_before_its_shift_is_refused():
    with pytest.raises(InputError, match=r"vehicles\[0\].breaks\[0\].window"):
        wellworn.solve(on_a_line({"x": 1}, vehicles=[{"breaks": [LUNCH], "shift": [5001, 9000]}]))


def kept_pickups(**delivery):
    pickups = [{"id": f"p{k}", "x": k} for k in (1, 2)]
    deliveries = [{"id": f"d{k}", "x": x, "pickup_at": f"p{k}"} | delivery for k, x in [(1, 9), (2, 5)]]
    kept = {"stops": ["p1", "p2", "d1", "d2"], "keep_first": 2}
    return on_a_line(*pickups, *deliveries, vehicles=[{"return_to_depot": False}], initial_routes=[kept])


def test_the_deliveries_of_kept_pickups_may_move_but_not_go():
    answer = solved(kept_pickups(skip_cost=0))
    assert (answer["routes"][0]["stops"], reasons(answer)) == (["p1", "p2", "d2", "d1"], {})
    with pytest.raises(InputError, match="keep_first"):
        wellworn.solve(kept_pickups(window=[0, 1]))


@pytest.mark.parametrize("whole", [2.0, 2.5])
@pytest.mark.parametrize(
    "fields",
    [
        lambda n: {"vehicles": [{"count": n}]},
        lambda n: {"vehicles": [{"max_trips": n, "max_stops": n}]},
        lambda n: {"stops": [{"id": n, "x": 1, "y": 0, "priority": n}]},
        lambda n: {"options": {"seed": n}},
        lambda n: {"vehicles": [{"count": 2}], "initial_routes": [{"stops": [1, n], "unit": n, "keep_first": n}]},
        lambda n: {"now": 5, "initial_routes": [{"stops": [1, 2], "done": n}]},
    ],
)
def test_a_whole_number_may_have_a_point(fields, whole):
    request = on_a_line({"x": 1}, {"x": 2}) | fields(whole)
    if whole.is_integer():
        assert wellworn.solve(request).routes == wellworn.solve(request | fields(2)).routes
    else:
        with pytest.raises(InputError):
            wellworn.solve(request)
