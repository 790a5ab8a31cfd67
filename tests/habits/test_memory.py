"""What the memory reads from a few days that can be counted by hand."""

import dataclasses

import numpy as np
import pytest

from tests.support.driven import driven_body, driven_day
from wellworn.habits.likeness import legs_missed, on_another_route, sequence_score
from wellworn.habits.memory import DATES, LATEST, LONG, WEEKDAY, Driver, Memory
from wellworn.habits.questions import driven_steps
from wellworn.habits.steps import ANOTHER, DEPOT, NEXT, PREVIOUS, VEHICLE
from wellworn.habits.today import Today
from wellworn.habits.vehicles import usual_drivers
from wellworn.habits.zones import numbers_of
from wellworn.problem.request import parse_request
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day

FOLLOWS = 0


def memory_of(today, *earlier):
    return Memory(Today.of_driven(today), History("north", earlier))


def shares(memory, origin, other):
    """[relations, views]"""
    origins, others = (np.array([memory.today.customers.index(name)]) for name in (origin, other))
    return memory.customers.shares(origins, others[None], memory.customers.weights(memory.views))[:, :, 0, 1]


def test_earlier_routes_are_cut_down_to_todays_stops():
    memory = memory_of(driven_day(1, [["ann", "cy", "di"]]), driven_day(0, [["ann", "bob", "cy", "di"]]))
    assert shares(memory, "ann", "cy")[:4, LONG].tolist() == [1, 0, 1, 0]
    assert shares(memory, "ann", "di")[:4, LONG].tolist() == [0, 0, 1, 0]
    assert shares(memory, "di", "cy")[:4, LONG].tolist() == [0, 1, 0, 1]


def test_no_leg_joins_two_routes_or_two_trips():
    reloading = {"stops": ["order-ann", "order-bob", "order-cy", "order-di"], "reloads": [2]}
    body = driven_body(1) | {"routes": [reloading]}
    memory = memory_of(driven_day(2), driven_day(0), parse_driven_day(body)[0])
    assert not shares(memory, "bob", "cy")[:4].any()
    assert shares(memory, "cy", "di")[FOLLOWS, LONG] == pytest.approx(1)


def test_each_view_weighs_its_own_dates():
    a_week_ago = driven_day(0, [["ann", "bob"]])
    yesterday = driven_day(6, [["bob", "ann"]])
    follows = shares(memory_of(driven_day(7, [["ann", "bob"]]), a_week_ago, yesterday), "ann", "bob")[FOLLOWS]
    assert follows[WEEKDAY] == pytest.approx(1)
    assert follows[LONG] == pytest.approx(0.5, abs=0.01)
    assert follows[LATEST] == pytest.approx(0.3 / 1.3)


def test_a_long_history_is_read_only_in_part():
    memory = memory_of(driven_day(400), *map(driven_day, range(400)))
    assert len(memory.views) == DATES


def test_the_usual_driver_is_who_came_most_and_lately():
    swapped = [["cy", "di"], ["ann", "bob"]]
    today = driven_day(9, [["ann", "eve"]])
    memory = memory_of(today, driven_day(0), *(driven_day(number, swapped) for number in (1, 3, 4)))
    _, of_ann, of_eve = usual_drivers(memory)
    assert memory.visits.known_drivers[of_ann] == Driver("van", 2)
    assert of_eve == -1


def test_a_request_is_seen_as_its_driven_day_is():
    body = driven_body(speed=1)
    body["stops"][0] |= {"zone": "north 1", "window": [0, 500], "demand": 1.5, "collect": 1}
    del body["stops"][1]["customer"]
    driven = Today.of_driven(parse_driven_day(body)[0])
    asked = Today.of_request(parse_request({field: body[field] for field in body.keys() - {"routes"}}))
    for field in dataclasses.fields(Today):
        assert np.array_equal(getattr(asked, field.name), getattr(driven, field.name)), field.name


def test_a_days_steps_know_nothing_of_its_own_routes_or_of_later_days():
    earlier = [driven_day(0), driven_day(1)]
    day = driven_day(2)
    other_way = driven_day(2, [["di", "ann"], ["bob", "cy"]])
    steps = driven_steps(day, History("north", earlier))
    others = driven_steps(other_way, History("north", [*earlier, other_way, driven_day(3, [["di", "bob"]])]))
    in_order, others_in_order = (np.lexsort([each.stops, each.questions]) for each in (steps, others))
    assert np.array_equal(steps.features[in_order], others.features[others_in_order])
    assert len(driven_steps(earlier[0], History("north", earlier))) == 0


def test_steps_hold_what_was_driven():
    steps = driven_steps(driven_day(1, [["ann", "bob"], ["cy"], ["di"]]), History("north", [driven_day(0)]))
    ends, starts, drivers = (steps[steps.questions == question] for question in (NEXT, PREVIOUS, VEHICLE))
    assert (ends.chosen == DEPOT).tolist() == [False, True, True, True]
    assert (starts.chosen == DEPOT).tolist() == [True, False, True, True]
    assert (drivers.chosen == ANOTHER).tolist() == [False, False, False, True]
    assert steps.offered[np.arange(len(steps)), steps.chosen].all()


@pytest.mark.parametrize("place", [{"x": 1e30, "y": -1e30}, {"x": 1e-300, "y": 0}, {}])
def test_features_are_finite_wherever_a_stop_is(place):
    def day(number):
        body = driven_body(number)
        body["stops"][0] = {"id": "order-ann", "customer": "ann", "zone": "9" * 40, "demand": 1e30, **place}
        return parse_driven_day(body)[0]

    with np.errstate(divide="raise", over="raise", invalid="raise"):
        assert np.isfinite(driven_steps(day(1), History("north", [day(0)])).features).all()


def test_a_zones_name_is_a_row_of_numbers():
    assert np.subtract(numbers_of("h-24.2d"), numbers_of("H-24.1C")).tolist() == [0, 0, 0, 1, 1]


def test_likeness_counts_legs_routes_and_jumps():
    assert legs_missed([[1, 2], [3]], [[1, 2, 3]]) == 2 / 5
    assert on_another_route([[1, 2], [3, 4]], [[4], [3, 2, 1]]) == 1 / 4
    line = np.column_stack([np.arange(5), np.zeros(5)])
    spread = np.abs(line[:, :1] - line[:, 0]).std()
    assert sequence_score([1, 2, 3, 4], [1, 2, 3, 4], line) == 0
    assert sequence_score([1, 2, 3, 4], [1, 3, 2, 4], line) == pytest.approx(1 / 3 / spread)
