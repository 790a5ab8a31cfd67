import math
import pickle

import numpy as np
import pytest

from wellworn.errors import InputError, TooLargeError
from wellworn.problem.limits import Limits, default_limits
from wellworn.problem.request import parse_request

GLOBE = {"depot": {"lat": 51, "lon": 4}, "stops": [{"id": "a", "lat": 51.1, "lon": 4}]}
TABLE = [[0, 1], [1, 0]]


def day(stop=None, **fields):
    return {"depot": {"x": 0, "y": 0}, "stops": [{"id": "a", "x": 3, "y": 4} | (stop or {})]} | fields


def refusal(request, limits=None, kind=InputError):
    with pytest.raises(kind) as caught:
        parse_request(request, limits)
    caught.value.detail.encode()
    return caught.value.faults[0]


@pytest.mark.parametrize("value", [True, "3", math.nan, math.inf, -1, 1e31, 10**400, {}, []])
@pytest.mark.parametrize("field", ["demand", "service", "priority", "window"])
def test_a_bad_value_names_its_field_and_stop(field, value):
    fault = refusal(day({field: value}, speed=1))
    assert (fault.field, fault.stop) == (f"stops[0].{field}", "a")


@pytest.mark.parametrize("value", [True, False, "3", math.nan, math.inf, -1, 10**400, [1]])
@pytest.mark.parametrize("field", ["matrix", "durations"])
def test_a_bad_cell_is_named_also_beside_a_closed_road(field, value):
    fault = refusal({"stops": [{"id": "a"}, {}], field: [[0, 1, 1], [None, 0, value], [1, 1, 0]]})
    assert (fault.field, fault.stop) == (f"{field}[1][2]", "a")


@pytest.mark.parametrize(
    ("request_", "field"),
    [
        ([], ""),
        ({}, "stops"),
        ({"stops": [5]}, "stops[0]"),
        ({"stops": [{"x": 1, "y": 1}]}, "depot"),
        ({"stops": [{"x": 1, "y": 1}], "durations": TABLE}, "depot"),
        (day({"y": None}), "stops[0].y"),
        (day({"lat": 1, "lon": 1}), "stops[0]"),
        (day({"id": "\ud800"}), "stops[0].id"),
        (day({"id": 1.5}), "stops[0].id"),
        (day({"id": 2**64}), "stops[0].id"),
        (day({"time_window": [0, 1]}), "stops[0].time_window"),
        (day({"service": 60}), "stops[0].service"),
        (day({"vehicles": ["van"]}), "stops[0].vehicles"),
        (day({"vehicles": ["van"]}, vehicles=[{"id": "lorry"}]), "stops[0].vehicles"),
        (day({"demand": [1, 2]}, capacity=5), "stops[0].demand"),
        (day({"demand": 1}, capacity=[5, 5]), "stops[0].demand"),
        (day(capacity=[0, 0]), "capacity"),
        (day(capacity=0), "capacity"),
        (day(capacity=5, vehicles=[{}]), "capacity"),
        (day(vehicles=[]), "vehicles"),
        (day(vehicles=[{"count": 0}]), "vehicles[0].count"),
        (day(vehicles=[{"id": "2"}, {}]), "vehicles[1].id"),
        (day(vehicles=[{"capacity": 1}, {"capacity": [1, 1]}]), "vehicles[1].capacity"),
        (day(vehicles=[{"max_duration": 1}]), "vehicles[0].max_duration"),
        (day(vehicles=[{"shift": [2, 1]}], speed=1), "vehicles[0].shift"),
        (day(vehicles=[{"start": {}}]), "vehicles[0].start"),
        (day(vehicles=[{"start": {}}], matrix=TABLE), "matrix"),
        (day(vehicles=[{"return_to_depot": 0}]), "vehicles[0].return_to_depot"),
        (day(matrix=[[0, 1], [1]]), "matrix[1]"),
        (day(matrix="ab"), "matrix"),
        (day(matrix=TABLE, metric="euclidean"), "metric"),
        (day(metric="haversine"), "metric"),
        (day(speed=0), "speed"),
        (day(speed=1, durations=TABLE), "speed"),
        (GLOBE | {"metric": "euclidean"}, "metric"),
        (GLOBE | {"metric": "road", "speed": 1}, "metric"),
        (day(initial_routes=["a"]), "initial_routes[0]"),
        (day(options={"objective": "duration"}), "options.objective"),
        (day(options={"time_limit": 301}), "options.time_limit"),
        (day(options={"seed": -1}), "options.seed"),
    ],
)
def test_refusals_name_their_field(request_, field):
    assert refusal(request_).field == field


