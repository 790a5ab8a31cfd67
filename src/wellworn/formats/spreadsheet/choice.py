"""Leaves one column for each field, where the headings alone have suggested several, or one whose cells do not fit."""

from collections.abc import Callable
from itertools import groupby, islice

from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.columns import Column, conflict
from wellworn.formats.spreadsheet.durations import parse_duration
from wellworn.formats.spreadsheet.fields import CUSTOMER_NAMES, IGNORE, NOTES, ZONE_NAMES
from wellworn.formats.spreadsheet.headings import parse_heading
from wellworn.formats.spreadsheet.moments import parse_date, parse_moment, parse_spans
from wellworn.formats.spreadsheet.names import is_yes_or_no
from wellworn.formats.spreadsheet.numbers import is_amount
from wellworn.formats.spreadsheet.places import degrees, parse_place
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.vocabulary import Certainty

_POINT = frozenset(".")
_CELLS_TO_TRY = 200
_LEFT_FOR_LATER = {"demand", "collect", "capacity", "skills", NOTES, IGNORE}  # Several columns may hold these.
_RANKED_BY_NAME = {"customer", "zone", "vehicle", "route", "sequence", "kind"}
_PLACE_FORMS = (("lat", "lon"), ("place",), ("x", "y"))


_FITS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("demand", "collect", "capacity", "max_distance", "max_trips"), is_amount),
    "count": lambda cell: is_yes_or_no(cell) or is_amount(cell),
    **dict.fromkeys(("place", "start_place", "end_place", "depot_place"), parse_place),
    **dict.fromkeys(("earliest", "latest", "release", "arrival", "departure"), parse_moment),
    **dict.fromkeys(("service", "setup"), lambda cell: parse_duration(cell, _POINT) >= 0),
    **dict.fromkeys(("lat", "lon", "depot_lat", "depot_lon"), lambda cell: degrees(cell, "lon") <= 180),
    "window": parse_spans,
    "date": parse_date,
}


def choose_columns(table: Table) -> None:
    for column in table.columns:
        if column.certainty >= Certainty.GUESS and not _fits(table, column):
            table.set_aside(column)
    for column in table.columns:
        if column.certainty == Certainty.ONE_WORD and _has_named_rival(table, column):
            table.set_aside(column)
    for column in table.columns_of("break"):
        if column.certainty != Certainty.TOLD and _fits(table, column, "window"):  # Like `Lunch` above 12:00-12:30.
            column.field = "break_window"
            column.unit = None
    for column in table.columns_of("depot"):
        if "depot_place" in table.vocabulary.fields and _fits(table, column, "place"):
            column.field = "depot_place"
    _choose_place_form(table)
    _tell_dates_from_times(table)

    def claim(column: Column) -> tuple[str, int]:
        return column.field, column.index if table.vocabulary.fields[column.field].is_repeated else 1

    claimants = sorted((column for column in table.columns if column.field not in _LEFT_FOR_LATER), key=claim)
    for rivals in [list(group) for _, group in groupby(claimants, claim)]:
        _keep_the_best(table, rivals)
    _choose_window_form(table)


def find_identities(table: Table) -> dict[str, Column]:
    """The columns of `customer` and `zone`, by which a site knows a stop again. The id may be the customer too."""
    found = {}
    for field, names in ("customer", CUSTOMER_NAMES.split()), ("zone", ZONE_NAMES.split()):
        free = table.columns_of(NOTES) + table.columns_of("id")
        named = {
            "".join(parse_heading(column.heading).words): column
            for column in free
            if column.field == "id" or column.certainty != Certainty.TOLD
        }
        if column := table.column(field) or next((named[name] for name in names if name in named), None):
            found[field] = column
            column.field = "id" if column.field == "id" else field
    return found


def _fits(table: Table, column: Column, field: str | None = None) -> bool:
    """One cell that fits is enough. The others are then reported, and not passed over."""
    fits = _FITS.get(field or column.field)
    for cell in islice(dict.fromkeys(table.values(column).values()), _CELLS_TO_TRY):
        try:
            if fits is None or fits(cell):
                return True
        except CellError:
            continue
    return False


def _has_named_rival(table: Table, column: Column) -> bool:
    """Beside `Weight`, the column `Frozen (kg)` may be a part of it, or a second load."""
    rivals = table.columns_of(column.field)
    return any(
        Certainty.TOLD < rival.certainty < column.certainty and rival.measure == column.measure for rival in rivals
    )


def _choose_place_form(table: Table) -> None:
    def doubt(form: tuple[str, ...]) -> tuple[bool, bool, bool]:
        certainties = {column.certainty for field in form for column in table.columns_of(field)}
        return not all(map(table.column, form)), Certainty.TOLD not in certainties, certainties == {Certainty.ONE_WORD}

    for form in sorted(_PLACE_FORMS, key=doubt)[1:]:
        for column in [column for field in form for column in table.columns_of(field)]:
            table.set_aside(column)


def _tell_dates_from_times(table: Table) -> None:
    """Beside `Due time`, the column `Due date` holds only the date."""
    for column in table.columns_of("earliest") + table.columns_of("latest"):
        has_rival = len(table.columns_of(column.field)) > 1 or table.column("window")
        is_date = column.certainty != Certainty.TOLD and "date" in column.words
        if is_date and has_rival and "date" in table.vocabulary.fields:
            column.field = "date"
            column.certainty = Certainty.GUESS
            if not _fits(table, column):
                table.set_aside(column)


def _keep_the_best(table: Table, rivals: list[Column]) -> None:
    field = rivals[0].field
    known = table.vocabulary.fields[field]
    ranking = f"{known.names} {known.guesses}".split()

    def rank(column: Column) -> int:
        return ranking.index(column.name) if column.name in ranking else len(ranking)

    def doubt(column: Column) -> tuple[int, ...]:
        if field in _RANKED_BY_NAME and column.certainty != Certainty.TOLD:
            return Certainty.KNOWN_NAME, rank(column), column.position
        if field not in ("id", "date") or column.certainty <= Certainty.OWN_NAME:
            return (column.certainty,)
        ids = list(table.values(column).values())
        has_gaps_or_repeats = field == "id" and (len(ids) < len(table.rows) - 2 or len(set(ids)) < len(ids))
        is_name = "name" in column.name or column.name in ("customer", "client")
        return Certainty.KNOWN_NAME, has_gaps_or_repeats, is_name, column.certainty, rank(column), column.position

    best, *others = sorted(rivals, key=doubt)
    if others and doubt(others[0]) == doubt(best):
        raise conflict(best, others[0], repr(field))
    for column in others:
        table.set_aside(column)


def _choose_window_form(table: Table) -> None:
    """A window stands in one column, or in two."""
    for whole in table.columns_of("window"):
        ends = [
            column for column in table.columns if column.field in ("earliest", "latest") and column.index == whole.index
        ]
        if not ends:
            continue
        surest_end = min(end.certainty for end in ends)
        is_decided = whole.certainty != surest_end and {whole.certainty, surest_end} & {Certainty.TOLD, Certainty.GUESS}
        if not is_decided:
            raise conflict(whole, ends[0], "the time window")
        less_sure = ends if whole.certainty < surest_end else [whole]
        for column in less_sure:
            table.set_aside(column)
