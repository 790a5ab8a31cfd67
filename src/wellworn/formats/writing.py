"""Turns a plan into the text of a file. A new format is a module and a line of `WRITERS`."""

import json
from collections.abc import Callable

from wellworn.formats import csv_visits, geojson, sol, table
from wellworn.formats.base import Json
from wellworn.formats.sheets import page, workbook
from wellworn.formats.sheets.itinerary import Printing

WRITERS: dict[str, Callable[[Json, Json], str]] = {
    "table": table.write,
    "json": lambda request, plan: json.dumps(plan) + "\n",
    "sol": sol.write,
    "csv": csv_visits.write,
    "geojson": geojson.write,
    "html": page.write,
}
FORMATS = (*WRITERS, "xlsx")
"""Those of `WRITERS` are text."""


def write(request: Json, plan: Json, format: str) -> str:
    """`plan` is the `/solve` response to `request`; `format` is one of `WRITERS`."""
    return WRITERS[format](request, plan)


def write_bytes(request: Json, plan: Json, format: str, printing: Printing | None = None) -> bytes:
    """The content of a file in one of `FORMATS`. `printing` is for the drivers' sheets."""
    if format == "xlsx":
        return workbook.write(request, plan, printing)
    text = page.write(request, plan, printing) if format == "html" else write(request, plan, format)
    return text.encode()
