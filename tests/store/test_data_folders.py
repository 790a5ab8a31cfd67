import json
import shutil
from importlib.metadata import version

import pytest

from tests.store.make_data_folder import DATA_FOLDERS, contents
from tests.support.stores import days, quick_settings
from wellworn.policies.decoding import decode
from wellworn.store.spec import TaskSpec
from wellworn.store.store import Store
from wellworn.updates.update import run_update


def assert_includes(found, expected):
    """A later release may add fields."""
    if isinstance(expected, dict):
        for name in expected:
            assert_includes(found[name], expected[name])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_includes(*pair)
    else:
        assert found == pytest.approx(expected)


def test_this_release_has_left_a_data_folder():
    assert (DATA_FOLDERS / version("wellworn")).is_dir(), "run python -m tests.store.make_data_folder"


@pytest.mark.parametrize("folder", sorted(DATA_FOLDERS.iterdir()), ids=lambda folder: folder.name)
def test_a_releases_data_folder_opens_serves_and_goes_on_learning(folder, tmp_path):
    settings = quick_settings(tmp_path)
    shutil.copytree(folder, settings.data_dir)
    with Store.open(settings) as store:
        assert_includes(contents(store), json.loads((folder / "contents.json").read_text()))
        north, south = store.tasks.all()
        assert {pattern.knows_rules for pattern in store.patterns("cvrp")} == {folder.name != "0.1.0"}
        for each in store.versions.all():
            (day,) = days(1, problem=each.problem)
            routes = decode(store.versions.model(each.version), day)
            assert sorted(stop for route in routes for stop in route) == list(range(1, day.size + 1))
        again = TaskSpec("north", store.tasks.instances(north.id), seconds=5)
        assert store.tasks.create(again, idempotency_key="first") == north

        run_update(store, store.leases.claim("cvrp"))
        south = store.tasks.get(south.id)
        assert [row["task"] for row in south.gate or []] == ["south", "base-uniform", "base-ring", "north"], (
            south.reason
        )
