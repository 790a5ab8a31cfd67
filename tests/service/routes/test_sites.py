import pytest

from tests.support.driven import date_of, driven_body
from tests.support.service import problem
from wellworn.client import Client
from wellworn.errors import InputError, NotFoundError


@pytest.fixture
def client(service):
    with Client(service.url) as opened:
        yield opened


def test_a_day_is_recorded_once_listed_and_taken_back(client):
    first = client.record("Gent Noord", driven_body(1))
    untidy = client.record("Gent Noord", driven_body(0), [["order-ann", "order-bob", "order-cy", "order-di", "ghost"]])
    assert client.record("Gent Noord", driven_body(1)) == first | {"is_new": False}
    assert [warning["code"] for warning in untidy["warnings"]] == ["unknown_stop"]
    assert [(day["id"], day["routes"]) for day in client.days("Gent Noord")] == [(untidy["id"], 1), (first["id"], 2)]
    client.delete_day("Gent Noord", untidy["id"])
    known = client.site("Gent Noord")
    assert (known["days"], known["customers"], known["first_date"], known["times"]) == (1, 4, str(date_of(1)), None)
    assert "Gent Noord" in [each["site"] for each in client.sites()]
    with pytest.raises(NotFoundError):
        client.delete_day("Gent Noord", untidy["id"])


@pytest.mark.parametrize("customer", ["a/b c?", "..", "é%2F"])
def test_any_customer_can_be_forgotten_and_then_the_site(client, customer):
    client.record("erased", driven_body(routes=[["ann", customer]]))
    client.delete_customer("erased", customer)
    assert client.site("erased")["customers"] == 1
    with pytest.raises(NotFoundError, match="this customer"):
        client.delete_customer("erased", customer)
    with pytest.raises(InputError):
        client.delete_customer("erased", "")
    client.delete_site("erased")
    with pytest.raises(NotFoundError, match="no site"):
        client.site("erased")


@pytest.mark.parametrize("site", ["x" * 101, "a%00b"])
def test_a_bad_name_begins_no_site(service, site):
    assert problem(service.http.post(f"/sites/{site}/days", json=driven_body()), 422)["errors"][0]["field"] == "site"
    assert problem(service.http.get(f"/sites/{site}"), 404)["code"] == "unknown_site"


def test_the_example_day_is_recorded(service):
    (example,) = service.http.get("/openapi.json").json()["components"]["schemas"]["DrivenRequest"]["examples"]
    assert service.http.post("/sites/example/days", json=example).json()["warnings"] == []
    assert service.http.get("/sites/example").json()["times"]["drives"] == "given"
