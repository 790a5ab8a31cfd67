import pytest

from tests.support.samples import sample
from wellworn.errors import InputError, TooLargeError
from wellworn.formats.reading import read


def request(name, *replacements, **hints):
    return read(sample(name, *replacements).encode(), name, **hints)


def tsp(weights, *points):
    rows = "\n".join(f"{node} {x} {y}" for node, (x, y) in enumerate(points, 1))
    return f"DIMENSION: {len(points)}\nEDGE_WEIGHT_TYPE: {weights}\nNODE_COORD_SECTION\n{rows}".encode()


def test_a_cvrp_keeps_its_node_numbers_and_rounds_legs():
    assert request("cross.vrp") == {
        "depot": {"x": 0, "y": 0},
        "stops": [
            {"id": 2, "x": 10, "y": 0, "demand": 4},
            {"id": 3, "x": 20.4, "y": 0, "demand": 6},
            {"id": 4, "x": 0, "y": 10, "demand": 5},
            {"id": 5, "x": 0, "y": 30, "demand": 5},
        ],
        "capacity": 10,
        "metric": "euclidean_rounded",
    }


def test_hints_override_the_file():
    found = request("cross.vrp", capacity=7, metric="euclidean")
    assert (found["capacity"], found["metric"]) == (7, "euclidean")


def test_rows_are_matched_by_node_number_and_any_node_can_be_the_depot():
    found = request("cross.vrp", ("1 0\n2 4\n3 6\n", "3 0\n1 6\n2 4\n"), ("1\n-1", "3 -1"))
    assert found["depot"] == {"x": 20.4, "y": 0}
    assert [(stop["id"], stop["demand"]) for stop in found["stops"]] == [(1, 6), (2, 4), (4, 5), (5, 5)]


def test_case_tabs_and_colons_after_sections_do_not_matter():
    text = sample("cross.vrp").lower().replace(" ", "\t").replace("section", "section :")
    assert read(text.encode(), "cross") == request("cross.vrp")


def test_time_windows_bring_a_fleet_with_the_depots_window_as_its_shift():
    found = request("windows.vrp")
    assert found["vehicles"] == [{"count": 2, "capacity": 10, "shift": [0, 200]}]
    assert found["stops"][0] == {"id": 2, "x": 3, "y": 4, "demand": 4, "service": 5, "window": [50, 60]}
    assert found["speed"] == 1


@pytest.mark.parametrize(
    ("lines", "vehicle"),
    [
        ("VEHICLES : 3", {"count": 3}),
        ("DISTANCE : 70", {"count": 4, "max_distance": 70}),
        ("DISTANCE : 70\nSERVICE_TIME : 0", {"count": 4, "max_distance": 70}),
        ("DISTANCE : 70\nSERVICE_TIME : 2", {"count": 4, "max_duration": 70}),
        ("VEHICLES_MAX_DURATION : 80", {"count": 4, "max_duration": 80}),
    ],
)
def test_limits_become_vehicles(lines, vehicle):
    found = request("cross.vrp", ("CAPACITY : 10", f"CAPACITY : 10\n{lines}"))
    assert found["vehicles"] == [{"capacity": 10} | vehicle]
    assert ("speed" in found) == ("max_duration" in vehicle)


@pytest.mark.parametrize(
    ("weights", "point", "metric", "length"),
    [
        ("CEIL_2D", (3, 4.1), None, 6),
        ("CEIL_2D", (3, 4), None, 5),
        ("ATT", (30, 10), None, 10),
        ("ATT", (30, 11), None, 11),
        ("GEO", (0, "-1.30"), None, 167),  # a degree and a half of 111.3 km, plus one, cut off
        ("EUC_2D", (1, 2.8), "euclidean_truncated", 2.9),
    ],
)
def test_each_rule_for_legs(weights, point, metric, length):
    assert read(tsp(weights, (0, 0), point), "a.tsp", metric=metric)["matrix"] == [[0, length], [length, 0]]


