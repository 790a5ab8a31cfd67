"""What a site's update trains on: the driven days before its held-out dates."""

from wellworn.errors import InputError
from wellworn.learning.evaluation.driven import HeldOutDates
from wellworn.learning.lessons import LEAST_DATES, Case, cases_before, dates_to_hold_out
from wellworn.sites.history import History
from wellworn.store.store import Store
from wellworn.store.tables import TaskRow
from wellworn.updates.exams import held_out_dates


def hold_out(history: History) -> HeldOutDates:
    if len(history.dates) < LEAST_DATES:
        raise _days_were_deleted()
    return HeldOutDates(dates_to_hold_out(history))


def training_cases(history: History, held_out: HeldOutDates) -> list[Case]:
    cases = cases_before(history, held_out.dates[0])
    if len({case.day.date for case in cases}) < 2:
        raise _days_were_deleted()
    return cases


def learned_cases(store: Store, task: TaskRow) -> list[Case]:
    """What is left of the days that an earlier task trained on, the latest first."""
    assert task.site is not None
    first_held_out = held_out_dates(store, task).dates[0]
    return cases_before(store.sites.history(task.site, before=first_held_out), first_held_out)


def _days_were_deleted() -> InputError:
    return InputError("too few of the site's days are left to learn from", code="too_few_days")
