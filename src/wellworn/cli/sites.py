"""`wellworn sites`: what is known from driven days, with no server."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import click

from wellworn.formats.table import printable
from wellworn.sites.times.report import Foretold, TimesReport
from wellworn.store.settings import StoreSettings
from wellworn.store.site_report import SiteReport, report_site
from wellworn.store.sites import SiteRecord
from wellworn.store.store import Store


@click.command("sites")
@click.argument("site", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print what GET /sites or GET /sites/{site} answers.")
def command(site: str | None, as_json: bool) -> None:
    """List the sites, or show what one's driven days have taught."""
    with Store.open(StoreSettings.load()) as store:
        if site is None:
            records = store.sites.all()
            data = {"sites": [asdict(record) for record in records]}
            lines = _list(records)
        else:
            report = report_site(store.sites, site)
            data = asdict(report)
            lines = _report(report)
    click.echo(json.dumps(data, default=str) if as_json else "\n".join(map(printable, lines)))


def _list(records: list[SiteRecord]) -> Iterator[str]:
    if not records:
        yield "There is no site yet: `wellworn record` begins one."
        return
    rows = [[each.site, f"{each.days:,}", f"{each.stops:,}", str(each.last_date or "")] for each in records]
    yield from _table(["Site", "Days", "Stops", "Last date"], rows)


def _report(report: SiteReport) -> Iterator[str]:
    span = f", from {report.first_date} to {report.last_date}" if report.days else ""
    yield f"{report.site}: {report.days:,} driven days with {report.customers:,} customers{span}."
    yield report.drift.summary
    if nearness := report.nearness:
        yield f"The plans of {nearness.days:,} recent days lacked {nearness.legs_missed:.0%} of the driven legs."
        if nearness.other_vehicle is not None:
            yield f"Another vehicle than planned served {nearness.other_vehicle:.0%} of the customers."
    yield from _times(report.times) if report.times else ["No times were recorded."]


def _times(times: TimesReport) -> Iterator[str]:
    yield f"Plans use the {times.drives} times for drives, and the {times.visits} times for visits."
    paces = [
        [f"{each.hour}:00", f"{each.workday:.2f}", f"{each.weekend:.2f}" if each.weekend else ""] for each in times.pace
    ]
    yield from _table(["Pace at", "Workday", "Weekend"], paces)
    visits = [
        [each.customer, str(each.visits), _minutes(each.stated), _minutes(each.learned)] for each in times.long_visits
    ]
    yield from _table(["Slow customer", "Visits", "Stated", "Learned"], visits)
    dates = [
        [str(each.date), f"{each.late:.0%}", *_foretold(each.given), *_foretold(each.learned)] for each in times.recent
    ]
    yield from _table(["Date", "Late", "Given: late", "error", "Learned: late", "error"], dates)


def _foretold(foretold: Foretold | None) -> list[str]:
    return [f"{foretold.late:.0%}", _minutes(foretold.error)] if foretold else ["", ""]


def _minutes(seconds: float) -> str:
    return f"{seconds / 60:.1f} min"


def _table(headings: Sequence[str], rows: list[list[str]]) -> Iterator[str]:
    """After an empty line. The first column is to the left, and the others are to the right."""
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    yield ""
    for first, *others in [headings, *rows]:
        figures = (cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True))
        yield "  ".join([first.ljust(widths[0]), *figures]).rstrip()
