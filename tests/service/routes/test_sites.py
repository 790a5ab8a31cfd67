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


def request_for(site, number, **more):
    body = driven_body(number, site=site, **more)
    del body["routes"]
    return body


def test_a_day_counts_from_the_next_request_on_and_only_for_its_site(client):
    assert [warning.code for warning in client.solve(request_for("next", 1)).warnings] == ["no_driven_days"]
    client.record("next", driven_body(0))
    plan = client.solve(request_for("next", 1))
    assert (plan.history.days, plan.history.known_stops, plan.history.model_version) == (1, 1, 1)
    assert client.result(client.submit(request_for("next", 1))).history.days == 1
    assert client.solve(request_for("next", 0)).history.days == 0
    assert client.solve(request_for("another", 1)).history.known_stops == 0


def test_a_sites_tour_takes_its_habits_from_the_cvrp_model(client):
    for asked in None, 1, 2:
        plan = client.solve(request_for("tour", 1, vehicles=None, options={"model_version": asked}))
        assert (plan.model_version, plan.history.model_version) == (2, 1)


def test_a_driven_day_is_compared_with_its_plan(client):
    client.record("near", driven_body(0))
    for number in 1, 2:
        routes = [route.to_dict() for route in client.solve(request_for("near", number)).routes]
        if number == 2:
            routes = [route | {"unit": route["unit"] + 4, "stops": route["stops"][::-1]} for route in routes]
        client.record("near", driven_body(number), routes)
    unplanned, followed, turned = (day["nearness"] for day in client.days("near"))
    assert (unplanned, followed) == (None, {"legs_missed": 0, "other_vehicle": 0})
    assert turned["legs_missed"] > 0.5
    assert client.site("near")["nearness"]["other_vehicle"] == 0.5
