"""Writes this release's folder in `data_folders/`, which every later release must open. Run it once a release.

python -m tests.store.make_data_folder
"""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

from fastapi.encoders import jsonable_encoder

from tests.support.stores import days, seed_small, spec
from wellworn.store.settings import StoreSettings
from wellworn.store.spec import TaskSpec
from wellworn.updates.update import run_update

DATA_FOLDERS = Path(__file__).with_name("data_folders")


def contents(store):
    """What a user can read from the store, as JSON data."""
    tasks = store.tasks.all()
    return jsonable_encoder(
        {
            "tasks": tasks,
            "days": [instance.length([range(1, instance.size + 1)]) for instance in store.tasks.instances(tasks[0].id)],
            "models": store.versions.all(),
            "forgetting": store.forgetting(),
        }
    )


def main():
    folder = DATA_FOLDERS / version("wellworn")
    shutil.rmtree(folder, ignore_errors=True)
    with seed_small(StoreSettings(data_dir=folder, gate_instances=6)) as store:
        task = store.tasks.create(TaskSpec("north", days(), seconds=5), idempotency_key="first")
        run_update(store, store.leases.claim("cvrp"))
        store.versions.promote(store.tasks.get(task.id).model_version)
        store.tasks.create(spec("south"))
        store.tidy()
        (folder / "contents.json").write_text(json.dumps(contents(store), indent=1) + "\n")


if __name__ == "__main__":
    main()
