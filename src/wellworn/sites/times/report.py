"""A site's learned times, for people to read."""

import datetime
from dataclasses import dataclass

import numpy as np

from wellworn.problem.geometry import Floats
from wellworn.problem.instance import Bools
from wellworn.sites.driven import NOBODY
from wellworn.sites.history import History
from wellworn.sites.times.clock import Clock, Source, Trial, clock_of
from wellworn.sites.times.drives import Drives
from wellworn.sites.times.logbook import Logbook
from wellworn.sites.times.visits import Calls, Visits

_FEWEST_DRIVES_AN_HOUR = 3
_FEWEST_VISITS = 2
_MUCH_LONGER = 1.5
_LEAST_EXCESS_SECONDS = 120
_LISTED_CUSTOMERS = 20
_SUNDAY = 6


@dataclass(frozen=True)
class Pace:
    """How many times as long as given a drive takes in this hour; where no times were given, as on average."""

    hour: int
    workday: float
    weekend: float | None


@dataclass(frozen=True)
class LongVisit:
    """The seconds that were last `stated` for a customer, and those that its visits are expected to take."""

    customer: str
    visits: int
    stated: float
    learned: float


@dataclass(frozen=True)
class Foretold:
    """The mean `error` of the arrivals in seconds, and the share of stops that were foretold to be `late`."""

    error: float
    late: float


@dataclass(frozen=True)
class TimedDate:
    """The share of stops that were reached `late`, and what each kind of times would have said of these routes.

    The `learned` ones are those of the earlier dates alone.
    """

    date: datetime.date
    late: float
    given: Foretold | None
    learned: Foretold | None


@dataclass(frozen=True)
class TimesReport:
    """`drives` and `visits` say which times plans use. `long_visits` lists the first of `slow_customers` many."""

    drives: Source
    visits: Source
    pace: list[Pace]
    slow_customers: int
    long_visits: list[LongVisit]
    recent: list[TimedDate]


def report_times(history: History) -> TimesReport | None:
    """For requests like the latest driven day's. None if no time was recorded."""
    book = history.derived(Logbook.of)
    clock = book and clock_of(history, is_by_road=bool(book.is_by_road[-1]))
    if not clock:
        return None
    drives, visits = clock.models.drives, clock.models.visits
    long_visits = _long_visits(history, clock.book, visits) if visits else []
    return TimesReport(
        drives="learned" if clock.knows_drives(_given_speed(clock)) else "given",
        visits="learned" if clock.knows_visits() else "given",
        pace=_pace(clock.book, drives) if drives else [],
        slow_customers=len(long_visits),
        long_visits=long_visits[:_LISTED_CUSTOMERS],
        recent=_recent(clock.trial) if clock.trial else [],
    )


def _given_speed(clock: Clock) -> float:
    if clock.ruler == "road":
        return 1
    book = clock.book
    rows = (book.ages == 0) & (book.seconds > 0) & (book.beelines > 0)
    return float(np.median(book.beelines[rows] / book.seconds[rows])) if rows.any() else np.inf


def _pace(book: Logbook, drives: Drives) -> list[Pace]:
    learned = drives.at_average_hour(book)
    rows = (book.seconds > 0) & np.isfinite(learned)
    level = learned[rows].sum() / book.seconds[rows].sum() if rows.any() else 1

    def by_hour(slots: Floats) -> Floats:
        return np.asarray(slots.reshape(24, -1).mean(axis=1))

    workday = level * by_hour(drives.pace(None))
    weekend = level * by_hour(drives.pace(_SUNDAY))
    has_weekends = bool((book.weekdays >= _SUNDAY - 1).any())
    hours = np.flatnonzero(drives.slot_counts.reshape(24, -1).sum(axis=1) >= _FEWEST_DRIVES_AN_HOUR)
    return [
        Pace(hour, round(float(workday[hour]), 2), round(float(weekend[hour]), 2) if has_weekends else None)
        for hour in hours.tolist()
    ]


def _long_visits(history: History, book: Logbook, visits: Visits) -> list[LongVisit]:
    """The longest excess first. Where no service was stated, a visit is held against the site's usual one."""
    latest_first = np.flatnonzero((book.visits > 0) & (book.customers != NOBODY))[::-1]
    keys, positions, counts = np.unique(book.customers[latest_first], return_index=True, return_counts=True)
    calls = Calls.of(book, latest_first[positions])
    learned = visits.seconds(calls)
    usual = visits.scales.services(calls)
    is_long = (counts >= _FEWEST_VISITS) & (learned > np.maximum(_MUCH_LONGER * usual, usual + _LEAST_EXCESS_SECONDS))
    names: dict[int, str] = {}
    for day in history.days:
        places = np.flatnonzero(np.isin(day.customer_keys, keys[is_long]))
        names |= {day.customer_keys[place]: day.customers[place] for place in places}
    return [
        LongVisit(names[keys[row]], int(counts[row]), float(calls.services[row]), round(learned[row]))
        for row in np.argsort(usual - learned, kind="stable")
        if is_long[row]
    ]


def _recent(trial: Trial) -> list[TimedDate]:
    book = trial.book
    closes = book.windows[:, 1]
    given_errors = trial.errors(trial.given)
    learned_errors = trial.errors(trial.learned)

    def foretold(arrivals: Floats, errors: Floats, of_date: Bools) -> Foretold | None:
        rows = of_date & np.isfinite(errors)
        if not rows.any():
            return None
        return Foretold(round(np.abs(errors[rows]).mean()), round(float(np.mean(arrivals[rows] > closes[rows])), 4))

    # A wrong tap is no late arrival.
    arrivals = np.where(np.isfinite(learned_errors), trial.learned.means + learned_errors, book.arrivals)
    is_timed = book.is_stop & np.isfinite(arrivals)
    dates = []
    for ordinal in np.unique(book.dates[is_timed]).tolist():
        of_date = is_timed & (book.dates == ordinal)
        timed_date = TimedDate(
            date=datetime.date.fromordinal(ordinal),
            late=round(float(np.mean(arrivals[of_date] > closes[of_date])), 4),
            given=foretold(trial.given.means, given_errors, of_date),
            learned=foretold(trial.learned.means, learned_errors, of_date),
        )
        dates.append(timed_date)
    return dates
