import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.driven import driven_body
from wellworn.cli.main import main

pytestmark = pytest.mark.usefixtures("own_folders")


def run(*arguments):
    return CliRunner().invoke(main, arguments)


def export():
    """Four dates on which the bakery takes 20 minutes, the others take 5, and one row has no customer."""
    rows = ["Date;Vehicle;Customer;Lat;Lon;Arrival;Departure"]
    for day in range(2, 6):
        for number, customer in enumerate(["Inn", "School", "Bakery", "Garage", "Farm"]):
            left = f"{8 + number}:{20 if customer == 'Bakery' else 5:02}"
            rows.append(f"2026-03-0{day};Van 1;{customer};51.{number + 1};4.4;{8 + number}:00;{left}")
    return "\n".join([*rows, "2026-03-05;Van 1;;;;14:00;14:05"])


def test_an_export_of_many_dates_is_recorded_once_and_shown():
    Path("export.csv").write_text(export())
    first = run("record", "export.csv", "--site", "north")
    assert (first.exit_code, first.stdout) == (0, "Days of north: 4 recorded.\n")
    assert "line 22" in first.stderr
    assert run("record", "export.csv", "--site", "north").stdout == "Days of north: 4 stored already.\n"
    assert run("sites").stdout.splitlines()[-1].split() == ["north", "4", "20", "2026-03-05"]
    (slow,) = json.loads(run("sites", "north", "--json").stdout)["times"]["long_visits"]
    assert (slow["customer"], slow["learned"]) == ("Bakery", pytest.approx(1200, rel=0.05))
    assert "Bakery" in run("sites", "north").stdout


def test_a_day_that_is_refused_is_named_and_the_others_are_kept():
    days = [driven_body(0), driven_body(1) | {"speed": -1}, driven_body(2)]
    Path("days.jsonl").write_text("\n".join(map(json.dumps, days)))
    result = run("record", "days.jsonl", "--site", "north")
    assert (result.exit_code, result.stdout) == (1, "Days of north: 2 recorded, 1 passed over.\n")
    assert "2026-03-03 is passed over: speed" in result.stderr


def test_an_unknown_site_is_refused():
    result = run("sites", "nowhere")
    assert result.exit_code == 2
    assert "no site 'nowhere'" in result.stderr


def test_solve_reads_the_recorded_days_and_makes_no_store_itself():
    Path("driven.json").write_text(json.dumps(driven_body(0)))
    Path("day.json").write_text(json.dumps({key: value for key, value in driven_body(1).items() if key != "routes"}))

    def days_used():
        return json.loads(run("solve", "day.json", "--site", "north").stdout)["history"]["days"]

    assert (days_used(), Path("data").exists()) == (0, False)
    run("record", "driven.json", "--site", "north")
    assert days_used() == 1
