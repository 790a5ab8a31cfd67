"""A buffer of decision steps in Redis."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from redis import Redis, RedisError

from wellworn.errors import UnavailableError
from wellworn.learning.buffer import Experience, MemoryBuffer
from wellworn.problem.day import Day, day_from_bytes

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


@contextmanager
def reaching_redis() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        raise UnavailableError(f"Redis is unavailable: {error}", code="redis_unavailable") from error


class RedisBuffer:
    """One hash, so that it is there whole or not at all: `capacity`, `size`, `seen`, a field for each slot
    (`0`, `1`, …) and one for each instance (`instance:<key>`).

    It is filled from `source` whenever it is found missing. If steps were offered to it since, they are
    lost, which is an `UnavailableError`. Instances are decoded once and kept, so a sample carries only steps.
    """

    def __init__(self, client: Redis, key: str, source: Callable[[], MemoryBuffer]) -> None:
        self._client: Any = client  # Its annotations cannot tell a blocking reply from an awaitable one.
        self._key = key
        self._source = source
        self._offered = False
        self._instances: dict[str, Day] = {}
        self.capacity, self._size = map(int, self._get(["capacity", "size"]))
        self._fetch_instances()

    def __len__(self) -> int:
        """As of this client's last exchange with Redis."""
        return self._size

    @property
    def seen(self) -> int:
        return int(self._get(["seen"])[0])

    def offer(self, experiences: Iterable[Experience], rng: np.random.Generator) -> None:
        """One atomic step in Redis, so that writers who share a buffer keep it a uniform sample."""
        arguments: list[float | str | bytes] = []
        sent: dict[str, Day] = {}
        for step in experiences:
            key = step.instance.key
            arguments += [rng.random(), step.to_bytes(), _INSTANCE + key]
            arguments.append(b"" if key in sent else _packed(step.instance))
            sent[key] = step.instance
        with reaching_redis():
            while (size := self._client.eval(_OFFER, 1, self._key, *arguments)) is None:
                self._rebuild()
        self._size, self._offered = size, True
        self._instances |= sent

    def sample(self, count: int, rng: np.random.Generator) -> list[Experience]:
        """One round trip."""
        return self._steps(rng.choice(len(self), min(count, len(self)), replace=False).tolist())

    def experiences(self) -> list[Experience]:
        return self._steps(range(int(self._get(["size"])[0])))

    def _steps(self, slots: Sequence[int]) -> list[Experience]:
        size, *entries = self._get(["size", *slots])
        self._size = int(size)
        return [Experience.from_bytes(entry, self._instance) for entry in entries]

    def _instance(self, key: str) -> Day:
        if key not in self._instances:  # Another writer's, or Redis was emptied while they were being fetched.
            self._instances[key] = _unpacked(self._get([_INSTANCE + key])[0])
        return self._instances[key]

    def _fetch_instances(self) -> None:
        with reaching_redis():
            for field, data in self._client.hscan_iter(self._key, match=f"{_INSTANCE}*", count=10_000):
                self._instances[field.decode().removeprefix(_INSTANCE)] = _unpacked(data)

    def _get(self, fields: Sequence[str | int]) -> list[bytes]:
        with reaching_redis():
            if None in (values := self._client.hmget(self._key, fields)):
                self._rebuild()
                values = self._client.hmget(self._key, fields)
        if None in values:
            raise UnavailableError("Redis does not keep the buffer", code="redis_unavailable")
        return list(values)

    def _rebuild(self) -> None:
        if self._offered:
            raise UnavailableError("Redis lost a buffer while it was being filled", code="redis_unavailable")
        source = self._source()
        steps = source.experiences()
        instances = {step.instance.key: step.instance for step in steps}
        fields = {
            "capacity": source.capacity,
            "size": len(steps),
            "seen": source.seen,
            **{str(slot): step.to_bytes() for slot, step in enumerate(steps)},
            **{_INSTANCE + key: _packed(instance) for key, instance in instances.items()},
        }
        self._client.hset(self._key, mapping=fields)


def _packed(instance: Day) -> bytes:
    return zlib.compress(instance.to_bytes())


def _unpacked(data: bytes) -> Day:
    return day_from_bytes(zlib.decompress(data))
