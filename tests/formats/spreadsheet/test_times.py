import re

import pytest

from tests.support.tables import accepted, orders, refusal, windows_in

ENDS = ("from", "to")


@pytest.mark.parametrize(
    ("cell", "window"),
    [
        ("8-11am", "08:00-11:00"),
        ("2-4pm", "14:00-16:00"),
        ("2:00-4:00 PM", "14:00-16:00"),
        ("02:00 – 04:00 p.m.", "14:00-16:00"),
        ("08:00-9:00 PM", "08:00-21:00"),
        ("9-5pm", "09:00-17:00"),
        ("9am-5", "09:00-17:00"),
        ("11am-1pm", "11:00-13:00"),
        ("11-1pm", "11:00-13:00"),
        ("8-12pm", "08:00-12:00"),
        ("12-2pm", "12:00-14:00"),
        ("10-2am", "22:00-02:00 +1"),
        ("8pm-12am", "20:00-24:00"),
        ("9-midnight", "21:00-24:00"),
        ("12:00 AM-11:59 PM", "00:00-23:59"),
        ("830-1130a", "08:30-11:30"),
        ("8.30am to noon", "08:30-12:00"),
        ("noon-3", "12:00-15:00"),
        ("6pm until midnight", "18:00-24:00"),
        ("between 2 and 4 PM", "14:00-16:00"),
        ("0830-1200", "08:30-12:00"),
        ("0830-1200hrs", "08:30-12:00"),
        ("083000-120000", "08:30-12:00"),
        ("8.30-12.00", "08:30-12:00"),
        ("08.30.00-12.00.00", "08:30-12:00"),
        ("8,30 - 12,00", "08:30-12:00"),
        ("8h30-12h", "08:30-12:00"),
        ("14-16h", "14:00-16:00"),
        ("de 8 h 30 à 12 h", "08:30-12:00"),
        ("8u30 tot 12u", "08:30-12:00"),
        ("8.30 bis 12 Uhr", "08:30-12:00"),
        ("8-11:30", "08:00-11:30"),
        ("\uff18\uff1a\uff13\uff10\uff5e12時", "08:30-12:00"),
        ("08:30/12:00", "08:30-12:00"),
        ("[28800, 43200]", "08:00-12:00"),
        ("28800-43200", "08:00-12:00"),
        ("18:00-00:00", "18:00-24:00"),
        ("18:00-24:00", "18:00-24:00"),
        ("22:00-02:00", "22:00-02:00 +1"),
        ("22:00-26:00", "22:00-02:00 +1"),
        ("14:00-12:00 +1", "14:00-12:00 +1"),
        ("00:00-00:00", "00:00-24:00"),
        ("04:00-06:00", "04:00-06:00"),
        ("before 12:00", "00:00-12:00"),
        ("after 2pm", "from 14:00"),
        ("ab 14 Uhr", "from 14:00"),
        ("any time", ""),
        ("[08:30,11:30];[13:30,17:00]", "08:30-11:30, 13:30-17:00"),
        ("[[28800, 36000], [43200, 46800]]", "08:00-10:00, 12:00-13:00"),
        ("8-12", "08:00-12:00"),
        ("900-1200", "09:00-12:00"),
        ("9:00-5:00", "09:00-17:00"),
        ("11-1", "11:00-13:00"),
        ("8-8", "08:00-20:00"),
        ("5-13", "05:00-13:00"),
        ("6:00-10:00", "06:00-10:00"),
        ("9-12am", "09:00-12:00"),
        ("10:00-12:30 AM", "10:00-12:30"),
        ("22:00-06:00", "22:00-06:00 +1"),
        ("-", ""),
        ("14:00-16:00; 8:00-12:00", "08:00-12:00, 14:00-16:00"),
        ("8-11am, 2-4pm", "08:00-11:00, 14:00-16:00"),
        ("08:00-12:00 / 13:00-17:00", "08:00-12:00, 13:00-17:00"),
        ("08:00-12:00 13:00-17:00", "08:00-12:00, 13:00-17:00"),
        ("8:00-12:00 and 11:00-13:00", "08:00-13:00"),
        ("2026-03-09 08:30-12:00", "08:30-12:00"),
        ("2026-03-09 22:00 - 02:00", "22:00-02:00 +1"),
        ("09-03-2026 08:30 - 09-03-2026 12:00", "08:30-12:00"),
        ("2026-03-09T08:30:00-05:00/2026-03-09T12:00:00-05:00", "08:30-12:00"),
        ("Mon, March 9, 2026 2-4 PM", "14:00-16:00"),
    ],
)
def test_a_window_in_one_cell(cell, window):
    request, warnings = accepted(orders("window", cell))
    assert (windows_in(request), warnings) == ([window], "")


