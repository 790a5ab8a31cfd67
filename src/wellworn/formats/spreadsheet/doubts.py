"""Readings of times that may be wrong. Each kind becomes one warning, with its first row as the example."""

from enum import Enum

from wellworn.formats.clock import clock_span, lasting
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.written_span import Window, WrittenSpan

_GIVE_THE_UNIT = "if that is wrong, write times like 14:00, or give the column's unit with --column"
_UNIT_NAMES = {"hh:mm": "times on the clock", "h": "hours", "min": "minutes", "days": "parts of a day"}


class Doubt(Enum):
    """What is in doubt, and what the user can do about it."""

    SPELLING = "numbers are taken for {unit}", _GIVE_THE_UNIT
    SHORT = "a window lasts only {length}", _GIVE_THE_UNIT
    AFTERNOON = "an end before its start is taken for pm", "write am or pm"
    NIGHT = "a time with no am or pm lies in the night", "if it is pm, write so"
    TWELVE_AM = "12 am may mean midnight or noon", "write midnight or noon"
    OVERNIGHT = "a window runs through the whole night", "if its ends are swapped, swap them back"


class Doubts:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._found: dict[Doubt, list[tuple[WrittenSpan, Window, str]]] = {}

    def add(self, doubt: Doubt, span: WrittenSpan, window: Window, unit: str = "") -> None:
        self._found.setdefault(doubt, []).append((span, window, unit))

    def tell(self) -> None:
        for doubt, found in self._found.items():
            span, (opens, closes), unit = found[0]
            template, advice = doubt.value
            what = template.format(unit=_UNIT_NAMES.get(unit, "seconds after midnight"), length=lasting(closes - opens))
            example = f"{span.shown(self._table)} is read as {clock_span(opens, closes) or 'any time'}"
            self._table.warn([span.row for span, *_ in found], f"{what}: {example}; {advice}", "unlikely_time")
