import threading

import pytest

from tests.support.driven import changing_rounds
from tests.support.servers import wait_for
from tests.support.service import problem
from wellworn.client import Client
from wellworn.sites.reading import parse_driven_day
from wellworn_service.drift.site_watcher import SiteWatcher
from wellworn_service.settings import ServiceSettings

CHANGED = changing_rounds(30, changes_on=20)


def test_new_habits_are_reported_and_registered_once(idle_service):
    with Client(idle_service.url) as client:
        for body in CHANGED:
            client.record("changed", body)
        wait_for(lambda: idle_service.metric("wellworn_site_drift_detected", site="changed") == 1)
        assert client.site("changed")["drift"]["verdict"] == "new"
        assert client.drift("changed")["drifted"]
        task = client.task(client.register_drift("changed")["task_id"])
        again = client.register_drift("changed")
        assert (task["site"], again["verdict"], again["task_id"], again["learned"]) == ("changed", "known", None, False)
        wait_for(lambda: idle_service.metric("wellworn_site_drift_detected", site="changed") == 0)
        client.delete_site("changed")
        wait_for(lambda: idle_service.metric("wellworn_site_days", site="changed") is None)
    assert problem(idle_service.http.get("/drift?site=changed"), 404)["code"] == "unknown_site"
    problem(idle_service.http.get("/drift?site=changed&problem=tsp"), 422)


@pytest.mark.parametrize("registers", [False, True])
def test_replicas_register_one_task_and_only_if_they_are_asked_to(store, registers):
    for site, bodies in {"changed": CHANGED, "steady": CHANGED[:20]}.items():
        for body in bodies:
            store.sites.record(site, parse_driven_day(body)[0])
    settings = ServiceSettings(drift_auto_register=registers)
    watchers = [SiteWatcher(store, settings, wake=lambda: None) for _ in range(2)]
    for watcher in watchers * 4:
        watcher.look(threading.Event())
    assert [task.site for task in store.tasks.all()] == ["changed"] * registers
    assert watchers[0].drifted() == ["changed"] * (not registers)
