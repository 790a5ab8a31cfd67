"""The habit policy's decision steps: a question about one stop, the answers on offer, and the one that was driven."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Bools

Features = NDArray[np.float32]

FEATURES_VERSION = 1

NEXT, PREVIOUS, VEHICLE = range(3)
"""The questions: which stop comes next, which came before, and who drives there."""

ANOTHER = 0
"""The slot of the answer "none of these"."""

DEPOT = 1
"""The slot of a route's end or start. The stops on offer follow it."""

WIDTH = 26
FEATURES = 159
VEHICLE_WIDTH = 8
VEHICLE_FEATURES = 52
"""A step about the vehicle fills only this corner of its features."""


@dataclass(frozen=True, eq=False)
class HabitSteps:
    """The features are shares and relative lengths. They hold no name and no coordinate."""

    questions: NDArray[np.int8]  # [steps]
    features: NDArray[np.float16]  # [steps, WIDTH, FEATURES]
    offered: Bools  # [steps, WIDTH]
    chosen: Ints  # [steps], a slot
    stops: Ints  # [steps], the place in its day that the step is about

    def __len__(self) -> int:
        return len(self.questions)

    def __getitem__(self, rows: Ints | Bools | slice) -> "HabitSteps":
        return HabitSteps(**{name: array[rows] for name, array in vars(self).items()})

    @classmethod
    def joined(cls, parts: Sequence["HabitSteps"]) -> "HabitSteps":
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})