@pytest.mark.parametrize(
    ("rows", "windows"),
    [
        ([("8.30", "12.00"), ("14.00", "16.30")], ["08:30-12:00", "14:00-16:30"]),
        ([("0830", "1200"), ("1400", "1600")], ["08:30-12:00", "14:00-16:00"]),
        ([("8:30", "12"), ("14", "1600")], ["08:30-12:00", "14:00-16:00"]),
        ([("8:30:00 AM", "12:00:00 PM"), ("2:00", "4:00 PM")], ["08:30-12:00", "14:00-16:00"]),
        ([("28800", "43200"), ("0", "3600")], ["08:00-12:00", "00:00-01:00"]),
        ([("830", "1200"), ("1400", "1600")], ["08:30-12:00", "14:00-16:00"]),
        ([("83000", "120000")], ["08:30-12:00"]),
        ([("830.0", "1200.0")], ["08:30-12:00"]),
        ([("8.3", "12"), ("14", "16.45")], ["08:30-12:00", "14:00-16:45"]),
        ([("8.5", "12.75")], ["08:30-12:45"]),
        ([("0.354166667", "0.5")], ["08:30-12:00"]),
        ([("46090.354167", "46091.083333")], ["08:30-02:00 +1"]),
        ([("4:00", "7:00"), ("14:00", "16:00")], ["04:00-07:00", "14:00-16:00"]),
        ([("0", "0"), ("8", "12")], ["00:00-24:00", "08:00-12:00"]),
        ([("09/03/2026 22:00", "10/03/2026 02:00")], ["22:00-02:00 +1"]),
        ([("03/09/2026 22:00", "03/10/2026 02:00")], ["22:00-02:00 +1"]),
        (
            [("2026-03-09 22:00", "2026-03-09 23:00"), ("2026-03-10 01:00", "2026-03-10 02:00")],
            ["22:00-23:00", "01:00 +1-02:00 +1"],
        ),
        ([("2026-03-09T22:00:00", "2026-03-10T02:00:00.000")], ["22:00-02:00 +1"]),
        ([("3/9/2026 8:30 AM", "3/9/2026 1:00 PM")], ["08:30-13:00"]),
        ([("31/03/26 22:00", "01/04/26 02:00")], ["22:00-02:00 +1"]),
        ([("09.03.2026 22.00", "10.03.2026 02.00")], ["22:00-02:00 +1"]),
        ([("9 Mar 2026 08:30", "09-MAR-26 12:00")], ["08:30-12:00"]),
        ([("20260309T083000", "202603091200")], ["08:30-12:00"]),
        ([("2026-03-09T08:30:00+01:00", "2026-03-09T13:00:00+02:00")], ["08:30-12:00"]),
        ([("2026-03-09 08:30", "12:00")], ["08:30-12:00"]),
        ([("2026-03-09", "2026-03-09")], ["00:00-24:00"]),
        ([("", "2026-03-09 00:00:00")], ["00:00-24:00"]),
        ([("2026-03-09 22:00", "2026-03-10 00:00")], ["22:00-24:00"]),
        ([("1773045000", "1773057600")], ["2026-03-09 08:30 UTC-2026-03-09 12:00 UTC"]),
    ],
)
def test_a_window_in_two_columns(rows, windows):
    request, warnings = accepted(orders(ENDS, *rows))
    assert (windows_in(request), warnings) == (windows, "")


