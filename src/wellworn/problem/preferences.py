"""Prices that lead the search, and are no part of a plan's cost. They are in the objective's unit."""

from dataclasses import dataclass

import numpy as np

from wellworn.problem.geometry import Floats, Ints


@dataclass(frozen=True, eq=False)
class SparsePrices:
    """A table with a row for each place. A cell is its row's `usual` price plus its `changes`, and not negative."""

    usual: Floats
    rows: Ints
    columns: Ints
    changes: Floats

    def plus(self, other: "SparsePrices | None") -> "SparsePrices":
        if other is None:
            return self
        return SparsePrices(
            usual=self.usual + other.usual,
            rows=np.concatenate([self.rows, other.rows]),
            columns=np.concatenate([self.columns, other.columns]),
            changes=np.concatenate([self.changes, other.changes]),
        )


@dataclass(frozen=True, eq=False)
class Preferences:
    """`legs` is [from, to]. `visits` is [stop, position in `Instance.vehicles`]."""

    legs: SparsePrices | None = None
    visits: SparsePrices | None = None

    def __bool__(self) -> bool:
        return self.legs is not None or self.visits is not None


NO_PREFERENCES = Preferences()
