import os
import re
import signal
import socket
import subprocess

import psutil

from tests.support.servers import wait_for
from tests.support.service import WELLWORN, running_service, service_environment
from tests.support.stores import quick_settings, seed_small
from tests.support.workers import has_ended
from wellworn.cli.demo_story import Story
from wellworn.client import Client


def demo(folder, *options):
    """Its temporary files go to `folder`, which is also where the user's own data would be."""
    environment = service_environment(folder) | {"TMPDIR": str(folder)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return psutil.Popen([WELLWORN, "demo", *options], env=environment, process_group=0, **pipes)


class Impatient(Client):
    """Cancels every update but the first, as a viewer of the console may."""

    def create_task(self, *args, **options):
        task = super().create_task(*args, **options)
        return task if len(self.tasks()) == 1 else self.cancel_task(task["id"])


def test_the_story_tells_what_the_service_did(tmp_path, capsys):
    seed_small(quick_settings(tmp_path)).close()
    with running_service(tmp_path, gate_instances=4) as service, Impatient(service.url) as client:
        Story(client, seconds=0.1, day_seconds=0).play()
        judged, *cancelled = client.tasks()
    told = " ".join(capsys.readouterr().out.split())
    reason = " ".join(judged["reason"].split())
    assert f"Version 3: {judged['state']}. {reason}" in told
    assert told.count("The update has ended as cancelled") == len(cancelled) == 3
    assert "None" not in told
    assert "A new pattern. Compared with tower blocks" in told
    assert re.search(r"A new pattern. Compared with [^:]*: with time windows", told)
    assert re.search(r"Day 240: These instances follow [^.]*tower blocks", told)


def test_ctrl_c_leaves_no_process_and_no_file(tmp_path):
    with demo(tmp_path) as process:
        try:
            assert re.search(r"http://127.0.0.1:\d+/", process.stdout.readline())
            assert any("follow the known pattern" in line for line in process.stdout)
            started = process.children(recursive=True)
        finally:
            os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.stdout.read()
    assert started
    wait_for(lambda: all(map(has_ended, started)))
    assert list(tmp_path.iterdir()) == []


def test_a_port_in_use_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, demo(tmp_path, f"--port={taken.getsockname()[1]}") as process:
        assert "cannot listen on 127.0.0.1" in process.stdout.read()
    assert process.returncode == 1