def test_geo_places_are_in_decimal_degrees():
    assert request("cities.tsp")["stops"][0] == {"id": 2, "lat": 0, "lon": pytest.approx(-1.5)}


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "0 1 2 3 1 0 4 5 2 4 0 6 3 5 6 0"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_every_matrix_layout_with_wrapped_lines(layout, numbers):
    header = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION"
    found = read(f"{header}\n{numbers[:9]}\n{numbers[9:]}".encode(), "a.tsp")
    assert found["matrix"] == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def test_an_asymmetric_matrix_follows_its_depot():
    assert request("one_way.atsp")["matrix"] == [[0, 50, 1], [2, 0, 60], [70, 3, 0]]
    assert request("one_way.atsp", ("EOF", "DEPOT_SECTION\n3\n-1"))["matrix"] == [[0, 70, 3], [1, 0, 50], [60, 2, 0]]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("cross.vrp", "EOF", "BACKHAUL_SECTION\n2 -1", "line 22: 'BACKHAUL_SECTION' is not supported"),
        ("cross.vrp", "EOF", "PICKUP_AND_DELIVERY_SECTION", "'PICKUP_AND_DELIVERY_SECTION' is not supported"),
        ("cross.vrp", "EOF", "EOF\nVEHICLES : 1", "line 23: 'VEHICLES : 1' comes after EOF"),
        ("cross.vrp", "CAPACITY", "CAPACTY", "line 6: 'CAPACTY' is not supported"),
        ("cross.vrp", "CAPACITY : 10", "", "line 3: TYPE is CVRP, but the file has no CAPACITY"),
        ("cross.vrp", "CAPACITY : 10", "CAPACITY : 10\nCAPACITY : 9", "line 7: CAPACITY is given twice"),
        ("cross.vrp", "CAPACITY : 10", "CAPACITY : 0", "line 6: CAPACITY must be above 0, not '0'"),
        ("cross.vrp", ": CVRP", ": OVRP", "line 3: TYPE 'OVRP' is not supported"),
        ("cross.vrp", "EUC_2D", "EUC_3D", "line 5: EDGE_WEIGHT_TYPE 'EUC_3D' is not supported"),
        ("cross.vrp", "DIMENSION : 5", "DIMENSION : 6", "line 7: NODE_COORD_SECTION has 5 nodes, but DIMENSION is 6"),
        ("cross.vrp", "20.4", "20,4", "line 10: x must be a number, not '20,4'"),
        ("cross.vrp", "20.4", "1e999", "line 10: x must be a number, not '1e999'"),
        ("cross.vrp", "20.4 0", "20.4 0 7", "line 10: expected 'node x y' in NODE_COORD_SECTION, not '3 20.4 0 7'"),
        ("cross.vrp", "3 6", "3 -6", "line 16: demand must be at least 0, not '-6'"),
        ("cross.vrp", "3 6", "2 6", "line 16: node 2 is in DEMAND_SECTION twice"),
        ("cross.vrp", "3 6", "9 6", "line 16: node 9 is in DEMAND_SECTION, but not in the other sections"),
        ("cross.vrp", "1\n-1", "1\n2\n-1", "line 19: a second depot needs a VEHICLES_DEPOT_SECTION"),
        ("cross.vrp", "1\n-1", "8\n-1", "line 20: the depot is node 8"),
        ("cross.vrp", "1\n-1", "2\n-1", "the depot has a demand of 4"),
        ("windows.vrp", "50 60", "60 50", "line 18: the time window ends at 50"),
        ("one_way.atsp", " 3 9999", "", "line 6: EDGE_WEIGHT_SECTION has 7 numbers, but FULL_MATRIX .* takes 9"),
        ("one_way.atsp", "60", "-60", "line 8: a distance must be at least 0, not '-60'"),
        ("one_way.atsp", "EOF", "FIXED_EDGES_SECTION", "'FIXED_EDGES_SECTION' is not supported"),
    ],
)
def test_a_fault_is_named_with_its_line(name, old, new, message):
    with pytest.raises(InputError, match=message):
        request(name, (old, new))


@pytest.mark.parametrize(("name", "old", "size"), [("cross.vrp", "5", 10**15), ("one_way.atsp", "3", 3002)])
def test_a_dimension_past_the_limit_is_refused(name, old, size):
    with pytest.raises(TooLargeError, match=r"line [34]: the file has more than the limit"):
        request(name, (f": {old}\n", f": {size}\n"))


def test_rows_past_the_limit_are_refused_whatever_the_dimension_says():
    with pytest.raises(TooLargeError, match="line 30009"):
        request("cross.vrp", ("5 0 30\n", "5 0 30\n" * 40_000))


def test_a_computed_matrix_is_held_to_the_matrix_limit():
    data = tsp("CEIL_2D", *((x, 0) for x in range(3002)))
    with pytest.raises(TooLargeError, match="choose another --metric"):
        read(data, "a.tsp")
    assert len(read(data, "a.tsp", metric="euclidean")["stops"]) == 3001
