"""A day as it is stored and learned from: a routing problem with its rules, and none of the user's texts."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike

from wellworn.archive import kind_of
from wellworn.problem.day_archive import RULED_DAY, pack_day, unpack_day
from wellworn.problem.fields import Kind, stop_fields
from wellworn.problem.fleet import Skills, Vehicle
from wellworn.problem.instance import Instance
from wellworn.problem.plain import PlainInstance, Problem
from wellworn.problem.schema import Options
from wellworn.problem.selection import select_stops


@dataclass(frozen=True, eq=False)
class RuledDay:
    """A day with windows, a fleet or any other rule beyond one capacity. `day_of` makes one from any instance.

    Stops, vehicles, breaks and skills are numbered from 1, and there are no notes or warnings. Of an earlier plan,
    only the routes that must be kept remain.
    """

    instance: Instance

    @property
    def problem(self) -> Problem:
        return self.instance.problem

    @property
    def size(self) -> int:
        """The number of stops."""
        return self.instance.size

    @cached_property
    def key(self) -> str:
        """A digest of the content: equal days have equal keys."""
        return hashlib.blake2b(self.to_bytes(), digest_size=12).hexdigest()

    def take(self, stops: ArrayLike) -> "RuledDay":
        """The day of the given stops, numbered anew from 1, with the same fleet.

        Half a pair brings its other half, which comes after the given stops.
        """
        return RuledDay(select_stops(self.instance, stops))

    def plain(self) -> PlainInstance:
        """The stops that some vehicle can load, with the largest capacity and no other rule."""
        return self.instance.plain()

    def to_bytes(self) -> bytes:
        return pack_day(self.instance)

    @classmethod
    def from_bytes(cls, data: bytes) -> "RuledDay":
        return cls(unpack_day(data))


Day = PlainInstance | RuledDay


def day_of(instance: Instance) -> Day:
    """The instance as a day to store. A day that is under way is stored whole, as it was in the morning.

    Of an earlier plan, only the routes that must be kept, or whose stops cost something to move, count as a rule.
    """
    if instance.now is not None:
        instance = select_stops(replace(instance, hints=[], now=None), instance.stops, drops_positions=True)
    day = replace(instance, hints=[hint for hint in instance.hints if hint.is_kept or instance.options.move_cost])
    return day.plain() if day.is_plain else RuledDay(anonymous_day(day))


def day_with_options(instance: Instance) -> Day:
    """As `day_of`, but a plain day with options of its own becomes a `RuledDay`, which can carry them."""
    day = day_of(instance)
    if isinstance(day, RuledDay):
        return day
    carrying = RuledDay(anonymous_day(replace(Instance.from_plain(day), options=instance.options)))
    return carrying if carrying.instance.options.model_dump(exclude_defaults=True) else day


def without_options(day: Day) -> Day:
    """A plain day as `day_of` gives it. A day with rules keeps its options."""
    return day.plain() if isinstance(day, RuledDay) and day.instance.is_plain else day


def own_options(day: Day) -> Options:
    return day.instance.options if isinstance(day, RuledDay) else Options()


def day_from_bytes(data: bytes) -> Day:
    is_ruled = kind_of(data, "day") == RULED_DAY
    return RuledDay.from_bytes(data) if is_ruled else PlainInstance.from_bytes(data)


def instance_of(day: Day) -> Instance:
    return day.instance if isinstance(day, RuledDay) else Instance.from_plain(day)


def plain_of(day: Day) -> PlainInstance:
    return day.plain() if isinstance(day, RuledDay) else day


def anonymous_day(instance: Instance) -> Instance:
    """The instance with numbers for the user's names.

    It also loses what does not change a plan's worth: the seed, the model's version, and a fleet beyond any use.
    """
    needed = frozenset().union(*instance.skills.values())
    in_order = sorted(needed, key=lambda skill: (isinstance(skill, str), skill))
    number_of = {skill: number for number, skill in enumerate(in_order, 1)}

    def numbered(skills: Skills) -> Skills:
        return frozenset(number_of[skill] for skill in skills & needed)

    def anonymous(vehicle: Vehicle, number: int) -> Vehicle:
        return replace(
            vehicle,
            id=None if vehicle.id is None else number,
            skills=numbered(vehicle.skills),
            stated_count=None,
            stated_capacity=None,
            breaks=tuple(replace(rest, id=position) for position, rest in enumerate(vehicle.breaks, 1)),
        )

    no_texts: dict[str, Any] = {rule.attribute: {} for rule in stop_fields(Kind.UNSTORED)}
    return replace(
        instance,
        ids=list(range(1, instance.size + 1)),
        vehicles=[anonymous(vehicle, number) for number, vehicle in enumerate(instance.vehicles, 1)],
        skills={stop: numbered(skills) for stop, skills in instance.skills.items()},
        options=instance.options.model_copy(update={"seed": 0, "model_version": None}),
        site=None,
        date=None,
        warnings=[],
        **no_texts,
    )
