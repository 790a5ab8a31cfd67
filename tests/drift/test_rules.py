"""Drift in windows, visits and fleets."""

from functools import cache

import numpy as np
import pytest

from tests.support.drift import stored
from tests.support.random_requests import random_request
from tests.support.ruled_days import HOUR, slot_day
from wellworn.drift.fingerprint import observe
from wellworn.drift.patterns import Pattern
from wellworn.drift.rules import measure_rules
from wellworn.drift.verdict import assess, without_superseded
from wellworn.problem.day import day_of
from wellworn.problem.request import parse_request


@cache
def asked(**rules):
    return [observe(slot_day(seed, **rules)) for seed in range(15)]


@cache
def task(name="slots", first_seed=100, **rules):
    return Pattern(name, [observe(slot_day(first_seed + day, **rules)) for day in range(30)])


@cache
def without_rules(knows_rules):
    return Pattern("old", [observe(slot_day(seed).plain()) for seed in range(200, 230)], knows_rules)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"window": HOUR}, "windows half as long"),
        ({"service": 600}, "visits twice as long"),
        ({"opening": 14 * HOUR}, "later windows"),
        ({"vans": 10}, "more room to spare in the fleet, half as many stops for each vehicle"),
    ],
)
def test_a_changed_rule_is_a_new_pattern_and_is_named(rules, words):
    assert assess(asked(**rules), [task()]).summary == f"A new pattern. Compared with slots: {words}."


@pytest.mark.parametrize("rules", [{}, {"service": 303}, {"opening": 20_000 * 24 * HOUR + 8 * HOUR}], ids=str)
def test_another_date_or_a_few_seconds_more_are_no_news(rules):
    assert assess(asked(**rules), [task()]).verdict == "known"


def test_tasks_that_differ_only_in_their_rules_are_told_apart():
    patterns = [task(), task("tight", 300, window=HOUR), *stored("uniform")]
    assert assess(asked(window=HOUR), patterns).followed == ["tight"]
    assert sorted(assess(asked() + asked(window=HOUR), patterns).followed) == ["slots", "tight"]


def test_rules_that_come_or_go_are_named_without_a_ratio():
    came = assess(asked(), [without_rules(knows_rules=True)]).summary
    assert came.endswith("old: with time windows, with service times, with a limited fleet.")
    went = assess([observe(slot_day(seed).plain()) for seed in range(15)], [task()]).summary
    assert "without time windows" in went


def test_unknown_rules_raise_no_alarm_but_another_layout_does():
    patterns = [without_rules(knows_rules=False), *stored("ring")]
    for window in asked(), asked() + asked(window=HOUR):
        finding = assess(window, patterns)
        assert (finding.verdict, "stored without rules" in finding.summary) == ("known", True)
    larger = assess(asked(size=80), patterns[:1])
    assert (larger.verdict, "windows" in larger.summary) == ("new", False)


def test_a_task_of_unknown_rules_gives_way_to_one_of_its_layout_with_rules():
    old, elsewhere = without_rules(knows_rules=False), Pattern("larger", asked(size=80))
    assert without_superseded([old, elsewhere]) == [old, elsewhere]
    assert assess(asked(window=HOUR), without_superseded([old, task()])).verdict == "new"


def test_the_same_orders_are_a_copy_on_another_date_but_not_with_other_windows():
    earlier = asked()[:1]
    assert observe(slot_day(0, opening=32 * HOUR), earlier) is None
    assert observe(slot_day(0, window=HOUR), earlier)


def test_any_days_rules_are_finite_numbers():
    for seed in range(80):
        assert np.isfinite(measure_rules(day_of(parse_request(random_request(seed, 6, operation=True))))).all()
