"""The fields of a whole operation: what they become, and how they are refused."""

import json
import math

import pytest

from wellworn.errors import InputError
from wellworn.formats.json_body import load_json
from wellworn.problem.fleet import Hint
from wellworn.problem.request import parse_request


def day(*stops, van=None, **fields):
    """Stops a, b, c and d, the first of which get these fields, and two vans."""
    given = [*stops, {}, {}, {}, {}]
    return {
        "depot": {"x": 0, "y": 0},
        "stops": [{"id": name, "x": k, "y": 1} | given[k] for k, name in enumerate("abcd")],
        "vehicles": [{"id": "van", "count": 2} | (van or {})],
        "speed": 1,
    } | fields


def fault_of(request):
    with pytest.raises(InputError) as caught:
        parse_request(request)
    return caught.value.faults[0]


def kept(**fields):
    return {"vehicle": "van", "stops": ["a", "b"], "keep_order": True} | fields


LUNCH = {"duration": 5, "window": [10, 20]}
BAD_VALUES = [True, math.nan, math.inf, -1.5, 1e31, [[]], {"a": 1}]


@pytest.mark.parametrize(
    "field", ["windows", "late_cost", "collect", "pickup_at", "skills", "setup", "release", "notes"]
)
def test_a_bad_value_names_its_field_and_stop(field):
    for value in [*BAD_VALUES, "3"]:
        fault = fault_of(day({}, {field: value}))
        assert (fault.field, fault.stop) == (f"stops[1].{field}", "b")


@pytest.mark.parametrize(
    "field",
    [
        "fixed_cost",
        "distance_cost",
        "time_cost",
        "breaks",
        "max_trips",
        "reload_time",
        "skills",
        "max_stops",
        "speed_factor",
    ],
)
def test_a_bad_value_names_its_vehicle(field):
    for value in [*BAD_VALUES, "3"]:
        assert fault_of(day(van={field: value})).field.startswith(f"vehicles[0].{field}")


@pytest.mark.parametrize(
    ("request_", "field", "words"),
    [
        (day({"window": [0, 1], "windows": [[0, 1]]}), "stops[0].windows", "one of them"),
        (day({"windows": [[0, 1], [5, 4]]}), "stops[0].windows[1]", "ends before"),
        (day({"windows": [[0, 5], [4, 9]]}), "stops[0].windows[1]", "must open after"),
        (day({"windows": [[2 * k, 2 * k + 1] for k in range(101)]}), "stops[0].windows", "1 to 100"),
        (day({"collect": [1, 2]}, van={"capacity": 5}), "stops[0].collect", "2 dimensions"),
        (day({"pickup_at": "z"}), "stops[0].pickup_at", "no stop"),
        (day({"pickup_at": "a"}), "stops[0].pickup_at", "itself"),
        (day({"pickup_at": "b"}, {"demand": 1}), "stops[0].pickup_at", "demand of its own"),
        (day({"pickup_at": "b"}, {"pickup_at": "c"}), "stops[0].pickup_at", "cannot be a pickup"),
        (day({"pickup_at": "c"}, {"pickup_at": "c"}), "stops[1].pickup_at", "already the pickup of 'a'"),
        (day({"notes": {"address": "x" * 10_001}}), "stops[0].notes", "10,000"),
        (day({"notes": {"address": "\ud800"}}), "stops[0].notes", "texts"),
        (day(van={"speed_factor": 0}), "vehicles[0].speed_factor", "0.001"),
        (day(van={"breaks": [{"duration": 1}]}), "vehicles[0].breaks[0].window", "required"),
        (day(van={"breaks": [LUNCH | {"window": [2, 1]}]}), "vehicles[0].breaks[0].window", "ends before"),
        (day(van={"breaks": [LUNCH | {"allways": True}]}), "vehicles[0].breaks[0].allways", "mean always"),
        (day(van={"breaks": [LUNCH | {"id": 2}, LUNCH]}), "vehicles[0].breaks[1].id", "also the id"),
        (day(van={"breaks": [LUNCH] * 21}), "vehicles[0].breaks", "at most 20"),
        (day(options={"effort": -1}), "options.effort", "0 to 1,000,000"),
        (day(options={"objective": "cheapest"}), "options.objective", "'cost' or 'longest'"),
        (day(initial_routes=[["a", 1.5]]), "initial_routes[0][1]", "text"),
        (day(initial_routes=[kept(keep_order=1)]), "initial_routes[0].keep_order", "true or false"),
        (day(initial_routes=[kept(keepFirst=1)]), "initial_routes[0].keepFirst", "mean keep_first"),
        (day(initial_routes=[kept(keep_first=3)]), "initial_routes[0].keep_first", "has 2 stops"),
        (day(initial_routes=[kept(reloads=[2])]), "initial_routes[0].reloads", "below the 2"),
        (day(initial_routes=[kept(vehicle="sold")]), "initial_routes[0].vehicle", "not in the fleet"),
        (day(initial_routes=[kept(unit=3)]), "initial_routes[0].unit", "not in the fleet"),
        (day(initial_routes=[kept(), kept(stops=["c", "b"])]), "initial_routes[1].stops[1]", "already kept"),
        (day(initial_routes=[kept(unit=1), kept(stops=["c"], unit=1)]), "initial_routes[1].unit", "also drives"),
        (day(initial_routes=[kept(stops=[name]) for name in "abc"]), "initial_routes[2].vehicle", "count of 2"),
        (day(vehicles=[{}, {}], initial_routes=[kept(vehicle=None)]), "initial_routes[0].vehicle", "required"),
    ],
)
def test_refusals_name_their_field_and_cause(request_, field, words):
    fault = fault_of(request_)
    assert fault.field == field
    assert words in fault.message


