"""Real Redis and PostgreSQL servers on free loopback ports, which a test may stop and start again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import pytest
import redis


def program(name):
    """The path of a program. Without it the test is skipped, except in CI, where it fails."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *debian]))
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{name} is not installed")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=180):
    """The first true value of `condition()`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"still not true after {seconds} s: {condition}"
        time.sleep(min(0.2, 0.02 + waited / 10))  # Asking takes the CPU from the process that is waited for.
    return value


class Server:
    """A server process that keeps its port across `stop` and `start`. Both may be called twice."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.process = None

    def start(self):
        if self.process is None:
            self.process = self._launch()
            wait_for(self._is_up)

    def stop(self):
        if self.process is not None:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
            self.process = None

    @contextmanager
    def frozen(self):
        """Its processes stand still, while the kernel goes on accepting connections and data for them."""
        server = psutil.Process(self.process.pid)
        server.suspend()
        family = [server, *server.children()]
        try:
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def _is_up(self):
        assert self.process.poll() is None, f"{self.process.args[0]} exited as it started"
        try:
            self.client().close()
        except (ConnectionError, redis.ConnectionError, psycopg.OperationalError):
            return False
        return True


class RedisServer(Server):
    """It saves nothing, so it always comes back empty."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def client(self):
        client = redis.Redis.from_url(self.url)
        client.ping()
        return client

    def _launch(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        return subprocess.Popen([program("redis-server"), *options], stdout=subprocess.DEVNULL)


class PostgresServer(Server):
    stop_signal = signal.SIGINT  # Does not wait for clients to leave.

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self._account = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            self._account["user"] = "nobody"
        options = ["--pgdata", folder, "--username=wellworn", "--auth=trust", "--encoding=UTF8", "--no-locale"]
        subprocess.run([program("initdb"), *options, "--no-sync"], check=True, capture_output=True, **self._account)

    @property
    def url(self):
        return f"postgresql://wellworn@127.0.0.1:{self.port}/postgres"

    def client(self):
        return psycopg.connect(self.url, autocommit=True)

    def new_database(self):
        """The URL of an empty schema, which is far cheaper to make and remove than a whole database."""
        name = f"test_{uuid.uuid4().hex}"
        with self.client() as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self.url}?options=-csearch_path%3D{name}"

    def _launch(self):
        options = ["-D", self._folder, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off"]
        return subprocess.Popen([program("postgres"), *options], stderr=subprocess.DEVNULL, **self._account)


@contextmanager
def running(server):
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture
def redis_server():
    with running(RedisServer()) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server():
    # Not under tmp_path, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="wellworn-postgres-") as folder, running(PostgresServer(folder)) as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database, on a server that is started again if an earlier test left it stopped."""
    postgres_server.start()
    return postgres_server.new_database()
