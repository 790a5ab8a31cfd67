"""Reads Solomon's time-window files. A stop's id is its customer number, and the first row is the depot."""

import re
from itertools import dropwhile

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, Line, check_size, filled_lines
from wellworn.formats.legs import TRUNCATED, legs
from wellworn.formats.nodes import FileFleet, points_of, to_request, window

SIGNATURE = re.compile(r"^[ \t]*NUMBER[ \t]+CAPACITY", re.I | re.M)


def read(text: str, hints: Hints) -> Json:
    lines = dropwhile(lambda line: not SIGNATURE.match(line.text), filled_lines(text))
    rows = (line for line in lines if not line.text.upper().startswith(("NUMBER", "CUST")))
    vehicles = next(rows, None)
    nodes: list[Json] = []
    for row in rows:
        check_size(row, len(nodes))
        nodes.append(_node(row))
    if vehicles is None or not nodes:
        raise InputError("after 'NUMBER CAPACITY', a Solomon file needs a line with the two, and then the depot's row")
    depot, *stops = nodes
    request = to_request(depot, stops, _fleet(vehicles, hints))
    distances = legs(hints.metric or TRUNCATED, points_of(nodes))
    return request | distances | {"speed": 1}


def _fleet(line: Line, hints: Hints) -> FileFleet:
    count, capacity = line.words(2, "the number of vehicles and their capacity")
    room = capacity.as_positive("CAPACITY") if hints.capacity is None else hints.capacity
    return FileFleet(room, count.as_whole("NUMBER", 1))


def _node(row: Line) -> Json:
    number, x, y, demand, ready, due, service = row.words(7, "'customer x y demand ready due service'")
    return {
        "id": number.as_whole("a customer number"),
        "x": x.as_number("x"),
        "y": y.as_number("y"),
        "demand": demand.as_number("demand", 0),
        "service": service.as_number("service", 0),
        "window": window(row, ready.as_number("ready", 0), due.as_number("due", 0)),
    }
