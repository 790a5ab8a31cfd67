"""Reads driven days from JSON, from a plan's CSV, and from a telematics export with a row for each visit.

Records are untidy, so a bad line or cell is named and passed over, and the rest is kept. Only a question that bears on
a whole column is a refusal. `visits` reads a table's rows, `stamps` their times, and `days` joins them into routes.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

from wellworn.errors import InputError
from wellworn.formats import json_request
from wellworn.formats.base import Hints, Json, check_file_size, text_of
from wellworn.formats.driven.days import days_of
from wellworn.formats.driven.json_days import read_json_days
from wellworn.formats.driven.visits import read_visits, visits_table
from wellworn.formats.spreadsheet.rows import ALL_DATES, typed_date
from wellworn.formats.spreadsheet.table import MAX_FAULTS
from wellworn.formats.spreadsheet.workbook import is_workbook

_ISO_DATE = re.compile(r"(?<!\d)20\d\d-[01]\d-[0-3]\d(?!\d)")


@dataclass(frozen=True)
class DrivenFile:
    """`days` are bodies for `POST /sites/{site}/days`, in order of date, and not yet validated."""

    days: list[Json]
    passed_over: list[str]


def read_driven(
    data: bytes,
    name: str,
    *,
    date: str | None = None,
    depot: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    hidden_rows: str | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
) -> DrivenFile:
    """The keywords are as for `wellworn.read`. A file with no dates has `date`, or else the one in its `name`."""
    check_file_size(data)
    wanted = None if date in (None, ALL_DATES) else typed_date(date or "")
    in_name = _ISO_DATE.search(PurePath(name).name)
    default_date = wanted or (typed_date(in_name[0]) if in_name else None)
    if not is_workbook(data) and json_request.SIGNATURE.search(text := text_of(data)):
        days, passed_over = read_json_days(text, default_date)
    else:
        hints = Hints(
            depot=depot, columns=columns, sheet=sheet, hidden_rows=hidden_rows, decimal=decimal, timezone=timezone
        )
        table = visits_table(data, hints)
        days = days_of(table, read_visits(table, default_date))
        passed_over = [str(fault) for fault in table.faults]
    if len(passed_over) > MAX_FAULTS:
        passed_over[MAX_FAULTS:] = [f"and {len(passed_over) - MAX_FAULTS:,} more"]

    days = [day for day in days if wanted is None or day["date"] == str(wanted)]
    if not days:
        raise InputError("\n".join([f"it has no driven day{f' on {wanted}' if wanted else ''}", *passed_over]))
    return DrivenFile(sorted(days, key=lambda day: str(day["date"])), passed_over)
