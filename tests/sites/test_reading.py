import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.support.driven import customers_on, driven_body
from wellworn.errors import CorruptError, InputError
from wellworn.sites.day_archive import digest_of, pack_driven, unpack_driven
from wellworn.sites.reading import parse_driven_day

NONE = math.nan
TIMES = {"start": 30_000, "arrivals": [30_100, 30_500, 30_900], "departures": [30_400, 30_800, 31_200], "end": 31_500}


def on_a_line(window=None, **route):
    """Three stops 100 seconds apart."""
    stops = [{"id": name, "x": 100 * k, "y": 0, "service": 300, "window": window} for k, name in enumerate("abc", 1)]
    routes = [{"stops": ["a", "b", "c"]} | TIMES | route]
    return {"date": "2026-03-02", "depot": {"x": 0, "y": 0}, "stops": stops, "speed": 1, "routes": routes}


def read(body):
    day, warnings = parse_driven_day(body)
    return day.routes[0], [warning.code for warning in warnings]


def changed_times(change):
    return {field: change(np.array(times)).tolist() for field, times in TIMES.items()}


def test_a_route_has_its_times_and_its_given_legs():
    route, warnings = read(on_a_line(reloads=[2]))
    assert warnings == []
    assert_array_equal(route.path, [0, 1, 2, 0, 3, 0])
    assert_array_equal(route.arrivals, [NONE, 30_100, 30_500, NONE, 30_900, 31_500])
    assert_array_equal(route.departures, [30_000, 30_400, 30_800, NONE, 31_200, NONE])
    assert_array_equal(route.seconds, [NONE, 100, 100, 200, 300, 300])


def test_a_vehicle_drives_from_its_own_start_at_its_own_speed():
    vehicle = {"id": "bike", "start": {"x": 50, "y": 0}, "return_to_depot": False, "speed_factor": 0.5}
    route, _ = read(on_a_line() | {"vehicles": [vehicle]})
    assert (route.vehicle, route.unit) == ("bike", 1)
    assert_array_equal(route.seconds, [NONE, 100, 200, 200, NONE])


def test_what_breaks_the_rules_is_kept_and_what_is_unknown_is_named():
    body = driven_body(routes=[["ann", "bob", "cy", "di", "ann"], ["ed"]])
    body["routes"] = [{"vehicle": "hired", "stops": [*body["routes"][0]["stops"], "ghost"]}, ["phantom"]]
    day, warnings = parse_driven_day(body)
    assert customers_on(day) == [["ann", "bob", "cy", "di", "ann"]]
    assert day.routes[0].vehicle == "hired"
    assert math.isnan(day.routes[0].distances[-1])
    named = [("unknown_stop", "ghost"), ("unknown_stop", "phantom"), ("not_visited", "order-ed")]
    assert [(warning.code, warning.stop) for warning in warnings] == named


def test_an_export_needs_no_depot_no_speed_and_not_every_place():
    stops = [{"customer": 7, "lat": 51.2, "lon": 4.4, "window": [0, 9]}, {"lat": 51.25, "lon": 4.5}, {"customer": "c"}]
    day, warnings = parse_driven_day({"date": "2026-03-02", "stops": stops, "routes": [[1, 2, 3]]})
    assert (day.customers, warnings, day.speed) == (("", "7", "51.25,4.5", "c"), [], None)
    assert_array_equal(np.isfinite(day.routes[0].beelines), [False, False, True, False, False])
    assert np.isnan(day.routes[0].seconds).all()


@pytest.mark.parametrize(
    ("times", "arrivals"),
    [
        ({"arrivals": [30_100, 34_100, 30_900]}, [30_100, NONE, 30_900]),
        ({"arrivals": [30_100, 30_850, 30_900]}, [30_100, NONE, 30_900]),
        ({"arrivals": [30_100, "8:28", -5]}, [30_100, NONE, NONE]),
        ({"arrivals": [30_100, 30_500]}, [NONE] * 3),
        (changed_times(lambda times: times / 60), [NONE] * 3),
        (changed_times(lambda times: times * 1000), [NONE] * 3),
        (changed_times(lambda times: times - 7200), [NONE] * 3),
        (changed_times(lambda times: times + 7200), [NONE] * 3),
    ],
)
def test_times_that_cannot_be_right_are_passed_over_with_a_warning(times, arrivals):
    route, warnings = read(on_a_line(window=[29_000, 33_000], **times))
    assert_array_equal(route.arrivals[1:-1], arrivals)
    assert set(warnings) == {"time_ignored"}


def test_times_may_count_from_1970_and_may_start_again_at_midnight():
    route, warnings = read(on_a_line(window=[29_000, 33_000], **changed_times(lambda times: times + 20_514 * 86_400)))
    assert (route.departures[0], warnings) == (30_000, [])
    route, warnings = read(on_a_line(**changed_times(lambda times: (times + 56_000) % 86_400)))
    assert (route.arrivals[-1], warnings) == (87_500, [])


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"date": None}, "date"),
        ({"date": "2 March"}, "date"),
        ({"site": "south"}, "site"),
        ({"routes": [["nobody"]]}, "routes"),
        ({"routes": [{"stops": [], "arivals": []}]}, "routes[0].arivals"),
        ({"stops": [{"x": 1, "y": 1, "customer": 1.5}]}, "stops[0].customer"),
        ({"stops": [{"x": "1", "y": 1}], "depot": None}, "stops[0].x"),
        ({"stops": 3}, "stops"),
    ],
)
def test_a_body_of_no_use_is_refused_with_its_field(change, field):
    with pytest.raises(InputError) as refused:
        parse_driven_day(driven_body() | change, site="north")
    assert refused.value.faults[0].field == field


def test_a_stored_day_comes_back_whole_and_without_order_ids_or_notes():
    body = driven_body()
    body["stops"][0] |= {"zone": "old town", "notes": {"door": "secret"}}
    day, _ = parse_driven_day(body)
    stored = unpack_driven(pack_driven(day))
    assert digest_of(stored) == digest_of(day)
    assert (stored.zones[1], stored.routes[0].vehicle) == ("old town", "van")
    everything = repr(vars(stored))
    assert not any(text in everything for text in ("order-", "secret"))
    with pytest.raises(CorruptError):
        unpack_driven(pack_driven(day)[:-9])


def test_of_a_leg_that_passes_over_an_erased_customer_nothing_is_known():
    day = parse_driven_day(driven_body())[0].without("ann")
    assert customers_on(day) == [["bob"], ["cy", "di"]]
    assert_array_equal(np.isnan(day.routes[0].distances), [True, True, False])
