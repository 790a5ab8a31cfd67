"""Driven days as JSON: one, a list of them, or one on each line."""

from datetime import date
from typing import Any

from wellworn.errors import MalformedError
from wellworn.formats.base import Json, filled_lines
from wellworn.formats.json_body import load_json


def read_json_days(text: str, default_date: date | None) -> tuple[list[Json], list[str]]:
    """The days, and what was passed over."""
    days = []
    passed_over = []
    for where, entry in _entries(text):
        if isinstance(entry, MalformedError):
            passed_over.append(f"{where}: {entry.detail}")
        elif not isinstance(entry, dict) or "stops" not in entry or "routes" not in entry:
            passed_over.append(f"{where} is no request with `stops` and `routes`")
        elif entry.get("date") is None and default_date is None:
            passed_over.append(f"{where} has no `date`: give it with --date")
        else:
            days.append(entry | {"date": entry.get("date") or str(default_date)})
    return days, passed_over


def _entries(text: str) -> list[tuple[str, Any]]:
    lines = list(filled_lines(text))
    whole_lines = sum(line.text.startswith("{") and line.text.endswith("}") for line in lines)
    if len(lines) > 1 and 2 * whole_lines >= len(lines) and lines[0].text.startswith("{") and len(lines[0].text) > 1:
        return [(f"line {line.number}", _loaded(line.text)) for line in lines]
    content = load_json(text.encode(), many=True)
    if isinstance(content, list):
        return [(f"day {number}", entry) for number, entry in enumerate(content, 1)]
    return [("the file", content)]


def _loaded(line: str) -> Any:
    try:
        return load_json(line.encode())
    except MalformedError as error:
        return error
