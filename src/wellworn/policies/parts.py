"""A model has up to three parts, each with a decision process of its own. This tells which a step belongs to."""

from collections.abc import Iterable
from typing import Literal, Protocol, TypeVar

from wellworn.policies.steps import Actions
from wellworn.problem.day import Day, RuledDay

Part = Literal["plain", "start", "steering"]
"""`plain` plans days without rules, `start` makes the first plan of a day with rules, `steering` sets up a search."""

FIRST_EFFORT_ACTION = 2**30
"""Steering begins with a forced action that names the effort. No other action's id is as high as these."""


class _HasDecisions(Protocol):
    @property
    def instance(self) -> Day: ...

    @property
    def decisions(self) -> Actions: ...


Decided = TypeVar("Decided", bound=_HasDecisions)


def part_of(day: Day, decisions: Actions) -> Part:
    """`decisions` are those of one plan or of several, from the first on."""
    if not isinstance(day, RuledDay):
        return "plain"
    is_steering = decisions.size > 0 and decisions.flat[0] >= FIRST_EFFORT_ACTION
    return "steering" if is_steering else "start"


def by_part(items: Iterable[Decided]) -> dict[Part, list[Decided]]:
    groups: dict[Part, list[Decided]] = {}
    for item in items:
        groups.setdefault(part_of(item.instance, item.decisions), []).append(item)
    return groups
