"""What is kept of a day: its features, and enough to know it when it is sent again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wellworn.drift.features import FEATURES, FEWEST_STOPS, measure
from wellworn.drift.rules import RULE_FEATURES, measure_rules
from wellworn.problem.day import Day, RuledDay, plain_of, without_options
from wellworn.problem.geometry import Floats
from wellworn.problem.plain import PlainInstance

MOST_FINGERPRINTS = 200
"""More would only find differences that are too small to matter."""

ALL_FEATURES = (*FEATURES, *RULE_FEATURES)
LAYOUT = slice(len(FEATURES))
"""The features that describe places and demands."""

RULES = slice(len(FEATURES), None)
"""The features that describe rules."""

RESOLUTIONS = np.array([feature.resolution for feature in ALL_FEATURES])

_MARKS = 32
_SHARED_BY_A_COPY = 0.8


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """A day as drift detection sees it. `features` are the values of `ALL_FEATURES`, and `marks` hashes of some stops.

    The statistical tests read `blurred`: the features plus noise of their resolution, the same on every run. Without
    it, days of 51 stops would be a new pattern, beyond all doubt, after days of 50. The `RULES` get their noise only
    when they are tested, so that a rule which no day has takes no part in a verdict.
    """

    features: Floats
    blurred: Floats
    marks: frozenset[int]


def observe(day: Day, earlier: Iterable[Fingerprint] = ()) -> Fingerprint | None:
    """The day's fingerprint. None if it is tiny, or is an earlier day again, perhaps with a few stops changed."""
    day = without_options(day)
    plain = plain_of(day)
    if plain.size < FEWEST_STOPS:
        return None
    marks = _marks(day, plain)
    if any(len(marks & other.marks) >= _SHARED_BY_A_COPY * len(marks) for other in earlier):
        return None
    layout = measure(plain)
    rules = measure_rules(day)
    rng = np.random.default_rng(sum(marks) % 2**64)
    noise = rng.normal(0, RESOLUTIONS[LAYOUT])
    return Fingerprint(
        features=np.concatenate([layout, rules]),
        blurred=np.concatenate([layout + noise, rules]),
        marks=marks,
    )


def observe_all(days: Sequence[Day]) -> dict[Fingerprint, Day]:
    """The distinct days by their fingerprints; a fixed random sample, if there are too many."""
    days_by_fingerprint: dict[Fingerprint, Day] = {}
    for position in np.random.default_rng(0).permutation(len(days)):
        if len(days_by_fingerprint) == MOST_FINGERPRINTS:
            break
        if fingerprint := observe(days[position], days_by_fingerprint):
            days_by_fingerprint[fingerprint] = days[position]
    return days_by_fingerprint


def _marks(day: Day, plain: PlainInstance) -> frozenset[int]:
    """The least hashes of the stops: two days share about as many of these as of their stops (MinHash)."""
    values = plain.geometry.values
    if plain.geometry.kind == "matrix":
        columns = [values[0, 1:], values[1:, 0], values.diagonal(1)]
    else:
        columns = [values[1:, 0], values[1:, 1]]
    if isinstance(day, RuledDay):  # A window's length, not its times: the same orders on another date are a copy.
        loadable = day.instance.loadable_stops
        opens, closes = day.instance.windows[loadable].T
        columns += [closes - opens, day.instance.services[loadable]]
    lists = [column.tolist() for column in [*columns, plain.demands[1:]]]
    hashes = {hash(stop) for stop in zip(*lists, strict=True)}
    return frozenset(sorted(hashes)[:_MARKS])
