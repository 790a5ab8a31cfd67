"""How well a model's habit policy foresees driven days that it has not trained on."""

import datetime
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wellworn.archive import pack, unpack
from wellworn.habits.steps import HabitSteps
from wellworn.learning.evaluation.comparison import Mark
from wellworn.learning.lessons import Case
from wellworn.policies.habit.decoder import habit_weights, log_probs
from wellworn.policies.model import Model
from wellworn.problem.geometry import Ints
from wellworn.sites.history import History

_KIND = "list of held-out dates"
_MOST_DAYS = 60
_MOST_QUESTIONS_A_DAY = 400


@dataclass(frozen=True)
class HeldOutDates:
    """All that a site's task stores for the gate. The days stay with the site, so what is deleted there is gone."""

    dates: Sequence[datetime.date] = ()

    def cases(self, history: History) -> list[Case]:
        """Days from all of the dates, the latest first."""
        days = [day for day in reversed(history.days) if day.date in self.dates and day.date > history.days[0].date]
        return [Case(day, history) for day in days[:: max(1, math.ceil(len(days) / _MOST_DAYS))]]

    def to_bytes(self) -> bytes:
        return pack(_KIND, {"dates": [date.isoformat() for date in self.dates]}, {})

    @classmethod
    def from_bytes(cls, data: bytes) -> "HeldOutDates":
        header, _ = unpack(_KIND, data)
        return cls([datetime.date.fromisoformat(date) for date in header["dates"]])


class DrivenExam:
    """A trial is a day. The days are read only once a trial needs them."""

    def __init__(self, read_cases: Callable[[], list[Case]]) -> None:
        self._read_cases = read_cases
        self._steps: dict[int, HabitSteps] = {}

    @cached_property
    def _cases(self) -> list[Case]:
        return self._read_cases()

    @property
    def origins(self) -> Ints:
        """The days of one site and date count as one."""
        numbers: dict[tuple[History, datetime.date], int] = {}
        dates = [(case.history, case.day.date) for case in self._cases]
        return np.array([numbers.setdefault(date, len(numbers)) for date in dates], dtype=np.int64)

    @property
    def trials(self) -> int:
        return len(self._cases)

    def questions(self, trials: int) -> int:
        """How many the first trials have asked."""
        return sum(len(self._steps[trial]) for trial in range(trials))

    def depends_on(self, part: str) -> bool:
        return part == "habit"

    def mark(self, model: Model, trial: int, until: float = math.inf) -> Mark:
        """The gap is 1 less the chance that the policy gives to the drivers' answers, as a geometric mean.

        The search prices a leg by the logarithm of that chance. A miss is a wrong first guess.
        """
        if trial not in self._steps:
            self._steps[trial] = self._cases[trial].steps(_MOST_QUESTIONS_A_DAY)
        steps = self._steps[trial]
        scores = log_probs(habit_weights(model), steps)
        of_answers = scores[np.arange(len(steps)), steps.chosen]
        return Mark(1 - math.exp(of_answers.mean()), int((scores.argmax(axis=1) != steps.chosen).sum()))
