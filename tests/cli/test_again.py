"""`wellworn solve --from PLAN --now TIME`, on a line on which a kilometre takes ten minutes."""

import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from wellworn.cli.again import planning_again
from wellworn.cli.main import main
from wellworn.formats.reading import read

pytestmark = pytest.mark.usefixtures("own_folders")

HOUR = 3600
SPEED = 1 / 600
ORDERS = """id,x,y,kg,window,service (min)
depot,0,0,,,
a,6,0,1,9:00-9:10,10
b,12,0,2,10:00-10:20,10
c,18,0,3,11:00-11:30,10
w,-6,0,6,9:00-9:10,10
"""
FLEET = "id,capacity,shift,max trips,skills\nEast,9,8:00-20:00,2,\nWest,6,8:00-20:00,2,\n"
MORNING = [{"vehicle": "East", "stops": ["a", "b", "c"]}, {"vehicle": "West", "stops": ["w"]}]
FLAGS = ["--vehicles", "fleet.csv", "--speed", str(SPEED)]


def run(*arguments):
    return CliRunner().invoke(main, ["solve", "orders.csv", *FLAGS, *arguments], catch_exceptions=False)


def output(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def routes(*arguments):
    return {route["vehicle"]: route for route in json.loads(output(*arguments))["routes"]}


@pytest.fixture(autouse=True)
def morning(own_folders):
    Path("orders.csv").write_text(ORDERS)
    Path("fleet.csv").write_text(FLEET)
    Path("list.json").write_text(json.dumps(MORNING))
    for format in "json", "csv":
        Path(f"plan.{format}").write_text(output("--from", "list.json", "--format", format))


def east(plan, now, **options):
    request = read(ORDERS.encode(), "orders.csv", vehicles=FLEET.encode(), speed=SPEED)
    news = {"late": (), "served": (), "at": (), "broken": ()} | options
    route = planning_again("orders.csv", request, plan, now, **news)["initial_routes"][0]
    return route.get("done"), route.get("position", {}).get("x")


@pytest.mark.parametrize("plan", ["plan.json", "plan.csv", "list.json"])
def test_what_is_served_and_where_a_van_is_follow_from_the_plans_times(plan):
    assert east(plan, "7:30") == (None, None)
    assert east(plan, "8:30") == ([], 3)
    assert east(plan, "9:05") == (["a"], 6)
    assert east(plan, "9:40") == (["a"], 9)
    assert east(plan, "1pm") == (["a", "b", "c"], 9)
    assert east(plan, "18:00") == (["a", "b", "c"], 0)


def test_a_dispatcher_says_otherwise():
    assert east("plan.json", "10:30", late=("east=50",)) == (["a"], 9)
    assert east("plan.json", "10:30", served=("1=a",)) == (["a"], None)
    assert east("plan.json", "10:30", served=("East=none",), at=("East=2,0",)) == ([], 2)
    assert east("plan.json", "9:30", served=("East=b",), at=("East=c",)) == (["a", "b"], 18)


def test_the_plans_csv_says_otherwise():
    def marked(**marks):
        rows = list(csv.DictReader(io.StringIO(Path("plan.csv").read_text())))
        with Path("marked.csv").open("w") as file:
            writer = csv.DictWriter(file, [*rows[0], "Done"], delimiter=";")
            writer.writeheader()
            writer.writerows(row | {"Done": marks.get(row["id"], "")} for row in rows)
        return "marked.csv"

    assert east(marked(b="no"), "12:00")[0] == ["a"]
    assert east(marked(b="x"), "8:30")[0] == ["a", "b"]
    assert east(marked(a="no", b="yes"), "10:30")[0] == ["b"]


@pytest.mark.parametrize("format", ["json", "csv"])
def test_a_late_order_is_loaded_at_the_depot_and_the_day_is_planned_once_more(format):
    Path("orders.csv").write_text(ORDERS + "new,-3,0,1,,10\n")
    Path(f"noon.{format}").write_text(output("--from", f"plan.{format}", "--now", "9:40", "--format", format))
    later = routes("--from", f"noon.{format}", "--now", "10:40")
    assert (later["East"]["done"], later["East"]["stops"]) == (["a", "b"], ["c"])
    assert later["East"]["service_starts"] == [pytest.approx(11 * HOUR + 20 * 60, abs=1)]
    assert (later["West"]["done"], later["West"]["done_reloads"]) == (["w", "new"], [1])


def test_served_and_late_stops_are_on_the_sheets_and_in_the_table():
    table = output(
        "--from", "plan.json", "--now", "9:40", "--late", "East=30", "--format", "table", "--sheets", "day.html"
    )
    assert "2 served before" in table
    assert "Late: b, by 20 min" in table
    page = Path("day.html").read_text(encoding="utf-8")
    assert [text for text in ("served", "Go on from here", "20 min late") if text not in page] == []


def test_a_broken_vans_load_is_fetched():
    Path("orders.csv").write_text(ORDERS.replace("10:00-10:20", "10:00-18:00").replace("11:00-11:30", "11:00-18:00"))
    flags = ["--from", "plan.json", "--now", "9:40", "--broken", "East", "--at", "East=9,0"]
    Path("broken.json").write_text(output(*flags, "--sheets", "day.html", "--plot", "day.png"))
    page = Path("day.html").read_text(encoding="utf-8")
    assert "has on board: b, c" in page
    assert "from the broken vehicle" in page
    later = routes("--from", "broken.json", "--now", "12:30")
    assert (later["East"]["broken"], later["East"]["stranded"], later["West"].get("fetches")) == (True, [], None)
    assert sorted(later["West"]["done"] + later["West"]["stops"]) == ["b", "c", "w"]
    Path("broken.csv").write_text(output(*flags, "--format", "csv"))
    assert "use the plan as JSON" in run("--from", "broken.csv", "--now", "12:30").stderr


@pytest.mark.parametrize("format", ["json", "csv"])
def test_a_plan_under_way_is_checked_as_the_whole_day(format):
    Path("noon").write_text(output("--from", "plan.json", "--now", "9:40", "--format", format))
    checked = json.loads(CliRunner().invoke(main, ["check", "orders.csv", "noon", *FLAGS]).stdout)
    assert [route["stops"] for route in checked["routes"]] == [route["stops"] for route in MORNING]


def test_a_note_does_not_pass_for_a_column_of_the_plan():
    Path("orders.csv").write_text("id,x,y,Done,Route\ndepot,0,0\na,6,0,yes,north\n")
    Path("plan.csv").write_text(output("--format", "csv"))
    assert [route.get("done") for route in routes("--from", "plan.csv", "--now", "07:00").values()] == [None]


def test_a_move_cost_keeps_stops_on_their_vehicles():
    Path("orders.csv").write_text("id,x,y,kg\ndepot,0,0,\na,6,0,1\nb,6,1,1\n")
    Path("list.json").write_text('[{"vehicle": "East", "stops": ["a"]}, {"vehicle": "West", "stops": ["b"]}]')
    assert len(routes("--from", "list.json")) == 1
    assert len(routes("--from", "list.json", "--move-cost", "100")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--late", "East=5"], "go with --from and --now"),
        (["--from", "plan.json", "--now", "soon"], "is not a time like 10:30"),
        (["--from", "plan.json", "--now", "2:30"], "write it like 02:30 or 14:30"),
        (["--from", "plan.json", "--now", "9:30", "--late", "20"], "lacks a vehicle"),
        (["--from", "plan.json", "--now", "9:30", "--broken", "North"], "nor one of 'East', 'West'"),
        (["--from", "plan.json", "--now", "9:30", "--served", "East=w"], "'w' is not a stop of East"),
        (["--from", "plan.json", "--now", "9:30", "--at", "East=home"], "'home' is neither coordinates"),
        (["--from", "plan.json", "--now", "8:10", "--late", "East=1h"], "East has not left by 08:10"),
        (["--from", "fleet.csv", "--now", "9:30"], "fleet.csv: a plan must be"),
    ],
)
def test_a_fault_is_named(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
