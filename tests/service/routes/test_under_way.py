"""A day under way takes every way through the service."""

from tests.support.ruled_days import HOUR, slot_request
from tests.support.under_way import World


def test_it_is_solved_checked_stored_and_watched(service):
    morning = slot_request(0, size=24) | {"options": {"effort": 3}}
    for number, stop in enumerate(morning["stops"]):
        stop["id"] = f"s{number}"
    world = World(morning, late=["s0", "s1"])
    world.adopt(service.http.post("/solve", json=world.request()).json())
    world.advance(10 * HOUR, delay=1200, new_orders=2, breakdowns=1)
    request = world.request()

    answer = service.http.post("/solve", json=request).raise_for_status().json()
    world.adopt(answer)
    assert world.faults(request, answer) == []
    assert any(route.get("fetches") for route in answer["routes"])
    job = service.http.post("/solve", json=request, headers={"Prefer": "respond-async"}).json()
    (in_a_batch,) = service.http.post("/solve/batch", json={"requests": [request]}).json()["results"]
    assert service.ended(job["id"])["plan"]["routes"] == in_a_batch["routes"] == answer["routes"]
    assert service.http.post("/check", json=request | {"routes": answer["routes"]}).json()["violations"] == []
    stored = [service.http.post("/instances", json=day).json()["id"] for day in (request, morning)]
    assert stored[0] == stored[1]
    assert service.http.post("/drift", json={"instances": [request] * 3}).json()["verdict"] == "insufficient"
    assert service.http.get("/drift").is_success
    assert '"level":"error"' not in service.log()
