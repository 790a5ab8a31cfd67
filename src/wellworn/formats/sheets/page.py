"""Writes the drivers' sheets as one HTML page, on which each route prints on paper of its own."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from wellworn.formats.base import Json
from wellworn.formats.clock import clock
from wellworn.formats.sheets.itinerary import Printing, amounts, driver_sheets

if TYPE_CHECKING:
    from jinja2 import Template

STYLE = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
"""The text of the page's only `<style>`. It has no other style and no script, so a policy can allow it by hash."""


def write(request: Json, plan: Json, printing: Printing | None = None) -> str:
    return _template().render(sheets=driver_sheets(request, plan, printing), style=STYLE, clock=clock, amounts=amounts)


@cache
def _template() -> "Template":
    from jinja2 import Environment  # Only now, so that a command that writes another format starts sooner.

    source = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
