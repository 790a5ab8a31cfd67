import io
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest

from tests.support.tables import accepted, as_workbook, orders, reading_of, refusal, windows_in
from wellworn.errors import TooLargeError
from wellworn.formats.spreadsheet import workbook

WORKBOOKS = Path(__file__).parent / "workbooks"
DAY = [
    ["Order", "Lat", "Lon", "Weight (kg)", "From", "To"],
    ["depot", 51.2194, 4.4025],
    ["Café", 51.2301, 4.416, 1.234, time(8, 30), time(12)],
    [1002, 51.205, 4.3921, 3, time(14), time(16, 30)],
]
FLEET = [["Vehicle", "Capacity (kg)"], ["van", 600]]
REQUEST = {
    "depot": {"lat": 51.2194, "lon": 4.4025},
    "stops": [
        {"id": "Café", "lat": 51.2301, "lon": 4.416, "demand": 1.234, "window": [30600, 43200]},
        {"id": "1002", "lat": 51.205, "lon": 4.3921, "demand": 3, "window": [50400, 59400]},
    ],
    "vehicles": [{"id": "van", "capacity": 600}],
    "speed": 8,
}


@pytest.mark.parametrize("name", ["day.xls", "day.ods"])
def test_older_and_open_workbooks(name):
    assert accepted((WORKBOOKS / name).read_bytes()) == (REQUEST, "")


def test_the_sheets_are_found_in_any_order_and_the_table_anywhere_on_its_sheet():
    moved = [["Monday"], [], *(["", "", *row] for row in DAY)]
    drivers = [["Name", "Phone"], ["An", "007"]]
    book = as_workbook(Cover=[["Orders, week 11"]], Drivers=drivers, Sheet3=FLEET, Empty=[], Data=moved)
    assert accepted(book) == (REQUEST, "")


def test_of_several_visible_days_one_is_chosen():
    def hide_the_first(book):
        book.worksheets()[1].activate()
        book.worksheets()[0].hide()

    book = as_workbook(hide_the_first, Old=orders("kg", 1), Monday=orders("kg", 2), Tuesday=orders("kg", 3))
    assert refusal(book) == "the sheets 'Monday', 'Tuesday' may all hold orders: choose one with --sheet"
    assert reading_of(book).preview["sheets"] == ["Old", "Monday", "Tuesday"]
    request, warnings = accepted(book, sheet="tuesday")
    assert (request["stops"][0]["demand"], warnings) == (3, "")
    assert "the workbook has 'Old', 'Monday', 'Tuesday'" in refusal(book, sheet="Friday")


def test_a_day_gets_its_own_vehicles():
    def fleet(name):
        return [["Vehicle", "Capacity (kg)"], [name, 600]]

    def vehicle(sheets, **hints):
        return accepted(as_workbook(**sheets), sheet="Tue orders", **hints)[0]["vehicles"][0]["id"]

    days = {"Mon orders": DAY, "Tue orders": DAY}
    assert vehicle({"Mon vehicles": fleet("van"), "Tuesday fleet": fleet("lorry")} | days) == "lorry"
    assert vehicle({"Mon vehicles": fleet("van"), "Vehicles": fleet("lorry")} | days) == "lorry"
    for fleets in {"Mon vehicles": fleet("van")}, {"Own": fleet("van"), "Hired": fleet("lorry")}:
        assert "choose one with --vehicles-sheet" in refusal(as_workbook(**fleets | days), sheet="Tue orders")
        assert vehicle(fleets | days, vehicles_sheet=min(fleets, key=lambda name: name == "Hired")) == "van"
    assert "choose one with --vehicles-sheet" in refusal(orders("kg", 1), vehicles=as_workbook(A=FLEET, B=FLEET))


def as_ods(*rows):
    """A sheet with a header and a depot, and then these rows of XML."""
    names = " ".join(f'xmlns:{name}="{name}"' for name in ("office", "table", "text", "calcext"))
    table = ods_row("id", "lat", "lon", "kg") + ods_row("depot", "51", "4") + "".join(rows)
    content = f'<table:table table:name="S">{table}</table:table>'
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr("content.xml", f"<office:document-content {names}>{content}</office:document-content>")
    return out.getvalue()


def ods_row(*texts, attributes="", more=""):
    cells = "".join(ods_cell(text) for text in texts)
    return f"<table:table-row {attributes}>{cells}{more}</table:table-row>"


def ods_cell(text, attributes=""):
    return f'<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>'


def test_hidden_rows_are_read_or_skipped_as_the_caller_says():
    xlsx = as_workbook(lambda book: book.worksheets()[0].set_row(2, options={"hidden": True}), S=orders("kg", 1, 2))
    ods = as_ods(ods_row("s1", "51", "4", "1", attributes='table:visibility="filter"'), ods_row("s2", "51", "4", "2"))
    for book in xlsx, ods, (WORKBOOKS / "hidden-and-error.xls").read_bytes():
        assert refusal(book) == "row 3 is hidden, by a filter or by hand: say `skip` or `read` with --hidden-rows"
        assert [stop["id"] for stop in accepted(book, hidden_rows="skip")[0]["stops"]] == ["s2"]
    assert len(accepted(xlsx, hidden_rows="read")[0]["stops"]) == 2


