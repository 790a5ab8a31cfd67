"""The question "who drives there?": the drivers who know a stop or its surroundings, and their features."""

import numpy as np

from wellworn.habits.legs import Offer
from wellworn.habits.memory import GROUP_VIEWS, Level, Memory
from wellworn.habits.steps import ANOTHER, VEHICLE_FEATURES, VEHICLE_WIDTH, Features
from wellworn.problem.geometry import Floats, Ints

_NEIGHBOURS = 6


def offer_drivers(memory: Memory) -> Offer:
    """The answers are positions in the memory's `known_drivers`, of which there must be two or more."""
    groups = [memory.zones, *memory.squares]
    own_votes = _votes(memory, memory.customers)
    nearby_votes = own_votes[memory.today.nearest[1:, 1 : 1 + _NEIGHBOURS]].mean(axis=1)
    votes = 4 * own_votes[1:] + nearby_votes + sum(_votes(memory, level)[1:] for level in groups)
    drivers = np.argsort(-votes, axis=1, kind="stable")[:, : VEHICLE_WIDTH - 1]

    shares, evidence = _shares(memory.customers, drivers, memory.views)
    settled = (shares.max(axis=2) * evidence[..., 0]).sum(axis=1) / (evidence.sum(axis=(1, 2)) + 1e-6)
    of_drivers = [*shares, np.take_along_axis(nearby_votes, drivers, axis=1), *_at_work(memory)[:, drivers]]
    of_stops = [*evidence, *(2 * settled - 1)]
    for level in groups:
        shares, evidence = _shares(level, drivers, memory.views[:, :GROUP_VIEWS])
        of_drivers += [*shares]
        of_stops += [*evidence]

    features = np.zeros((VEHICLE_FEATURES, len(drivers), 1 + drivers.shape[1]), dtype=np.float32)
    features[0, :, ANOTHER] = 1
    features[1 : 1 + len(of_drivers), :, ANOTHER + 1 :] = of_drivers
    for row, values in zip(features[1 + len(of_drivers) :], of_stops, strict=True):
        row[:] = values
    answers = np.pad(drivers, ((0, 0), (1, 0)), constant_values=-1)
    return Offer(answers, np.ones(answers.shape, dtype=bool), np.moveaxis(features, 0, -1))


def usual_drivers(memory: Memory) -> Ints:
    """For each place, who has served its customer most, and most lately. -1 where nobody is known to have."""
    votes = np.pad(_votes(memory, memory.customers), ((0, 0), (1, 0)))
    return np.asarray(votes.argmax(axis=1) - 1)


def _votes(memory: Memory, level: Level) -> Floats:
    """[places, drivers]: each driver's share of the visits to a place's group, with all views together."""
    driver_count = len(memory.visits.known_drivers)
    groups, dates = np.nonzero(level.drivers >= 0)
    cells = groups * driver_count + level.drivers[groups, dates]
    votes = np.bincount(cells, memory.views.sum(axis=1)[dates], len(level.drivers) * driver_count)
    by_group = votes.reshape(len(level.drivers), driver_count)
    return np.asarray(by_group / (by_group.sum(axis=1, keepdims=True) + 1e-6))[level.groups]


def _shares(level: Level, drivers: Ints, views: Features) -> tuple[Features, Features]:
    """[views, stops, drivers] of the dates on which each drove to a stop's group, and [views, stops, 1] of evidence."""
    drove = level.drivers[level.groups[1:], None]
    counts = (drove == drivers[..., None]).astype(np.float32) @ views
    totals = (drove >= 0).astype(np.float32) @ views
    return np.moveaxis(counts / (totals + 1e-36), -1, 0), np.moveaxis(totals**0.25, -1, 0)


def _at_work(memory: Memory) -> Floats:
    """[views, drivers]: the share of dates on which each drove at all."""
    visits = memory.visits
    drove = np.zeros((len(memory.views), len(visits.known_drivers) + 1))
    drove[visits.dates, visits.drivers] = 1
    return np.asarray(memory.views.T @ drove[:, :-1] / (memory.views.sum(axis=0)[:, None] + 1e-6))