@pytest.mark.parametrize(
    ("headings", "rows", "windows"),
    [
        ("Due date", ["46090", "46091"], ["00:00-24:00", "00:00-00:00 +2"]),
        (("Date", "to"), [("46090", "9:00"), ("46091", "10:00")], ["00:00-09:00", "00:00 +1-10:00 +1"]),
        (
            ("Delivery date", "window"),
            [("2026-03-09", "2-4pm"), ("2026-03-10", "8-11am"), ("2026-03-10", "")],
            ["14:00-16:00", "08:00 +1-11:00 +1", "00:00 +1-00:00 +2"],
        ),
        (
            ("Due date", "Due time"),
            [("9.3.2026", "9:00"), ("10.3.2026", "10:00")],
            ["00:00-09:00", "00:00 +1-10:00 +1"],
        ),
        ("Delivery date", ["09/03/2026", "10/03/2026"], ["", ""]),
    ],
)
def test_of_several_dates_one_is_chosen_or_all(headings, rows, windows):
    table = orders(headings, *rows)
    assert re.match("line 4 is for .* '2026-03-09', '2026-03-10': choose one with --date", refusal(table))
    assert "choose one with --date" in refusal(table, date="2026-03-11")
    assert windows_in(accepted(table, date="all")[0]) == windows
    monday = accepted(table, date="2026-03-09")[0]
    assert (windows_in(monday), monday["stops"][0]["id"]) == (windows[:1], "s1")
    assert accepted(table, date="2026-03-10")[0]["stops"][0]["id"] == "s2"


def test_a_bad_cell_of_another_date_does_not_matter():
    table = orders(("date", "window"), ("2026-03-09", "8-11am"), ("2026-03-10", "soon"))
    assert windows_in(accepted(table, date="2026-03-09")[0]) == ["08:00-11:00"]


def test_times_in_utc_need_a_zone_beside_local_ones():
    rows = orders(ENDS, ("2026-07-09T08:30Z", "2026-07-09T12:00Z"))
    fleet = b"id,shift\nvan,7:00-15:00"
    assert "is in UTC, and so are the plan's times" in accepted(rows)[1]
    assert re.match("line 3: '2026-07-09T08:30Z' .* with --timezone", refusal(rows, vehicles=fleet))
    assert windows_in(accepted(rows, vehicles=fleet, timezone="Europe/Brussels")[0]) == ["10:30-14:00"]
    assert windows_in(accepted(rows, timezone="Pacific/Honolulu")[0]) == ["22:30-02:00 +1"]
    assert "is not a zone" in refusal(rows, timezone="Brussels")


@pytest.mark.parametrize(
    ("headings", "row", "columns"),
    [
        (("TIME_WINDOW_FROM_MIN", "TIME_WINDOW_TO_MIN"), ("510", "720"), {}),
        (("from (h)", "to (h)"), ("8.5", "12"), {}),
        (("from (hrs)", "to (hrs)"), ("0830", "1200"), {}),
        (("from (HHMM)", "to"), ("830", "1200"), {}),
        (ENDS, ("510", "720"), {"from": "earliest:min", "TO": "latest:minutes"}),
        (("Anlieferung", "Schluss"), ("8.5", "12"), {"Anlieferung": "earliest:h", "Schluss": "latest"}),
    ],
)
def test_a_unit_settles_what_numbers_mean(headings, row, columns):
    request, warnings = accepted(orders(headings, row), columns=columns)
    assert (windows_in(request), warnings) == (["08:30-12:00"], "")


def test_plain_seconds_keep_their_meaning_on_a_plane_and_when_they_are_named():
    stop = accepted("id,x,y,ready,due,service\ndepot,0,0\na,1,1,0,12,2")[0]["stops"][0]
    assert (stop["window"], stop["service"]) == ([0, 12], 2)
    assert "'ready=earliest:s' or 'ready=earliest:hh:mm'" in refusal("id,x,y,ready,due\ndepot,0,0\na,1,1,830,1200")
    assert accepted("id,x,y,ready,due\ndepot,0,0,0,1236\na,1,1,825,897")[1] == ""
    request, _ = accepted(orders(("from (s)", "to (s)"), ("830", "1200")))
    assert request["stops"][0]["window"] == [830, 1200]


def test_the_order_of_day_and_month_can_be_given():
    rows = orders(ENDS, ("01/03/2026 22:00", "02/03/2026 02:00"))
    request, warnings = accepted(rows, columns={"from": "earliest:month-first"})
    assert (request["stops"][0]["window"], warnings) == ([79200, 31 * 86400 + 7200], "")


