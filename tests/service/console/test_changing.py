"""Moves, late orders and a day under way, through the routes behind the page."""

import json

import numpy as np
import pytest

from tests.support.service import problem
from wellworn.errors import Fault, InputError
from wellworn_service.console.orders import TypedOrder, with_order
from wellworn_service.console.wording import reworded, worded

HOUR = 3600
LATE_ORDER = {"id": "late", "place": "52.01, 5.01", "load": "1", "window": "1-3pm", "minutes": "7,5"}


def town(**fleet):
    rng = np.random.default_rng(1)
    places = rng.uniform((51.95, 4.92), (52.05, 5.08), (24, 2)).round(4).tolist()
    stops = [
        {"id": f"s{k}", "lat": lat, "lon": lon, "demand": 2, "service": 1200, "window": [opens, opens + 2 * HOUR]}
        for k, ((lat, lon), opens) in enumerate(zip(places, [8 * HOUR, 10 * HOUR, 12 * HOUR] * 8, strict=True))
    ]
    vans = [{"id": "van", "count": 5, "capacity": 16, "shift": [8 * HOUR, 18 * HOUR], "max_trips": 2}]
    return {"depot": {"lat": 52, "lon": 5}, "stops": stops, "speed": 8, "options": {"effort": 30}} | (
        fleet or {"vehicles": vans}
    )


class Day:
    """As the page holds it."""

    def __init__(self, service, request):
        self.http = service.http
        self.request = request
        self.view = self.http.post("/console/solve", json=request).raise_for_status().json()

    def post(self, route, **fields):
        body = {"request": self.request, "plan": json.loads(self.view["plan"]), **fields}
        return self.http.post(f"/console/{route}", json=body)

    def ask(self, route, **fields):
        response = self.post(route, **fields)
        assert response.is_success, response.text
        return response.json()

    def move(self, stop, number, **fields):
        self.view = self.ask("move", stop=stop, target=number and {"number": number}, **fields)

    def change(self, route, **fields):
        answer = self.ask(route, **fields)
        self.request, self.view = json.loads(answer["request"]), answer["view"]
        assert sorted([*self.places, *self.unassigned]) == sorted(stop["id"] for stop in self.request["stops"])
        return answer["changes"]

    def stops(self, number):
        (route,) = (route for route in self.view["routes"] if route["number"] == number)
        return route["done"] + [stop["id"] for stop in route["stops"]]

    @property
    def places(self):
        return {stop: route["name"] for route in self.view["routes"] for stop in self.stops(route["number"])}

    @property
    def unassigned(self):
        return [stop["id"] for stop in self.view["unassigned"]]


FLEETS = pytest.mark.parametrize("fleet", [{}, {"capacity": 16}], ids=["vans", "capacity"])


def test_the_offered_position_is_the_shortest_legal_one(service):
    day = Day(service, town())
    plan = day.view
    for stop in day.stops(1)[::2]:
        offer = day.ask("positions", stop=stop, target={"number": 2})
        outcomes = []
        for position, offered in enumerate(offer["positions"]):
            day.move(stop, 2, position=position)
            assert offered["clock"] in [each["clock"] for each in day.view["routes"][1]["stops"] if each["id"] == stop]
            outcomes.append((len(day.view["violations"]), day.view["distance"]))
            day.view = plan
        assert outcomes[offer["best"]][0] == min(outcomes)[0]
        assert min(outcomes)[0] or outcomes[offer["best"]] == min(outcomes)


