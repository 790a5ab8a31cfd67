from datetime import time

import pytest

from tests.support.tables import accepted, as_workbook, orders, refusal

DAY = orders("kg", "1")
RUSH = [[27000, 1.4], [34200, 1], [57600, 1.3], [64800, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "7:30-9:30 1.4; 16:00-18:00 1.3",
        "4-6pm x1,3, 07.30 - 09.30: 1.4",
        "7:30-9:30=1.4\n16-18 1.3x",
        "7:30 1.4; 9:30 1; 16:00 1.3; 18:00 1",
    ],
)
def test_rush_hours_as_they_are_typed(text):
    assert accepted(DAY, traffic=text)[0]["traffic"] == RUSH


def test_a_workbooks_sheet_of_rush_hours_gives_way_to_the_callers():
    rows = [["From", "To", "Factor", "Why"], [time(7, 30), time(9, 30), 1.4, "schools"], ["16:00-18:00", "", "1,3"]]
    book = as_workbook(Traffic=rows, Orders=DAY)
    assert accepted(book)[0]["traffic"] == RUSH
    assert accepted(book, traffic="8-9 2")[0]["traffic"] == [[28800, 2], [32400, 1]]
    assert "give --speed" in refusal(book, speed=None)
    assert "sheet 'Traffic', row 2" in refusal(as_workbook(Traffic=[rows[0], ["8:00", "9:00", "slow"]], Orders=DAY))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("7:30-9:30", "is not a time and a factor"),
        ("7:30-9:30 40", "must be from 0.1 to 10"),
        ("4-6 1.3", "may be in the afternoon"),
        ("9:30-7:30 1.3", "ends before it starts"),
        ("7-9 1.4; 8-10 1.2", "'8-10 1.2' overlaps"),
    ],
)
def test_what_is_unclear_is_refused(text, message):
    assert message in refusal(DAY, traffic=text)
