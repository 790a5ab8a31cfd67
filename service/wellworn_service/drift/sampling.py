"""What keeps the watching of traffic cheap: a bound on its memory, and one on its processor time."""

import threading
import time
from collections.abc import Callable, Hashable, Sized
from dataclasses import dataclass
from typing import Generic, TypeVar

from wellworn.problem.day import Day, RuledDay, day_of
from wellworn.problem.instance import Instance
from wellworn.problem.schema import Options

_QUIET_SECONDS = 1.0
_BYTES_AN_ENTRY = 100
"""About what Python takes for one rule of one stop."""
_ENTRIES_A_VEHICLE = 3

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
    return _array_bytes(day.instance) + _BYTES_AN_ENTRY * _count_entries(day.instance)


def _array_bytes(instance: Instance) -> int:
    arrays = [instance.geometry.values, instance.durations, instance.windows, instance.services, instance.priorities]
    arrays += [instance.loads.demands, instance.loads.collects]
    for profile in instance.profiles:
        arrays += [profile.geometry.values, profile.durations, profile.tolls, profile.services, profile.setups]
    distinct = {id(array): array for array in arrays if array is not None}
    return sum(array.nbytes for array in distinct.values())


def _count_entries(instance: Instance) -> int:
    """The rules that are Python objects, and not cells of an array."""
    collections: list[Sized] = [instance.ids, instance.late_costs, instance.pickups, instance.setups, instance.releases]
    collections += instance.several_windows.values()
    collections += instance.skills.values()
    for vehicle in instance.vehicles:
        collections += [vehicle.tied, vehicle.skills, vehicle.breaks]
    return sum(len(each) for each in collections) + _ENTRIES_A_VEHICLE * len(instance.vehicles)


class LatestItems(Generic[Item]):
    """The latest items, within a count and a number of bytes. The very last stays, however large. Thread-safe."""

    def __init__(self, most_items: int, most_bytes: int, bytes_of: Callable[[Item], int]) -> None:
        self._most_items = most_items
        self._most_bytes = most_bytes
        self._bytes_of = bytes_of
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
            while self._is_overfull():
                self.take_oldest()

    def get(self, key: Hashable) -> Item | None:
        found = self._items.get(key)
        return None if found is None else found[0]

    def take_oldest(self) -> Item | None:
        with self._lock:
            if not self._items:
                return None
            oldest_key = next(iter(self._items))
            item, size = self._items.pop(oldest_key)
            self._bytes -= size
            return item

    def _is_overfull(self) -> bool:
        if len(self) > self._most_items:
            return True
        return self._bytes > self._most_bytes and len(self) > 1


class Throttle:
    """Holds one thread to a `share` of a core while requests keep coming, and lets it catch up when they stop."""

    def __init__(self, share: float, stopped: threading.Event) -> None:
        self._share = share
        self._stopped = stopped
        self._last_request = -_QUIET_SECONDS
        self._thread_time_at_rest = 0.0

    def note_request(self) -> None:
        self._last_request = time.monotonic()

    def rest(self) -> None:
        """Sleeps in proportion to the processor time that the thread has used since it last rested."""
        seconds_used = time.thread_time() - self._thread_time_at_rest
        rested_at = time.monotonic() + seconds_used * (1 / self._share - 1)
        while True:
            quiet_at = self._last_request + _QUIET_SECONDS  # Each request moves it on.
            seconds_left = min(rested_at, quiet_at) - time.monotonic()
            if seconds_left <= 0 or self._stopped.wait(seconds_left):
                break
        self._thread_time_at_rest = time.thread_time()
