import json
import os
import pty
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.support.samples import SAMPLES, sample
from tests.support.stores import learn, quick_settings, seed_small, spec
from wellworn.cli.main import main
from wellworn.formats.driven import read_driven
from wellworn.sites.reading import parse_driven_day
from wellworn.sites.settings import SiteSettings
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store

CROSS = str(SAMPLES / "cross.vrp")
STOPS = str(SAMPLES / "stops.csv")

pytestmark = pytest.mark.usefixtures("own_folders")


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, ["solve", *arguments], input=stdin, catch_exceptions=False)


def plan(*arguments, stdin=None):
    result = run(*arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_a_pipe_gets_the_json_answer_and_no_data_folder_is_made(tmp_path):
    answer = plan(CROSS)
    assert sorted(sorted(route["stops"]) for route in answer["routes"]) == [[2, 3], [4, 5]]
    assert (answer["distance"], answer["solver"], answer["model_version"]) == (100, "policy+search", 1)
    assert list(tmp_path.iterdir()) == []


def test_a_terminal_gets_a_table_without_heavy_imports():
    heavy = "torch", "fastapi", "sqlalchemy", "matplotlib", "pyvrp", "httpx"
    script = (
        "import sys; from wellworn.cli.main import main; "
        f"main(['solve', {CROSS!r}], standalone_mode=False); print([name for name in {heavy} if name in sys.modules])"
    )
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", script], stdout=terminal, check=True)
    os.close(terminal)
    lines = b""
    with os.fdopen(screen, "rb", buffering=0) as shown:
        while not lines.endswith(b"]\r\n"):
            lines += shown.read(4096)
    assert lines.startswith(b"Route  Stops  Load  Distance  Order")
    assert lines.endswith(b"\r\n[]\r\n")


@pytest.mark.parametrize(
    ("arguments", "field", "value"),
    [
        ([CROSS, "--metric", "euclidean"], "distance", pytest.approx(100.8)),
        ([CROSS, "--capacity", "6", "--decode", "greedy", "--seed", "3"], "distance", 140),
        ([CROSS, "--time-limit", "0.3"], "distance", 100),
        ([str(SAMPLES / "one_way.atsp")], "distance", 6),
        ([str(SAMPLES / "solomon.txt")], "distance", pytest.approx(18.3)),
        ([STOPS, "--capacity", "2000", "--speed", "8"], "unassigned", []),
    ],
)
def test_options_and_formats(arguments, field, value):
    assert plan(*arguments)[field] == value


def test_options_override_the_requests_own():
    text = sample("request.json", ('"capacity"', '"options": {"time_limit": 9999}, "capacity"'))
    assert run("-", stdin=text).exit_code == 2
    assert len(plan("-", "--time-limit", "0.1", stdin=text)["routes"]) == 1


def test_the_data_folders_live_model_is_used_unless_the_request_names_another(tmp_path):
    with seed_small(quick_settings(tmp_path)) as store:
        learned = learn(store, spec()).model_version
    assert plan(CROSS)["model_version"] == learned > 2

    def asking_for(version):
        return sample("request.json", ('"capacity"', f'"options": {{"model_version": {version}}}, "capacity"'))

    assert plan("-", stdin=asking_for(1))["model_version"] == 1
    assert [run("-", stdin=asking_for(version)).exit_code for version in (2, 99)] == [2, 2]


def test_remarks_go_to_stderr_when_the_format_has_no_place_for_them():
    result = run("-", "--capacity", "5", "--format", "sol", stdin="id,x,y,demand,note\ndepot,0,0\nA,3,4,5\nB,1,1,6")
    assert result.stdout == "Route #1: 1\nUnassigned: 2\nCost 10\n"
    assert "not used: 'note'" in result.stderr
    assert "Unassigned: B (exceeds_capacity)" in result.stderr


def test_from_two_tables_to_sheets_for_drivers(tmp_path):
    (tmp_path / "vans.csv").write_text("Vehicle,Capacity,Shift\nAn's van,5,8am-5pm")
    orders = "Nr,lat,lon,Paino,Slot,Phone\ndepot,51.2,4.4\nA,51.25,4.5,3,2-4pm,007"
    flags = ["--vehicles", "vans.csv", "--column", "Paino=demand", "--speed", "30km/h"]
    answer = plan("-", *flags, "--sheets", "day.html", "--sheets", "day.xlsx", stdin=orders)
    (route,) = answer["routes"]
    assert (route["vehicle"], route["load"], route["service_starts"]) == ("An's van", 3, [50400])
    assert route["duration"] == pytest.approx(route["distance"] / (30 / 3.6), abs=1)
    assert [warning["code"] for warning in answer["warnings"]] == ["notes"]
    assert "14:00–16:00" in (tmp_path / "day.html").read_text(encoding="utf-8")
    assert (tmp_path / "day.xlsx").read_bytes().startswith(b"PK")


def test_a_site_is_planned_as_it_was_driven_before_the_date(tmp_path):
    orders = "Customer,x,y\ndepot,0,0\na,0,10\nb,10,10\nc,10,0\nd,5,11"
    assert plan("-", "--site", "north", stdin=orders)["history"]["days"] == 0
    assert list(tmp_path.iterdir()) == []
    visits = [f"van,2026-03-{day:02},{row}" for day in range(1, 9) for row in ("a,0,10", "b,10,10", "d,5,11", "c,10,0")]
    export = "\n".join(["Vehicle,Date,Customer,x,y", *visits]).encode()
    with Store.open(StoreSettings.load()) as store:
        for body in read_driven(export, "export.csv", depot="0,0").days:
            store.sites.record("north", parse_driven_day(body)[0])
    flags = ["-", "--site", "north", "--date", "2026-03-08"]
    familiar = plan(*flags, "--habit-budget", "1", stdin=orders)
    assert (familiar["history"]["days"], familiar["routes"][0]["stops"]) == (7, ["a", "b", "d", "c"])
    assert plan(*flags, "--habit-budget", "0", stdin=orders)["distance"] < familiar["distance"]
    assert "From 7 days of north" in run(*flags, "--format", "table", stdin=orders).stdout


def test_a_plot_comes_beside_the_plan(tmp_path):
    assert plan(CROSS, "--plot", "routes.png")["distance"] == 100
    assert (tmp_path / "routes.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.vrp"], "missing.vrp: No such file or directory"),
        (["."], ".: Is a directory"),
        (["-"], "standard input: the file is empty"),
        ([STOPS], "stops.csv: service times and time windows need travel times"),
        ([STOPS, "--capacity", "9", "--metric", "road"], "WELLWORN_OSRM_URL"),
        ([STOPS, "--speed", "8"], "'demand' holds loads, but no vehicle has a capacity"),
        ([CROSS, "--capacity", "nan"], "capacity"),
        ([CROSS, "--time-limit", "-1"], "time_limit"),
        ([CROSS, "--plot", "missing/routes.png"], "--plot missing/routes.png: No such file or directory"),
        ([CROSS, "--effort", "-1"], "effort"),
        ([CROSS, "--vehicles", "vans.csv"], "vans.csv: No such file or directory"),
        ([CROSS, "--sheets", "day.pdf"], "must end in .html or .xlsx"),
        ([CROSS, "--plot", "routes.svg"], "must end in .png"),
        ([str(SAMPLES / "one_way.atsp"), "--plot", "routes.png"], "needs the coordinates"),
    ],
)
def test_bad_input_is_one_message_and_status_2(arguments, message, tmp_path):
    result = run(*arguments)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_site_supplies_its_settings_and_says_so(tmp_path):
    with Store.open(StoreSettings.load()) as store:
        store.site_settings.put("north", SiteSettings(depot="52, 5", capacity="0,1 t"))
    day = tmp_path / "day.csv"
    day.write_text("id,lat,lon,weight (kg)\na,52.01,5,60\nb,52.02,5,60\n")
    answer = plan(str(day), "--site", "north")
    assert len(answer["routes"]) == 2
    assert answer["warnings"][0]["message"].startswith("taken from the site's settings: ")
