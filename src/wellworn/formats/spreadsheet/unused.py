"""Asks about each column that has no field, but looks as if the plan should keep it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.fields import LATITUDE, LONGITUDE, STOP_FIELDS
from wellworn.formats.spreadsheet.headings import parse_heading
from wellworn.formats.spreadsheet.moments import Moment, as_clock, parse_moment, parse_spans
from wellworn.formats.spreadsheet.numbers import is_amount, without_unit
from wellworn.formats.spreadsheet.rows import is_off
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.units import LOAD_UNITS, SECONDS_IN, unit_named
from wellworn.formats.spreadsheet.vocabulary import PICKUP_WORDS, Certainty

_CELLS_TO_TRY = 200
_PART_OF_DAY = re.compile(r"[ap]\.?m\.?|morning|afternoon|evening|(vor|nach)mittags?|ochtend|middag|matin|ma.ana|tarde")
_LIKE_A_TIME = re.compile(r"(0[4-9]|1\d)(00|15|30|45)|1?\d\.[03]0")
_TIME_OF_DAY = re.compile(r"[ T]\d\d?:\d\d.*")
_HOUR = re.compile(r"(0?[5-9]|1[0-9]|2[0-3])([0-5][05])?")
_AXES = {*LATITUDE.split(), *LONGITUDE.split()}
_STATUS_WORDS = "status state statut estado stato etat availability note notes remark remarks comment bemerkung"
_LONG_CODE = re.compile(r"[0+]\d.*|\d{5,}|\d+( \d+){2,}")
_NO_RULE = re.compile(
    r"(.*(phone|telefoo?no?|nummer|number|code|price|preis|prijs|betrag|address|adresse?|stra(ss|ß)e))"
    r"|id|no|nr|num|ref|tel|mobile|fax|zip|plz|cp|cap|cep|kod|postal|house|street|floor|etage|piso|apt|door|gate|dock"
    r"|prix|precio|prezzo|cena|value|wert|amount|importe|montant|invoice|cod|vat|eur|usd|gbp|unit|each|tare|gvw|year"
    r"|baujahr|mileage|odometer|length|width|height|seats|axles|route|tour|sequence|seq|zone|area|district|week|rating"
    r"|created|updated|modified|ordered|placed|booked|printed|exported|actual|erstellt|bestelldatum|bestellzeit"
)
"""The words of headings whose numbers and times are no rules for a plan."""


class Doubt(NamedTuple):
    """If this `share` of a column's cells fit, it may hold one of these fields."""

    fits: Callable[[str], bool]
    text: str
    fields: tuple[str, ...]
    share: float = 0.5


def ask_about_stops(table: Table, lacks_a_load: bool) -> None:
    """`lacks_a_load` says that no column is a load, or none for one of the vehicles' capacities."""
    for column in _unused(table):
        _ask_about(table, column, _doubts_of_stops(table, column, lacks_a_load))
    _ask_about_status(table, "may mean that the order is not to be planned")


def _doubts_of_stops(table: Table, column: Column, lacks_a_load: bool) -> Iterator[Doubt]:
    if column.name in STOP_FIELDS["date"].guesses.split():
        days = {_TIME_OF_DAY.sub("", cell) for cell in table.values(column).values()}
        if len(days) > 1 and not table.column("date"):
            yield Doubt(bool, "is one of several days, and no date that orders can be chosen by", ())
    elif column.words & _AXES:
        if column.words & PICKUP_WORDS and column.words.intersection(LATITUDE.split()):
            yield Doubt(bool, "may be where the load is; a paired pickup needs a row of its own", ("depot_lat",))
        return
    if not _may_be_a_rule(column):
        return
    yield Doubt(_is_span, "may say when to deliver", ("window",))
    if not table.column("window") and not (table.column("earliest") and table.column("latest")):
        yield Doubt(_is_span_with_a_clock, "may say when to deliver", ("window",), share=0)
        fits = bool if _holds_hours(table, column) else _is_time
        yield Doubt(fits, "may be a time that the plan must keep", ("earliest", "latest", "service"))
    if _names_unit(table, column, SECONDS_IN):
        if not table.column("service"):
            yield Doubt(is_amount, "may be the time at the stop", ("service",))
    elif column.certainty == Certainty.ONE_WORD or (
        column.certainty == Certainty.UNKNOWN and (lacks_a_load or _names_unit(table, column, LOAD_UNITS))
    ):
        yield Doubt(_is_small_amount, "may be a load", ("demand", "collect"))