def test_numbered_columns_are_several_windows():
    headings = ("TimeWindowStart1", "TimeWindowEnd1", "TimeWindowStart2", "TimeWindowEnd2")
    request, _ = accepted(orders(headings, ("8:00", "12:00", "13:00", "17:00"), ("9:00", "10:00", "", "")))
    assert windows_in(request) == ["08:00-12:00, 13:00-17:00", "09:00-10:00"]


def test_on_a_night_shift_the_small_hours_are_on_the_next_day():
    request, _ = accepted("id,lat,lon,window\ndepot,1,1,22:00-06:00\na,1,2,23:00-01:00\nb,1,3,01:00-03:00")
    assert windows_in(request) == ["23:00-01:00 +1", "01:00 +1-03:00 +1"]


@pytest.mark.parametrize(
    ("headings", "rows", "message"),
    [
        ("window", ["14:00-12:00"], "line 3: '14:00-12:00' under 'window' ends before it starts; .* write 12:00 \\+1"),
        (ENDS, [("14:00", "09:00")], "line 3: '14:00' to '09:00' under 'from' and 'to' ends before it starts"),
        (ENDS, [("12:00", "10:00")], "ends before it starts"),
        ("service (hh:mm)", ["0130"], "is not written as hh:mm"),
        (ENDS, [("2pm", "11am")], "ends before it starts"),
        (ENDS, [("2026-03-10 08:00", "2026-03-09 12:00")], "ends before it starts"),
        ("window", ["0830-1200", "1275-1400"], "line 4: '1275-1400' .* is not a time on the clock"),
        ("window", ["8:75-12:00"], "is not a window"),
        ("window", ["10:00"], "is not a window"),
        ("window", ["13am-2pm"], "is not a window"),
        ("window", ["11-Aug"], "a spreadsheet turns 8-11 into one"),
        ("window", ["11/08/2026"], "a spreadsheet turns 8-11 into one"),
        (ENDS, [("2026-02-30 08:00", "")], "is not a time"),
        (ENDS, [("13/03/2026 08:00", ""), ("03/14/2026 08:00", "")], "day and month in another order"),
        ("service", ["5-10 min"], "is not a length of time"),
        ("service", ["5 days"], "is not a length of time"),
        ("service", ["-5"], "must be from 0"),
    ],
)
def test_a_time_that_cannot_be_read_is_refused_as_it_was_written(headings, rows, message):
    assert re.search(message, refusal(orders(headings, *rows)))


@pytest.mark.parametrize(
    ("heading", "cells", "seconds"),
    [
        ("service (mm:ss)", ["05:30", "10:00", "00:45"], [330, 600, 45]),
        ("service_mm_ss", ["00:45"], [45]),
        ("service (mm:ss)", ["05:30:00", "10:00:00"], [330, 600]),
        ("service (mm:ss)", ["00:05:30", "00:10:00"], [330, 600]),
        ("service (hh:mm)", ["00:05", "01:30"], [300, 5400]),
        ("service [hh:mm:ss]", ["00:05:30"], [330]),
        ("service", ["0:05", "1:30", "00:05:30"], [300, 5400, 330]),
        ("service (min)", ["5", "2:30"], [300, 150]),
        ("Service (Minuten)", ["5", "12"], [300, 720]),
        ("Durée en minutes", ["5"], [300]),
        ("CUSTOMER_DELIVERY_SERVICE_TIME_MIN", ["5"], [300]),
        ("serviceTimeSeconds", ["45"], [45]),
        ("service", ["300", "0"], [300, 0]),
        ("service (s)", ["5"], [5]),
        (
            "service",
            ["5 mins", "1h30", "1 hour 5 min", "5m30s", "PT5M", "5'", "0,5 Std."],
            [300, 5400, 3900, 330, 300, 300, 1800],
        ),
    ],
)
def test_a_length_of_time(heading, cells, seconds):
    request, warnings = accepted(orders(heading, *cells))
    assert ([stop["service"] for stop in request["stops"]], warnings) == (seconds, "")
