import pytest

from tests.support.stores import learn, quick_settings, small_base, spec
from wellworn.learning.evaluation import sets
from wellworn.store.store import Store


def test_the_shipped_tasks_are_there_from_the_first_start_with_no_decoding(tmp_path, monkeypatch):
    monkeypatch.delattr(sets, "decode")
    with Store.open(quick_settings(tmp_path)) as store:
        assert store.tasks.all() == []
        for table, figures in zip(store.forgetting(), store.figures(), strict=True):
            shipped = sets.shipped_gaps(table.problem)
            assert (table.tasks, table.gaps) == (list(shipped), [list(shipped.values())])
            assert (figures.gaps, figures.forgetting) == (shipped, dict.fromkeys(shipped, 0))
            assert set(figures.buffer) <= set(shipped)
            assert sum(figures.buffer.values()) > 0


def test_forgetting_follows_the_live_ancestry(any_store):
    base = small_base("cvrp").gaps
    learn(any_store, spec("north"), gaps={**base, "north": 0.04})
    learn(any_store, spec("rejected"), passed=False)
    learn(any_store, spec("south"), gaps={**base, "north": 0.043, "south": 0.06})
    table = any_store.forgetting()[0]
    assert (table.tasks, table.versions) == ([*base, "north", "south"], [1, 3, 5])
    assert [row[2:] for row in table.gaps] == [[0.08, None], [0.04, 0.08], [0.043, 0.06]]
    assert table.metrics["AF"] == pytest.approx(0.003 / 3)
    any_store.versions.promote(1)
    assert any_store.forgetting()[0].tasks == list(base)


def test_figures(any_store):
    learn(any_store, spec("north"), gaps={"north": 0.04})
    learn(any_store, spec("south"), gaps={"north": 0.043})
    any_store.delete_task(learn(any_store, spec("rejected"), passed=False).id)
    for name in ("running", "queued"):
        any_store.tasks.create(spec(name))
    any_store.leases.report(any_store.leases.claim("cvrp"), "training", 0.25)
    cvrp, tsp = any_store.figures()
    assert any_store.versions.live()["cvrp"] == 4
    assert (cvrp.gaps["north"], cvrp.forgetting["north"]) == (0.043, pytest.approx(0.003))
    assert cvrp.verdicts == {"passed": 2, "rejected": 1}
    assert {state: n for state, n in cvrp.states.items() if n} == {"promoted": 2, "running": 1, "queued": 1}
    assert (cvrp.buffer["north"], cvrp.progress) == (3, 0.25)
    assert 0 <= cvrp.heartbeat_age < 300
    assert (tsp.progress, tsp.heartbeat_age, sum(tsp.states.values())) == (None, None, 0)


def test_each_judged_update_has_its_gain_and_a_rejected_one_may_have_lost(any_store):
    learn(any_store, spec("north"), gaps={"north": 0.05})
    learn(any_store, spec("worse"), gaps={"worse": 0.09}, passed=False)
    any_store.tasks.create(spec("queued"))
    cvrp, tsp = any_store.figures()
    assert cvrp.gains == pytest.approx({"north": 0.03, "worse": -0.01})
    assert tsp.gains == {}


def test_a_pattern_is_learned_while_it_is_in_the_live_ancestry(store):
    learn(store, spec("north"))
    overridden = learn(store, spec("south"), passed=False)
    store.tasks.create(spec("east"))
    assert [(each.name, each.state, each.learned) for each in store.patterns("cvrp")[1:]] == [
        ("base-ring", "promoted", True),
        ("north", "promoted", True),
        ("south", "rejected", False),
        ("east", "queued", False),
    ]
    store.versions.promote(overridden.model_version)
    assert [each.name for each in store.patterns("cvrp") if not each.learned] == ["east"]
