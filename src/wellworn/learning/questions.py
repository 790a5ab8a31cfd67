"""The habit policy's decision steps, in the shape that the trainer, the buffer and the methods know."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from wellworn.archive import kind_of, pack, unpack
from wellworn.errors import CorruptError
from wellworn.habits.steps import FEATURES_VERSION, HabitSteps
from wellworn.problem.day import Day, day_from_bytes

_KIND = "table of questions"


@dataclass(frozen=True, eq=False)
class Questions:
    """Some questions with the drivers' answers. It stands where other policies have a day.

    Each row is a plan of two decisions: a forced one that names the row, and then the answer. A stored step holds
    its features, because the days that they were counted from keep changing. They name no customer and no place.
    """

    steps: HabitSteps

    @property
    def size(self) -> int:
        return len(self.steps)

    @cached_property
    def key(self) -> str:
        return hashlib.blake2b(self.to_bytes(), digest_size=12).hexdigest()

    def as_day(self) -> Day:
        """Learning asks no more of a day than its size, key and bytes. Only its policy looks inside."""
        return cast(Day, self)

    def to_bytes(self) -> bytes:
        arrays = {name: array for name, array in vars(self.steps).items() if name != "stops"}
        return pack(_KIND, {"features": FEATURES_VERSION}, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Questions":
        header, arrays = unpack(_KIND, data)
        if header["features"] != FEATURES_VERSION:
            raise CorruptError(f"this release has no habit policy with features of version {header['features']}")
        return cls(HabitSteps(**arrays, stops=np.zeros_like(arrays["chosen"])))


def steps_in(day: Day) -> HabitSteps | None:
    """None for a real day."""
    return day.steps if isinstance(day, Questions) else None


def day_or_questions(data: bytes) -> Day:
    """What a buffer has stored beside a step."""
    return Questions.from_bytes(data).as_day() if kind_of(data, "day") == _KIND else day_from_bytes(data)