def test_an_error_is_a_bad_cell_in_older_and_open_workbooks():
    error = ods_cell("#N/A", 'table:formula="of:=NA()" office:string-value="" calcext:value-type="error"')
    for book in as_ods(ods_row("s1", "51", "4", more=error)), (WORKBOOKS / "hidden-and-error.xls").read_bytes():
        assert refusal(book, hidden_rows="read") == "row 3: '#N/A' under 'kg' is not a number"


def test_a_merged_cell_of_an_open_workbook_holds_for_each_of_its_rows():
    merged = ods_cell("7", 'table:number-rows-spanned="2"')
    book = as_ods(ods_row("a", "51", "4", more=merged), ods_row("b", "51", "4", more="<table:covered-table-cell/>"))
    assert [stop["demand"] for stop in accepted(book)[0]["stops"]] == [7, 7]


def test_the_depot_may_have_a_sheet():
    book = as_workbook(Depots=[["name", "lat", "lon", "open", "close"], ["HQ", 1, 2, "7:00", "15:00"]], Orders=DAY[::2])
    request, _ = accepted(book)
    assert (request["depot"], request["vehicles"][0]["shift"]) == ({"lat": 1, "lon": 2}, [25200, 54000])


@pytest.mark.parametrize(
    ("cells", "window"),
    [
        ((datetime(2026, 3, 9, 22), datetime(2026, 3, 10, 2)), "22:00-02:00 +1"),
        ((datetime(2026, 3, 9, 22), datetime(2026, 3, 10)), "22:00-24:00"),
        ((date(2026, 3, 9), date(2026, 3, 9)), "00:00-24:00"),
        ((time(22), timedelta(hours=26)), "22:00-02:00 +1"),
        ((time(18), time(0)), "18:00-24:00"),
        ((time(2), "4 am"), "02:00-04:00"),
        ((8.3, 12), "08:30-12:00"),
        ((830, 1200), "08:30-12:00"),
        ((8.5 / 24, 0.5), "08:30-12:00"),
    ],
)
def test_cells_of_time(cells, window):
    assert windows_in(accepted(as_workbook(Orders=orders(("from", "to"), cells)))[0]) == [window]


def test_a_time_from_midnight_on_is_not_a_date_in_1900():
    def write_midnight(book):
        book.worksheets()[0].write(2, 4, 1, book.add_format({"num_format": "hh:mm"}))

    book = as_workbook(write_midnight, Orders=orders(("from", "to"), (time(18), "")))
    assert windows_in(accepted(book)[0]) == ["18:00-24:00"]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("service (mm:ss)", [time(0, 5, 30), time(0, 10)]),
        ("service (mm:ss)", [time(5, 30), time(10)]),
        ("service (min)", [5.5, time(0, 10)]),
        ("service", [timedelta(seconds=330), time(0, 10)]),
    ],
)
def test_cells_of_a_length_of_time(heading, cells):
    request, _ = accepted(as_workbook(Orders=orders(heading, *cells)))
    assert [stop["service"] for stop in request["stops"]] == [330, 600]


def test_a_merged_cell_holds_for_each_of_its_rows():
    book = as_workbook(
        lambda book: book.worksheets()[0].merge_range("D3:D4", "2-4pm"), Orders=orders("window", "", "", "")
    )
    assert windows_in(accepted(book)[0]) == ["14:00-16:00", "14:00-16:00", ""]


def test_a_cell_with_an_error_or_no_result_does_not_pass_for_an_empty_one():
    def write_formulas(book):
        for row, result in enumerate(["#N/A", "", 6], 2):
            book.worksheets()[0].write_formula(row, 3, "=2*3", None, result)

    assert refusal(as_workbook(write_formulas, Orders=orders("kg", "", "", ""))).splitlines() == [
        "row 3: '#N/A' under 'kg' is not a number",
        "row 4: '#formula with no saved result' under 'kg' is not a number",
    ]


def test_a_number_that_is_stored_as_text_may_be_ambiguous():
    assert "is ambiguous" in refusal(as_workbook(Orders=orders("kg", "1,250", 2.5)))


def test_a_workbook_past_a_limit_is_refused_before_it_is_read(monkeypatch):
    for cell in "XFD1048576", "AV1000000", "XFD3":
        assert cell in refusal(as_workbook(lambda book, cell=cell: book.worksheets()[0].write(cell, 1), Orders=DAY))
    empty_rows = ods_row(attributes='table:number-rows-repeated="1000000"', more="<table:table-cell/>")
    far_cell = ods_row(more='<table:table-cell table:number-columns-repeated="900"/>' + ods_cell("x"))
    assert "AHQ1000003" in refusal(as_ods(empty_rows, far_cell))
    assert accepted(as_ods(empty_rows))[0]["stops"] == []
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1000)
    assert isinstance(reading_of(as_workbook(Orders=DAY)).error, TooLargeError)


def test_what_is_no_workbook_is_refused():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("orders.csv", "id,x,y")
    for content in archive.getvalue(), as_workbook(Orders=DAY)[:-100], b"\xd0\xcf\x11\xe0" + bytes(600):
        assert "no workbook, or a damaged one" in refusal(content)
    assert refusal(as_workbook(Orders=[])) == "the workbook is empty"
