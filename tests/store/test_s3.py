"""Checkpoints in S3: the real driver against moto's server, on loopback and with made-up credentials."""

import os
import uuid
from contextlib import contextmanager

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.support.servers import free_port, wait_for
from tests.support.service import problem, running_service, solve_request
from tests.support.stores import finish, learn, quick_settings, seed_small, spec
from wellworn.errors import CorruptError, InputError, UnavailableError
from wellworn.store.store import Store
from wellworn.updates.update import run_update
from wellworn_service.live_models import LiveModels


class S3Server:
    """It keeps its objects across an outage, because moto holds them in this process."""

    def __init__(self):
        self.port = free_port()
        self.start()

    def start(self):
        self._server = ThreadedMotoServer("127.0.0.1", self.port, verbose=False)
        self._server.start()

    def stop(self):
        self._server.stop()
        self._server._server.server_close()  # Otherwise the port would go on accepting connections.

    @contextmanager
    def outage(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


@pytest.fixture(scope="module")
def s3():
    server = S3Server()
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.port}",
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)
        server.client = boto3.client("s3", endpoint_url=variables["AWS_ENDPOINT_URL"])
        yield server
    server.stop()


@pytest.fixture
def settings(s3, tmp_path):
    bucket = uuid.uuid4().hex
    s3.client.create_bucket(Bucket=bucket)
    return quick_settings(tmp_path, checkpoint_url=f"s3://{bucket}/wellworn")


def test_a_replica_reads_what_a_worker_wrote_after_its_last_sweep(s3, settings):
    with seed_small(settings) as replica, Store(settings) as worker:
        replica.tidy()
        version = learn(worker, spec()).model_version
        assert replica.versions.model(version).problem == "cvrp"

        stray = worker.files.write("stray", "model", b"routes")
        assert stray in replica.files.names()
        replica.tidy()
        with pytest.raises(CorruptError, match="is missing"):
            worker.files.read(stray)


def test_no_request_has_a_checksum_header_that_other_stores_refuse(s3, settings, monkeypatch):
    def noting(environ, start_response):
        headers.update(environ, [environ.get("HTTP_CONTENT_ENCODING")])
        return moto(environ, start_response)

    headers, moto = set(), s3._server._server.app
    monkeypatch.setattr(s3._server._server, "app", noting)
    with seed_small(settings) as store:
        store.files.read(store.files.write("stray", "model", b"routes"))
        store.tidy()
    assert "HTTP_AUTHORIZATION" in headers
    assert not [name for name in map(str, headers) if "CHECKSUM" in name or "TRAILER" in name or "chunked" in name]


def test_a_mistyped_bucket_is_named_and_not_created(s3, tmp_path):
    with pytest.raises(InputError, match="WELLWORN_CHECKPOINT_URL: the bucket 'mistyped' does not exist"):
        seed_small(quick_settings(tmp_path, checkpoint_url="s3://mistyped/wellworn"))
    assert "mistyped" not in [bucket["Name"] for bucket in s3.client.list_buckets()["Buckets"]]


def test_in_an_outage_every_call_is_unavailable(s3, settings):
    with seed_small(settings) as store:
        files, name = store.files, store.files.write("first", "model", b"routes")
        calls = lambda: files.read(name), lambda: files.write("a", "b", b""), files.names, lambda: files.remove([name])
        with s3.outage():
            for call in calls:
                with pytest.raises(UnavailableError) as caught:
                    call()
                assert caught.value.code == "storage_unavailable"
        assert files.read(name) == b"routes"


def test_a_task_waits_for_the_end_of_an_outage(s3, settings):
    with seed_small(settings) as store:
        task = store.tasks.create(spec())
        with s3.outage():
            run_update(store, store.leases.claim("cvrp"))
        assert store.tasks.get(task.id).state == "queued"
        assert finish(store, store.leases.claim("cvrp")).model_version == 3


def test_in_an_outage_requests_do_not_wait_for_a_new_version_and_it_is_served_afterwards(s3, settings, monkeypatch):
    with seed_small(settings) as store:
        models = LiveModels(store)
        models.refresh()
        learn(store, spec())
        with s3.outage():
            models.refresh()
            with monkeypatch.context() as patch:
                patch.setattr(store.files, "read", lambda _: pytest.fail("a request asked S3 again"))
                models.refresh()
            assert (models.served["cvrp"].version, models.database_is_up) == (1, True)
        models.start()
        try:
            wait_for(lambda: models.served["cvrp"].version == 3)
        finally:
            models.stop()


def test_a_replica_starts_in_an_outage_and_gets_ready_after_it(s3, settings, tmp_path):
    s3.stop()
    with running_service(tmp_path, until="/healthz", checkpoint_url=settings.checkpoint_url) as service:
        try:
            problem(service.http.get("/readyz"), 503)
            assert service.metric("wellworn_database_up") == 1
            assert "the checkpoint store is unavailable" in service.log()
        finally:
            s3.start()
        wait_for(lambda: service.answers("/readyz"))
        assert service.http.post("/solve", json=solve_request()).json()["model_version"] == 1
