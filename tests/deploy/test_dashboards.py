import json
import math
import re
import runpy
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
import yaml

import wellworn
from tests.support.servers import free_port, program, wait_for
from tests.support.service import running_service, solve_request
from tests.support.stores import learn, quick_settings, seed_small, spec
from tests.support.timed_business import TimedBusiness
from wellworn.problem.request import parse_request
from wellworn.sites.reading import parse_driven_day
from wellworn.store.tables import TaskRow

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
COMMITTED = {path.name: path.read_text() for path in (DEPLOY / "grafana" / "dashboards").glob("*.json")}
PANELS = [panel for text in COMMITTED.values() for panel in json.loads(text)["panels"]]


def drive_a_site(store, site, task):
    """Four days that were planned and then driven. The task stands in for the site's update."""
    business = TimedBusiness(1, customers=60, share=0.9)
    for number in range(4):
        request = business.day(number, effort=1)
        plan = wellworn.solve(request)
        store.sites.note_plan(parse_request(request | {"site": site}), plan)
        store.sites.record(site, parse_driven_day(business.drive(request, plan.to_dict()["routes"]))[0])
    with store.database.write() as session:
        session.get(TaskRow, task.id).site = site


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scraped")
    with seed_small(quick_settings(folder)) as store:
        task = learn(store, spec('the "north" \\ é'))
        drive_a_site(store, "east", task)
        store.versions.promote(1)
    with running_service(folder, api_key="reader", admin_key="admin") as running:
        running.http.post("/models/3/promote").raise_for_status()
        wait_for(lambda: running.metric("wellworn_site_days"))
        yield running


@pytest.fixture(scope="module")
def query(service, tmp_path_factory):
    """Asks a real Prometheus that has the committed configuration, but for its target and its pace."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    config = yaml.safe_load((DEPLOY / "prometheus" / "prometheus.yml").read_text())
    config["global"]["scrape_interval"] = "2s"
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    (job,) = config["scrape_configs"]
    job["static_configs"] = [{"targets": [service.url.removeprefix("http://")]}]
    job["authorization"]["credentials_file"] = "key"
    (folder / "key").write_text("reader")
    (folder / "config.yml").write_text(yaml.safe_dump(config))

    def ask(expr):
        with suppress(httpx.TransportError):
            answer = http.get("/api/v1/query", params={"query": expr})
            if answer.status_code != 503:
                return [float(each["value"][1]) for each in answer.raise_for_status().json()["data"]["result"]]
        return []

    options = ["--config.file=config.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with (
        httpx.Client(base_url=f"http://{address}", trust_env=False) as http,
        subprocess.Popen([program("prometheus"), *options], cwd=folder, stderr=subprocess.DEVNULL) as process,
    ):
        try:
            wait_for(lambda: ask("up == 1"))
            service.http.post("/solve", json=solve_request()).raise_for_status()
            wait_for(lambda: ask("rate(wellworn_solve_seconds_count[5m]) > 0"))
            yield ask
        finally:
            process.terminate()


@pytest.mark.filterwarnings("ignore:Prefer using dashboardv2")  # Files are provisioned in the classic schema.
def test_the_committed_json_is_what_the_builder_gives():
    assert runpy.run_path(DEPLOY / "grafana" / "build.py")["files"]() == COMMITTED


def test_panels_use_the_provisioned_data_source():
    provisioned = yaml.safe_load((DEPLOY / "grafana/provisioning/datasources/prometheus.yaml").read_text())
    assert {panel["datasource"]["uid"] for panel in PANELS} == {provisioned["datasources"][0]["uid"]}


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])
def test_every_panel_has_data(query, panel):
    for target in panel["targets"]:
        values = query(
            target["expr"].replace("$problem", "cvrp").replace("$site", "east").replace("$__rate_interval", "5m")
        )
        assert any(map(math.isfinite, values)), target["expr"]


def test_prometheus_has_the_promoted_version_and_its_task(query):
    assert query('wellworn_model_version{problem="cvrp"}') == [3]
    assert query('wellworn_task_gap_ratio{task=`the "north" \\ é`}') == [0.05]


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_a_caller_without_a_key_gets_the_figures_and_no_names(service, headers):
    text = httpx.get(f"{service.url}/metrics", headers=headers, trust_env=False).text
    assert "north" not in text
    assert "east" not in text.replace("least", "")
    assert 'task="base-uniform"' in text
    assert re.search(r'wellworn_task_gap_ratio{problem="cvrp",task="task-\w{12}"} 0.05', text)


def test_every_metric_in_an_alert_is_scraped(query):
    names = set(re.findall(r"wellworn_\w+", (DEPLOY / "prometheus" / "alerts.yml").read_text()))
    assert {name for name in names if query(name)} == names


def test_the_manual_lists_every_metric(service):
    names = re.findall(r"^# TYPE (wellworn_\w+)", service.http.get("/metrics").text, re.MULTILINE)
    assert set(re.findall(r"^\| `(wellworn_\w+)", (ROOT / "docs/monitoring.md").read_text(), re.MULTILINE)) == set(
        names
    )
