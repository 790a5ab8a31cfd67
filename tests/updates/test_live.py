import subprocess
import sys

import pytest

from tests.support.stores import environment, learn, quick_settings, spec
from wellworn.errors import NotFoundError
from wellworn.policies.model import shipped_model
from wellworn.updates.live import local_model


def test_with_no_store_it_makes_none_and_imports_no_sql(tmp_path):
    code = "import sys, wellworn.updates.live as live; print(live.local_model('tsp')[1], 'sqlalchemy' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment(quick_settings(tmp_path)))
    assert (printed, list(tmp_path.iterdir())) == (b"2 False\n", [])


def test_a_store_that_was_never_seeded_has_the_shipped_models(tmp_path, monkeypatch):
    monkeypatch.setenv("WELLWORN_DATA_DIR", str(tmp_path))
    (tmp_path / "wellworn.db").touch()
    assert local_model("cvrp") == (shipped_model("cvrp"), 1)
    with pytest.raises(NotFoundError, match="no model version 3"):
        local_model("cvrp", 3)


def test_it_follows_the_store(store, monkeypatch):
    monkeypatch.setenv("WELLWORN_DATA_DIR", str(store.settings.data_dir))
    learn(store, spec())
    model, version = local_model("cvrp")
    assert (model.to_bytes(), version) == (store.versions.model(3).to_bytes(), 3)
    assert (local_model("cvrp", 1)[1], local_model("tsp")[1]) == (1, 2)
