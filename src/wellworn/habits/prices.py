"""From the policy's probabilities to prices: the less likely a leg or a driver, the more it costs in the search."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wellworn.habits.legs import Offer, offer_legs
from wellworn.habits.memory import Memory
from wellworn.habits.steps import Features
from wellworn.habits.vehicles import offer_drivers
from wellworn.problem.geometry import Floats, Ints
from wellworn.sites.driven import NOBODY, keys_of

Predictor = Callable[[str, Offer], Features]
"""The probabilities [outputs, stops, width] that the network for `legs`, or for `vehicles`, gives to an offer."""

_RARE_LEG = 0.002
_RARE_CROSSING = 0.01
_RARE_DRIVER = 0.3
"""Below such a probability, it makes little difference how unlikely something is."""

_CROSSING_WEIGHT = 1.0
_DRIVER_WEIGHT = 10.0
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
    legs, crossings = _price_legs(offer, predict("legs", offer), zones)
    driver_count = len(memory.visits.known_drivers)
    if driver_count < 2:
        return HabitPrices(legs, crossings, zones, None)
    offer = offer_drivers(memory)
    return HabitPrices(legs, crossings, zones, _price_drivers(offer, predict("vehicles", offer)[0], driver_count))


def _price_legs(offer: Offer, chances: Features, zones: Ints) -> tuple[Prices, Prices | None]:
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
    crossings = _price_crossings(zones[origins], zones[destinations], shares * answers)
    return _with_crossings(legs, crossings, zones), crossings


def _price_crossings(origins: Ints, destinations: Ints, expected: Features) -> Prices:
    """Many legs lead from one zone to another, so each is unlikely even where it is certain that one is driven."""
    count = origins.max() + 1
    crossings = csr_array((expected.astype(float), (origins, destinations)), shape=(count, count))
    crossings.setdiag(1)
    unlikely = float(_surprise(0, _RARE_CROSSING))
    crossings.data = _CROSSING_WEIGHT * (unlikely - _surprise(crossings.data, _RARE_CROSSING))
    return Prices(np.full(count, _CROSSING_WEIGHT * unlikely), crossings)


def _with_crossings(legs: Prices, crossings: Prices, zones: Ints) -> Prices:
    savings = legs.savings.tocoo()
    savings.data = savings.data + crossings.savings[zones[savings.row], zones[savings.col]]
    return Prices(legs.usual + crossings.usual[zones], savings.tocsr())


def _price_drivers(offer: Offer, chances: Features, driver_count: int) -> Prices:
    """[places, drivers]. `chances` are [stops, width]."""
    rows, slots = np.nonzero((offer.answers >= 0) & (chances > _LEAST_DRIVER_CHANCE))
    unlikely = float(_surprise(0, _RARE_DRIVER))
    savings = _DRIVER_WEIGHT * (unlikely - _surprise(chances[rows, slots], _RARE_DRIVER))
    places = len(chances) + 1
    table = csr_array((savings, (rows + 1, offer.answers[rows, slots])), shape=(places, driver_count))
    return Prices(np.full(places, _DRIVER_WEIGHT * unlikely), table)
