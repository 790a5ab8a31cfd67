from contextlib import contextmanager
from dataclasses import replace

import pytest

from tests.support.drift import drawn, store_knowing_uniform
from tests.support.plain import random_instance
from tests.support.ruled_days import slot_day
from tests.support.servers import wait_for
from wellworn.problem.day import instance_of
from wellworn.problem.schema import Options
from wellworn_service.drift.sampling import sample_of
from wellworn_service.drift.watcher import Watcher
from wellworn_service.settings import ServiceSettings


@pytest.fixture
def store(tmp_path):
    with store_knowing_uniform(ServiceSettings(data_dir=tmp_path)) as opened:
        yield opened


@contextmanager
def watching(store, traffic, options=None, **settings):
    watcher = Watcher(store, store.settings.model_copy(update=settings), wake=lambda: None)
    for instance in traffic:
        watcher.offer(sample_of(replace(instance_of(instance), options=options or Options())))
    watcher.start()
    try:
        yield watcher
    finally:
        watcher.stop()


def detected(watcher):
    return {sample.labels["problem"]: sample.value for sample in watcher.collect()[0].samples}["cvrp"]


def tasks_after(store, traffic, **settings):
    """Stopping waits for the look that raised the alarm to end."""
    with watching(store, traffic, **settings) as watcher:
        wait_for(lambda: detected(watcher))
    return len(store.tasks.all())


def test_registration_is_off_by_default_and_has_a_cooldown_across_replicas(store):
    assert tasks_after(store, drawn("grid", 35)) == 1
    assert tasks_after(store, drawn("grid", 35), drift_auto_register=True) == 2
    other = drawn("gaussian_mixture", 35, 15)
    assert tasks_after(store, other, drift_auto_register=True) == 2
    assert tasks_after(store, other, drift_auto_register=True, drift_cooldown_seconds=0) == 3


def test_sampling_can_be_turned_off(store):
    with watching(store, drawn("grid", 35), drift_sampling=False) as watcher:
        _, finding = watcher.recent()
    assert finding.verdict == "insufficient"
    assert "WELLWORN_DRIFT_SAMPLING is off" in finding.summary


def test_the_problem_that_has_drifted_is_reported_first(store):
    with watching(store, drawn("grid", 35) + drawn("grid", 3, problem="tsp")) as watcher:
        problem, finding = watcher.recent()
    assert (problem, finding.verdict) == ("cvrp", "new")


def registered(store, traffic, **settings):
    with watching(store, traffic, **settings) as watcher:
        return watcher.register_recent()[1:]


def test_recent_days_are_registered_with_their_rules(store):
    days = [slot_day(seed) for seed in range(15)]
    finding, task_id = registered(store, days)
    assert "with time windows" in finding.summary
    assert {day.key for day in store.tasks.instances(task_id)} == {day.key for day in days}


def test_plain_days_are_registered_with_the_options_that_they_came_with(store):
    _, task_id = registered(store, drawn("grid", 20), options=Options(time_limit=1))
    assert store.tasks.get(task_id).options == {"time_limit": 1}


def large_days():
    return [random_instance("cvrp", "matrix", 120, seed=seed) for seed in range(12)]


@pytest.mark.parametrize(
    ("traffic", "mib", "words"),
    [
        (lambda: drawn("grid", 15, 12), 0, "WELLWORN_DRIFT_KEEP_MIB is 0"),
        (lambda: drawn("grid", 11, 12), 64, "11 of this pattern have come"),
        (large_days, 1, "only 8 fit into WELLWORN_DRIFT_KEEP_MIB"),
    ],
)
def test_a_pattern_that_cannot_be_registered_says_why(store, traffic, mib, words):
    finding, task_id = registered(store, traffic(), drift_keep_mib=mib)
    assert (finding.verdict, task_id) == ("new", None)
    assert words in finding.summary
