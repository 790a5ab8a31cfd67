"""The benchmark formats of richer problems: VRPLIB's fleets, Li and Lim's pairs, and their .sol files."""

import pytest

import wellworn
from tests.support.samples import sample
from wellworn.errors import InputError, TooLargeError
from wellworn.formats import sol
from wellworn.formats.reading import read

SOL = "Route #1:\nRoute #2: 2 0 3\nRoute #3: 4\nCost 386\n"


def request(name, *replacements, **hints):
    return read(sample(name, *replacements).encode(), name, **hints)


def test_equal_vehicles_in_a_row_become_one_entry():
    small = {"id": 1, "count": 2, "capacity": 5, "fixed_cost": 100, "distance_cost": 1, "max_trips": 3}
    large = {"id": 3, "count": 1, "capacity": 20, "fixed_cost": 250, "distance_cost": 2}
    second_depot = {"start": {"x": 50, "y": 0}, "end": {"x": 50, "y": 0}, "shift": [10, 300]}
    assert request("depots.vrp") == {
        "depot": {"x": 0, "y": 0},
        "stops": [
            {"id": 3, "x": 3, "y": 4, "demand": 4, "release": 0, "window": [0, 100], "vehicles": [1]},
            {"id": 4, "x": 6, "y": 8, "demand": 5, "release": 30, "window": [0, 100]},
            {"id": 5, "x": 51.5, "y": 0, "demand": 6, "release": 0, "window": [0, 100], "vehicles": [3]},
        ],
        "vehicles": [small | {"shift": [0, 200], "max_duration": 150}, large | second_depot | {"max_duration": 150}],
        "metric": "euclidean",
        "speed": 1,
    }


def test_a_matrix_has_rows_for_the_other_depots():
    matrix = request("depots.vrp", metric="euclidean_truncated")["matrix"]
    assert matrix[3] == [51.5, 48.6, 46.1, 0, 1.5, 1.5]


def test_keywords_stand_for_every_vehicle():
    found = request("depots.vrp", ("VEHICLES : 3", "VEHICLES : 3\nVEHICLES_MAX_RELOADS : 1"), capacity=9)
    assert [(entry["capacity"], entry.get("max_trips")) for entry in found["vehicles"]] == [(9, 2), (9, None)]
    plain = request("cross.vrp", ("CAPACITY : 10", "CAPACITY : 10\nVEHICLES_FIXED_COST : 7"))
    assert plain["vehicles"] == [{"count": 4, "capacity": 10, "fixed_cost": 7}]


def test_a_delivery_names_its_pickup():
    assert request("pairs.txt") == {
        "depot": {"x": 0, "y": 0},
        "stops": [
            {"id": 1, "x": 6, "y": 8, "service": 5, "window": [20, 90], "demand": 4, "pickup_at": 2},
            {"id": 2, "x": 3, "y": 4, "service": 2, "window": [0, 50]},
        ],
        "vehicles": [{"count": 2, "capacity": 10, "shift": [0, 200]}],
        "metric": "euclidean",
        "speed": 1,
    }


@pytest.mark.parametrize("change", [("\t", "  "), ("10\t1\n", "10\t0\n\n"), ("2\t10\t1", "lc000\n2\t10\t1")])
def test_pairs_are_read_however_they_are_laid_out(change):
    assert request("pairs.txt", change) == request("pairs.txt")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("depots.vrp", "VEHICLES : 3", "", "no VEHICLES line"),
        ("depots.vrp", "VEHICLES : 3", "VEHICLES : 4", "line 31: CAPACITY_SECTION has 3 vehicles, but VEHICLES is 4"),
        ("depots.vrp", "3 20\n", "4 20\n", "line 34: vehicle 4 is in CAPACITY_SECTION, but VEHICLES is 3"),
        ("depots.vrp", "3 20\n", "2 20\n", "line 34: vehicle 2 is in CAPACITY_SECTION twice"),
        ("depots.vrp", "3 20\n", "3 20 7\n", "line 34: CAPACITY must be a number, not '20 7'"),
        ("depots.vrp", "3 2\nVEHICLES_FIXED", "3 4\nVEHICLES_FIXED", "line 38: node 4 is not in DEPOT_SECTION"),
        ("depots.vrp", "2 1\n3\n", "2 1\n3 2\n", "line 50: a vehicle can reload only at the first depot"),
        ("depots.vrp", "3 4 5\n", "3 4 2\n", "line 54: node 2 is not a client"),
        ("depots.vrp", "3 4 5\n", "3 4\n", "line 51: no vehicle may serve node 5"),
        ("depots.vrp", "2 0\n3 0\n4 30", "2 9\n3 0\n4 30", "the depot has a release of 9"),
        ("pairs.txt", "\t-4\t", "\t-3\t", "line 3: the demand is -3, but its pickup takes on 4"),
        ("pairs.txt", "5\t2\t0", "5\t7\t0", "line 3: task 1 names task 7, which the file does not have"),
        ("pairs.txt", "5\t2\t0", "5\t0\t0", "line 3: task 1 must name either"),
        ("pairs.txt", "2\t0\t1", "2\t0\t2", "line 3: task 1 names task 2, which does not name it back"),
        ("pairs.txt", "2\t3\t4", "1\t3\t4", "line 4: task 1 is given twice"),
        ("pairs.txt", "2\t0\t1", "2\t0", "line 4: expected 'task x y"),
    ],
)
def test_a_fault_is_named_with_its_line(name, old, new, message):
    with pytest.raises(InputError, match=message):
        request(name, (old, new))


@pytest.mark.parametrize("text", ["4 2 48 4\n500 200\n1 -29.7 64.1 2 12 1 4 1 2 4 8\n", "<instance>\n<node/>\n"])
def test_another_format_is_not_told_that_it_lacks_a_column(text):
    with pytest.raises(InputError, match="not a format that Wellworn reads") as refusal:
        read(text.encode(), "pr01")
    assert "'lat'" not in str(refusal.value)


def test_the_number_of_vehicles_has_a_limit():
    with pytest.raises(TooLargeError, match="line 4"):
        request("depots.vrp", ("VEHICLES : 3", "VEHICLES : 1000000000"))


def test_a_sol_file_keeps_its_vehicles_and_reloads():
    day = request("depots.vrp")
    routes = sol.read_routes(SOL, day)
    assert routes == [
        {"vehicle": 1, "unit": 2, "stops": [3, 4], "reloads": [1]},
        {"vehicle": 3, "unit": 1, "stops": [5]},
    ]
    assert sol.write(day, wellworn.check(day, routes).to_dict()) == SOL


def test_a_sol_file_without_a_line_for_each_vehicle_names_none():
    assert sol.read_routes("Route 1 : 4\nRoute 2 : 3 2", request("depots.vrp")) == [{"stops": [5]}, {"stops": [4, 3]}]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("#3: 4", "#3: 5", "line 3: there is no customer 5"),
        ("#3: 4", "#3: 4,", "line 3: a customer must be a number"),
        ("#3: 4", "#2: 4", "line 3: route 2 is given twice"),
        ("#3: 4", "#3 4", "line 3: expected 'Route #1"),
        ("2 0 3", "2 0\n3", "line 3: expected 'Route #1"),
    ],
)
def test_a_fault_in_a_sol_file_is_named_with_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        sol.read_routes(SOL.replace(old, new), request("depots.vrp"))
