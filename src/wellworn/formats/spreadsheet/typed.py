"""Capacities and speeds that a person has typed. They are read as a file's cells are."""

from collections.abc import Sequence
from dataclasses import replace

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, quoted
from wellworn.formats.clock import HOUR
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.numbers import EITHER_MARK, Marks, marks_in, number, scaled, without_unit
from wellworn.formats.spreadsheet.units import COUNTING_WORDS, LOAD_UNITS, METRES_IN, unit_named
from wellworn.formats.tours import plain

_METRES_AN_HOUR = {"km/h": 1000, "kmh": 1000, "kph": 1000, "mph": METRES_IN["mi"], "m/s": HOUR}

Units = Sequence[str | None]
"""For each dimension, the unit of the file's loads, where it has one."""


def typed_speed(text: str, usual_unit: str = "m/s") -> float:
    """In metres a second. A speed never runs to thousands, so whichever mark it has is the decimal one."""
    figure = text.strip().lower()
    unit = next((unit for unit in _METRES_AN_HOUR if figure.endswith(unit)), usual_unit)
    try:
        speed = scaled(number(figure.removesuffix(unit), marks_in(figure), 0), _METRES_AN_HOUR[unit], HOUR)
    except CellError:
        speed = 0
    if not speed:
        raise InputError(f"--speed {quoted(text)} is not a speed like 30km/h, 20mph or 32.5")
    return speed


def with_read_capacities(hints: Hints, marks: Marks = EITHER_MARK, units: Units = (None,)) -> Hints:
    """The hints with numbers in the `units` in place of each capacity that is text, such as `1,2 t / 8 m3`."""

    def read(vehicle: Json) -> Json:
        text = vehicle.get("capacity")
        return vehicle | {"capacity": _capacity(text, marks, units)} if isinstance(text, str) else vehicle

    if isinstance(hints.capacity, str):
        hints = replace(hints, capacity=_capacity(hints.capacity, marks, units))
    return replace(hints, vehicles=list(map(read, hints.vehicles))) if isinstance(hints.vehicles, list) else hints


def count_amounts(capacity: str | float | list[float]) -> int:
    if isinstance(capacity, str):
        return capacity.count("/") + 1
    return len(capacity) if isinstance(capacity, list) else 1


def capacity_text(capacity: float | list[float], units: Units) -> str:
    """Like `1200 kg / 8.5 m3`. It reads the same beside any file, whatever that file's decimal mark."""
    parts = []
    for position, amount in enumerate(capacity if isinstance(capacity, list) else [capacity]):
        figure = plain(amount)
        looks_grouped = len(figure.partition(".")[2]) == 3
        unit = units[position] if position < len(units) else None
        parts.append(f"{figure}{'0' if looks_grouped else ''} {unit or ''}".strip())
    return " / ".join(parts)


def typed_amounts(text: str, marks: Marks, units: Units) -> float | list[float]:
    """A load or a capacity in the `units`, with a `/` between its dimensions. Or a `CellError`."""
    amounts = [_amount(part, marks, units[at : at + 1]) for at, part in enumerate(text.split("/"))]
    return amounts if len(amounts) > 1 else amounts[0]


def _capacity(text: str, marks: Marks, units: Units) -> float | list[float]:
    try:
        return typed_amounts(text, marks, units)
    except CellError as error:
        raise InputError(f"the capacity {quoted(text)} {error}", code="needs_capacity") from None


def _amount(text: str, marks: Marks, load_unit: Units) -> float:
    """`load_unit` is empty if the file has no such load."""
    figure, word = without_unit(text)
    value = number(figure, marks)
    if word is None or word in COUNTING_WORDS or not load_unit:
        return value
    unit = unit_named(word, LOAD_UNITS)
    if unit is None:
        raise CellError(f"has none of the units {', '.join(LOAD_UNITS)}")
    if load_unit[0] is None:
        raise CellError("has a unit, but the loads have none: give theirs with --column, or type a bare number")
    measure, size = LOAD_UNITS[unit]
    wanted_measure, wanted_size = LOAD_UNITS[load_unit[0]]
    if measure != wanted_measure:
        raise CellError(f"has a {measure} where the loads have a {wanted_measure}")
    return round(scaled(value, size, wanted_size), 6)
