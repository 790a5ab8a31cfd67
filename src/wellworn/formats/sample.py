"""A made-up day of orders, as a table to try and to copy."""

import csv
import io

Row = tuple[str | float, ...]

_ORDERS: list[Row] = [
    ("Order", "Customer", "Latitude", "Longitude", "Weight (kg)", "Time window", "Service (min)", "Instructions"),
    ("depot", "Warehouse", 51.2194, 4.4025, "", "07:00-17:00", "", ""),
    ("A-101", "Corner bakery", 51.2301, 4.4160, 120, "07:30-09:00", 10, "Use the back door"),
    ("A-102", "Station kiosk", 51.2172, 4.4211, 35.5, "08:00-12:00", 5, ""),
    ("A-103", "Harbour canteen", 51.2412, 4.4071, 260, "09:00-11:00", 15, "Ask for a visitor's pass"),
    ("A-104", "Primary school", 51.2050, 4.3921, 80, "08:00-10:00", 10, "Not through the playground"),
    ("A-105", "Flower shop", 51.1987, 4.4312, 42, "10:00-16:00", 5, ""),
    ("A-106", "Care home", 51.1893, 4.4105, 310, "13:00-15:00", 20, "Ring twice"),
    ("A-107", "Garden centre", 51.2268, 4.4694, 190, "", 10, ""),
    ("A-108", "Sports club", 51.2455, 4.4473, 75, "14:00-16:30", 5, "Leave with the caretaker"),
    ("A-109", "Book shop", 51.2146, 4.4008, 28, "10:00-12:00", 5, ""),
    ("A-110", "Hotel kitchen", 51.2104, 4.4459, 220, "07:30-11:00", 15, "Loading bay on the left"),
    ("A-111", "Pharmacy", 51.1942, 4.3739, 12.5, "09:00-12:30", 5, "Needs a signature"),
    ("A-112", "Cycle repairs", 51.2239, 4.3812, 64, "13:00-17:00", 5, ""),
]
_VEHICLES: list[Row] = [
    ("Vehicle", "Count", "Capacity (kg)", "Shift"),
    ("Van", 2, 600, "07:00-17:00"),
    ("Small van", 1, 300, "08:00-13:00"),
]
_COLUMN_WIDTH = 17


def sample_csv() -> bytes:
    """The orders alone."""
    out = io.StringIO()
    csv.writer(out).writerows(_ORDERS)
    return out.getvalue().encode()


def sample_workbook() -> bytes:
    """The orders, and the vehicles on a second sheet."""
    from xlsxwriter import Workbook

    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        for name, (header, *rows) in ("Orders", _ORDERS), ("Vehicles", _VEHICLES):
            tab = book.add_worksheet(name)
            tab.set_column(0, len(header) - 1, _COLUMN_WIDTH)
            tab.write_row(0, 0, header, book.add_format({"bold": True}))
            for number, row in enumerate(rows, 1):
                tab.write_row(number, 0, row)
    return out.getvalue()
