"""A model has several parts, each with a decision process of its own. This tells which a step belongs to."""

from collections.abc import Iterable
from typing import Literal, Protocol, TypeVar

from wellworn.policies.steps import Actions
from wellworn.problem.day import Day, RuledDay

Part = Literal["plain", "start"]
"""`plain` plans days without rules, and `start` makes the first plan of a day with rules."""

_FIRST_STEERING_ACTION = 2**30
"""Stored buffers may hold steps that chose a search's settings. Only they begin with an action as high as this."""


class _HasDecisions(Protocol):
    @property
    def instance(self) -> Day: ...

    @property
    def decisions(self) -> Actions: ...


Decided = TypeVar("Decided", bound=_HasDecisions)


def part_of(day: Day) -> Part:
    return "start" if isinstance(day, RuledDay) else "plain"


def by_part(items: Iterable[Decided]) -> dict[Part, list[Decided]]:
    """Without the steps that no part takes."""
    groups: dict[Part, list[Decided]] = {}
    for item in items:
        is_steering = item.decisions.size > 0 and item.decisions.flat[0] >= _FIRST_STEERING_ACTION
        if not is_steering:
            groups.setdefault(part_of(item.instance), []).append(item)
    return groups
