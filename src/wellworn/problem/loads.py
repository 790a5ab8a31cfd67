"""Demands and capacities as whole numbers, so that 0.1 + 0.2 fits into 0.3."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from math import lcm
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Units = NDArray[Any]
"""Whole numbers: `int64` where every sum fits it, and Python's own integers otherwise."""

_Whole = TypeVar("_Whole", int, Units)


@dataclass(frozen=True, eq=False)
class Loads:
    """`demands` is [places, dimensions] and `capacities` [vehicles, dimensions], in units of 1 / `scales`.

    `collects` is like `demands`, and None where no stop has one. No capacity is above the total of both, which is
    also what a vehicle without a limit has.
    """

    demands: Units
    capacities: Units
    scales: tuple[int, ...]
    collects: Units | None = None

    @classmethod
    def of(
        cls,
        demands: Sequence[Sequence[float]],
        capacities: Sequence[Sequence[float] | None],
        collects: Sequence[Sequence[float]] | None = None,
    ) -> "Loads":
        """From each place's and each vehicle's amounts, which are read as the decimals that they print as."""
        load_columns = []
        capacity_columns = []
        scales = []
        for dimension, column in enumerate(zip(*demands, *(collects or ()), strict=True)):
            units, scale = _whole_units(column)
            total = sum(units)
            rooms = [total if room is None else min(total, _units_in(room[dimension], scale)) for room in capacities]
            load_columns.append(units)
            capacity_columns.append(rooms)
            scales.append(scale)
        stacked = cls.from_units(load_columns, capacity_columns, tuple(scales))
        if not collects:
            return stacked
        places = len(demands)
        return replace(stacked, demands=stacked.demands[:places], collects=stacked.demands[places:])

    @classmethod
    def from_units(cls, demands: list[list[int]], capacities: list[list[int]], scales: tuple[int, ...]) -> "Loads":
        """From one list for each dimension."""
        dtype = np.int64 if max(map(sum, demands)) < 2**61 else object
        return cls(np.array(demands, dtype).T, np.array(capacities, dtype).T, scales)

    @property
    def total(self) -> Units:
        """Of all demands and collections, in each dimension."""
        return np.asarray(self.demands.sum(axis=0) + (0 if self.collects is None else self.collects.sum(axis=0)))

    def within_total(self) -> "Loads":
        """With each capacity cut to the total load again, after stops have changed."""
        return replace(self, capacities=np.minimum(self.capacities, self.total))

    def amounts(self, units: Sequence[int]) -> list[float]:
        """One load in the caller's units; whole amounts are integers."""
        return [
            unit // scale if unit % scale == 0 and unit // scale < 2**53 else unit / scale
            for unit, scale in zip(units, self.scales, strict=True)
        ]


def coarsen(demands: Units, capacities: Units, most: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """One dimension in units so coarse that no capacity is above `most`. What fits then also fits exactly.

    The one exception keeps a full load possible: a demand that fills the largest vehicle still fits it.
    """
    largest = int(capacities.max())
    unit = max(1, ceiling_quotient(largest, most))
    fits_no_vehicle = demands > largest
    coarse = np.minimum(ceiling_quotient(demands, unit), largest // unit + fits_no_vehicle)
    return coarse.astype(np.int64), (capacities // unit).astype(np.int64)


def ceiling_quotient(dividend: _Whole, divisor: int | Units) -> _Whole:
    """Divides and rounds up, exactly, however large the numbers are."""
    return cast(_Whole, -(-dividend // divisor))


def _whole_units(amounts: Sequence[float]) -> tuple[list[int], int]:
    """The amounts times the least scale that makes them all whole, and that scale."""
    ratios = {amount: _ratio(amount) for amount in set(amounts)}
    scale = lcm(*(denominator for _, denominator in ratios.values()))
    units = {amount: numerator * scale // denominator for amount, (numerator, denominator) in ratios.items()}
    return [units[amount] for amount in amounts], scale


def _units_in(amount: float, scale: int) -> int:
    """Rounded down."""
    numerator, denominator = _ratio(amount)
    return numerator * scale // denominator


def _ratio(amount: float) -> tuple[int, int]:
    return Decimal(repr(amount)).as_integer_ratio()
