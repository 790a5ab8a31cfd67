import subprocess

import openrouteservice
import pytest
from openrouteservice.optimization import Job, Shipment, ShipmentStep, Vehicle

from tests.support.service import WELLWORN, problem, running_service, service_environment, solve_request
from wellworn.errors import InputError
from wellworn_service.http.listening import check_exposure
from wellworn_service.settings import ServiceSettings

KEYLESS = {"/healthz", "/readyz", "/metrics"}
ADMIN_ONLY = {
    ("post", "/tasks"),
    ("post", "/instances"),
    ("post", "/tasks/{id}/cancel"),
    ("delete", "/tasks/{id}"),
    ("delete", "/sites/{site}"),
    ("delete", "/sites/{site}/days/{id}"),
    ("delete", "/sites/{site}/customers/{customer}"),
    ("post", "/models/{version}/promote"),
    ("post", "/drift"),  # With no body, it registers recent traffic.
}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("locked"), api_key="reader\n", admin_key="admin") as running:
        del running.http.headers["authorization"]
        yield running


def refused(service, status, headers):
    """The documented routes that answer with this status."""
    paths = service.http.get("/openapi.json").json()["paths"]
    routes = {(method, path) for path, operations in paths.items() for method in operations}
    parts = {"id": "none", "version": 99, "format": "csv", "site": "none", "customer": "none"}
    answers = {
        (method, path): service.http.request(method, path.format(**parts), headers=headers) for method, path in routes
    }
    return {route for route, answer in answers.items() if answer.status_code == status}, routes


@pytest.mark.parametrize(
    "authorization", [None, "Bearer wrong", "Bearer admi", "Bearer", "Basic admin", b"Bearer \xe9"]
)
def test_without_a_right_key_only_the_probes_answer(locked, authorization):
    found, routes = refused(locked, 401, {"authorization": authorization} if authorization else {})
    assert {path for _, path in routes - found} == KEYLESS


def test_a_missing_key_is_asked_for(locked):
    response = locked.http.post("/solve", json=solve_request())
    assert problem(response, 401)["code"] == "unauthorized"
    assert response.headers["www-authenticate"] == "Bearer"


def test_the_first_key_may_solve_and_read(locked):
    reader = {"authorization": "bearer reader"}
    assert refused(locked, 403, reader)[0] == ADMIN_ONLY
    assert locked.http.post("/solve", json=solve_request(), headers=reader).is_success


def test_the_admin_key_may_do_everything_by_any_name(locked):
    admin = {"authorization": "Bearer admin", "host": "routes.test", "origin": "https://proxy.test"}
    assert refused(locked, 401, admin)[0] == refused(locked, 403, admin)[0] == set()
    assert locked.http.post("/models/1/promote", headers=admin).json()["live"]


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://elsewhere.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "http://rebound.test:8000", "host": "rebound.test:8000"},
        {"host": "rebound.test:8000"},
        {"host": "localhost.rebound.test"},
    ],
)
def test_without_keys_a_foreign_page_gets_only_the_probes(service, headers):
    found, routes = refused(service, 403, headers)
    assert {path for _, path in routes - found} == KEYLESS


def test_a_page_that_the_operator_allows_may_solve_and_read(service):
    page = {"origin": "https://app.test"}
    assert refused(service, 403, page)[0] == ADMIN_ONLY
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization,content-type"}
    preflight = service.http.options("/vroom", headers=page | asking)
    plan = service.http.post("/solve", json=solve_request(), headers=page)
    error = service.http.post("/vroom", content="{", headers=page)
    assert [answer.status_code for answer in (preflight, plan, error)] == [200, 200, 400]
    assert {answer.headers["access-control-allow-origin"] for answer in (preflight, plan, error)} == {page["origin"]}
    other_page = service.http.options("/vroom", headers={"origin": "https://app.test.elsewhere.test"} | asking)
    assert "access-control-allow-origin" not in other_page.headers


def test_an_origin_is_not_a_host_or_an_address_with_a_path():
    for wrong in "app.test", "https://app.test/planning", "null", "https://*.app.test":
        with pytest.raises(InputError, match="WELLWORN_ALLOWED_ORIGINS"):
            ServiceSettings.load(allowed_origins=wrong)


def test_the_client_of_openrouteservice_needs_only_the_url_and_the_key(locked):
    day = {
        "vehicles": [Vehicle(1, start_index=0, end_index=0, capacity=[4])],
        "jobs": [Job(7, location_index=1, amount=[1])],
        "shipments": [Shipment(ShipmentStep(1, location_index=1), ShipmentStep(2, location_index=2), [2], [], 0)],
        "matrix": [[0, 600, 900], [620, 0, 400], [880, 420, 0]],
    }
    client = openrouteservice.Client("reader", base_url=locked.url)
    assert client.optimization(**day)["summary"]["cost"] == 1880
    with pytest.raises(openrouteservice.exceptions.ApiError, match="401"):
        openrouteservice.Client("wrong", base_url=locked.url).optimization(**day)
    with pytest.raises(openrouteservice.exceptions.ApiError, match="'code': 2"):
        client.request("/optimization", post_json={})  # The path of its releases before 2.4.


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000", "routes.test:8000", "OTHER.test"])
def test_without_keys_its_own_page_may_promote(service, host):
    assert service.http.post("/models/1/promote", headers={"host": host, "origin": f"http://{host}"}).is_success


def test_an_anonymous_service_answers_programs_by_any_name_but_not_pages(tmp_path):
    with running_service(tmp_path, allow_anonymous=True) as anonymous:
        named = {"host": "rebound.test"}
        assert anonymous.http.post("/models/1/promote", headers=named).is_success
        from_page = anonymous.http.post("/models/1/promote", headers=named | {"origin": "http://rebound.test"})
        assert problem(from_page, 403)["code"] == "foreign_host"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "routes.test"])
def test_beyond_loopback_takes_a_key_or_the_operators_word(host):
    with pytest.raises(InputError, match="WELLWORN_ALLOW_ANONYMOUS"):
        check_exposure(host, ServiceSettings(api_key=None, admin_key=None))
    for consent in {"api_key": "k"}, {"admin_key": "k"}, {"allow_anonymous": True}:
        check_exposure(host, ServiceSettings(**consent))


def test_a_bad_setting_or_a_port_in_use_is_one_message(service, tmp_path):
    command = [WELLWORN, "serve", "--port", service.url.rpartition(":")[2]]
    for settings, cause in ({"max_stops": "many"}, "WELLWORN_MAX_STOPS"), ({}, "already in use"):
        result = subprocess.run(command, env=service_environment(tmp_path, **settings), capture_output=True, text=True)
        assert result.returncode == 2
        assert cause in result.stderr
        assert len(result.stderr.splitlines()) == 1
