"""VROOM's requests with coordinates, on a real OSRM server."""

import polyline
import pytest

from tests.support.osrm import ISLAND, corner
from tests.support.servers import free_port
from tests.support.vroom import solved_by_vroom, solved_by_wellworn
from tests.support.vroom_requests import small_vroom_request
from wellworn.errors import InputError
from wellworn.formats.vroom.answer_schema import VroomAnswer
from wellworn.formats.vroom.errors import RoutingError


def lon_lat(place):
    return [place["lon"], place["lat"]]


def town_request(**fields):
    places = [lon_lat(corner(row, column)) for row, column in [(1, 1), (3, 9), (12, 4), (17, 15), (3, 2)]]
    jobs = [{"id": number, "location": place, "service": 60} for number, place in enumerate(places[1:])]
    return {"vehicles": [{"id": 1, "start": places[0], "end": places[0]}], "jobs": jobs} | fields


def test_roads_and_geometry_come_from_osrm_as_they_do_for_vroom(osrm_url):
    request = town_request(options={"g": True})
    ours = solved_by_wellworn(request, {"car": osrm_url})
    theirs = solved_by_vroom(request, osrm_ports={"car": osrm_url.rpartition(":")[2]})
    VroomAnswer.model_validate(ours)
    (our_route,), (their_route,) = ours["routes"], theirs["routes"]
    assert our_route.keys() == their_route.keys()
    assert our_route["cost"] == their_route["cost"]
    line = polyline.decode(our_route["geometry"], geojson=True)
    assert line[0] == line[-1] == pytest.approx(request["vehicles"][0]["start"], abs=1e-4)
    for job in request["jobs"]:
        assert pytest.approx(job["location"], abs=1e-4) in line


def test_own_durations_get_their_distances_from_osrm(osrm_url):
    request = small_vroom_request(options={"g": True})
    request["vehicles"][0] = {"id": 1, "start_index": 0, "start": lon_lat(corner(5, 0)), "capacity": [4]}
    for job, column in zip(request["jobs"], (5, 10), strict=True):
        job["location"] = lon_lat(corner(5, column))
    summary = solved_by_wellworn(request, {"car": osrm_url})["summary"]
    assert summary["duration"] == 1000
    assert summary["distance"] == pytest.approx(1000, abs=10)


@pytest.mark.parametrize("place", [ISLAND, corner(-2000, 0)])
def test_a_location_without_a_road_is_a_routing_error_that_names_it(osrm_url, place):
    request = town_request()
    request["jobs"][2]["location"] = lon_lat(place)
    with pytest.raises(RoutingError) as failed:
        solved_by_wellworn(request, {"car": osrm_url})
    assert failed.value.detail == f"Unfound route(s) from or to location {[float(x) for x in lon_lat(place)]}"


def test_a_location_some_way_from_a_road_is_moved_to_it(osrm_url):
    request = town_request()
    request["jobs"][2]["location"] = lon_lat(corner(100, 0))
    assert solved_by_wellworn(request, {"car": osrm_url})["unassigned"] == []


def test_each_profile_needs_a_server_of_its_own(osrm_url):
    request = town_request()
    request["vehicles"][0]["profile"] = "bike"
    with pytest.raises(InputError, match=r"vehicles\[0\].profile: 'bike' is not in WELLWORN_OSRM_PROFILES"):
        solved_by_wellworn(request, {"car": osrm_url})
    assert solved_by_wellworn(request, {"bike": osrm_url})["unassigned"] == []


@pytest.mark.parametrize(("most", "unassigned"), [(1100, 0), (900, 1)])
def test_max_distance_beside_own_durations_is_held_to_the_distances_of_osrm(osrm_url, most, unassigned):
    request = small_vroom_request()
    request["vehicles"][0] = {"id": 1, "start_index": 0, "start": lon_lat(corner(5, 0)), "capacity": [4]}
    request["vehicles"][0]["max_distance"] = most
    for job, column in zip(request["jobs"], (5, 10), strict=True):
        job["location"] = lon_lat(corner(5, column))
    assert solved_by_wellworn(request, {"car": osrm_url})["summary"]["unassigned"] == unassigned
    with pytest.raises(InputError, match=r"vehicles\[0\].max_distance asks for"):
        solved_by_wellworn(request)


def test_the_profiles_of_openrouteservice_use_the_servers_of_their_kind(osrm_url):
    request = town_request(options={"g": True})
    request["vehicles"][0]["profile"] = "driving-car"
    assert solved_by_wellworn(request, {"car": osrm_url})["routes"][0]["geometry"]


def test_an_outage_of_osrm_is_a_routing_error():
    with pytest.raises(RoutingError, match="cannot be reached"):
        solved_by_wellworn(town_request(), {"car": f"http://127.0.0.1:{free_port()}"})
