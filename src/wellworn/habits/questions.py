"""A driven day as decision steps: the questions that a plan for it would have asked, with the drivers' answers."""

from dataclasses import replace

import numpy as np

from wellworn.habits.legs import Offer, offer_legs
from wellworn.habits.memory import Driver, Memory
from wellworn.habits.steps import ANOTHER, FEATURES, NEXT, PREVIOUS, VEHICLE, WIDTH, HabitSteps
from wellworn.habits.today import Today
from wellworn.habits.vehicles import offer_drivers
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Bools
from wellworn.sites.driven import NOBODY, DrivenDay
from wellworn.sites.history import History

_NEW_DRIVER = -2


def driven_steps(day: DrivenDay, history: History, *, knows_weekday: bool = True) -> HabitSteps:
    """Only the history's earlier dates are read. With none, there are no steps."""
    earlier = history.before(day.date)
    if not earlier:
        return _blank(0)
    today = Today.of_driven(day)
    memory = Memory(today if knows_weekday else replace(today, date=None), earlier)
    path = np.concatenate([route.path for route in day.routes])
    visits = np.flatnonzero(path)
    stops = path[visits]

    legs = offer_legs(memory)
    parts = [
        _steps(question, legs, stops, _chosen_stops(legs, day, stops, path[visits + shift]))
        for question, shift in [(NEXT, 1), (PREVIOUS, -1)]
    ]
    if len(memory.visits.known_drivers) > 1:
        numbers = {driver: number for number, driver in enumerate(memory.visits.known_drivers)}
        named = [route for route in day.routes if route.vehicle or route.unit]
        drivers = [numbers.get(Driver(route.vehicle, route.unit), _NEW_DRIVER) for route in named for _ in route.stops]
        stops = np.array([stop for route in named for stop in route.stops], dtype=np.int64)
        offer = offer_drivers(memory)
        parts.append(_steps(VEHICLE, offer, stops, _slots(offer.answers[stops - 1] == np.array(drivers)[:, None])))
    return HabitSteps.joined(parts)


def _chosen_stops(legs: Offer, day: DrivenDay, stops: Ints, driven: Ints) -> Ints:
    """Where the driver went to another zone, but to no stop on offer, the first on offer there stands in."""
    answers = legs.answers[stops - 1]
    offered = legs.offered[stops - 1]
    zones = day.zone_keys
    changes_zone = (zones[driven] != zones[stops]) & (zones[driven] != NOBODY)
    stand_ins = _slots((answers > 0) & (zones[answers] == zones[driven, None]) & changes_zone[:, None])
    slots = _slots(offered & (answers == driven[:, None]))
    return np.where(slots == ANOTHER, stand_ins, slots)


def _slots(matches: Bools) -> Ints:
    """The first match of each row, or ANOTHER."""
    return np.where(matches.any(axis=1), matches.argmax(axis=1), ANOTHER)


def _steps(question: int, offer: Offer, stops: Ints, chosen: Ints) -> HabitSteps:
    _, width, feature_count = offer.features.shape
    steps = replace(_blank(len(stops)), chosen=chosen, stops=stops)
    steps.questions[:] = question
    steps.offered[:, :width] = offer.offered[stops - 1]
    steps.features[:, :width, :feature_count] = (offer.features * offer.offered[..., None])[stops - 1]
    return steps


def _blank(count: int) -> HabitSteps:
    features = np.zeros((count, WIDTH, FEATURES), dtype=np.float16)
    slots = np.zeros(count, dtype=np.int64)
    return HabitSteps(np.zeros(count, dtype=np.int8), features, np.zeros((count, WIDTH), dtype=bool), slots, slots)
