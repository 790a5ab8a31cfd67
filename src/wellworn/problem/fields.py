"""The table of rules. Each is declared once: its field in a request, its limits, its default and its kind.

The schema, the parsing, `Instance.is_plain`, selection, pooling and the archive loop over it. What a rule means is in
`wellworn.search`, which compiles it to the search's primitives.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import Flag, auto
from typing import Any

from wellworn.problem import values
from wellworn.problem.values import Amount, Count, Factor, Id, Notes, SkillNames, Windows, Zone

Span = tuple[float, float]
Skills = frozenset[str | int]
ALWAYS: Span = (0.0, math.inf)


class Kind(Flag):
    OTHER = 0
    TIME = auto()
    """It is refused without travel times."""
    PRICE = auto()
    """It makes `cost` the default objective."""
    COUNT = auto()
    """It is cut down to the number of stops."""
    BINDING = auto()
    """A day on which a stop has it is not plain."""
    REFERENCE = auto()
    """Its value is another stop."""
    LOCAL = auto()
    """It means nothing on another day."""
    UNSTORED = auto()
    """It is no part of a stored day."""


@dataclass(frozen=True)
class Rule:
    """`read` turns a given value into the one that is held, or into None if it is no rule after all.

    A rule with no `name` is not in requests. One that `needs` another does nothing without it.
    """

    name: str = ""
    values: Any = None
    description: str = ""
    kind: Kind = Kind.OTHER
    read: Callable[[Any], Any] = lambda value: value
    needs: str = ""
    attribute: str = ""
    held_as: Any = None
    default: Any = None


def _of_stop(name: str = "", allowed: Any = None, description: str = "", kind: Kind = Kind.OTHER, **more: Any) -> Any:
    return field(default_factory=dict, metadata={"rule": Rule(name, allowed, description, kind, **more)})


def _of_vehicle(default: Any, allowed: Any, description: str, kind: Kind = Kind.OTHER, **more: Any) -> Any:
    return field(default=default, metadata={"rule": Rule("", allowed, description, kind, **more)})


def _unless_empty(value: Any) -> Any:
    return value or None


@dataclass(frozen=True, eq=False, kw_only=True)
class StopRules:
    """The rules that few stops have, each with a key for every place that has it."""

    several_windows: Mapping[int, tuple[Span, ...]] = _of_stop(
        "windows",
        Windows,
        "In place of `window`: several, in order and apart. Service starts in one of them.",
        Kind.TIME,
        read=lambda spans: tuple(spans) if len(spans) > 1 else None,
    )
    """Such a stop's row in `Instance.windows` runs from its first opening to its last closing."""
    late_costs: Mapping[int, float] = _of_stop(
        "late_cost", Amount, "Service may start after the last window, at this cost a second.", Kind.TIME | Kind.PRICE
    )
    skip_costs: Mapping[int, float] = _of_stop(
        "skip_cost", Amount, "The stop may be left out at this price.", Kind.PRICE | Kind.BINDING
    )
    pickups: Mapping[int, int] = _of_stop(
        "pickup_at",
        Id,
        "The stop where `demand` is taken on, in place of the depot, earlier on the same trip.",
        Kind.REFERENCE | Kind.LOCAL | Kind.BINDING,
    )
    skills: Mapping[int, Skills] = _of_stop(
        "skills",
        SkillNames,
        "The vehicle must have them all.",
        Kind.LOCAL | Kind.BINDING,
        read=lambda names: frozenset(names) or None,
    )
    setups: Mapping[int, float] = _of_stop(
        "setup", Amount, "Seconds before `service`, saved if the vehicle has not moved.", Kind.TIME, read=_unless_empty
    )
    releases: Mapping[int, float] = _of_stop(
        "release", Amount, "Its trip does not leave before this time.", Kind.TIME | Kind.BINDING, read=_unless_empty
    )
    notes: Mapping[int, Mapping[str, str]] = _of_stop(
        "notes",
        Notes,
        "Your own texts, for sheets and files. Never stored or logged.",
        Kind.UNSTORED,
        read=_unless_empty,
    )
    customers: Mapping[int, str | int] = _of_stop(
        "customer", Id, "Who this is, from day to day. By default its coordinates.", Kind.UNSTORED
    )
    zones: Mapping[int, str] = _of_stop(
        "zone", Zone, "A district, a postcode or a round.", Kind.UNSTORED, read=_unless_empty
    )

    # These matter only on a day that is under way.
    needs_no_goods: Mapping[int, bool] = _of_stop(kind=Kind.UNSTORED)
    """It has a `collect` and no `demand`."""
    on_board: Mapping[int, bool] = _of_stop(kind=Kind.UNSTORED)
    """It is the rest of a present trip, and is always served: before the next reload, unless it is in a pair."""
    deadlines: Mapping[int, float] = _of_stop(kind=Kind.UNSTORED)
    """Service may start up to this time, after its last window, since it cannot be on time."""


