from itertools import permutations

import pytest

from tests.support.drift import observed, stored
from wellworn.drift.patterns import Pattern
from wellworn.drift.verdict import LEVEL, assess
from wellworn.sources.generators import DISTRIBUTIONS


def some(kind, count):
    return observed(kind, 120)[:count]


def test_too_few_instances_get_a_verdict_that_says_so():
    finding = assess(some("ring", 9), stored("uniform"))
    assert (finding.verdict, finding.p_value, finding.nearest_task) == ("insufficient", None, None)
    assert "needs 10 different instances" in finding.summary and "has 9" in finding.summary


@pytest.mark.parametrize("kind", [*DISTRIBUTIONS, "varied"])
def test_a_known_pattern_is_recognised_among_the_others(kind):
    finding = assess(some(kind, 30), stored(*DISTRIBUTIONS, "varied"))
    assert (finding.verdict, finding.nearest_task, finding.strangers) == ("known", kind, ())
    assert finding.p_value >= LEVEL


@pytest.mark.parametrize(("old", "new"), list(permutations(DISTRIBUTIONS, 2)))
def test_a_broad_pattern_hides_no_new_one(old, new):
    finding = assess(some(new, 30), stored(old, "varied"))
    assert finding.verdict == "new"
    assert len(finding.strangers) >= 27


def test_a_mixture_of_known_patterns_is_known():
    finding = assess(some("grid", 40) + some("explosion", 20) + some("ring", 30), stored(*DISTRIBUTIONS, "varied"))
    assert finding.summary == "These instances follow the known patterns grid, ring and explosion."


@pytest.mark.parametrize(("kind", "count"), [("gaussian_mixture", 20), ("grid", 45)])
def test_a_new_pattern_is_picked_out_of_known_traffic(kind, count):
    finding = assess(some("uniform", 90) + some(kind, count), stored("uniform", "varied"))
    assert finding.verdict == "new"
    assert len(set(finding.strangers) ^ set(some(kind, count))) <= 2


def test_a_task_of_a_few_instances_is_no_yardstick():
    few = Pattern("few", observed("ring", 4, seed=7))
    assert assess(some("grid", 30), [few]).verdict == "insufficient"
    assert assess(some("grid", 30), [few, *stored("uniform")]).verdict == "new"


def test_a_few_odd_instances_are_no_pattern():
    assert assess(some("uniform", 60) + observed("ring", 4, 100), stored("uniform", "varied")).verdict == "known"


def test_one_stop_more_is_no_new_pattern():
    assert assess(observed("uniform", 60, 31), stored("uniform")).verdict == "known"


def test_a_task_of_a_dozen_days_is_known_again_and_hides_nothing():
    patterns = [*stored("varied"), Pattern("north", observed("ring", 12, seed=7)), Pattern("empty", [])]
    assert assess(some("ring", 60), patterns).nearest_task == "north"
    assert assess(some("ring", 60), patterns).verdict == "known"
    assert assess(observed("ring", 30, 60), patterns).verdict == "new"
