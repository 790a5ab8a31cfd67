"""The manual's commands for backup and restore, run on this host's servers in place of Compose's."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from tests.support.servers import program
from tests.support.stores import days, learn, quick_settings, seed_small, spec
from wellworn.store.spec import TaskSpec
from wellworn.store.store import Store

MANUAL = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
SECTION = MANUAL.partition("## Backup and restore")[2].partition("\n## ")[0]
BACKUP, RESTORE = re.findall(r"```sh\n(.*?)```", SECTION, re.DOTALL)


def run_here(commands, folder, postgres_server, redis_server):
    """The test itself stands for the service and the worker, so it skips the commands that stop and start them."""
    at_postgres = ["--host", "127.0.0.1", "--port", str(postgres_server.port)]
    options = {"redis-cli": ["-h", "127.0.0.1", "-p", str(redis_server.port)], "tar": []}
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    for line in commands.splitlines():
        if re.match(r"docker compose (stop|start) ", line):
            continue
        executed = re.fullmatch(r"docker compose exec (?:-T )?\w+ (\S+) (.*)", line)
        name, arguments = (executed or re.fullmatch(r"docker compose run .*--entrypoint (\w+) \w+ (.*)", line)).groups()
        command = shlex.join([program(name), *options.get(name, at_postgres)])
        arguments = arguments.replace("/data", shlex.quote(str(folder / "data")))
        subprocess.run(f"{command} {arguments}", shell=True, check=True, cwd=folder, env=variables)


def contents(store):
    versions, tasks = store.versions.all(), store.tasks.all()
    weights = [store.versions.model(each.version).to_bytes() for each in versions]
    days_of_tasks = [[day.key for day in store.tasks.instances(task.id)] for task in tasks]
    files = {name: store.files.read(name) for name in store.files.names()}
    return versions, tasks, store.forgetting(), weights, days_of_tasks, files


def test_a_backup_brings_back_everything_and_learning_goes_on(tmp_path, postgres_server, redis_server):
    postgres_server.start()
    with postgres_server.client() as client:
        client.execute("CREATE DATABASE wellworn")
    url = postgres_server.url.removesuffix("postgres") + "wellworn"
    settings = quick_settings(tmp_path, database_url=url, redis_url=redis_server.url)
    with seed_small(settings) as store:
        north = learn(store, TaskSpec("north", instances=days(), seconds=0.2))
        store.tidy()
        backed_up = contents(store)
        run_here(BACKUP, tmp_path, postgres_server, redis_server)

        store.delete_task(north.id)
        learn(store, spec("south"))
    shutil.rmtree(tmp_path / "data" / "checkpoints")
    run_here(RESTORE, tmp_path, postgres_server, redis_server)

    with Store.open(settings) as store:
        store.tidy()
        assert contents(store) == backed_up
        assert learn(store, spec("east")).model_version == 4
