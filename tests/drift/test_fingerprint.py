from dataclasses import replace

import numpy as np
import pytest

from tests.support.drift import drawn
from tests.support.plain import random_instance
from wellworn.drift.fingerprint import MOST_FINGERPRINTS, observe, observe_all


def test_a_fingerprint_is_repeatable():
    assert observe(random_instance("cvrp")).blurred.tolist() == observe(random_instance("cvrp")).blurred.tolist()


@pytest.mark.parametrize("kind", ["euclidean", "missing roads"])
def test_a_day_sent_again_is_passed_over_even_with_a_few_stops_cancelled(kind):
    day = random_instance("cvrp", kind, 100)
    earlier = [observe(day)]
    assert observe(day, earlier) is None
    assert observe(day.take(np.arange(4, 101)), earlier) is None
    assert observe(day.take(np.arange(50, 101)), earlier)


def test_the_same_customers_with_other_orders_are_another_day():
    day = random_instance("cvrp")
    assert observe(replace(day, demands=random_instance("cvrp", seed=1).demands), [observe(day)])


def test_tiny_instances_and_copies_are_left_out_of_a_list():
    days = drawn("uniform", 3)
    assert set(observe_all([*days * 50, random_instance("cvrp", size=4)]).values()) == set(days)


def test_a_long_list_is_sampled_from_end_to_end():
    days = drawn("uniform", 2 * MOST_FINGERPRINTS, 5)
    kept = set(observe_all(days).values())
    assert len(kept) == MOST_FINGERPRINTS
    assert len(kept & set(days[:MOST_FINGERPRINTS])) == pytest.approx(MOST_FINGERPRINTS / 2, abs=20)
