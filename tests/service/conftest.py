import pytest

from tests.support.servers import RedisServer, running
from tests.support.service import running_service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A first start with no keys, as after `./run`. Tests that share it leave its live models as they are."""
    settings = {
        "allowed_hosts": "Routes.test, other.test",
        "allowed_origins": "https://App.test:443/",
        "header_seconds": 1,
    }
    with running_service(tmp_path_factory.mktemp("service"), first_start=True, **settings) as started:
        yield started


@pytest.fixture(scope="session")
def idle_service(tmp_path_factory):
    """With Redis and no worker, its tasks stay queued."""
    folder = tmp_path_factory.mktemp("idle")
    with running(RedisServer()) as redis, running_service(folder, redis_url=redis.url, max_time_limit=0.2) as started:
        yield started
