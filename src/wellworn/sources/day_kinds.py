"""Kinds of generated days with rules: the traits that stay the same from one day of a business to the next."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.random import Generator

from wellworn.sources.varied import random_layout

MINUTE = 60
HOUR = 3600

Windows = Literal["none", "slots", "overlapping_slots", "tight", "loose", "mixed", "deadlines"]
Fleet = Literal["unlimited", "limited", "mixed"]
Roads = Literal["straight", "times", "lengths_and_times"]
FurtherRule = Literal["breaks", "costs", "pairs", "trips", "skills", "tied", "depots"]


@dataclass(frozen=True)
class DayKind:
    """The traits of one business, from which any number of its days can be drawn. Times are seconds."""

    layout: str
    """How the stops are scattered: see `varied.scatter`."""
    crossing: float
    """The drive from one side of the town to the other."""
    depot_offset: float
    """From the town's centre to the depot, in widths of the town."""
    opening_time: float
    """For how long customers can be visited."""
    visit: float
    """The mean time at a stop."""
    stops_a_load: float
    """How many stops of mean demand fill a vehicle. Time may end a route sooner."""
    windows: Windows
    fleet: Fleet
    slot: float = 2 * HOUR
    """The length of a slot, where `windows` are slots."""
    share_without_window: float = 0
    spare_vehicles: float = 0.1
    """A limited fleet has this share more vehicles than a simple plan needs."""
    longest_route: float | None = None
    """The vehicles' `max_duration`. It is raised where a single stop would take longer."""
    roads: Roads = "straight"
    objective: Literal["distance", "duration"] = "distance"
    further_rules: frozenset[FurtherRule] = frozenset()


PATTERNS = {
    # Home delivery in two-hour slots, from a depot out of town.
    "slots": DayKind(
        layout="clustered",
        crossing=40 * MINUTE,
        depot_offset=1,
        opening_time=10 * HOUR,
        visit=6 * MINUTE,
        stops_a_load=20,
        windows="slots",
        fleet="limited",
    ),
    # Appointments with long visits, by as many technicians as it takes.
    "tight_windows": DayKind(
        layout="even",
        crossing=50 * MINUTE,
        depot_offset=0.1,
        opening_time=9 * HOUR,
        visit=20 * MINUTE,
        stops_a_load=30,
        windows="tight",
        fleet="unlimited",
    ),
    # A wholesaler with vehicles of several sizes, and some customers who take goods at any time.
    "mixed_fleet": DayKind(
        layout="both",
        crossing=60 * MINUTE,
        depot_offset=0.4,
        opening_time=10 * HOUR,
        visit=10 * MINUTE,
        stops_a_load=12,
        windows="mixed",
        fleet="mixed",
        share_without_window=0.4,
        longest_route=8 * HOUR,
    ),
}


def random_kind(rng: Generator, further_share: float) -> DayKind:
    """`further_share` of the kinds have one to three of the further rules."""
    opening_time = HOUR * int(rng.integers(5, 15))
    stops_a_load = log_uniform(5, 60, rng)
    longest_visit = 0.7 * opening_time / stops_a_load
    windows: Windows = rng.choice(get_args(Windows), p=[0.08, 0.17, 0.15, 0.17, 0.15, 0.2, 0.08]).item()
    # With neither windows nor a fleet, the day would be a plain one.
    fleet_shares = [0, 0.4, 0.6] if windows == "none" else [0.35, 0.4, 0.25]
    rule_count = rng.choice([1, 2, 3], p=[0.6, 0.3, 0.1]) if rng.random() < further_share else 0
    is_depot_far = rng.random() < 0.3
    return DayKind(
        layout=random_layout(rng),
        crossing=log_uniform(10 * MINUTE, 100 * MINUTE, rng),
        depot_offset=rng.uniform(0.7, 2) if is_depot_far else rng.uniform(0, 0.7),
        opening_time=opening_time,
        visit=min(log_uniform(MINUTE, 45 * MINUTE, rng), longest_visit),
        stops_a_load=stops_a_load,
        windows=windows,
        fleet=rng.choice(get_args(Fleet), p=fleet_shares).item(),
        slot=HOUR * rng.choice([0.5, 1, 2, 3, 4], p=[0.08, 0.32, 0.35, 0.1, 0.15]).item(),
        share_without_window=rng.uniform(0.1, 0.75) if rng.random() < 0.35 else 0,
        spare_vehicles=rng.uniform(0, 0.5) if rng.random() < 0.6 else 0,
        longest_route=HOUR * int(rng.integers(4, 11)) if rng.random() < 0.25 else None,
        roads=rng.choice(get_args(Roads), p=[0.5, 0.25, 0.25]).item(),
        objective="duration" if rng.random() < 0.35 else "distance",
        further_rules=frozenset(rng.choice(get_args(FurtherRule), rule_count, replace=False).tolist()),
    )


def log_uniform(low: float, high: float, rng: Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
