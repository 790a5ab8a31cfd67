"""Days under way that can be followed by hand: all places lie on a line, and a unit of length takes a second."""

import pytest

import wellworn
from wellworn.errors import InputError

LUNCH = {"id": "lunch", "duration": 50, "window": [980, 1100]}


def day(route=None, van=None, others=(), more_routes=(), **changes):
    """At 1000, the van has served `a`, and has `b` and `c` on board."""
    line = {"a": {"x": 100}, "b": {"x": 110}, "c": {"x": 130}} | changes.pop("more", {})
    stops = [{"id": name, "y": 0, "demand": 1} | stop | changes.pop(name, {}) for name, stop in line.items()]
    under_way = {"vehicle": "van", "stops": ["a", "b", "c"], "start": 0, "done": 1} | (route or {})
    request = {"depot": {"x": 0, "y": 0}, "speed": 1, "stops": stops, "now": 1000}
    request["vehicles"] = [{"id": "van", "capacity": 3} | (van or {}), *others]
    return request | {"initial_routes": [under_way, *more_routes]} | changes


def planned(request):
    """The routes by vehicle, and the warnings' codes. The check of edited plans must accept the answer."""
    answer = wellworn.solve(request).to_dict()
    checked = wellworn.check(request, answer["routes"])
    assert (checked.violations, checked.cost) == ([], pytest.approx(answer["cost"]))
    return {route["vehicle"]: route for route in answer["routes"]}, [warning["code"] for warning in answer["warnings"]]


def test_time_counts_since_the_start_and_the_fixed_cost_is_spent():
    routes, _ = planned(day({"start": 400}, {"fixed_cost": 500, "time_cost": 2}))
    assert [routes["van"][figure] for figure in ("start", "duration", "distance")] == [400, 760, 160]
    assert routes["van"]["cost"] == 160 + 2 * 760


def test_a_break_that_has_begun_is_finished_and_not_taken_again():
    routes, _ = planned(day({"breaks": [{"id": "lunch", "start": 990}]}, {"breaks": [LUNCH]}, b={"window": [0, 1050]}))
    assert routes["van"]["service_starts"] == [1050, 1070]
    assert routes["van"]["breaks"] == [{"id": "lunch", "after": 0, "start": 990}]


def test_a_break_that_was_planned_for_later_is_still_due():
    routes, _ = planned(day({"breaks": [{"id": "lunch", "start": 1050}]}, {"breaks": [LUNCH]}))
    assert routes["van"]["duration"] == 1210


@pytest.mark.parametrize(
    ("limit", "value"), [("shift", [0, 1100]), ("max_duration", 1100), ("max_distance", 259), ("max_stops", 2)]
)
def test_a_limit_that_the_orders_on_board_overrun_is_a_warning(limit, value):
    routes, warnings = planned(day(van={limit: value}))
    assert (sorted(routes["van"]["stops"]), warnings) == (["b", "c"], [f"{limit}_overrun"])


def test_what_it_has_collected_takes_up_room():
    empties = {"empties": {"x": 105, "demand": 0, "collect": 1, "window": [0, 1005]}}
    assert "empties" in planned(day(more=empties))[0]["van"]["stops"]
    assert "empties" not in planned(day(more=empties, a={"collect": 1}))[0]["van"]["stops"]


def test_lateness_comes_before_the_end_of_the_shift():
    request = day(van={"shift": [0, 1160]}, b={"x": 60}, c={"window": [0, 1020]})
    request["vehicles"][0]["end"] = {"x": 220, "y": 0}
    routes, warnings = planned(request)
    assert (routes["van"]["stops"], routes["van"]["late"], warnings) == (["c", "b"], [10, 0], ["shift_overrun"])


def test_a_limit_that_can_be_kept_does_not_give_way_to_lateness():
    request = day(van={"max_distance": 260, "end": {"x": 220, "y": 0}}, b={"x": 90}, c={"window": [0, 1020]})
    routes, warnings = planned(request)
    assert (routes["van"]["stops"], warnings) == (["b", "c"], [])


def test_a_van_that_is_home_is_finished_whatever_the_time():
    routes, warnings = planned(day({"done": 3, "position": {"x": 0, "y": 0}}, {"shift": [0, 500]}))
    assert (routes["van"]["stops"], warnings) == ([], [])


@pytest.mark.parametrize(("reloaded", "starts"), [(False, [1270, 1290]), (True, [1110, 1130])])
def test_a_van_has_reloaded_only_if_it_is_said_to(reloaded, starts):
    van = {"max_trips": 2, "reload_time": 60}
    routes, _ = planned(day({"reloads": [1], "reloaded": reloaded}, van, b={"window": [0, starts[0]]}))
    assert routes["van"]["service_starts"] == starts


def test_the_present_trip_is_finished_before_the_next_reload():
    """Otherwise the next planning would take its orders for ones that are still at the depot."""
    routes, _ = planned(day(van={"max_trips": 2}, more={"new": {"x": 120}}))
    assert (routes["van"]["stops"][-1], [reload["after"] for reload in routes["van"]["reloads"]]) == ("new", [2])


