import threading
import time

from tests.support.plain import random_instance
from wellworn_service.drift.sampling import LatestItems, Throttle, bytes_in_memory


def filled(most_items, most_bytes, instances):
    latest = LatestItems(most_items, most_bytes, bytes_in_memory)
    for key, instance in enumerate(instances):
        latest.put(key, instance)
    return list(iter(latest.take_oldest, None))


def test_the_latest_are_kept_within_a_count_and_a_number_of_bytes():
    small = [random_instance("cvrp", size=9, seed=seed) for seed in range(5)]  # 240 bytes each
    large = random_instance("cvrp", "matrix")
    assert filled(3, 10**6, small) == small[2:]
    assert filled(9, 500, small) == small[3:]
    assert filled(9, 500, [*small, large]) == [large]
    assert filled(9, 500, [large, *small[:2]]) == small[:2]
    assert filled(0, 500, small) == []


def test_a_thread_rests_while_requests_come_and_goes_on_when_they_stop():
    throttle = Throttle(share=1e-12, stopped=threading.Event())
    resting = threading.Thread(target=throttle.rest, daemon=True)
    began = time.monotonic()
    throttle.note_request()
    resting.start()
    resting.join(60)
    assert not resting.is_alive()
    assert time.monotonic() - began >= 1
