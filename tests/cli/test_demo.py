import os
import re
import signal
import socket
import subprocess

import psutil

from tests.support.servers import wait_for
from tests.support.service import WELLWORN, running_service, service_environment
from tests.support.workers import has_ended
from wellworn.cli.demo_business import FORTNIGHT
from wellworn.cli.demo_story import Story
from wellworn.client import Client

DAY = re.compile(r"2026-03-\d+ \d+ (\d+)% (\d+) \d+ km")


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
    with running_service(tmp_path) as service, Impatient(service.url) as client:
        Story(client, seconds=60, day_seconds=0).play()
        judged, _cancelled = client.tasks()
        assert [site["days"] for site in client.sites()] == [FORTNIGHT, FORTNIGHT]
    told = " ".join(capsys.readouterr().out.split())
    reason = " ".join(judged["reason"].split())
    assert f"Version 3: {judged['state']}. {reason}" in told
    assert "The update has ended as cancelled" in told
    assert "None" not in told

    first, *_, last = days = DAY.findall(told)
    assert len(days) == 2 * (FORTNIGHT + 1) + 1
    (familiar_at_first, late_at_first), (familiar_at_last, late_at_last) = map(int, first), map(int, last)
    assert familiar_at_last >= familiar_at_first + 20
    assert late_at_last <= 2 < late_at_first


def test_ctrl_c_leaves_no_process_and_no_file(tmp_path):
    with demo(tmp_path) as process:
        try:
            assert re.search(r"http://127.0.0.1:\d+/", process.stdout.readline())
            assert any("2026-03-03" in line for line in process.stdout)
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
