import json
import signal
import subprocess

import pytest
from click.testing import CliRunner

from tests.support.ruled_days import slot_request
from tests.support.servers import wait_for
from tests.support.service import WELLWORN, solve_request
from tests.support.stores import environment
from wellworn.cli.learn_files import read_days
from wellworn.cli.main import main


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"day-{n}.json" for n in range(12)]
    for n, path in enumerate(paths):
        path.write_text(json.dumps(solve_request(seed=n)))
    return list(map(str, paths))


def test_it_prints_the_gates_table_and_verdict(store, files):
    arguments = ["learn", *files, "--name", "north", "--seconds", "0.2", "--no-promote"]
    result = CliRunner().invoke(main, arguments, env=environment(store.settings))
    assert result.exit_code == 0, result.output
    (task,) = store.tasks.all()
    table, verdict = result.stdout.strip().split("\n\n")
    head, north, *old = table.splitlines()
    assert head.split() == ["task", "before", "after", "best", "limit"]
    assert north.split()[:3] == ["north", f"{task.gate[0]['gap_before']:.2%}", f"{task.gate[0]['gap_after']:.2%}"]
    assert [line.split()[0] for line in old] == ["base-uniform", "base-ring"]
    assert verdict.startswith("Version 3 ")
    assert verdict.endswith(task.reason)
    assert store.versions.live()["cvrp"] == 1


def test_bad_input_is_told_in_the_commands_own_words(store, files, tmp_path):
    tour = tmp_path / "tour.json"
    tour.write_text(json.dumps(solve_request(capacity=None)))
    for arguments, message in [
        (files[:3], "FILE...: a task needs at least 12"),
        ([*files, str(tour)], f"{tour}: is a TSP, but the first is a CVRP"),
        ([*files, "--seconds", "0"], "--seconds: must be above 0"),
        ([*files, "--name", "base-1"], "--name: "),
        ([*files, "absent.csv"], "absent.csv: No such file"),
    ]:
        result = CliRunner().invoke(main, ["learn", *arguments], env=environment(store.settings))
        assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert store.tasks.all() == []


def test_every_file_that_cannot_be_used_is_named_at_once(store, files, tmp_path):
    contents = {
        "cut.json": '{"stops": [',
        "no-capacity.json": json.dumps(solve_request() | {"capacity": None}),
        "tiny.json": json.dumps(solve_request() | {"stops": [{"x": 1, "y": 1}]}),
        "again.json": json.dumps(solve_request(seed=0)),
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    arguments = ["learn", *files, *(str(tmp_path / name) for name in contents)]
    result = CliRunner().invoke(main, arguments, env=environment(store.settings))
    assert (result.exit_code, store.tasks.all()) == (2, [])
    for words in [
        "2 of 16 files cannot be used",
        "cut.json: ",
        "no-capacity.json: the stops have demands, but there is no capacity",
        "tiny.json: not learned from: a day needs 8 stops",
        f"again.json: not learned from: it is the same day as {files[0]}",
    ]:
        assert words in result.stderr


def test_files_keep_their_rules_and_take_the_commands_options(files, tmp_path):
    ruled = tmp_path / "slots.json"
    ruled.write_text(json.dumps(slot_request(0)))
    (day,), _ = read_days([str(ruled)], {"objective": "duration", "effort": 5}, {})
    assert day.instance.has_windows
    assert (day.instance.options.objective, day.instance.options.effort) == ("duration", 5)
    assert read_days(files, {"time_limit": 1}, {})[1].time_limit == 1


def test_ctrl_c_cancels_the_task(store, files):
    options = {"env": environment(store.settings), "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    default_ctrl_c = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([WELLWORN, "learn", *files, "--json"], **options, **default_ctrl_c) as process:
        try:
            wait_for(lambda: any(task.stage for task in store.tasks.all()))
        finally:
            process.send_signal(signal.SIGINT)
        printed, complaint = process.communicate()
    assert (process.returncode, json.loads(printed)["state"]) == (1, "cancelled")
    assert complaint.strip().endswith("was stopped: Cancelled on request.")


def test_a_worker_says_that_it_needs_redis(store):
    result = CliRunner().invoke(main, ["worker"], env=environment(store.settings))
    assert (result.exit_code, "needs WELLWORN_REDIS_URL" in result.stderr) == (2, True)
