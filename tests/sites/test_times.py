"""Learned times, on days whose routes are made up: no search is needed to learn from them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.support.timed_business import HOUR, STATED_SERVICE, TimedBusiness, spoiled
from wellworn.problem.request import parse_request
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day
from wellworn.sites.times.report import report_times
from wellworn.sites.times.timing import with_learned_times

BUSINESS = TimedBusiness(3, customers=80, unrest=0)
TUESDAY = 15


@cache
def driven(number):
    request = BUSINESS.day(number)
    return BUSINESS.drive(request, BUSINESS.routes_by_window(request))


def history_of(bodies):
    return History("north", [parse_driven_day(body)[0] for body in bodies])


def changed(bodies, change):
    return history_of(body | {"routes": [change(route) for route in body["routes"]]} for body in bodies)


FORTNIGHT = [driven(number) for number in range(14)]
CLEAN = history_of(FORTNIGHT)


def learned(history, request=None):
    return with_learned_times(parse_request(request or BUSINESS.day(TUESDAY)), history)


def visit_error(history):
    """The mean share by which the learned visits miss the true ones."""
    request = BUSINESS.day(TUESDAY)
    true = np.array([BUSINESS.usual_visit(stop["customer"], stop["demand"]) for stop in request["stops"]])
    return np.mean(np.abs(learned(history).instance.services[1:] / true - 1))


def pace_at(instance, clock):
    return [1, *(factor for moment, factor in instance.traffic if moment <= clock)][-1]


def drive_error(history, request=None):
    instance = learned(history, request).instance
    customers = [0, *(instance.customers[stop] for stop in instance.stops)]
    errors = []
    for origin, destination in zip(range(instance.size), range(1, instance.size + 1), strict=True):
        true = BUSINESS.usual_drive(customers[origin], customers[destination], 12 * HOUR, weekday=1)
        errors.append(abs(instance.legs(origin, destination)[1] * pace_at(instance, 12 * HOUR) / true - 1))
    return np.mean(errors)


def test_visits_drives_and_rush_hours_are_learned():
    timing = learned(CLEAN)
    assert timing.source == "learned"
    assert visit_error(CLEAN) < 0.12 < 0.3 < visit_error(None)
    assert drive_error(CLEAN) < 0.07
    evening, noon = (pace_at(timing.instance, hour * HOUR) for hour in (17, 12))
    assert evening / noon == pytest.approx(BUSINESS.rush[1], rel=0.12)


def test_a_fifth_of_wrong_times_bends_nothing():
    dirty = history_of(spoiled(body, 0.2, seed) for seed, body in enumerate(FORTNIGHT))
    assert visit_error(dirty) < visit_error(CLEAN) + 0.04
    assert drive_error(dirty) < 0.08


@pytest.mark.parametrize("missing", ["arrivals", "departures"])
def test_one_time_for_each_stop_is_enough(missing):
    def error_of_steps(history):
        """From one arrival to the next, on a day that was not recorded."""
        instance = learned(history).instance
        errors = []
        for route in driven(TUESDAY)["routes"]:
            stops = np.array([1 + instance.ids.index(name) for name in route["stops"]])
            paces = [pace_at(instance, clock) for clock in route["departures"][:-1]]
            steps = instance.services[stops[:-1]] + paces * instance.legs(stops[:-1], stops[1:])[1]
            errors += list(
                route["arrivals"][1:] - np.maximum(route["arrivals"], instance.windows[stops, 0])[:-1] - steps
            )
        return np.abs(errors).mean()

    assert error_of_steps(changed(FORTNIGHT, lambda route: route | {missing: None})) < 0.85 * error_of_steps(None)


def test_records_with_no_given_times_serve_a_request_with_a_matrix():
    def bare(body):
        stops = [{field: value for field, value in stop.items() if field != "service"} for stop in body["stops"]]
        return body | {"speed": None, "stops": stops}

    history = history_of(map(bare, FORTNIGHT))
    request = BUSINESS.day(TUESDAY)
    by_road = request | {"speed": None, "durations": parse_request(request).geometry.dense() / 20}
    assert drive_error(history, by_road) < 0.08
    assert visit_error(history) < 0.12


def test_given_times_that_were_right_stand():
    def as_given(body):
        instance = parse_request({field: value for field, value in body.items() if field != "routes"})
        for route in body["routes"]:
            clock, here, arrivals, departures = route["start"], 0, [], []
            for stop in (1 + instance.ids.index(name) for name in route["stops"]):
                arrivals.append(clock + float(instance.legs(here, stop)[1]))
                clock, here = max(arrivals[-1], instance.windows[stop, 0]) + STATED_SERVICE, stop
                departures.append(float(clock))
            yield route | {"arrivals": arrivals, "departures": departures, "end": None}

    timing = learned(history_of(body | {"routes": list(as_given(body))} for body in FORTNIGHT[:4]))
    assert (timing.source, timing.instance.durations, timing.instance.traffic) == ("given", None, ())


def test_given_times_can_be_asked_for_and_later_days_do_not_count():
    assert learned(CLEAN, BUSINESS.day(TUESDAY, times="given")).variation is None
    assert learned(CLEAN, BUSINESS.day(0)).source == "given"


def test_a_new_guess_or_a_correction_is_not_counted_on_top_of_what_was_learned():
    request = BUSINESS.day(TUESDAY)
    services = learned(CLEAN).instance.services
    slowest = int(services.argmax())
    request["stops"][slowest - 1]["service"] = services[slowest]
    assert learned(CLEAN, request).instance.services[slowest] < 1.3 * services[slowest]
    request["stops"][slowest - 1]["service"] = 7200
    assert learned(CLEAN, request).instance.services[slowest] > 5000
    for stop in request["stops"]:
        stop["service"] = 2 * STATED_SERVICE
    assert learned(CLEAN, request).instance.services == pytest.approx(services)


def test_a_customer_who_has_become_very_slow_is_believed_and_shown():
    later = TimedBusiness(3, customers=80, unrest=0)
    customer = BUSINESS.day(TUESDAY)["stops"][0]["customer"]
    later.habits[customer] = 8
    requests = [later.day(number) for number in range(14, 24)]
    history = CLEAN.extended(*history_of(later.drive(each, later.routes_by_window(each)) for each in requests).days)
    slowest = report_times(history).long_visits[0]
    assert slowest.customer == str(customer)
    assert slowest.learned > 4 * STATED_SERVICE


def test_the_requests_own_traffic_holds_where_it_is_slower():
    usual = learned(CLEAN).instance
    stormy = learned(CLEAN, BUSINESS.day(TUESDAY) | {"traffic": [[11 * HOUR, 3], [13 * HOUR, 1]]}).instance
    assert pace_at(stormy, 12 * HOUR) > 2 * pace_at(usual, 12 * HOUR)
    assert pace_at(stormy, 17 * HOUR) == pytest.approx(pace_at(usual, 17 * HOUR), rel=0.07)


def test_a_closed_road_stays_closed_and_one_place_is_no_drive():
    instance = parse_request(BUSINESS.day(TUESDAY))
    durations = instance.geometry.dense() / 9
    durations[1, 2] = np.inf
    learned_durations = with_learned_times(replace(instance, durations=durations, speed=None), CLEAN).instance.durations
    assert (learned_durations[1, 2], learned_durations.trace()) == (np.inf, 0)


def test_the_report_says_how_each_kind_of_times_foretold_the_latest_dates():
    report = report_times(CLEAN)
    assert [str(each.date) for each in report.recent] == [body["date"] for body in FORTNIGHT[-5:]]
    assert sum(each.learned.error for each in report.recent) < 0.7 * sum(each.given.error for each in report.recent)
    pace = {each.hour: each.workday for each in report.pace}
    assert pace[17] > 1.1 * pace[12]
