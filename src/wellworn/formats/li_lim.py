"""Reads Li and Lim's files of pickups and deliveries. A stop's id is its task number, and task 0 is the depot."""

import re
from itertools import dropwhile
from typing import NamedTuple

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, Line, check_size, filled_lines
from wellworn.formats.legs import legs
from wellworn.formats.nodes import FileFleet, points_of, to_request, window

_NUMBER = r"-?[0-9.]++"
_FLEET_ROW = rf"^[ \t]*+(?:{_NUMBER}[ \t]++){{2}}{_NUMBER}[ \t]*+$"
SIGNATURE = re.compile(rf"{_FLEET_ROW}\s++0(?:[ \t]++{_NUMBER}){{8}}[ \t]*+$", re.M)


class _Row(NamedTuple):
    """One of the file's "tasks": the depot, a pickup or a delivery.

    A pickup names its `delivery`, a delivery its `pickup`, and 0 is none. A delivery's `load` is below 0.
    """

    line: Line
    node: Json
    load: float
    pickup: int
    delivery: int


def read(text: str, hints: Hints) -> Json:
    lines = dropwhile(lambda line: not re.match(_FLEET_ROW, line.text), filled_lines(text))
    fleet_line = next(lines, None)
    rows: dict[int, _Row] = {}
    for line in lines:
        check_size(line, len(rows))
        row = _read_row(line)
        number = row.node["id"]
        if number in rows:
            raise line.error(f"task {number} is given twice")
        rows[number] = row
    if fleet_line is None or 0 not in rows:
        raise InputError("a Li and Lim file needs a line 'vehicles capacity speed', and then the depot as task 0")
    depot = rows.pop(0)
    stops = [_stop(row, rows) for row in rows.values()]
    fleet, speed = _fleet(fleet_line, hints)
    request = to_request(depot.node | {"demand": depot.load}, stops, fleet)
    distances = legs(hints.metric or "euclidean", points_of([depot.node, *stops]))
    return request | distances | {"speed": speed}


def _fleet(line: Line, hints: Hints) -> tuple[FileFleet, float]:
    """Some published files give a speed of 0, and mean 1."""
    count, capacity, speed = line.words(3, "'vehicles capacity speed'")
    room = capacity.as_positive("the capacity") if hints.capacity is None else hints.capacity
    fleet = FileFleet(room, count.as_whole("the number of vehicles", 1))
    return fleet, speed.as_number("the speed", 0) or 1


def _read_row(line: Line) -> _Row:
    meaning = "'task x y demand earliest latest service pickup delivery'"
    number, x, y, load, earliest, latest, service, pickup, delivery = line.words(9, meaning)
    node = {
        "id": number.as_whole("a task number"),
        "x": x.as_number("x"),
        "y": y.as_number("y"),
        "service": service.as_number("service", 0),
        "window": window(line, earliest.as_number("earliest", 0), latest.as_number("latest", 0)),
    }
    return _Row(line, node, load.as_number("demand"), pickup.as_whole("pickup"), delivery.as_whole("delivery"))


def _stop(row: _Row, rows: dict[int, _Row]) -> Json:
    number = row.node["id"]
    if bool(row.pickup) == bool(row.delivery):
        raise row.line.error(f"task {number} must name either its pickup or its delivery")
    partner_number = row.pickup or row.delivery
    partner = rows.get(partner_number)
    if partner is None:
        raise row.line.error(f"task {number} names task {partner_number}, which the file does not have")
    if number != (partner.delivery if row.pickup else partner.pickup):
        raise row.line.error(f"task {number} names task {partner_number}, which does not name it back")
    if row.delivery:
        return row.node
    if row.load != -partner.load or partner.load < 0:
        raise row.line.error(f"the demand is {row.load}, but its pickup takes on {partner.load}")
    return row.node | {"demand": partner.load, "pickup_at": row.pickup}
