import json
import math

import pytest

from wellworn.errors import MalformedError, TooLargeError
from wellworn.formats.json_body import load_json
from wellworn.problem.limits import Limits


@pytest.mark.parametrize("body", [b"", b"{", b"[NaN]", b"{} {}", b'"\xff"', b'"\\ud800"', b"[" * 100_000, b"9" * 9000])
def test_what_is_not_json_is_malformed(body):
    with pytest.raises(MalformedError, match="JSON"):
        load_json(body)


def test_a_byte_order_mark_is_dropped_and_an_overflow_is_kept_for_validation():
    assert load_json(b"\xef\xbb\xbf[1e999]") == [math.inf]


@pytest.mark.parametrize("item", [b"{},", b"[],", b'"",', b"1,"])
def test_a_swarm_of_values_is_refused_without_being_parsed(item):
    with pytest.raises(TooLargeError):
        load_json(b"[" + item * 4_000_000)


def test_a_wide_matrix_is_refused_by_its_first_row():
    with pytest.raises(TooLargeError, match="4,001 columns"):
        load_json(b'{"matrix": [[' + b"1," * 4000 + b"1]," + b" " * 2**20)


def test_the_body_has_a_limit():
    with pytest.raises(TooLargeError):
        load_json(b"[1, 2]", Limits(max_body_bytes=5))


def test_the_largest_request_passes():
    stop = {"id": "{[a]}", "x": 1, "y": 2, "demand": [1, 2], "window": [0, 9], "vehicles": ["a", "b"]}
    assert len(load_json(json.dumps({"stops": [stop] * 30_000}).encode())["stops"]) == 30_000


def test_the_most_stops_pass_with_every_rule_and_their_plan():
    stop = {"id": "A-1", "lat": 1, "lon": 2, "demand": [1, 2, 3], "collect": [1, 2, 3], "pickup_at": "B", "priority": 1}
    stop |= {"service": 1, "setup": 1, "release": 1, "late_cost": 1, "windows": [[0, 9]] * 14}
    stop |= {"skills": ["cold"] * 5, "vehicles": ["van"] * 10, "notes": {f"{k}": "1, High St" for k in range(20)}}
    van = {"id": "van", "capacity": [1, 2, 3], "start": {"lat": 1, "lon": 2}, "end": {"lat": 1, "lon": 2}}
    van |= {"breaks": [{"id": "lunch", "duration": 1, "window": [0, 9]}] * 3, "skills": ["cold"] * 20}
    routes = [{"vehicle": "van", "unit": 1, "stops": ["A-1"] * 10, "reloads": [5], "keep_order": True}] * 300
    request = {"stops": [stop] * 3000, "vehicles": [van] * 300, "initial_routes": routes, "routes": routes}
    assert load_json(json.dumps(request).encode(), Limits(max_stops=3000, max_vehicles=300)) == request


def test_vehicles_own_places_may_widen_a_matrix():
    request = {"matrix": [[1] * 4], "vehicles": [{"start": {}}], "padding": " " * 2**20}
    assert load_json(json.dumps(request).encode(), Limits(max_matrix_stops=2)) == request
