"""A plan's CSV file, read back after an edit."""

import pytest

import wellworn
from wellworn.errors import InputError, TooLargeError
from wellworn.formats.plan_files import read_routes
from wellworn.formats.writing import write_bytes

STOPS = [{"id": name, "x": x, "y": 0} for x, name in enumerate(["a", "007", "=b", 4])]
DAY = {"depot": {"x": 0, "y": 0}, "stops": STOPS, "vehicles": [{"id": "van", "count": 3, "max_trips": 2}]}


def test_what_was_written_is_read():
    routes = [{"vehicle": "van", "unit": 2, "stops": ["=b", "007", "4"], "reloads": [2]}]
    assert read_routes(write_bytes(DAY, wellworn.check(DAY, routes).to_dict(), "csv"), DAY) == routes


def test_the_sequence_decides_and_routes_keep_their_numbers():
    edited = b"Monday\n\nRoute;Sequence;ID\n3;1;a\n3;2;007\n;;4\n3;1,5;=b\n"
    assert read_routes(edited, DAY) == [{"stops": []}, {"stops": []}, {"stops": ["a", "=b", "007"]}]


def test_without_a_sequence_the_rows_decide():
    assert read_routes(b"id,route\n4,1\na,2\n007,1", DAY) == [{"stops": ["4", "007"]}, {"stops": ["a"]}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("route,id,unit\n1,a,1\n1,4,2", "line 3: the unit is '2', but the same route has '1' in line 2"),
        ("route,id,sequence\n1,a,1\n1,4,", "line 3: sequence must be a number"),
        ("route,id\nfirst,a", "line 2: route must be a number"),
        ("route,id\n1,", "line 2: it has a route, but no id"),
        ("route,id,id\n1,a,4", "line 1: only one column may be called 'id'"),
        ("id,x,y\na,1,2", "the columns 'route' and 'id'"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read_routes(text.encode(), DAY)


def test_a_routes_number_has_a_limit():
    with pytest.raises(TooLargeError, match="line 2"):
        read_routes(b"route,id\n1e15,a", DAY)
