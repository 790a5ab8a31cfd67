"""Look-ups for a batch of plans, in which each plan may be of another instance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


def at(table: Tensor, places: Tensor) -> Tensor:
    """Each plan's entries of `table` [plans, places] at `places` [plans, …]."""
    return table.gather(1, places.flatten(1)).view_as(places)


class InstanceTables:
    """A table for each instance, padded with zeros. Indexed by places [plans, …], each plan reads its own.

    `owners` [plans] is the instance of each plan.
    """

    def __init__(self, tables: Sequence[NDArray[Any]], owners: Tensor) -> None:
        largest = np.max([table.shape for table in tables], axis=0)
        padded = np.zeros((len(tables), *largest), tables[0].dtype)
        for room, table in zip(padded, tables, strict=True):
            corner = tuple(slice(length) for length in table.shape)
            room[corner] = table
        values = torch.from_numpy(padded).to(owners.device)
        self._values = values if values.is_floating_point() else values.long()
        self._owners = owners

    def __getitem__(self, key: Tensor | tuple[Tensor, Tensor | slice]) -> Tensor:
        keys = key if isinstance(key, tuple) else (key,)
        further_axes = [1] * (keys[0].dim() - 1)
        owners = self._owners.view(-1, *further_axes)
        return self._values[owners, *keys]

    def by_plan(self) -> Tensor:
        """A copy of its instance's table for each plan."""
        return self._values[self._owners]
