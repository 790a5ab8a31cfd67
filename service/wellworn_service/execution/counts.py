"""Numbers that all the server processes of a replica add up, so that its limits hold for them together."""

import ctypes
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

from wellworn_service.execution.processes import FORK_SERVER

Name = Literal["quick", "long", "body_bytes", "model_changes", "unsent_samples", "pid"]
_NAMES = get_args(Name)


@dataclass(frozen=True)
class Counts:
    """A table with a row for each process, and a column for each name.

    Only its own process writes to a row, for as long as it lives. So there is no lock that one could hold as it dies.
    """

    cells: "ctypes.Array[ctypes.c_int64]"
    row: int = 0

    @classmethod
    def for_processes(cls, processes: int) -> Self:
        """For more than one, the table is in shared memory, and may be given to a process as it starts."""
        size = processes * len(_NAMES)
        if processes > 1:
            return cls(FORK_SERVER.RawArray(ctypes.c_int64, size))
        array_type = ctypes.c_int64 * size
        return cls(array_type())

    def of_process(self, row: int) -> Self:
        return replace(self, row=row)

    def add(self, name: Name, amount: int) -> None:
        """Only one thread at a time may add to a name."""
        self.cells[self._position(name)] += amount

    def set(self, name: Name, value: int) -> None:
        self.cells[self._position(name)] = value

    def clear(self, *names: Name) -> None:
        for name in names:
            self.set(name, 0)

    def of_each_process(self, name: Name) -> list[int]:
        column = _NAMES.index(name)
        return self.cells[column :: len(_NAMES)]

    def total(self, name: Name) -> int:
        return sum(self.of_each_process(name))

    def _position(self, name: Name) -> int:
        return self.row * len(_NAMES) + _NAMES.index(name)
