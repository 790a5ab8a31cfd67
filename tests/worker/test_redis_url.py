"""The forms of `WELLWORN_REDIS_URL`, against a real Redis that speaks TLS and asks for a password."""

import subprocess
from urllib.parse import quote

import pytest
import redis
import trustme

from tests.support.servers import RedisServer, free_port, program, running, wait_for
from tests.support.stores import quick_settings, seed_small, spec
from tests.support.workers import Worker
from wellworn.errors import InputError, UnavailableError
from wellworn.store.store import Store
from wellworn_worker.celery_app import call_workers, queue_name

PASSWORD = "p@ss/word;#1"
LOGIN = f":{quote(PASSWORD, safe='')}"


class TlsRedis(RedisServer):
    """Plain on `port`, and TLS on `tls_port` with a certificate for 127.0.0.1 alone."""

    def __init__(self, folder):
        super().__init__()
        self.tls_port, self.authority, self._key = free_port(), folder / "authority.pem", folder / "server.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self._key)

    @property
    def url(self):
        return f"redis://{LOGIN}@127.0.0.1:{self.port}"

    def tls_url(self, options, host="127.0.0.1"):
        return f"rediss://{LOGIN}@{host}:{self.tls_port}?{options}"

    def _launch(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD]
        options += ["--tls-port", str(self.tls_port), "--tls-auth-clients", "no"]
        options += ["--tls-cert-file", self._key, "--tls-key-file", self._key]
        return subprocess.Popen([program("redis-server"), *options], stdout=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(TlsRedis(tmp_path_factory.mktemp("tls"))) as started:
        yield started


@pytest.fixture(scope="module")
def store_on(tmp_path_factory):
    """Opens one database, in which a task waits, with a given Redis URL."""
    folder = tmp_path_factory.mktemp("store")
    with seed_small(quick_settings(folder)) as seeded:
        seeded.tasks.create(spec())
    return lambda url: Store(quick_settings(folder, redis_url=url))


def messages_sent(store, server, database=0):
    """How many messages one call of the workers leaves in that database."""
    server.client().flushall()
    call_workers(store)
    return redis.Redis.from_url(f"{server.url}/{database}").llen(queue_name(store, "updates"))


@pytest.mark.parametrize("options", ["ssl_ca_certs={authority}", "ssl_cert_reqs=none"])
def test_a_trusted_certificate_is_accepted(server, store_on, options):
    with store_on(server.tls_url(options.format(authority=server.authority))) as store:
        assert messages_sent(store, server) == 1
        assert store.buffers.generations() == set()


@pytest.mark.parametrize(("host", "options"), [("127.0.0.1", ""), ("localhost", "ssl_ca_certs={authority}")])
def test_a_certificate_of_an_unknown_authority_or_for_another_host_is_refused(server, store_on, host, options):
    with store_on(server.tls_url(options.format(authority=server.authority), host)) as store:
        with pytest.raises(UnavailableError, match="certificate verify failed"):
            messages_sent(store, server)
        with pytest.raises(UnavailableError, match="certificate verify failed"):
            store.buffers.generations()


@pytest.mark.parametrize("ending", ["/3", "?db=3", "/3?socket_timeout=30&health_check_interval=5&protocol=3"])
def test_options_mean_to_celery_what_they_mean_to_redis(server, store_on, ending):
    with store_on(server.url + ending) as store:
        assert messages_sent(store, server, database=3) == 1


@pytest.mark.parametrize("ending", ["?socket_timeut=30", "?db=three", "?ssl_ca_certs=only-with-rediss.pem"])
def test_a_bad_option_is_named_at_the_start(server, store_on, ending):
    with pytest.raises(InputError, match=f"WELLWORN_REDIS_URL.*{ending[1:].partition('=')[0]}") as caught:
        store_on(server.url + ending)
    assert LOGIN not in caught.value.detail


@pytest.mark.parametrize("variable", ["CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL"])
def test_the_variables_of_another_celery_application_are_ignored(server, store_on, monkeypatch, variable):
    monkeypatch.setenv(variable, f"{server.url}/5")
    with store_on(server.url) as store:
        assert messages_sent(store, server) == 1


def test_a_worker_takes_a_task_over_tls_with_options(server, tmp_path, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_READ_URL", f"{server.url}/5")
    url = server.tls_url(f"ssl_ca_certs={server.authority}&db=3&socket_timeout=30")
    with seed_small(quick_settings(tmp_path, redis_url=url)) as store:
        task = store.tasks.create(spec(seconds=3600))
        worker = Worker(store.settings, tmp_path / "worker.log")
        try:
            wait_for(lambda: store.tasks.get(task.id).state != "queued" or worker.process.poll() is not None)
            assert store.tasks.get(task.id).state == "running", worker.log()
        finally:
            worker.kill()
