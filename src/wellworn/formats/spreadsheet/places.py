"""Coordinates: `51.2301`, `51.2301 N`, `51°13'48"N`, and both of them in one cell."""

import re
from functools import partial
from statistics import median

from wellworn.formats.base import Json, tidy
from wellworn.formats.spreadsheet.cells import CellError, Stored, UnclearError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.numbers import marks_in, number, plain
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.vocabulary import Certainty

_BOUNDS = {"lat": 90, "lon": 180}
_FAR = 10  # Degrees.
_SIDES = {"lat": "ns", "lon": "ew"}
_AMOUNT = r"\d+(?:[.,]\d+)?"
_MINUTE_SIGN = r"['\N{RIGHT SINGLE QUOTATION MARK}\N{PRIME}]"
_SECONDS = rf"""(?P<seconds>{_AMOUNT})\ ?(?:["”]|{_MINUTE_SIGN}{{2}})?"""
_MINUTES = rf"(?P<minutes>{_AMOUNT})\ ?(?:{_MINUTE_SIGN}\ ?(?:{_SECONDS})?)?"
_DEGREES = re.compile(
    rf"""(?P<before>[nsew])?\ ?(?P<sign>[+-])?(?P<degrees>{_AMOUNT})
    (?:\ ?[°o]\ ?(?:{_MINUTES})?)?
    \ ?(?P<after>[nsew])?""",
    re.X,
)
_IN_A_LINK = re.compile(r"(?:^geo:|[?&](?:q|query|ll|destination)=|/@)(-?[\d.]+)(?:,|%2c) ?(-?[\d.]+)")
_POINT = re.compile(r"(?:srid=4326;)?point ?\((\S+) (\S+)\)")
_BETWEEN = [re.compile(pattern) for pattern in (r" ?[;/|] ?", r" ?, ", ",", " ")]


def read_places(table: Table, prefix: str = "") -> dict[int, Json]:
    """By row, from the columns whose fields start with the prefix. A place with a bad cell lacks that coordinate."""
    places: dict[int, Json] = {}
    if column := table.column(f"{prefix}place"):
        return _from_one_column(table, column)
    for axis in "lat", "lon", "x", "y":
        if column := table.column(prefix + axis):
            parse = partial(degrees, axis=axis) if axis in _BOUNDS else partial(number, marks=table.marks(column))
            for row, value in table.read(column, parse).items():
                places.setdefault(row, {})[axis] = value
    return places


def check_places(table: Table, places: dict[int, Json]) -> None:
    """Refuses what a failed look-up of an address leaves, one row's swapped cells, and degrees under `x` and `y`."""
    column = table.column("x")
    axes = ([place[axis] for place in places.values() if axis in place] for axis in "xy")
    if column and column.certainty != Certainty.TOLD and all(map(_look_like_degrees, axes)):
        row = min(table.values(column))
        doubt = f"{table.shown(row, column)} looks like degrees, for which x is lon and y is lat"
        table.ask(row, column, doubt, "lon", "x")

    points = {row: complex(place["lat"], place["lon"]) for row, place in places.items() if place.keys() == {*_BOUNDS}}
    found = [point for point in points.values() if point]
    if not found:
        return
    centre = complex(median(point.real for point in found), median(point.imag for point in found))
    for row, point in points.items():
        if abs(point - centre) > _FAR and point == 0:
            table.fault(row, "the place 0, 0 lies in the ocean: was its address not found?")
        elif abs(point - centre) > _FAR > 5 * abs(complex(point.imag, point.real) - centre):
            table.fault(row, f"the place {point.real:g}, {point.imag:g} is far from the others: are the two swapped?")


def _look_like_degrees(values: list[float]) -> bool:
    """Those of one region: near each other, with many decimals, and not within the unit square."""
    is_fine = any(round(value, 2) != value for value in values)
    return len(values) > 1 and is_fine and max(values) - min(values) < 2 and 1 < max(map(abs, values)) <= 180


def _from_one_column(table: Table, column: Column) -> dict[int, Json]:
    places = table.read(column, partial(parse_place, is_lon_first=column.unit == "lon,lat"))
    as_lists = [row for row in places if table.cell(row, column).startswith("[")]
    if column.unit is None and as_lists and all(abs(place["lon"]) <= _BOUNDS["lat"] for place in places.values()):
        doubt = UnclearError("may have the longitude first, as in GeoJSON", "lat,lon", "lon,lat")
        table.refuse(as_lists[0], column, doubt)
    return places


def degrees(cell: str, axis: str) -> float:
    """Degrees never run to thousands, so whichever mark they have is the decimal one."""
    bound = _BOUNDS[axis]
    found = None if isinstance(cell, Stored) else _DEGREES.fullmatch(plain(cell))
    if not found:
        return number(cell, marks_in(cell), -bound, bound)
    side = found["before"] or found["after"]
    if side and side not in _SIDES[axis]:
        raise CellError(f"is not a {'latitude' if axis == 'lat' else 'longitude'}: are the two swapped?")
    whole, minutes, seconds = (
        float((found[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds")
    )
    if minutes >= 60 or seconds > 60 or (found["sign"] == "-" and side in ("n", "e")):
        raise CellError("is not a number of degrees")
    value = round(whole + minutes / 60 + seconds / 3600, 8) if found["minutes"] else whole
    if value > bound:
        raise CellError(f"must be from {-bound} to {bound}")
    return tidy(-value if found["sign"] == "-" or side in ("s", "w") else value)


def parse_place(cell: str, is_lon_first: bool = False) -> Json:
    text = plain(cell)
    if link := _IN_A_LINK.search(text):
        lat, lon = link.groups()
    elif point := _POINT.fullmatch(text):
        lon, lat = point.groups()
    else:
        lat, lon = _halves(text.strip("()[]{} "))
        sides = set(lat) & set("nsew")
        if sides & set("ew") if sides else is_lon_first:
            lat, lon = lon, lat
    return {"lat": degrees(lat, "lat"), "lon": degrees(lon, "lon")}


def _halves(text: str) -> tuple[str, str]:
    is_one_number = re.fullmatch(r"-?\d+,\d{3,}", text)
    separators = () if is_one_number else _BETWEEN
    for separator in separators:
        splits = [(text[: gap.start()].strip(), text[gap.end() :].strip()) for gap in separator.finditer(text)]
        possible = [halves for halves in splits if all(map(_DEGREES.fullmatch, halves))]
        if len(possible) == 1:
            return possible[0]
    raise CellError("is not a latitude and a longitude, like 51.2301, 4.4160")