def test_a_stop_goes_on_either_side_of_a_reload_which_shows_with_breaks_and_lateness(service):
    lunch = {"id": "lunch", "duration": 1800, "window": [12 * HOUR, 12 * HOUR]}
    van = {"id": "van", "count": 2, "capacity": 1, "max_trips": 2, "reload_time": 600, "breaks": [lunch]}
    stops = [
        {"id": "a", "x": HOUR, "y": 0, "demand": 1, "window": [9 * HOUR, 9 * HOUR], "service": HOUR},
        {"id": "b", "x": 0, "y": HOUR, "demand": 1, "window": [10 * HOUR, 12 * HOUR]},
        {"id": "c", "x": HOUR, "y": 0},
    ]
    day = Day(service, {"depot": {"x": 0, "y": 0}, "stops": stops, "vehicles": [van], "speed": 1})
    number = 1 if "a" in day.stops(1) else 2
    day.move("c", None)
    day.move("b", number, position=2)
    (route,) = day.view["routes"]
    assert [(pause["kind"], pause["clock"]) for pause in route["pauses"]] == [("reload", "11:10"), ("break", "12:00")]
    assert [(stop["clock"], stop["late"]) for stop in route["stops"]] == [("09:00", 0), ("12:40", 2400)]
    assert [(violation["route"], violation["stop"]) for violation in day.view["violations"]] == [(0, "b")]
    assert len(day.view["idle"]) == 1

    labels = [each["label"] for each in day.ask("positions", stop="c", target={"number": number})["positions"]]
    assert labels == ["first", "after a", "after the reload", "after b"]
    day.move("c", number, position=1)
    assert (day.stops(number), day.view["routes"][0]["pauses"][0]["after"]) == (["a", "c", "b"], 2)


@FLEETS
def test_an_emptied_route_renames_no_other_and_gets_no_sheet(service, fleet):
    day = Day(service, town(**fleet))
    others = [(route["number"], route["name"]) for route in day.view["routes"][1:]]
    for stop in day.stops(1):
        day.move(stop, None)
    assert [(route["number"], route["name"]) for route in day.view["routes"]] == others
    assert day.post("download?format=html").text.count("<h1") == len(others) + 1
    assert all(day.post(f"download?format={name}").is_success for name in day.view["formats"])


@FLEETS
def test_a_late_order_keeps_every_edit_even_one_that_breaks_a_rule(service, fleet):
    day = Day(service, town(**fleet))
    too_late, left_out = day.stops(1)[0], day.stops(3)[-1]
    day.move(too_late, 2, position=len(day.stops(2)))
    day.move(left_out, None)
    assert day.view["violations"]
    places, edited_route = day.places, day.stops(2)

    changes = day.change("update", edited=[too_late, left_out], order=LATE_ORDER)
    assert (changes["moved"], changes["new"]) == ([], [{"id": "late", "to": day.places["late"]}])
    assert [route["name"] for route in changes["reprint"]] == [day.places["late"]]
    assert day.request["stops"][-1] | {"window": [13 * HOUR, 15 * HOUR], "service": 450} == day.request["stops"][-1]

    for route, fields in ("again", {}), ("update", {"now": 8.25 * HOUR}), ("again", {}):
        day.change(route, edited=[too_late, left_out], **fields)
        assert (day.stops(2), day.places[too_late], day.unassigned) == (edited_route, places[too_late], [left_out])
        assert day.view["violations"] or day.view["routes"][1]["stops"][-1]["late"] > 0


@FLEETS
def test_routes_keep_their_names_through_edits_and_updates_under_way(service, fleet):
    day = Day(service, town(**fleet))
    alone = day.stops(1)[-1]
    day.view = day.ask("move", stop=alone, target=day.view["idle"][0])
    own_route = day.places[alone]
    day.change("again", edited=[alone])
    assert day.places[alone] == own_route
    day.change("update", now=9 * HOUR)
    day.move(day.stops(2)[-1], 2)
    assert day.change("update", now=9.5 * HOUR)["moved"] == []


def test_a_van_that_is_late_before_it_has_left_leaves_so_much_later(service):
    day = Day(service, town(vehicles=[{"id": name, "capacity": 16} for name in "abcd"]))
    planned = day.view["routes"][0]["start"]
    day.change("update", now=planned + 60, news=[{"number": 1, "delay": 1800}])
    assert day.view["routes"][0]["start"] >= planned + 1800