def test_an_unknown_field_that_is_not_unicode_is_refused():
    assert refusal(day({"\ud800": 1})).stop == "a"


def test_a_misspelt_field_gets_a_suggestion():
    assert "did you mean max_distance?" in refusal(day(vehicles=[{"maxDistance": 1}])).message


def test_an_integer_id_clashes_with_its_text():
    assert refusal({"stops": [{"id": "2"}, {}], "matrix": np.ones((3, 3))}).field == "stops[1].id"


@pytest.mark.parametrize(
    ("request_", "field"),
    [
        ({"stops": [None] * 6}, "stops"),
        ({"stops": [None] * 3, "matrix": []}, "stops"),
        ({"stops": [None] * 3, "metric": "road"}, "stops"),
        ({"stops": [], "vehicles": [None] * 3}, "vehicles"),
    ],
)
def test_sizes_are_refused_before_content(request_, field):
    assert refusal(request_, Limits(max_stops=5, max_matrix_stops=2, max_vehicles=2), TooLargeError).field == field


def test_limits_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("WELLWORN_MAX_STOPS", "7")
    assert default_limits.__wrapped__().max_stops == 7
    monkeypatch.setenv("WELLWORN_MAX_STOPS", "many")
    with pytest.raises(InputError, match="WELLWORN_MAX_STOPS"):
        default_limits.__wrapped__()


def test_the_diagonal_is_ignored_and_either_table_closes_a_road():
    instance = parse_request({"stops": [{}], "matrix": [[1e308, 2], [3, None]], "durations": [[-1, None], [5, 0]]})
    assert instance.geometry.dense().tolist() == [[0, math.inf], [3, 0]]
    assert instance.durations.tolist() == [[0, math.inf], [5, 0]]


def test_decimal_demands_are_whole_units():
    stops = [{"x": 1, "y": 1, "demand": demand} for demand in (0.1, 0.2, 0.25, 7)]
    plain = parse_request(day(stops=stops, capacity=0.3)).plain()
    assert (plain.demands.tolist(), plain.capacity) == ([0, 2, 4, 5], 6)


def test_coordinates_keep_no_matrix():
    instance = parse_request(day(stops=[{"x": k, "y": 0} for k in range(2000)], speed=1))
    assert len(pickle.dumps(instance)) < 200 * instance.size


def test_initial_routes_lose_unknown_and_repeated_stops():
    routes = [{"vehicle": "sold", "stops": ["gone", 2]}, {"vehicle": "1", "stops": ["2", 1, 1]}]
    instance = parse_request({"stops": [{}, {}], "matrix": np.ones((3, 3)), "vehicles": [{}], "initial_routes": routes})
    assert [(hint.vehicle, hint.stops) for hint in instance.hints] == [(None, [2]), (0, [1])]
    assert [(w.code, w.stop) for w in instance.warnings] == [
        ("unknown_initial_stop", "gone"),
        ("unknown_initial_vehicle", None),
    ]


def test_a_flood_of_unknown_fields_gives_a_few_faults():
    with pytest.raises(InputError) as caught:
        parse_request({f"k{k}": 1 for k in range(100_000)} | day())
    assert [fault.field for fault in caught.value.faults] == [f"k{k}" for k in range(20)]
