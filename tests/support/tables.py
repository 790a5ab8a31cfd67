"""Small CSV files and workbooks, and what the reader makes of them."""

import csv
import io
import warnings
from datetime import date, datetime, time, timedelta

from xlsxwriter import Workbook

from wellworn.formats.clock import clock_spans
from wellworn.formats.reading import inspect, read
from wellworn.formats.tours import windows_of
from wellworn.problem.request import parse_request

_FORMATS = {time: "hh:mm", timedelta: "[h]:mm", date: "dd/mm/yyyy", datetime: "dd/mm/yyyy hh:mm"}


def orders(headings, *rows):
    """The rows of a table with a depot, and a stop with these cells for each row. A row may be one cell."""

    def cells(row):
        return list(row) if isinstance(row, tuple) else [row]

    stops = [[f"s{number}", 51.25, 4.5, *cells(row)] for number, row in enumerate(rows, 1)]
    return [["id", "lat", "lon", *cells(headings)], ["depot", 51.2, 4.4], *stops]


def as_csv(rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue().encode()


def as_workbook(change=lambda book: None, **sheets):
    """Times and dates become real cells of their kind. `change` gets the workbook before it is closed."""
    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            tab = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for position, value in enumerate(row):
                    style = _FORMATS.get(type(value))
                    tab.write(number, position, value, style and book.add_format({"num_format": style}))
        change(book)
    return out.getvalue()


def reading_of(content, **hints):
    """`content` is a file's bytes, its text, or its rows."""
    return inspect(as_bytes(content), "orders.csv", **{"speed": 8} | hints)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else as_csv(content) if isinstance(content, list) else content


def accepted(content, **hints):
    """The request, which must be valid, and the text of its warnings. Its loads need no capacity."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        request = read(as_bytes(content), "orders.csv", **{"speed": 8} | hints)
    parse_request(request)
    return request, "\n".join(str(entry.message) for entry in caught if entry.message.code != "needs_capacity")


def refusal(content, **hints):
    reading = reading_of(content, **hints)
    assert reading.error is not None, reading.request
    return reading.error.detail


def windows_in(request):
    return [clock_spans(windows_of(stop)).replace("–", "-") for stop in request["stops"]]