@dataclass(frozen=True, kw_only=True)
class VehicleRules:
    """The rules that a vehicle holds as the request gives them, under the same names."""

    shift: Span = _of_vehicle(ALWAYS, values.Span, "The earliest departure and the latest end, in seconds.", Kind.TIME)
    max_distance: float = _of_vehicle(math.inf, Amount, "Of its route.")
    max_duration: float = _of_vehicle(math.inf, Amount, "Seconds, with service and waiting.", Kind.TIME)
    max_stops: int | None = _of_vehicle(None, Count, "On all its trips together.", Kind.COUNT)
    max_trips: int = _of_vehicle(1, Count, "Between two trips it loads again at its depot. By default 1.", Kind.COUNT)
    reload_time: float = _of_vehicle(0, Amount, "Seconds at the depot between two trips.", Kind.TIME, needs="max_trips")
    skills: Skills = _of_vehicle(frozenset(), SkillNames, "What it offers to stops that need them.", read=frozenset)
    speed_factor: float = _of_vehicle(1, Factor, "Travel times are divided by it. By default 1.", Kind.TIME)
    fixed_cost: float = _of_vehicle(0, Amount, "For being used. By default 0.", Kind.PRICE)
    distance_cost: float = _of_vehicle(1, Amount, "For a unit of distance. By default 1.", Kind.PRICE)
    time_cost: float = _of_vehicle(0, Amount, "For a second of the route's duration.", Kind.PRICE | Kind.TIME)
    min_paid: float = _of_vehicle(
        0, Amount, "A route pays `time_cost` for at least so long.", Kind.TIME, needs="time_cost"
    )
    overtime_after: float = _of_vehicle(
        math.inf, Amount, "Seconds of the route's duration before overtime begins.", Kind.TIME, needs="overtime_cost"
    )
    overtime_cost: float = _of_vehicle(
        0, Amount, "For a second of overtime, on top of `time_cost`.", Kind.PRICE | Kind.TIME, needs="overtime_after"
    )


STOP_FIELDS = [replace(each.metadata["rule"], attribute=each.name, held_as=each.type) for each in fields(StopRules)]
VEHICLE_FIELDS = [
    replace(each.metadata["rule"], name=each.name, attribute=each.name, default=each.default)
    for each in fields(VehicleRules)
]


def stop_fields(kind: Kind) -> list[Rule]:
    return [rule for rule in STOP_FIELDS if kind in rule.kind]


def vehicle_fields(kind: Kind) -> list[Rule]:
    return [rule for rule in VEHICLE_FIELDS if kind in rule.kind]


def rules_in_use(entry: object) -> dict[str, Any]:
    """The `VehicleRules` of one of a request's `vehicles` that differ from their defaults."""
    given = ((rule, getattr(entry, rule.name)) for rule in VEHICLE_FIELDS)
    held = ((rule, rule.read(value)) for rule, value in given if value is not None)
    return {rule.name: value for rule, value in held if value != rule.default}
