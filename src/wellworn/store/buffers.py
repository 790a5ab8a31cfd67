"""Each version's buffer: its file, read into memory or served from Redis."""

from collections.abc import Collection

from wellworn.learning.buffer import Buffer, MemoryBuffer
from wellworn.store.database import Database
from wellworn.store.files import Files, generation_of
from wellworn.store.redis_buffer import RedisBuffer
from wellworn.store.redis_url import reaching_redis, redis_client


class Buffers:
    """Opens buffers. The file is what counts: Redis holds a copy of each one in use, and may lose it at any time."""

    def __init__(self, redis_url: str | None, database: Database, files: Files) -> None:
        self._database = database
        self._files = files
        self._redis = redis_client(redis_url, socket_timeout=10) if redis_url else None

    def open(self, file: str, *, as_generation: str | None = None, without: Collection[str] = ()) -> Buffer:
        """The buffer of a file, to read. To add to it, open it as a new generation, `without` some tasks."""

        def load() -> MemoryBuffer:
            return MemoryBuffer.from_bytes(self._files.read(file)).without(*without)

        if self._redis is None:
            return load()
        generation = as_generation or generation_of(file)
        return RedisBuffer(self._redis, self._key(generation), load)

    def ping(self) -> None:
        """With a write, which a replica refuses."""
        self.remove(["none"])

    def generations(self) -> set[str]:
        """The generations of the buffers that Redis holds."""
        if self._redis is None:
            return set()
        with reaching_redis():
            keys = self._redis.scan_iter(self._key("*"), count=1000)
            return {key.decode().removeprefix(self._key("")) for key in keys}

    def remove(self, generations: Collection[str]) -> None:
        if self._redis is not None and generations:
            self._redis.connection_pool.disconnect(inuse_connections=False)  # A failover leaves them read-only.
            with reaching_redis():
                self._redis.delete(*map(self._key, generations))

    def close(self) -> None:
        if self._redis is not None:
            self._redis.close()

    def _key(self, generation: str) -> str:
        return f"wellworn:{self._database.id}:buffer:{generation}"
