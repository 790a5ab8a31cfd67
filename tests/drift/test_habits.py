import numpy as np
import pytest

from tests.support.driven import changing_rounds, date_of
from wellworn.drift.habits import assess_habits
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day


def history_of(bodies):
    return History("north", [parse_driven_day(body)[0] for body in bodies])


def verdicts(history, numbers, learned_until=None):
    return [assess_habits(history.before(date_of(number)), learned_until).verdict for number in numbers]


@pytest.fixture(scope="module")
def changed():
    return history_of(changing_rounds(70, changes_on=30))


def test_new_rounds_are_noticed_within_two_weeks_and_not_before(changed):
    assert verdicts(changed, [19, 20, 25, 30, 40]) == ["insufficient", "known", "known", "known", "new"]
    assert "fewer legs" in assess_habits(changed.before(date_of(40))).summary


def test_they_stay_new_until_they_are_learned(changed):
    assert verdicts(changed, [70], learned_until=date_of(25)) == ["new"]
    assert verdicts(changed, [41, 50, 70], learned_until=date_of(39)) == ["known"] * 3


def test_rounds_that_differ_by_weekday_are_no_change():
    history = history_of(changing_rounds(50, weekday_rounds=7))
    assert set(verdicts(history, range(20, 51, 3))) == {"known"}


def test_a_site_whose_customers_never_return_has_no_habits_to_change():
    rng = np.random.default_rng(0)
    days = changing_rounds(20)
    for stop in (stop for day in days for stop in day["stops"]):
        stop["customer"] = int(rng.integers(2**60))
    assert assess_habits(history_of(days)).verdict == "known"
