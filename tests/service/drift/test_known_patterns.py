import pytest

from tests.support.drift import drawn, store_knowing_uniform
from tests.support.ruled_days import slot_day
from tests.support.stores import finish
from wellworn.drift.fingerprint import observe_all
from wellworn.errors import ConflictError
from wellworn.store.spec import TaskSpec
from wellworn.store.tables import TaskRow
from wellworn_service.drift.known_patterns import KnownPatterns
from wellworn_service.settings import ServiceSettings


@pytest.fixture
def store(tmp_path):
    with store_knowing_uniform(ServiceSettings(data_dir=tmp_path)) as opened:
        yield opened


def replica(store, cooldown=3600, wake=lambda: None):
    return KnownPatterns(store, store.settings.model_copy(update={"drift_cooldown_seconds": cooldown}), wake)


def register(known, instances):
    return known.check("cvrp", observe_all(instances), register=True)


def finding(known, instances):
    return known.check("cvrp", observe_all(instances), register=False)[0]


def verdict(known, instances):
    return finding(known, instances).verdict


def test_only_the_new_days_are_registered_and_the_runner_is_woken(store):
    woken, new = [], drawn("grid", 20)
    _, task_id = register(replica(store, wake=lambda: woken.append(True)), drawn("uniform", 20) + new * 2)
    assert sorted(day.key for day in store.tasks.instances(task_id)) == sorted(day.key for day in new)
    assert woken == [True]


def test_a_replica_that_has_not_seen_the_latest_task_cannot_register(store):
    late = replica(store)
    stale = late.snapshot("cvrp")
    register(replica(store), drawn("grid", 20))
    with pytest.raises(ConflictError):
        late.register(drawn("grid", 20, seed=1), stale)
    found, task_id = register(late, drawn("grid", 20, seed=1))
    assert (found.verdict, task_id) == ("known", None)


def test_a_new_pattern_of_too_few_days_says_why_it_is_no_task(store):
    found, task_id = register(replica(store), drawn("grid", 11))
    assert (found.verdict, task_id) == ("new", None)
    assert "not registered" in found.summary and "at least 12" in found.summary


def test_a_rejected_pattern_is_known_until_its_cooldown_ends(store):
    assert finish(store, store.leases.claim("cvrp"), passed=False).state == "rejected"
    assert verdict(replica(store), drawn("uniform", 30)) == "known"
    store.tasks.create(TaskSpec("elsewhere", drawn("grid", 20)))
    assert verdict(replica(store, cooldown=0), drawn("uniform", 30)) == "new"


def test_a_rejected_or_cancelled_pattern_is_seen_but_not_learned(store):
    finish(store, store.leases.claim("cvrp"), passed=False)
    store.tasks.cancel(store.tasks.create(TaskSpec("elsewhere", drawn("grid", 20))).id)
    store.tasks.create(TaskSpec("other", drawn("ring", 20)))
    for kind, words in ("uniform", "town (its update was rejected)"), ("grid", "elsewhere (its update was cancelled)"):
        for cooldown in 3600, 0:
            found = finding(replica(store, cooldown), drawn(kind, 20, seed=3))
            assert found.learned is False
            assert found.summary.endswith(f"seen but not learned: {words}.")


def test_a_pattern_is_learned_once_any_task_of_it_is_live(store):
    rejected = finish(store, store.leases.claim("cvrp"), passed=False)
    store.tasks.create(TaskSpec("again", drawn("uniform", 40, seed=5)))
    finish(store, store.leases.claim("cvrp"))
    found = finding(replica(store), store.tasks.instances(rejected.id))
    assert (found.verdict, found.learned, found.nearest_task) == ("known", True, "again")

    store.versions.promote(rejected.model_version)
    found = finding(replica(store, cooldown=0), drawn("uniform", 30))
    assert (found.verdict, found.learned, found.nearest_task) == ("known", True, "town")


def test_a_task_from_before_rules_were_stored_raises_no_alarm_for_them(store):
    days = [slot_day(seed) for seed in range(35)]
    task = store.tasks.create(TaskSpec("slots", [day.plain() for day in days[:20]]))
    assert verdict(replica(store), days[20:]) == "new"
    with store.database.write() as session:
        session.get(TaskRow, task.id).knows_rules = False
    assert verdict(replica(store), days[20:]) == "known"


def test_a_promoted_pattern_is_known_until_it_is_deleted(store):
    task, known = finish(store, store.leases.claim("cvrp")), replica(store, cooldown=0)
    assert verdict(known, drawn("uniform", 30)) == "known"
    store.tasks.create(TaskSpec("elsewhere", drawn("grid", 20)))
    store.delete_task(task.id)
    assert verdict(known, drawn("uniform", 30)) == "new"
