"""A buffer of decision steps in Redis."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from redis import Redis

from wellworn.errors import UnavailableError
from wellworn.learning.buffer import Experience, MemoryBuffer
from wellworn.learning.questions import day_or_questions
from wellworn.problem.day import Day
from wellworn.store.redis_url import reaching_redis

# Reservoir sampling. ARGV holds, for each step: a number in [0, 1), the step, its instance's field, and that
# instance (empty if an earlier step of the call brought it). Returns the new size, or nothing if the hash is gone.
_OFFER = """
local key = KEYS[1]
local counts = redis.call('HMGET', key, 'capacity', 'size', 'seen')
if not counts[1] then return nil end
local capacity, size, seen = tonumber(counts[1]), tonumber(counts[2]), tonumber(counts[3])
local instances = {}
for i = 1, #ARGV, 4 do
    local field = ARGV[i + 2]
    instances[field] = instances[field] or ARGV[i + 3]
    seen = seen + 1
    local slot = size < capacity and size or math.floor(tonumber(ARGV[i]) * seen)
    if slot < capacity then
        redis.call('HSET', key, slot, ARGV[i + 1])
        redis.call('HSETNX', key, field, instances[field])
        size = math.min(size + 1, capacity)
    end
end
redis.call('HSET', key, 'size', size, 'seen', seen)
return size
"""
_INSTANCE = "instance:"


class RedisBuffer:
    """A buffer in one Redis hash, so that it is there whole or not at all.

    The hash has `capacity`, `size`, `seen`, a field for each slot (`0`, `1`, …) and one for each day
    (`instance:<key>`). It is filled from `load` whenever it is found missing. If steps were offered to it since, they
    are lost, which is an `UnavailableError`. Days are decoded once and kept, so a sample carries only steps.
    """

    def __init__(self, client: Redis, key: str, load: Callable[[], MemoryBuffer]) -> None:
        self._client: Any = client  # Its annotations cannot tell a blocking reply from an awaitable one.
        self._key = key
        self._load = load
        self._offered = False
        self._instances: dict[str, Day] = {}
        capacity, size = self._get(["capacity", "size"])
        self.capacity = int(capacity)
        self._size = int(size)
        self._fetch_instances()

    def __len__(self) -> int:
        """As of this client's last exchange with Redis."""
        return self._size

    @property
    def seen(self) -> int:
        return int(self._get_one("seen"))

    def offer(self, experiences: Iterable[Experience], rng: np.random.Generator) -> None:
        """One atomic step in Redis, so that writers who share a buffer keep it a uniform sample."""
        arguments: list[float | str | bytes] = []
        sent: dict[str, Day] = {}
        for step in experiences:
            key = step.instance.key
            packed_day = b"" if key in sent else _packed(step.instance)
            arguments += [rng.random(), step.to_bytes(), _INSTANCE + key, packed_day]
            sent[key] = step.instance
        with reaching_redis():
            while (size := self._client.eval(_OFFER, 1, self._key, *arguments)) is None:
                self._rebuild()
        self._size = size
        self._offered = True
        self._instances |= sent

    def sample(self, count: int, rng: np.random.Generator) -> list[Experience]:
        """One round trip."""
        slots = rng.choice(len(self), min(count, len(self)), replace=False)
        return self._steps(slots.tolist())

    def experiences(self) -> list[Experience]:
        size = int(self._get_one("size"))
        return self._steps(range(size))

    def _steps(self, slots: Sequence[int]) -> list[Experience]:
        size, *entries = self._get(["size", *slots])
        self._size = int(size)
        return [Experience.from_bytes(entry, self._instance) for entry in entries]

    def _instance(self, key: str) -> Day:
        if key not in self._instances:  # Another writer's, or Redis was emptied while they were being fetched.
            self._instances[key] = _unpacked(self._get_one(_INSTANCE + key))
        return self._instances[key]

    def _fetch_instances(self) -> None:
        with reaching_redis():
            for field, data in self._client.hscan_iter(self._key, match=f"{_INSTANCE}*", count=10_000):
                key = field.decode().removeprefix(_INSTANCE)
                self._instances[key] = _unpacked(data)

    def _get_one(self, field: str) -> bytes:
        return self._get([field])[0]

    def _get(self, fields: Sequence[str | int]) -> list[bytes]:
        with reaching_redis():
            values = self._client.hmget(self._key, fields)
            if None in values:
                self._rebuild()
                values = self._client.hmget(self._key, fields)
        if None in values:
            raise UnavailableError("Redis does not keep the buffer", code="redis_unavailable")
        return list(values)

    def _rebuild(self) -> None:
        if self._offered:
            raise UnavailableError("Redis lost a buffer while it was being filled", code="redis_unavailable")
        stored = self._load()
        steps = stored.experiences()
        instances = {step.instance.key: step.instance for step in steps}
        fields = {
            "capacity": stored.capacity,
            "size": len(steps),
            "seen": stored.seen,
            **{str(slot): step.to_bytes() for slot, step in enumerate(steps)},
            **{_INSTANCE + key: _packed(instance) for key, instance in instances.items()},
        }
        self._client.hset(self._key, mapping=fields)


def _packed(instance: Day) -> bytes:
    return zlib.compress(instance.to_bytes())


def _unpacked(data: bytes) -> Day:
    return day_or_questions(zlib.decompress(data))