def test_served_stops_may_leave_the_request():
    request = day({"position": {"x": 100, "y": 0}})
    routes, warnings = planned(request | {"stops": request["stops"][1:]})
    assert (routes["van"]["done"], warnings) == (["a"], [])


def test_a_load_stays_on_a_broken_van_until_it_is_fetched_even_if_its_rescuer_breaks_down():
    request = day({"broken": True}, others=[{"id": "first"}, {"id": "second", "fixed_cost": 9}])
    routes, _ = planned(request)
    rescuer = routes["first"] | {"done": [], "broken": True, "position": {"x": 30, "y": 0}}
    for earlier in [routes["van"], rescuer], [rescuer, routes["van"]]:
        later, _ = planned(request | {"now": 1030, "initial_routes": earlier})
        assert (later["van"]["stranded"], later["first"]["stranded"]) == (["b", "c"], [])
        assert [(fetch["vehicle"], fetch["start"]) for fetch in later["second"]["fetches"]] == [("van", 1130)]


def test_a_fetch_needs_its_broken_van():
    request = day({"broken": True}, others=[{"id": "spare"}])
    rescuer = planned(request)[0]["spare"] | {"done": []}
    with pytest.raises(InputError, match=r"initial_routes\[0\].fetches"):
        wellworn.solve(request | {"initial_routes": [rescuer]})


def test_with_no_road_home_the_orders_on_board_are_still_served():
    request = day() | {"speed": None, "durations": [[0, 1, 1, 1], *[[None, 1, 1, 1]] * 3]}
    routes, warnings = planned(request)
    assert (sorted(routes["van"]["stops"]), warnings) == (["b", "c"], ["no_road_home"])


def test_a_position_needs_no_row_where_there_are_coordinates():
    places = [0, 100, 110, 130]
    request = day({"position": {"x": 104, "y": 0}}, b={"window": [0, 1012]})
    routes, _ = planned(request | {"speed": None, "durations": [[2 * abs(a - b) for b in places] for a in places]})
    assert routes["van"]["service_starts"] == [1012, 1052]


@pytest.mark.parametrize(
    ("request_", "field"),
    [
        (day(now=None), "now"),
        (day(speed=None), "now"),
        (day({"done": 4}), "initial_routes[0].done"),
        (day({"done": ["gone"]}), "initial_routes[0].position"),
        (day({"done": 0, "done_reloads": [1]}), "initial_routes[0].done_reloads"),
        (day({"breaks": [{"id": "tea", "start": 5}]}), "initial_routes[0].breaks[0].id"),
        (day({"vehicle": "lorry"}), "initial_routes[0].vehicle"),
        (day(a={"pickup_at": "b"}, b={"demand": 0}), "initial_routes[0].done"),
        (day(van={"count": 2}, more_routes=[{"stops": ["a"], "done": 1}]), "initial_routes[1].done"),
    ],
)
def test_news_that_cannot_be_true_is_refused_by_its_field(request_, field):
    with pytest.raises(InputError) as refusal:
        wellworn.solve(request_)
    assert refusal.value.faults[0].field == field


@pytest.mark.parametrize(
    ("van", "spare", "expected"),
    [
        ({"stops": ["a", "b", "c", "new"], "reloads": [3]}, [], []),
        ({"stops": ["c", "b"]}, ["new"], []),
        ({"stops": ["b", "c", "new"]}, [], [("not_loaded", "new")]),
        ({"stops": ["b", "c", "new"], "reloads": [1]}, [], [("on_board", "c")]),
        ({"stops": ["b"]}, ["c"], [("on_board", "c")]),
        ({"stops": ["b"]}, [], [("on_board", "c")]),
        ({"stops": ["b", "c"]}, ["a"], [("repeated_stop", "a")]),
    ],
)
def test_the_check_names_what_an_edited_plan_gets_wrong(van, spare, expected):
    request = day(van={"max_trips": 2}, others=[{"id": "spare"}], more={"new": {"x": 120}})
    checked = wellworn.check(request, [{"vehicle": "van"} | van, {"vehicle": "spare", "stops": spare}])
    assert [(each.code, each.stop) for each in checked.violations] == expected


def test_the_check_takes_the_mornings_route_with_a_reload_that_is_past():
    request = day({"reloads": [1], "done": 2}, {"max_trips": 2})
    checked = wellworn.check(request, [{"stops": ["a", "b", "c"], "reloads": [1]}])
    assert (checked.violations, checked.distance) == ([], 150)


def test_the_check_names_lateness_that_could_be_less_and_stops_on_a_broken_van():
    checked = wellworn.check(day(b={"window": [0, 1005]}), [["c", "b"]])
    assert [(each.code, each.stop, each.amount) for each in checked.violations] == [("time_window", "b", 45)]
    checked = wellworn.check(day({"broken": True}), [{"vehicle": "van", "stops": ["a", "b"]}])
    assert [(each.code, each.stop) for each in checked.violations] == [("broken", "b")]
