"""The decision-step buffer: a fixed-size reservoir of what earlier models did."""

import struct
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from wellworn.archive import as_array, pack, unpack
from wellworn.learning.questions import day_or_questions, steps_in
from wellworn.policies.steps import Actions
from wellworn.problem.day import Day

CAPACITY = 8192
"""|B| of a base model, in steps."""

_HEAD = struct.Struct("<12sHHBB")  # instance key; bytes of the task name, decisions, actions; bytes an id


@dataclass(frozen=True, eq=False)
class Experience:
    """One decision step: the state, as the decisions that led to it, and the whole action distribution there.

    A step on a day holds no features, which change between releases. For a habit, `instance` is its `Questions`.
    """

    task: str
    instance: Day
    decisions: Actions
    actions: Actions
    probs: NDArray[np.float32]

    @property
    def is_habit(self) -> bool:
        return steps_in(self.instance) is not None

    def to_bytes(self) -> bytes:
        """Without the instance, which many steps share: it is named by its key."""
        name = self.task.encode()
        ids = np.concatenate([self.decisions, self.actions])
        width = np.min_scalar_type(ids.max()).itemsize
        head = _HEAD.pack(bytes.fromhex(self.instance.key), len(name), len(self.decisions), len(self.actions), width)
        return head + name + ids.astype(f"<u{width}").tobytes() + self.probs.astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes, instance_of: Callable[[str], Day]) -> "Experience":
        key, name_size, decided, offered, width = _HEAD.unpack_from(data)
        name = data[_HEAD.size : _HEAD.size + name_size].decode()
        ids = np.frombuffer(data, f"<u{width}", decided + offered, _HEAD.size + name_size).astype(np.int32)
        probs = np.frombuffer(data, "<f4", offered, len(data) - 4 * offered)
        return cls(name, instance_of(key.hex()), ids[:decided], ids[decided:], probs)


class Buffer(Protocol):
    """A reservoir: each of the `seen` steps offered so far is held with the same probability."""

    @property
    def capacity(self) -> int: ...

    @property
    def seen(self) -> int: ...

    def __len__(self) -> int: ...

    def offer(self, experiences: Iterable[Experience], rng: np.random.Generator) -> None: ...

    def sample(self, count: int, rng: np.random.Generator) -> list[Experience]:
        """`count` different steps, or all if there are fewer."""

    def experiences(self) -> list[Experience]: ...


class MemoryBuffer:
    def __init__(self, capacity: int = CAPACITY, experiences: Iterable[Experience] = (), seen: int = 0) -> None:
        self.capacity = capacity
        self._held = list(experiences)
        self.seen = max(seen, len(self._held))

    def __len__(self) -> int:
        return len(self._held)

    def offer(self, experiences: Iterable[Experience], rng: np.random.Generator) -> None:
        for experience in experiences:
            self.seen += 1
            slot = int(rng.random() * self.seen)
            if len(self._held) < self.capacity:
                self._held.append(experience)
            elif slot < self.capacity:
                self._held[slot] = experience

    def sample(self, count: int, rng: np.random.Generator) -> list[Experience]:
        return [self._held[slot] for slot in rng.choice(len(self), min(count, len(self)), replace=False)]

    def experiences(self) -> list[Experience]:
        return list(self._held)

    def counts(self) -> dict[str, int]:
        """The steps held, by task."""
        return dict(Counter(experience.task for experience in self._held))

    def without(self, *tasks: str) -> "MemoryBuffer":
        """A copy with none of these tasks' steps or places."""
        kept = [experience for experience in self._held if experience.task not in tasks]
        return MemoryBuffer(self.capacity, kept, self.seen * len(kept) // max(len(self), 1))

    def to_bytes(self) -> bytes:
        entries = [experience.to_bytes() for experience in self._held]
        instances = {experience.instance.key: experience.instance for experience in self._held}
        arrays = {f"instance {key}": _squeeze(instance.to_bytes()) for key, instance in instances.items()}
        offsets = np.cumsum([0, *map(len, entries)])
        header = {"capacity": self.capacity, "seen": self.seen}
        return pack("buffer", header, {**arrays, "entries": _squeeze(b"".join(entries)), "offsets": offsets})

    @classmethod
    def from_bytes(cls, data: bytes) -> "MemoryBuffer":
        header, arrays = unpack("buffer", data)
        entries = zlib.decompress(arrays.pop("entries").tobytes())
        offsets = arrays.pop("offsets")
        instances = {
            name.removeprefix("instance "): day_or_questions(zlib.decompress(array.tobytes()))
            for name, array in arrays.items()
        }
        held = (Experience.from_bytes(entries[start:end], instances.__getitem__) for start, end in pairwise(offsets))
        return cls(header["capacity"], held, header["seen"])


def only(buffer: Buffer, *, habits: bool) -> Buffer:
    """The steps of the habit policy, or those of the other policies, to read."""
    steps = buffer.experiences()
    wanted = [step for step in steps if step.is_habit == habits]
    return buffer if len(wanted) == len(steps) else MemoryBuffer(buffer.capacity, wanted)


def _squeeze(data: bytes) -> NDArray[np.uint8]:
    return as_array(zlib.compress(data))