@pytest.mark.parametrize(
    ("request_", "field"),
    [
        *((day({name: 1}), f"stops[0].{name}") for name in ("late_cost", "setup", "release")),
        (day({"windows": [[0, 1]]}), "stops[0].windows"),
        *((day(van={name: 2}), f"vehicles[0].{name}") for name in ("time_cost", "reload_time", "speed_factor")),
        (day(van={"breaks": [LUNCH]}), "vehicles[0].breaks"),
    ],
)
def test_a_rule_of_time_needs_travel_times(request_, field):
    fault = fault_of(request_ | {"speed": None})
    assert (fault.field, fault.message[:18]) == (field, "needs travel times")


@pytest.mark.parametrize(
    ("request_", "objective"),
    [
        (day(), "distance"),
        (day(van={"fixed_cost": 0}), "cost"),
        (day({"late_cost": 1}, options={"seed": 1}), "cost"),
        (day(van={"time_cost": 1}, options={"objective": "distance"}), "distance"),
        (day(speed=None, options={"objective": "longest"}), "longest"),
    ],
)
def test_the_objective_is_cost_once_a_cost_is_given(request_, objective):
    assert parse_request(request_).options.objective == objective


def test_the_rules_of_stops_are_kept_by_place():
    first = {"windows": [[1, 2], [5, 9]], "late_cost": 0, "skills": ["cold", 7], "notes": {"floor": "2"}}
    instance = parse_request(day(first, {"windows": [[3, 4]], "setup": 6}, {"pickup_at": "d", "release": 8}))
    assert instance.windows[1:3].tolist() == [[1, 9], [3, 4]]
    assert instance.several_windows == {1: ((1, 2), (5, 9))}
    assert (instance.late_costs, instance.setups, instance.releases) == ({1: 0}, {2: 6}, {3: 8})
    assert (instance.skills, instance.pickups, instance.notes) == ({1: {"cold", 7}}, {3: 4}, {1: {"floor": "2"}})


def test_collections_share_the_units_of_demands():
    loads = parse_request(day({"demand": 0.5}, {"collect": 0.25})).loads
    assert (loads.demands[1, 0], loads.collects[2, 0], loads.capacities[0, 0]) == (2, 1, 3)
    assert parse_request(day({"collect": [0]})).loads.collects is None


def test_a_pair_or_a_collection_that_fits_no_vehicle_is_not_loadable():
    request = day({"demand": [0, 1], "pickup_at": "b"}, {}, {"collect": [6, 0]}, van={"capacity": [5, 0]})
    assert parse_request(request).loadable_stops.tolist() == [4]


def test_breaks_are_taken_by_the_close_of_their_window_and_keep_their_ids():
    vehicle = parse_request(day(van={"breaks": [LUNCH, LUNCH | {"window": [11, 12]}]})).vehicles[0]
    assert [rest.id for rest in vehicle.breaks] == [2, 1]


def test_kept_stops_and_reloads_are_counted_without_the_stops_that_have_gone():
    route = {"stops": ["gone", "a", "b", "c"], "keep_first": 2, "reloads": [1, 3], "unit": 40}
    instance = parse_request(day(van={"count": 10**9}, initial_routes=[["a", "d"], route]))
    assert instance.hints == [Hint(None, [4]), Hint(0, [1, 2, 3], unit=40, reloads=(2,), keep_first=1)]
    assert instance.vehicles[0].count == 40


def test_a_unit_that_has_gone_is_a_warning():
    instance = parse_request(day(initial_routes=[{"vehicle": "van", "unit": 3, "stops": ["a"]}]))
    assert instance.hints == [Hint(0, [1])]
    assert [warning.code for warning in instance.warnings] == ["unknown_initial_vehicle"]


def test_the_most_stops_with_every_field_pass_the_count_of_values():
    stop = dict.fromkeys(["id", "x", "y", "service", "priority", "late_cost", "pickup_at", "setup", "release"], 1)
    stop |= dict.fromkeys(["demand", "collect", "skills", "vehicles"], (1, 2, 3))
    stop |= {"windows": [[1, 2]] * 15, "notes": {str(k): "a, b" for k in range(25)}}
    body = b'{"stops": [' + b",".join([json.dumps(stop).encode()] * 30_000) + b"]}"
    assert len(load_json(body)["stops"]) == 30_000
