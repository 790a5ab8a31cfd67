"""From the policy's probabilities to prices: the less likely a leg or a driver, the more it costs in the search."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from wellworn.habits.legs import Offer, offer_legs
from wellworn.habits.memory import Memory
from wellworn.habits.steps import Features
from wellworn.habits.vehicles import offer_drivers
from wellworn.habits.zones import zone_entries
from wellworn.problem.geometry import Floats, Ints
from wellworn.sites.driven import NOBODY, keys_of

Predictor = Callable[[str, Offer], Features]
"""The probabilities [outputs, stops, width] that the network for `legs`, or for `vehicles`, gives to an offer."""

_RARE_LEG = 0.002
_RARE_CROSSING = 0.01
_RARE_DRIVER = 0.3
"""Below such a probability, it makes little difference how unlikely something is."""

_CROSSING_WEIGHT = 2.0
_TOLLS = (1, 1.4), (2, 0)
"""Where trips enter a zone so many times, any crossing costs this much more. That keeps a zone's stops together."""

_SMALL_ZONE = 30
_LEAST_DRIVER_CHANCE = 0.03


def _surprise(chances: Floats | Features | float, rare: float) -> Floats:
    """−log p, levelled off: 0 for what is certain, and finite for what never happens."""
    return np.asarray(np.log((1 + rare) / (np.minimum(chances, 1) + rare)), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Prices:
    """A table in which a cell costs its row's `usual` price, less its own `savings`."""

    usual: Floats
    savings: csr_array

    def at(self, rows: Ints, columns: Ints) -> Floats:
        return np.asarray(self.usual[rows] - self.savings[rows, columns])

    def times(self, factor: float) -> "Prices":
        return Prices(factor * self.usual, factor * self.savings)

    def among(self, rows: Ints) -> Floats:
        """The dense square of these rows and the same columns."""
        return np.asarray(self.usual[rows, None] - self.savings[rows][:, rows].toarray())


@dataclass(frozen=True, eq=False)
class HabitPrices:
    """What is unfamiliar on one day, in nats."""

    legs: Prices
    """From place to place."""
    crossings: Prices | None
    """From zone to zone. They are already part of `legs`."""
    zones: Ints
    """Each place's row in `crossings`. The depot's is 0, and a stop in no zone has one of its own."""
    drivers: Prices | None
    """[places, the memory's `known_drivers`]"""


def habit_prices(memory: Memory, predict: Predictor) -> HabitPrices:
    keys = keys_of(memory.today.zones)
    _, zones = np.unique(keys, return_inverse=True)
    _, zones = np.unique(np.where(keys == NOBODY, np.arange(len(keys)), len(keys) + zones), return_inverse=True)
    offer = offer_legs(memory)
    entries, runs_a_zone = zone_entries(memory.visits)
    toll = float(np.interp(runs_a_zone, *_TOLLS)) if len(entries) else 0
    legs, crossings = _price_legs(offer, predict("legs", offer), zones, toll)
    driver_count = len(memory.visits.known_drivers)
    if driver_count < 2:
        return HabitPrices(legs, crossings, zones, None)
    offer = offer_drivers(memory)
    return HabitPrices(legs, crossings, zones, _price_drivers(offer, predict("vehicles", offer)[0], driver_count))


def _price_legs(offer: Offer, chances: Features, zones: Ints, toll: float) -> tuple[Prices, Prices | None]:
    """`chances` are [2, stops, width]: of each candidate to come next, and to have come before.

    A leg is asked about at both its ends, and each answer sets half its price. A route's first and last legs have
    only one.
    """
    rows, slots = np.nonzero(offer.offered & (offer.answers >= 0))
    stops = rows + 1
    others = offer.answers[rows, slots]
    origins = np.concatenate([stops, others])
    destinations = np.concatenate([others, stops])
    answers = chances[:, rows, slots].ravel()

    places = len(zones)
    unlikely = float(_surprise(0, _RARE_LEG))
    has_depot = (origins == 0) | (destinations == 0)
    shares = np.where(has_depot, 1, 0.5)
    savings = shares * (unlikely - _surprise(answers, _RARE_LEG))
    legs = Prices(np.full(places, unlikely), csr_array((savings, (origins, destinations)), shape=(places, places)))
    if zones.max() == places - 1:
        return legs, None
    crossings = _price_crossings(zones[origins], zones[destinations], shares * answers, toll)
    return _with_crossings(legs, crossings, zones), crossings


def _price_crossings(origins: Ints, destinations: Ints, expected: Features, toll: float) -> Prices:
    """Many legs lead from one zone to another, so each is unlikely even where it is certain that one is driven."""
    count = origins.max() + 1
    crossings = csr_array((expected.astype(float), (origins, destinations)), shape=(count, count))
    unlikely = float(_surprise(0, _RARE_CROSSING))
    crossings.data = _CROSSING_WEIGHT * (unlikely - _surprise(crossings.data, _RARE_CROSSING))
    usual = np.full(count, _CROSSING_WEIGHT * unlikely + toll)
    return Prices(usual, crossings + diags_array(usual - crossings.diagonal()))


def _with_crossings(legs: Prices, crossings: Prices, zones: Ints) -> Prices:
    """A leg that was not on offer pays for an unheard-of crossing, unless it stays within a small zone."""
    places = np.flatnonzero(np.bincount(zones)[zones] <= _SMALL_ZONE)
    members = csr_array((np.ones(len(places)), (places, zones[places])), shape=(len(zones), len(crossings.usual)))
    cells = (abs(legs.savings) + members @ members.T).tocoo()
    cells.data = crossings.savings[zones[cells.row], zones[cells.col]]
    return Prices(legs.usual + crossings.usual[zones], legs.savings + cells.tocsr())


def _price_drivers(offer: Offer, chances: Features, driver_count: int) -> Prices:
    """[places, drivers]. `chances` are [stops, width]."""
    rows, slots = np.nonzero((offer.answers >= 0) & (chances > _LEAST_DRIVER_CHANCE))
    unlikely = float(_surprise(0, _RARE_DRIVER))
    savings = unlikely - _surprise(chances[rows, slots], _RARE_DRIVER)
    places = len(chances) + 1
    table = csr_array((savings, (rows + 1, offer.answers[rows, slots])), shape=(places, driver_count))
    return Prices(np.full(places, unlikely), table)