def ask_about_vehicles(table: Table) -> None:
    """A fleet has few columns, and nearly all of its numbers and times are rules."""
    doubts = (
        Doubt(_is_span, "may be a shift or a break", ("window", "break_window")),
        Doubt(_is_time, "may be the start or the end of a shift", ("earliest", "latest")),
        Doubt(_is_small_amount, "may be a limit, a count or a cost", ("capacity", "count")),
    )
    for column in _unused(table):
        is_other_measure = column.measure and column.certainty < Certainty.UNKNOWN
        if _may_be_a_rule(column) and not is_other_measure:
            _ask_about(table, column, doubts)
    _ask_about_status(table, "may mean that the vehicle cannot drive")


def ask_about_visits(table: Table) -> None:
    """A visit's times say in which order it was driven, and are most of what there is to learn."""
    doubt = Doubt(_is_time, "may be when the vehicle came or left", ("arrival", "departure"))
    for column in _unused(table):
        is_planned = column.words & {"planned", "scheduled", "eta", "plan", "soll"}
        if not is_planned and not (table.column("arrival") and (table.column("departure") or table.column("stay"))):
            _ask_about(table, column, [doubt])


def _unused(table: Table) -> list[Column]:
    return [column for column in table.columns_of(table.vocabulary.leftover) if column.certainty != Certainty.TOLD]


def _may_be_a_rule(column: Column) -> bool:
    is_known_note = column.name in STOP_FIELDS["notes"].names.split()
    words = parse_heading(column.heading).words
    counts_something = len(words) > 1 and words[0] in ("number", "num", "no", "nr")
    return not is_known_note and (counts_something or not any(map(_NO_RULE.fullmatch, column.words)))


def _ask_about(table: Table, column: Column, doubts: Iterable[Doubt]) -> None:
    """Raises the first doubt that the column's cells bear out."""
    cells = dict(islice(table.values(column).items(), _CELLS_TO_TRY))
    for doubt in doubts:
        fitting = []
        for row, cell in cells.items():
            with suppress(CellError):
                if doubt.fits(cell):
                    fitting.append(row)
        if fitting and len(fitting) >= doubt.share * len(cells):
            shown = table.shown(fitting[0], column)
            table.ask(fitting[0], column, f"{shown} {doubt.text}", *doubt.fields, table.vocabulary.leftover)
            return


def _ask_about_status(table: Table, doubt: str) -> None:
    for column in _unused(table):
        if column.words.intersection(_STATUS_WORDS.split()) and (
            off := [row for row, cell in table.values(column).items() if is_off(cell)]
        ):
            table.ask(off[0], column, f"{table.shown(off[0], column)} {doubt}", "status", table.vocabulary.leftover)


def _names_unit(table: Table, column: Column, units: Collection[str]) -> bool:
    """In its heading, or in its first cell."""
    first_cell = next(iter(table.values(column).values()), "")[:20]
    heading = parse_heading(column.heading)
    words = [*heading.units, heading.name, without_unit(first_cell)[1]]
    return any(unit_named(word, units) for word in words if word and len(word) > 1)


def _is_span(cell: str) -> bool:
    if _PART_OF_DAY.fullmatch(cell.lower()):
        return True
    ends = [end for span in parse_spans(cell) for end in span if end]
    return bool(ends) and all(map(_is_on_the_clock, ends))


def _is_span_with_a_clock(cell: str) -> bool:
    return any(end and end.seconds is not None for span in parse_spans(cell) for end in span)


def _holds_hours(table: Table, column: Column) -> bool:
    """Whether it and a column beside it hold numbers like 8 and 12, of which the first is always the earlier."""
    for other in table.columns:
        if abs(other.position - column.position) == 1 and other.field in ("earliest", "latest", "notes"):
            first, second = (table.values(end) for end in sorted((column, other), key=lambda end: end.position))
            spans = [(first[row], second[row]) for row in first.keys() & second.keys()]
            if spans and all(_HOUR.fullmatch(opens) and _HOUR.fullmatch(closes) for opens, closes in spans):
                return all(int(opens) < int(closes) for opens, closes in spans)
    return False


def _is_on_the_clock(moment: Moment) -> bool:
    return moment.seconds is not None or bool(moment.bare_number and as_clock(moment.bare_number))


def _is_time(cell: str) -> bool:
    moment = parse_moment(cell)
    return bool(moment and moment.seconds is not None) or bool(_LIKE_A_TIME.fullmatch(cell))


def _is_small_amount(cell: str) -> bool:
    """Not a phone number or a code."""
    return is_amount(cell) and not _LONG_CODE.fullmatch(cell)