def test_solving_again_is_no_worse_and_released_edits_are_mended(service):
    day = Day(service, town() | {"options": {"effort": 1000}})
    best = day.view["distance"]
    day.change("again", time_limit=0.01)
    assert day.view["distance"] <= best
    day.move(day.stops(1)[0], 2, position=len(day.stops(2)))
    day.change("again", time_limit=0.05)
    assert (day.view["violations"], day.unassigned) == ([], [])


@FLEETS
def test_a_day_goes_on_with_a_late_van_a_broken_one_and_a_newer_file(service, fleet):
    request = town(**fleet)
    day = Day(service, request)
    first, second = day.stops(1), day.stops(2)
    news = [{"number": 1, "delay": 1200, "last_served": first[0]}, {"number": 2, "is_broken": True}]
    changes = day.change("update", now=10.5 * HOUR, news=news, order=LATE_ORDER)
    one, two, *_ = day.view["routes"]
    assert (one["done"], two["is_broken"], two["stops"], day.unassigned) == (first[:1], True, [], [])
    assert {each["id"] for each in changes["moved"]} >= set(second) - set(two["done"])

    day.move(one["stops"][-1]["id"], 1)
    assert (day.view["routes"][1]["done"], day.view["routes"][1]["is_broken"]) == (two["done"], True)
    cancelled = one["stops"][-1]["id"]
    stops = [stop for stop in request["stops"] if stop["id"] != cancelled] + [{"id": "new", "lat": 52, "lon": 5.01}]
    changes = day.change("update", now=11 * HOUR, newer=request | {"stops": stops}, typed=["late"], edited=[cancelled])
    assert (changes["gone"], [each["id"] for each in changes["new"]], day.unassigned) == ([cancelled], ["new"], [])

    site = f"south {len(fleet)}"
    assert day.ask(f"sites/{site}/plan?date=2026-03-02") == {"new": 1, "known": 0, "warnings": []}
    assert len(service.http.get(f"/console/sites/{site}/territories").json()["customers"]) == len(day.places)
    service.http.delete(f"/sites/{site}").raise_for_status()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"order": LATE_ORDER | {"id": "s1"}}, "already has an order 's1'"),
        ({"order": LATE_ORDER | {"place": "Mill Lane"}}, "not coordinates"),
        ({"order": LATE_ORDER | {"window": "soon"}}, "'soon' under 'Time window'"),
        ({"order": LATE_ORDER | {"load": "1.200"}}, "ambiguous"),
        ({"order": {"id": "late", "customer": "nobody"}}, "give the order's place"),
        ({"plan": {"routes": [1]}}, "not an answer"),
    ],
)
def test_a_bad_update_is_refused_with_its_cause(service, fields, cause):
    assert cause in problem(Day(service, town(capacity=16)).post("update", **fields), 422)["detail"]


def test_a_typed_order_gets_its_known_customers_place_and_spelling():
    request = with_order(town(), TypedOrder(id="late", customer="the inn"), {"The Inn": {"lat": 52.5, "lon": 5}})
    assert [request["stops"][-1][field] for field in ("customer", "lat")] == ["The Inn", 52.5]


def test_errors_use_the_pages_words_and_leave_the_users_own():
    request = {"vehicles": [{"id": "van"}, {"id": "van"}], "stops": [{"id": "max_stops"}]}
    faults = [Fault("vehicles[1].id", "is used twice"), Fault("stops[0].demand", "is big"), Fault("metric", "is odd")]
    assert reworded(InputError(faults=faults), request).detail.splitlines() == [
        "Vehicle 'van', Name: is used twice",
        "Order 'max_stops', Load: is big",
        "Distances: is odd",
    ]
    assert worded("'4-7' under 'demand' is unclear: settle it with --column 'a=b' or 'a=c'") == (
        "'4-7' under 'demand' is unclear"
    )
