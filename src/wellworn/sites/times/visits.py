"""How long a site's visits take: by their customer, their load, their stated `service` and their area."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Bools
from wellworn.sites.times.effects import Effects, Group, Table, fit, interpolation, smooth_covariance
from wellworn.sites.times.logbook import Logbook
from wellworn.sites.times.spread import Spans
from wellworn.sites.times.terms import FEWEST_OBSERVATIONS, Grid, Level, log_of, passing_groups

_KNOTS = np.linspace(-4, 4, 9)
"""Of both curves: logarithms of a service or a load, over the site's usual one."""
_GROUPS = {"customer": 0.35, "zone": 0.05, "square": 0.05}
_FEWEST_FOR_A_GUESS = 5


class Calls(NamedTuple):
    """What is known of some visits beforehand. A service of 0 was not stated."""

    customers: Ints
    zones: Ints
    coordinates: Floats
    loads: Floats
    services: Floats

    @classmethod
    def of(cls, book: Logbook, rows: Bools | Ints | slice = slice(None)) -> "Calls":
        return cls(
            book.customers[rows], book.zones[rows], book.coordinates[rows], book.loads[rows], book.services[rows]
        )


@dataclass(frozen=True, eq=False)
class _Scales:
    """The site's usual service, load and area, against which a visit's are measured."""

    service: float
    load: float
    grid: Grid

    def services(self, calls: Calls) -> Floats:
        return np.where(calls.services > 0, calls.services, self.service)

    def curves(self, services: Floats, loads: Floats) -> sparse.csr_array:
        """A visit with no load counts as a usual one: its load may just not be stated."""
        by_service = interpolation(np.log(services / self.service), _KNOTS)
        by_load = interpolation(np.log(np.where(loads > 0, loads / self.load, 1)), _KNOTS)
        return sparse.hstack([by_service, by_load], format="csr")

    def keys(self, calls: Calls) -> dict[str, Ints]:
        return {"customer": calls.customers, "zone": calls.zones, "square": self.grid.squares(calls.coordinates)}


@dataclass(frozen=True, eq=False)
class Visits:
    scales: _Scales
    effects: Effects
    level: Level
    least_stated: Table
    most_stated: Table
    """For each customer, the services that were stated for it."""
    were_stated: bool

    @classmethod
    def of(cls, book: Logbook) -> "Visits | None":
        """None if too few were recorded. A visit of no seconds is two taps at once."""
        rows = book.visits > 0
        if rows.sum() < FEWEST_OBSERVATIONS:
            return None
        calls = Calls.of(book, rows)
        seconds = book.visits[rows]
        usual_service = _usual(calls.services, otherwise=float(np.median(seconds)))
        scales = _Scales(usual_service, _usual(calls.loads, otherwise=1), Grid.over(calls.coordinates))
        services = scales.services(calls)
        groups = {name: Group(keys, _GROUPS[name]) for name, keys in scales.keys(calls).items()}
        effects = fit(
            log_of(seconds) - log_of(services),
            book.recency[rows],
            scales.curves(services, calls.loads),
            _COVARIANCE,
            groups | passing_groups(book, rows),
            noise_keys=calls.customers,
        )
        customers, members = np.unique(calls.customers, return_inverse=True)
        least = np.full(len(customers), np.inf)
        most = np.zeros(len(customers))
        np.minimum.at(least, members, services)
        np.maximum.at(most, members, services)
        stated = Table(customers, least, 0), Table(customers, most, np.inf)
        return cls(scales, effects, Level.of(effects), *stated, were_stated=bool(calls.services.any()))

    def seconds(self, calls: Calls) -> Floats:
        """A service unlike any that was stated for its customer is not counted on top of what the customer took.

        One that has moved to about that is a correction, and changes nothing. With any other, the visit takes what it
        took before or what a stranger's would: whichever lies further in the direction of the change.
        """
        keys = self.scales.keys(calls)
        stated = self.scales.services(calls)
        as_before = stated.clip(self.least_stated[calls.customers], self.most_stated[calls.customers])
        of_area = self.effects.means["zone"][keys["zone"]] + self.effects.means["square"][keys["square"]]
        own = self._by_curves(as_before, calls.loads) + of_area + self.effects.means["customer"][calls.customers]
        strangers = self._by_curves(stated, calls.loads) + of_area
        change = log_of(stated) - log_of(as_before)
        is_correction = np.abs(log_of(stated) - own) < np.abs(change) / 2
        further = np.where(change > 0, np.maximum(own, strangers), np.minimum(own, strangers))
        return self.level.expected(np.where(is_correction | (change == 0), own, further), self._variances(calls))

    def spans(self, seconds: Floats, calls: Calls) -> Spans:
        """How visits vary that are expected to take so long."""
        return self.level.spans(seconds, self._variances(calls))

    def as_recorded(self, services: Floats) -> Floats:
        """A day's stated services on the scale of the recorded ones: a new guess for all visits changes none."""
        usual = _usual(services, otherwise=self.scales.service)
        is_as_ever = self.least_stated.values.min() <= usual <= self.most_stated.values.max()
        if self.were_stated and (is_as_ever or np.count_nonzero(services) < _FEWEST_FOR_A_GUESS):
            return services
        return services / usual * self.scales.service

    def _variances(self, calls: Calls) -> Floats:
        of_groups = (self.effects.variances[name][keys] for name, keys in self.scales.keys(calls).items())
        return sum(of_groups, self.effects.noise[calls.customers])

    def _by_curves(self, services: Floats, loads: Floats) -> Floats:
        return np.asarray(log_of(services) + self.scales.curves(services, loads) @ self.effects.coefficients)


def _usual(amounts: Floats, otherwise: float) -> float:
    return float(np.median(amounts[amounts > 0])) if amounts.any() else otherwise


def _prior_covariance() -> Floats:
    """Each curve is a slope and a gentle bend. The first also holds the site's own level."""
    slope_and_bend = 0.2**2 * np.outer(_KNOTS, _KNOTS) + smooth_covariance(_KNOTS[:, None] - _KNOTS, sd=0.1, length=1.5)
    return np.asarray(linalg.block_diag(1 + slope_and_bend, slope_and_bend))


_COVARIANCE = _prior_covariance()
