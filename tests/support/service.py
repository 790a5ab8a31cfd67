"""A real `wellworn serve` process on a free loopback port."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx
import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from tests.support.servers import free_port, wait_for
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store

WELLWORN = str(Path(sys.executable).with_name("wellworn"))


@dataclass
class RunningService:
    url: str
    http: httpx.Client
    process: subprocess.Popen
    log_file: Path

    def log(self):
        return self.log_file.read_text()

    def answers(self, path):
        assert self.process.poll() is None, f"the service has exited:\n{self.log()}"
        try:
            return self.http.get(path).is_success
        except httpx.TransportError:
            return False

    def finished(self, task_id):
        """The task, once it is in a final state."""
        return self._final(f"/tasks/{task_id}")

    def ended(self, solve_id):
        """The job, once it is in a final state."""
        return self._final(f"/solves/{solve_id}")

    def _final(self, path):
        def final():
            work = self.http.get(path).raise_for_status().json()
            return work["state"] not in ("queued", "running") and work

        return wait_for(final, seconds=280)

    def metric(self, name, **labels):
        """The sum of the samples that have these labels, or None if there is none."""
        families = text_string_to_metric_families(self.http.get("/metrics").raise_for_status().text)
        samples = (sample for family in families for sample in family.samples)
        values = [sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()]
        return sum(values) if values else None


def service_environment(folder, **settings):
    """This process's environment, with only these WELLWORN_* variables."""
    settings = {"data_dir": folder / "data", "training_nice": 0, "offer_base_models": False, **settings}
    settings.setdefault("processes", 1)
    others = {name: value for name, value in os.environ.items() if not name.startswith("WELLWORN_")}
    return others | {f"WELLWORN_{name.upper()}": str(value) for name, value in settings.items()}


@cache
def _new_data_folder():
    folder = tempfile.TemporaryDirectory(prefix="wellworn-data-")
    atexit.register(folder.cleanup)
    Store.open(StoreSettings(data_dir=folder.name, offer_base_models=False)).close()
    return folder


@contextmanager
def running_service(folder, *, until="/readyz", launcher=(), first_start=False, **settings):
    """Keywords become WELLWORN_* variables, and "" is the default. The client sends the admin key, if there is one.

    A `first_start` makes its own data folder. Any other gets a copy of a new one, which saves a quarter of its time.
    """
    is_stored_elsewhere = settings.keys() & {"data_dir", "database_url", "checkpoint_url"}
    if not (first_start or is_stored_elsewhere or (folder / "data").exists()):
        shutil.copytree(_new_data_folder().name, folder / "data")
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    headers = {"Authorization": f"Bearer {settings['admin_key']}"} if "admin_key" in settings else {}
    command = [*launcher, WELLWORN, "serve", "--port", str(port)]
    with (
        tempfile.NamedTemporaryFile(dir=folder, prefix="service-", suffix=".log", delete=False) as log,
        subprocess.Popen(command, env=service_environment(folder, **settings), stderr=log) as process,
    ):
        try:
            with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as http:
                service = RunningService(url, http, process, Path(log.name))
                wait_for(lambda: service.answers(until))
                yield service
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()


def solve_request(stops=20, *, capacity=30, seed=0, **options):
    """Stops in the unit square. With no capacity it is a TSP."""
    rng = np.random.default_rng(seed)
    (depot, *places), demands = rng.random((stops + 1, 2)).tolist(), rng.integers(1, 10, stops).tolist()
    request = {"depot": {"x": depot[0], "y": depot[1]}, "stops": [{"x": x, "y": y} for x, y in places]}
    if capacity:
        request["capacity"] = capacity
        for stop, demand in zip(request["stops"], demands, strict=True):
            stop["demand"] = demand
    return request | {"options": options}


def problem(response, status):
    """The answer's problem details, once it is known to be an error of this status."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    details = response.json()
    assert details.keys() == {"title", "status", "code", "detail", "errors"}
    assert details["status"] == status
    assert ("retry-after" in response.headers) == (status in (429, 503))
    return details


@contextmanager
def steady_traffic(service):
    """Solves one request after another, and collects the version of each plan. Any other answer fails the test."""
    versions, stopping = [], threading.Event()

    def solve_on():
        while not stopping.wait(0.1):
            plan = service.http.post("/solve", json=solve_request(10)).raise_for_status().json()
            versions.append(plan["model_version"])

    with ThreadPoolExecutor(1) as threads:
        solving = threads.submit(solve_on)
        try:
            wait_for(lambda: versions or solving.done())
            yield versions
        finally:
            stopping.set()
            solving.result()
