"""What keeps the watching of traffic cheap: a bound on its memory, and one on its processor time."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from wellworn.problem.day import Day, RuledDay, day_of
from wellworn.problem.instance import Instance
from wellworn.problem.schema import Options

_QUIET_SECONDS = 1.0
_BYTES_AN_ENTRY = 100
"""About what Python takes for one rule of one stop, and a third of what it takes for a vehicle."""

Item = TypeVar("Item")


@dataclass(frozen=True)
class Sample:
    """What the watcher takes from a solved request. It is pickled between server processes, and holds no user's text.

    `options` are here because a plain day has none.
    """

    day: Day
    options: Options


def sample_of(instance: Instance) -> Sample:
    return Sample(day_of(instance), instance.options)


def bytes_in_memory(day: Day) -> int:
    """An estimate, which counts a shared table once."""
    if not isinstance(day, RuledDay):
        return day.geometry.values.nbytes + day.demands.nbytes
    instance = day.instance
    arrays = [instance.geometry.values, instance.durations, instance.windows, instance.services, instance.priorities]
    arrays += [instance.loads.demands, instance.loads.collects]
    for profile in instance.profiles:
        arrays += [profile.geometry.values, profile.durations, profile.tolls, profile.services, profile.setups]
    entries = sum(map(len, [instance.ids, instance.late_costs, instance.pickups, instance.setups, instance.releases]))
    entries += sum(map(len, [*instance.several_windows.values(), *instance.skills.values()]))
    entries += sum(3 + len(vehicle.tied) + len(vehicle.skills) + len(vehicle.breaks) for vehicle in instance.vehicles)
    return sum({id(array): array.nbytes for array in arrays if array is not None}.values()) + _BYTES_AN_ENTRY * entries


class LatestItems(Generic[Item]):
    """The latest items, within a count and a number of bytes. The very last stays, however large. Thread-safe."""

    def __init__(self, most_items: int, most_bytes: int, bytes_of: Callable[[Item], int]) -> None:
        self._most_items, self._most_bytes, self._bytes_of = most_items, most_bytes, bytes_of
        self._items: dict[Hashable, tuple[Item, int]] = {}
        self._bytes = 0
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._items)

    def put(self, key: Hashable, item: Item) -> None:
        size = self._bytes_of(item)
        with self._lock:
            if key not in self._items:
                self._items[key] = item, size
                self._bytes += size
            while len(self) > self._most_items or (self._bytes > self._most_bytes and len(self) > 1):
                self.take_oldest()

    def get(self, key: Hashable) -> Item | None:
        found = self._items.get(key)
        return None if found is None else found[0]

    def take_oldest(self) -> Item | None:
        with self._lock:
            if not self._items:
                return None
            item, size = self._items.pop(next(iter(self._items)))
            self._bytes -= size
            return item


class Throttle:
    """Holds one thread to a `share` of a core while requests keep coming, and lets it catch up when they stop."""

    def __init__(self, share: float, stopped: threading.Event) -> None:
        self._share = share
        self._stopped = stopped
        self._last_request = -_QUIET_SECONDS
        self._paid_for = 0.0

    def note_request(self) -> None:
        self._last_request = time.monotonic()

    def rest(self) -> None:
        """Sleeps in proportion to the processor time that the thread has used since it last rested."""
        rested = time.monotonic() + (time.thread_time() - self._paid_for) * (1 / self._share - 1)
        while (left := min(rested, self._last_request + _QUIET_SECONDS) - time.monotonic()) > 0:
            if self._stopped.wait(left):
                break
        self._paid_for = time.thread_time()
