"""Generated businesses, each with habits of its own. The shipped habit policy learned from these alone."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wellworn.habits.businesses.parcels import Parcels
from wellworn.habits.businesses.rounds import Rounds
from wellworn.sites.driven import DrivenDay
from wellworn.sites.reading import parse_driven_day

_FIRST_MONDAY = datetime.date(2024, 1, 1)
_SHARE_OF_PARCELS = 0.3


@dataclass(frozen=True)
class Business:
    """The same seed gives the same days. `stops` is about the size of a day, which is otherwise drawn."""

    seed: int
    stops: int | None = None

    def days(self, dates: int) -> Iterator[dict[str, Any]]:
        """The bodies for `POST /sites/{site}/days` of so many working dates. A date may have several."""
        rng = np.random.default_rng(self.seed)
        kind = Parcels if rng.random() < _SHARE_OF_PARCELS else Rounds
        operation = kind(rng, self.stops)
        working_week = int(rng.choice([5, 6, 7]))
        for number in range(dates):
            week, weekday = divmod(number, working_week)
            date = _FIRST_MONDAY + datetime.timedelta(weeks=week, days=weekday)
            for body in operation.drive(week, weekday):
                yield {"date": date.isoformat(), **body}


def driven_days(seed: int, dates: int = 30) -> list[DrivenDay]:
    """The days of one business, oldest first."""
    return [parse_driven_day(body)[0] for body in Business(seed).days(dates)]
