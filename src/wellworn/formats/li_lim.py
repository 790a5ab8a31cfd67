"""Reads Li and Lim's files of pickups and deliveries. A stop's id is its task number, and task 0 is the depot."""

import re
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, Line, check_size, filled_lines
from wellworn.formats.legs import legs
from wellworn.formats.nodes import FileFleet, to_request, window

_NUMBER = r"-?[0-9.]++"
_FLEET_ROW = rf"^[ \t]*+(?:{_NUMBER}[ \t]++){{2}}{_NUMBER}[ \t]*+$"
SIGNATURE = re.compile(rf"{_FLEET_ROW}\s++0(?:[ \t]++{_NUMBER}){{8}}[ \t]*+$", re.M)


class _Task(NamedTuple):
    """A pickup names its `delivery`, a delivery its `pickup`, and 0 is none. A delivery's `load` is below 0."""

    row: Line
    node: Json
    load: float
    pickup: int
    delivery: int


def read(text: str, hints: Hints) -> Json:
    rows = dropwhile(lambda line: not re.match(_FLEET_ROW, line.text), filled_lines(text))
    vehicles, tasks = next(rows, None), dict[int, _Task]()
    for row in rows:
        check_size(row, len(tasks))
        task = _task(row)
        if tasks.setdefault(task.node["id"], task) is not task:
            raise row.error(f"task {task.node['id']} is given twice")
    if vehicles is None or 0 not in tasks:
        raise InputError("a Li and Lim file needs a line 'vehicles capacity speed', and then the depot as task 0")
    depot = tasks.pop(0)
    stops = [_stop(task, tasks) for task in tasks.values()]
    points = np.array([(node["x"], node["y"]) for node in (depot.node, *stops)], dtype=np.float64)
    fleet, speed = _fleet(vehicles, hints)
    request = to_request(depot.node | {"demand": depot.load}, stops, fleet)
    return request | legs(hints.metric or "euclidean", points) | {"speed": speed}


def _fleet(line: Line, hints: Hints) -> tuple[FileFleet, float]:
    """Some published files give a speed of 0, and mean 1."""
    count, capacity, speed = line.words(3, "'vehicles capacity speed'")
    room = capacity.as_positive("the capacity") if hints.capacity is None else hints.capacity
    return FileFleet(room, count.as_whole("the number of vehicles", 1)), speed.as_number("the speed", 0) or 1


def _task(row: Line) -> _Task:
    number, x, y, load, earliest, latest, service, pickup, delivery = row.words(
        9, "'task x y demand earliest latest service pickup delivery'"
    )
    node = {
        "id": number.as_whole("a task number"),
        "x": x.as_number("x"),
        "y": y.as_number("y"),
        "service": service.as_number("service", 0),
        "window": window(row, earliest.as_number("earliest", 0), latest.as_number("latest", 0)),
    }
    return _Task(row, node, load.as_number("demand"), pickup.as_whole("pickup"), delivery.as_whole("delivery"))


def _stop(task: _Task, tasks: dict[int, _Task]) -> Json:
    number = task.node["id"]
    if bool(task.pickup) == bool(task.delivery):
        raise task.row.error(f"task {number} must name either its pickup or its delivery")
    partner_number = task.pickup or task.delivery
    partner = tasks.get(partner_number)
    if partner is None:
        raise task.row.error(f"task {number} names task {partner_number}, which the file does not have")
    if number != (partner.delivery if task.pickup else partner.pickup):
        raise task.row.error(f"task {number} names task {partner_number}, which does not name it back")
    if task.delivery:
        return task.node
    if task.load != -partner.load or partner.load < 0:
        raise task.row.error(f"the demand is {task.load}, but its pickup takes on {partner.load}")
    return task.node | {"demand": partner.load, "pickup_at": task.pickup}
