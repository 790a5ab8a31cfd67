"""Days keep every rule and no text, through their bytes and when stops are taken from them."""

from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest

from tests.support.random_requests import random_request
from tests.support.ruled_days import request_with_every_rule, slot_request
from wellworn.errors import CorruptError
from wellworn.problem.day import RuledDay, day_from_bytes, day_of, instance_of
from wellworn.problem.fields import Kind, stop_fields
from wellworn.problem.fleet import Hint
from wellworn.problem.plain import PlainInstance
from wellworn.problem.request import parse_request


def content(value):
    """Something that compares equal only if every field, array and type does."""
    if isinstance(value, np.ndarray):
        return value.dtype.name, value.tolist()
    if is_dataclass(value):
        return {field.name: content(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, list | tuple):
        return type(value)(map(content, value))
    return value.model_dump() if hasattr(value, "model_dump") else value


@pytest.fixture
def full():
    request = request_with_every_rule() | {"site": "north", "date": "2026-03-02"}
    instance = parse_request(request)
    tolls = instance.geometry.dense() / 3
    profile = replace(instance.own_profile, durations=2 * tolls, tolls=tolls)
    vehicles = [replace(instance.vehicles[0], profile=0), instance.vehicles[1]]
    sites = np.arange(len(instance.geometry)) // 2
    return day_of(replace(instance, vehicles=vehicles, profiles=(profile,), sites=sites, sums_priorities=True))


def test_every_field_survives_its_bytes(full):
    empty = [name for name, value in content(full.instance).items() if not value]
    unstored = [rule.attribute for rule in stop_fields(Kind.UNSTORED)]
    assert empty == [*unstored, "durations", "warnings", "now", "site", "date"]  # So a new field must be in this day.
    again = day_from_bytes(full.to_bytes())
    assert content(again) == content(full)
    assert again.key == full.key


def test_random_days_survive_their_bytes_and_being_taken_whole():
    for seed in range(60):
        day = day_of(parse_request(random_request(seed, 8)))
        again = day_from_bytes(day.to_bytes())
        assert (content(again), again.key) == (content(day), day.key)
        assert day.take(range(1, day.size + 1)).key == day.key


def test_loads_beyond_64_bits_stay_exact():
    request = slot_request(0, size=3)
    request["stops"][0]["demand"], request["stops"][1]["demand"] = 1e29, 1e-9
    day = day_of(parse_request(request))
    assert content(day_from_bytes(day.to_bytes())) == content(day)
    assert day.take([1, 2]).instance.loads.demands.ravel().tolist() == [0, 10**38, 1]


def test_no_text_of_the_user_is_kept(full):
    assert b"secret" not in full.to_bytes()
    assert "secret" not in repr(content(full))
    assert full.instance.allows(0).tolist()[1:7] == [True, True, True, True, False, True]
    assert full.instance.allows(1).tolist()[1:7] == [True, True, False, True, True, True]


def test_a_seed_or_a_plan_to_start_from_makes_no_other_day():
    request = slot_request(0)
    again = request | {"options": {"seed": 5, "model_version": 2}, "initial_routes": [[1, 2]]}
    assert day_of(parse_request(again)).key == day_of(parse_request(request)).key


def test_a_plain_day_is_the_plain_instance_of_earlier_releases():
    request = {"depot": {"x": 0, "y": 0}, "stops": [{"x": 1, "y": 2, "demand": 3}], "capacity": 5}
    instance = parse_request(request | {"initial_routes": [[1]]})
    day = day_of(instance)
    assert isinstance(day_from_bytes(day.to_bytes()), PlainInstance)
    assert day.to_bytes() == instance.plain().to_bytes()
    assert instance_of(day).is_plain


def test_a_matrix_of_seconds_takes_two_bytes_a_cell_and_is_in_memory_once():
    request = slot_request(0, size=200)
    del request["speed"]
    seconds = np.random.default_rng(0).integers(1, 5000, (201, 201)).tolist()
    data = day_of(parse_request(request | {"matrix": seconds, "durations": seconds})).to_bytes()
    assert len(data) < 2.2 * 201**2
    part = RuledDay.from_bytes(data).take(range(1, 100)).instance
    assert part.durations is part.geometry.values


def test_taken_stops_keep_their_rules_their_pairs_and_their_vehicles(full):
    whole, part = full.instance, full.take([5, 4, 2, 6]).instance
    old = [0, 5, 4, 2, 6, 3, 7, 8]
    assert part.ids == [1, 2, 3, 4, 5]
    assert (part.pickups, part.releases, part.setups, part.late_costs) == ({2: 5}, {2: 15}, {3: 20}, {3: 0.5})
    assert part.windows_of(3) == ((0, 100), (500, 900))
    assert (part.vehicles[1].start, part.vehicles[1].end, part.vehicles[1].tied) == (7, None, (1,))
    assert (part.vehicles[0].depot, part.skip_costs) == (6, {4: 700})
    assert part.allows(1).tolist() == whole.allows(1)[old].tolist()
    assert part.hints == [Hint(0, [4, 3], unit=1, reloads=(1,), keep_first=1)]
    assert np.array_equal(part.profiles[0].tolls, whole.profiles[0].tolls[np.ix_(old, old)])
    assert np.array_equal(part.loads.collects, whole.loads.collects[old])


def test_damaged_bytes_are_refused(full):
    with pytest.raises(CorruptError, match="the day is cut short"):
        day_from_bytes(full.to_bytes()[:-9])


def test_a_day_under_way_is_stored_as_it_was_in_the_morning_without_its_positions():
    request = slot_request(0, size=4, vans=9)
    under_way = {"stops": [1, 2], "done": 1, "position": {"x": 1, "y": 2}, "keep_first": 2}
    at_noon = request | {"now": 43_200, "initial_routes": [under_way]}
    assert day_of(parse_request(at_noon)).key == day_of(parse_request(request)).key
