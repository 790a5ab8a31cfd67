"""Writes this release's folder in `data_folders/`, which every later release must open. Run it last before a release.

python -m tests.store.make_data_folder [NAME]
"""

import json
import shutil
import sys
import tomllib
from pathlib import Path
from unittest.mock import patch

from fastapi.encoders import jsonable_encoder

from tests.support.driven import driven_body
from tests.support.ruled_days import priced_request, request_with_every_rule, slot_day
from tests.support.stores import seed_small
from tests.support.vroom_requests import random_vroom_request
from wellworn.errors import UnavailableError
from wellworn.formats.vroom.problem import read_problem
from wellworn.formats.vroom.translation import translate
from wellworn.jobs.stored_solve import to_stored
from wellworn.problem.day import day_of, plain_of
from wellworn.problem.request import parse_request
from wellworn.sites.reading import parse_driven_day
from wellworn.store.settings import StoreSettings
from wellworn.store.spec import TaskSpec
from wellworn.updates.update import run_update

DATA_FOLDERS = Path(__file__).with_name("data_folders")
RELEASE = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["version"]
FIFTY_YEARS = 50 * 365 * 86_400


def contents(store):
    """What a user can read from the store, as JSON data."""
    tasks = store.tasks.all()
    days = [plain_of(day) for day in store.tasks.instances(tasks[0].id)]
    return jsonable_encoder(
        {
            "tasks": tasks,
            "days": [day.length([range(1, day.size + 1)]) for day in days],
            "models": store.versions.all(),
            "forgetting": store.forgetting(),
        }
    )


def requests_with_rules():
    """Between them, they have every field of a request."""
    limited = {
        "depot": {"lat": 51.2, "lon": 4.4},
        "stops": [{"lat": 51.21, "lon": 4.41, "demand": 1}, {"lat": 51.22, "lon": 4.39, "demand": 2}],
        "vehicles": [
            {
                "capacity": 5,
                "max_distance": 9000,
                "max_duration": 8000,
                "max_stops": 2,
                "speed_factor": 1.5,
                "distance_cost": 2,
                "time_cost": 0.25,
                "end": {"lat": 51.19, "lon": 4.42},
                "breaks": [{"duration": 60, "window": [0, 900], "always": True}],
            }
        ],
        "matrix": [[0, 900, None, 700], [950, 0, 400, 800], [600, 450, 0, 500], [700, 800, 500, 0]],
        "durations": [[0, 90, None, 70], [95, 0, 40, 80], [60, 45, 0, 50], [70, 80, 50, 0]],
        "initial_routes": [{"vehicle": 1, "unit": 1, "stops": [1, 2], "keep_order": True}],
        "options": {"objective": "longest", "effort": 5},
    }
    return [request_with_every_rule(), limited, priced_request(0, size=6)]


def _upload_days(store):
    """Each day's id, with its request if that is in Wellworn's own format."""
    uploads = [
        {"id": store.instances.add(day_of(parse_request(request))), "request": request}
        for request in requests_with_rules()
    ]
    in_vrooms_format = translate(read_problem(random_vroom_request(3, 30, chance=1))).instance
    return [*uploads, {"id": store.instances.add(day_of(in_vrooms_format))}]


def _learn_task(store):
    days = [slot_day(seed, size=20) for seed in range(12)]
    task = store.tasks.create(TaskSpec("north", days, seconds=5, method="si"), idempotency_key="first")
    run_update(store, store.leases.claim("cvrp"))
    store.versions.promote(store.tasks.get(task.id).model_version)


def _interrupt_task(store):
    """The database goes away when the first checkpoint has been saved."""
    save = store.leases.save

    def save_and_stop(lease, kind, data):
        file = save(lease, kind, data)
        if kind == "checkpoint":
            raise UnavailableError("the first epoch has ended")
        return file

    days = [slot_day(seed, size=20, window=3600) for seed in range(20, 32)]
    store.tasks.create(TaskSpec("south", days, seconds=1, method="si"))
    with patch.object(store.leases, "save", save_and_stop):
        run_update(store, store.leases.claim("cvrp"))


def _record_site(store):
    """The bodies of its driven days, which have recorded times."""
    bodies = [driven_body(number, speed=1) for number in range(3)]
    for body in bodies:
        body["routes"][0] |= {"start": 28_800, "arrivals": [29_000, 29_500], "departures": [29_300, None]}
        store.sites.record("bakery", parse_driven_day(body)[0])
    return bodies


def _queue_job(store):
    request = to_stored(request_with_every_rule() | {"options": {"effort": 5}})
    return store.solves.create(request, keep_seconds=FIFTY_YEARS, most_unfinished=1, request_id="first-job").id


def main(name=RELEASE):
    folder = DATA_FOLDERS / name
    shutil.rmtree(folder, ignore_errors=True)
    with seed_small(StoreSettings(data_dir=folder, gate_instances=6)) as store:
        _learn_task(store)
        _interrupt_task(store)
        store.tidy()
        sent = {"uploads": _upload_days(store), "job": _queue_job(store), "driven": _record_site(store)}
        (folder / "sent.json").write_text(json.dumps(sent) + "\n")
        (folder / "contents.json").write_text(json.dumps(contents(store), indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
