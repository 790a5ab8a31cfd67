"""One suite for both buffers, then what only the one in Redis must do."""

import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import chisquare

from tests.support.ruled_days import slot_day
from tests.support.stores import days, steps
from wellworn.errors import UnavailableError
from wellworn.learning.buffer import MemoryBuffer
from wellworn.store.redis_buffer import RedisBuffer

INSTANCES = days(5, 10)


def numbered(count, start=0):
    return [steps(str(n), [INSTANCES[n % len(INSTANCES)]])[0] for n in range(start, start + count)]


def content(experiences):
    return [(step.to_bytes(), step.instance.to_bytes()) for step in experiences]


def in_redis(client, *arguments, key="buffer"):
    return RedisBuffer(client, key, lambda: MemoryBuffer(*arguments))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=["memory", "redis"])
def make_buffer(request):
    if request.param == "memory":
        return MemoryBuffer
    client = request.getfixturevalue("redis_server").client()
    return lambda *arguments: in_redis(client, *arguments, key=uuid.uuid4().hex)


def test_a_day_with_rules_comes_back_from_a_file_and_from_redis(redis_server, rng):
    held = steps("mixed", [slot_day(0), INSTANCES[0]])
    from_file = MemoryBuffer.from_bytes(MemoryBuffer(8, held).to_bytes())
    key = uuid.uuid4().hex
    in_redis(redis_server.client(), 8, key=key).offer(held, rng)
    for buffer in from_file, in_redis(redis_server.client(), 8, key=key):
        assert content(buffer.experiences()) == content(held)
        assert buffer.experiences()[0].instance.instance.has_windows


def test_it_fills_up_and_then_keeps_its_size(make_buffer, rng):
    buffer = make_buffer(8)
    assert (len(buffer), buffer.sample(4, rng), buffer.experiences()) == (0, [], [])
    buffer.offer([], rng)
    buffer.offer(numbered(5), rng)
    assert content(buffer.experiences()) == content(numbered(5))
    buffer.offer(numbered(95, start=5), rng)
    assert (buffer.capacity, len(buffer), buffer.seen, len(buffer.experiences())) == (8, 8, 100, 8)


def test_a_sample_has_no_step_twice(make_buffer, rng):
    buffer = make_buffer(20, numbered(10))
    assert len({step.task for step in buffer.sample(6, rng)}) == 6
    assert sorted(content(buffer.sample(99, rng))) == sorted(content(numbered(10)))


def test_steps_of_one_instance_share_one_object(make_buffer, rng):
    buffer = make_buffer(20, numbered(20))
    assert len({id(step.instance) for step in buffer.sample(20, rng) + buffer.sample(20, rng)}) == len(INSTANCES)


def test_every_step_is_equally_likely_to_stay(make_buffer, rng):
    stream, kept = numbered(20), Counter()
    for _ in range(300):
        buffer = make_buffer(5)
        buffer.offer(stream[:8], rng)
        buffer.offer(stream[8:], rng)
        kept.update(step.task for step in buffer.experiences())
    assert chisquare([kept[step.task] for step in stream]).pvalue > 0.01


def test_both_hold_and_sample_the_same_steps_for_the_same_seed(redis_server):
    results = []
    for buffer in (MemoryBuffer(30, numbered(20), 50), in_redis(redis_server.client(), 30, numbered(20), 50)):
        rng = np.random.default_rng(1)
        buffer.offer(numbered(200, start=20), rng)
        results.append((buffer.seen, content(buffer.experiences()), content(buffer.sample(7, rng))))
    assert results[0] == results[1]


def test_writers_that_share_a_buffer_lose_no_count(redis_server):
    writers = [in_redis(redis_server.client(), 50) for _ in range(4)]

    def write(n):
        for step in steps(f"writer {n}", days(30, 10, seed=n)):
            writers[n].offer([step], np.random.default_rng(n))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert (writers[0].seen, len({step.instance.key for step in writers[0].experiences()})) == (120, 50)


def test_a_sample_is_one_round_trip(redis_server, rng):
    client = redis_server.client()
    in_redis(client, 100, numbered(100))
    reader = in_redis(client)
    client.config_resetstat()
    assert len(reader.sample(64, rng)) == 64
    calls = {name: each["calls"] for name, each in client.info("commandstats").items() if "config" not in name}
    assert calls == {"cmdstat_hmget": 1}


def test_it_is_rebuilt_when_redis_comes_back_empty(redis_server, rng):
    buffer = in_redis(redis_server.client(), 10, numbered(10), 40)
    redis_server.stop()
    with pytest.raises(UnavailableError, match="Redis is unavailable"):
        buffer.sample(4, rng)
    redis_server.start()
    assert sorted(content(buffer.sample(10, rng))) == sorted(content(numbered(10)))
    redis_server.client().flushall()
    buffer.offer(numbered(5, start=10), rng)
    assert buffer.seen == 45


def test_offered_steps_are_never_lost_in_silence(redis_server, rng):
    buffer = in_redis(redis_server.client(), 10, numbered(3))
    buffer.offer(numbered(3, start=3), rng)
    redis_server.client().flushall()
    with pytest.raises(UnavailableError, match="lost a buffer"):
        buffer.experiences()
