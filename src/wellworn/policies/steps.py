"""What every decision process has in common: trajectories, and steps picked from them."""

from dataclasses import dataclass
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar

from wellworn.problem.day import Day
from wellworn.problem.geometry import Floats
from wellworn.problem.plain import PlainInstance

Actions = NDArray[np.int32]

NO_ACTION = -1

DayT_co = TypeVar("DayT_co", bound=Day, default=PlainInstance, covariant=True)


class RolloutInput(NamedTuple):
    """What a decoder is asked for: one plan for each row of `noise`."""

    instance: PlainInstance
    noise: NDArray[np.float32]  # [plans, steps], uniform draws; a row that starts below 0 is decoded greedily


@dataclass(frozen=True)
class Rollouts(Generic[DayT_co]):
    """Several plans for one instance, each as the decisions that built it."""

    instance: DayT_co
    decisions: Actions  # [plans, steps], action ids, padded with NO_ACTION
    doubts: NDArray[np.float32]  # [plans, steps], 1 − the probability of the action taken; 0 if forced or padded
    lengths: Floats  # [plans], in any one unit


@dataclass(frozen=True)
class Steps(Generic[DayT_co]):
    """Decision steps of one instance: step m is the state after `decisions[plans[m], :times[m]]`.

    The steps are sorted by plan, then by time.
    """

    instance: DayT_co
    decisions: Actions  # [plans, steps]
    plans: NDArray[np.int32]  # [picked]
    times: NDArray[np.int32]  # [picked]
