"""Reads VRPLIB files, and the TSPLIB files that they extend. A stop's id is its node number."""

import re

import numpy as np

from wellworn.errors import InputError
from wellworn.formats import vrplib_fleet
from wellworn.formats.base import Hints, Json, Line, check_size
from wellworn.formats.legs import TRUNCATED, as_matrix, geo_degrees, legs
from wellworn.formats.nodes import has_times, points_of, window
from wellworn.formats.vrplib_sections import MATRIX_LAYOUTS, Document, parse
from wellworn.problem.geometry import Floats

SIGNATURE = re.compile(r"^[ \t]*(DIMENSION[ \t]*:|NODE_COORD_SECTION|EDGE_WEIGHT_SECTION)", re.I | re.M)

_WEIGHT_TYPES = ("EUC_2D", "CEIL_2D", "ATT", "GEO", "EXPLICIT")
_LOADS = ("CAPACITY", "DEMAND_SECTION")
_TYPES = {  # with what a file of each type must hold, so that one cut short is not solved as an easier problem
    "TSP": (),
    "ATSP": (),
    "TSPTW": ("TIME_WINDOW_SECTION",),
    "CVRP": _LOADS,
    "ACVRP": _LOADS,
    "DCVRP": _LOADS,
    "VRPTW": (*_LOADS, "TIME_WINDOW_SECTION"),
    "CVRPTW": (*_LOADS, "TIME_WINDOW_SECTION"),
    "HFVRP": (*_LOADS, "CAPACITY_SECTION"),
    "MDVRP": (*_LOADS, "VEHICLES_DEPOT_SECTION"),
    "MDVRPTW": (*_LOADS, "TIME_WINDOW_SECTION", "VEHICLES_DEPOT_SECTION"),
    "SDVRPTW": (*_LOADS, "TIME_WINDOW_SECTION", "VEHICLES_ALLOWED_CLIENTS_SECTION"),
    "MTVRPTW": (*_LOADS, "TIME_WINDOW_SECTION", "VEHICLES_RELOAD_DEPOT_SECTION"),
    "MTVRPTWR": (*_LOADS, "TIME_WINDOW_SECTION", "RELEASE_TIME_SECTION", "VEHICLES_RELOAD_DEPOT_SECTION"),
}
_EUC_2D_OF_TYPE = {  # as the published plans of these types are costed
    **dict.fromkeys(("HFVRP", "MDVRP", "MDVRPTW", "SDVRPTW"), "euclidean"),
    **dict.fromkeys(("MTVRPTW", "MTVRPTWR"), TRUNCATED),
}
_NODE_SECTIONS = {
    "NODE_COORD_SECTION": ("x", "y"),
    "DISPLAY_DATA_SECTION": ("x", "y"),
    "DEMAND_SECTION": ("demand",),
    "SERVICE_TIME_SECTION": ("service",),
    "RELEASE_TIME_SECTION": ("release",),
    "TIME_WINDOW_SECTION": ("earliest", "latest"),
}
_SUPPORTED = {
    *("NAME", "COMMENT", "BEST_KNOWN", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE"),  # these change nothing
    *("TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "EDGE_WEIGHT_SECTION", "DEPOT_SECTION"),
    "SERVICE_TIME",
    *vrplib_fleet.KEYWORDS,
    *_NODE_SECTIONS,
}


def read(text: str, hints: Hints) -> Json:
    document = parse(text, _SUPPORTED)
    weights = document.choice("EDGE_WEIGHT_TYPE", _WEIGHT_TYPES)
    dimension = document.value("DIMENSION")
    size = dimension.as_whole("DIMENSION")
    check_size(dimension, size - 1, matrix=weights == "EXPLICIT")
    _check_complete(document, hints)

    nodes = _nodes(document, size)
    position_of = {node["id"]: position for position, node in enumerate(nodes)}
    places = [_on_the_globe(node) for node in nodes] if weights == "GEO" else nodes
    depot_positions = _depot_positions(document, position_of)
    depots = [places[position] for position in depot_positions]
    stops = [place for position, place in enumerate(places) if position not in depot_positions]
    if service := document.amount("SERVICE_TIME"):
        stops = [{"service": service} | stop for stop in stops]
    request, own_places = vrplib_fleet.with_fleet(document, depots, stops, hints)

    order = [position_of[node["id"]] for node in (depots[0], *stops, *own_places)]
    if weights == "EXPLICIT" and hints.metric is None:
        request |= _given_matrix(document, size, order)
    else:
        rule = hints.metric or _rule_for_legs(document, weights)
        request |= legs(rule, _points(nodes)[order])
    limits_duration = any("max_duration" in vehicle for vehicle in request.get("vehicles", ()))
    if limits_duration or has_times([*depots, *stops]):
        request["speed"] = 1
    return request


def _given_matrix(document: Document, size: int, order: list[int]) -> Json:
    """The request's `matrix`. `order` has, for each of its places, the position of that node in the file."""
    check_size(document.value("DIMENSION"), len(order) - 1, matrix=True)
    layout = document.choice("EDGE_WEIGHT_FORMAT", MATRIX_LAYOUTS)
    matrix = document.section("EDGE_WEIGHT_SECTION").matrix(size, layout)
    np.fill_diagonal(matrix, 0)  # A depot has several rows, which are no distance apart.
    return as_matrix(matrix[np.ix_(order, order)])


def _rule_for_legs(document: Document, weights: str) -> str:
    if weights != "EUC_2D":
        return weights
    kind = document.choice("TYPE", _TYPES) if "TYPE" in document.values else ""
    return _EUC_2D_OF_TYPE.get(kind, "euclidean_rounded")


def _check_complete(document: Document, hints: Hints) -> None:
    present = {*document.values, *document.sections}
    if hints.capacity is not None or "CAPACITY_SECTION" in present:
        present.add("CAPACITY")
    if "TYPE" in present:
        kind = document.choice("TYPE", _TYPES)
        for name in _TYPES[kind]:
            if name not in present:
                raise document.value("TYPE").error(f"TYPE is {kind}, but the file has no {name}")
    if "EDGE_WEIGHT_SECTION" in present:
        document.choice("EDGE_WEIGHT_TYPE", ["EXPLICIT"])
    elif "NODE_COORD_SECTION" not in present:
        raise InputError("the file has neither a NODE_COORD_SECTION nor an EDGE_WEIGHT_SECTION")


def _nodes(document: Document, size: int) -> list[Json]:
    """Every node as a stop, in the order of the node numbers, which is that of a matrix's rows."""
    nodes: dict[int, Json] = {}
    for name, columns in _NODE_SECTIONS.items():
        if name not in document.sections:
            continue
        if name == "DISPLAY_DATA_SECTION" and nodes:  # NODE_COORD_SECTION has given the coordinates already.
            continue
        table = document.sections[name].by_node(size, columns)
        if not nodes:
            nodes = {number: {"id": number} for number in sorted(table)}
        for number, cells in table.items():
            if number not in nodes:
                raise cells[0].error(f"node {number} is in {name}, but not in the other sections")
            nodes[number] |= _node_fields(columns, cells)
    return list(nodes.values()) or [{"id": number} for number in range(1, size + 1)]


def _node_fields(columns: tuple[str, ...], cells: list[Line]) -> Json:
    """One row of a section, as fields of a stop."""
    low = -np.inf if "x" in columns else 0
    values = {column: cell.as_number(column, low) for column, cell in zip(columns, cells, strict=True)}
    if "latest" in values:
        return {"window": window(cells[0], values["earliest"], values["latest"])}
    return values


def _depot_positions(document: Document, position_of: dict[int, int]) -> dict[int, None]:
    """The depots' positions among the nodes, as an ordered set. With no DEPOT_SECTION the first node is the depot."""
    words = document.sections["DEPOT_SECTION"].words() if "DEPOT_SECTION" in document.sections else ()
    positions: dict[int, None] = {}
    for word in words:
        if word.text == "-1":  # It ends the section.
            continue
        depot = word.as_whole("the depot")
        if depot not in position_of:
            raise word.error(f"the depot is node {depot}, which the file does not have")
        positions[position_of[depot]] = None
    return positions or {0: None}


def _points(nodes: list[Json]) -> Floats:
    if "x" not in nodes[0]:
        raise InputError("the file has no NODE_COORD_SECTION to compute distances from")
    return points_of(nodes)


def _on_the_globe(node: Json) -> Json:
    """A GEO node with `lat` and `lon` in decimal degrees, for maps."""
    lat, lon = geo_degrees(_points([node]))[0].tolist()
    rest = {field: value for field, value in node.items() if field not in ("x", "y")}
    if abs(lon) > 180:
        lon = (lon + 180) % 360 - 180
    return rest | {"lat": lat, "lon": lon}
