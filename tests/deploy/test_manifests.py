"""The deployment files, as far as they can be checked without a container engine or a cluster."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from tests.store.make_data_folder import RELEASE
from tests.support.servers import program
from wellworn.cli.main import COMMANDS
from wellworn_service.settings import ServiceSettings

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
SECRETS = dict.fromkeys(re.findall(r"^(\w+)=$", (DEPLOY / ".env.example").read_text(), re.MULTILINE), "secret")


def run(tool, *args, **variables):
    return subprocess.run(
        [program(tool), *args], cwd=DEPLOY, env=os.environ | variables, capture_output=True, text=True
    )


def compose(*files):
    named = [f"--file={file}" for file in files]
    result = run("docker-compose", "--env-file=.env.example", *named, "config", "--format=json", **SECRETS)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


def kustomized(overlay):
    result = run("kustomize", "build", f"kubernetes/{overlay}")
    assert result.returncode == 0, result.stderr
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(result.stdout)}


def container(resources, deployment):
    return resources["Deployment", deployment]["spec"]["template"]["spec"]["containers"][0]


def test_compose_runs_every_part_and_publishes_on_loopback_only():
    services = compose("compose.yaml")
    assert set(services) == {"service", "worker", "postgres", "redis", "prometheus", "grafana"}
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    mounts = [volume for service in services.values() for volume in service["volumes"] if volume["type"] == "bind"]
    assert mounts
    assert all(Path(mount["source"]).is_dir() for mount in mounts)
    assert services["worker"]["command"][0] in COMMANDS


def test_compose_does_not_start_without_secrets():
    result = run("docker-compose", "--env-file=.env.example", "config")
    assert result.returncode != 0
    assert "set it in .env" in result.stderr


def test_any_setting_in_the_env_file_reaches_the_service_and_the_worker(tmp_path):
    shutil.copy(DEPLOY / "compose.yaml", tmp_path)
    given = {"WELLWORN_KEEP_VERSIONS": "3", "WELLWORN_SHUTDOWN_SECONDS": "90", "WELLWORN_REDIS_URL": "redis://mine"}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in (SECRETS | given).items()))
    result = run("docker-compose", f"--file={tmp_path / 'compose.yaml'}", "config", "--format=json")
    services = json.loads(result.stdout)["services"]
    for name in "service", "worker":
        environment = services[name]["environment"]
        assert given.items() <= environment.items()
        assert environment["WELLWORN_DATABASE_URL"] == "postgresql+psycopg://wellworn:secret@postgres/wellworn"
        assert environment["GRAFANA_PASSWORD"] == ""
    assert services["service"]["stop_grace_period"] == "1m40s"


def test_prometheus_finds_its_key_where_compose_puts_it():
    (secret,) = compose("compose.yaml")["prometheus"]["secrets"]
    (job,) = yaml.safe_load((DEPLOY / "prometheus" / "prometheus.yml").read_text())["scrape_configs"]
    assert job["authorization"]["credentials_file"] == f"/run/secrets/{secret['source']}"


def test_the_gpu_override_gives_the_worker_a_gpu():
    worker = compose("compose.yaml", "compose.gpu.yaml")["worker"]
    assert worker["build"]["args"] == {"DEVICE": "cuda"}
    assert worker["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert "WELLWORN_REDIS_URL" in worker["environment"]


def test_the_osrm_override_gives_roads_to_all_that_solve():
    services = compose("compose.yaml", "compose.osrm.yaml")
    for name in "service", "worker":
        assert services[name]["environment"]["WELLWORN_OSRM_URL"] == "http://osrm:5000"
        assert "WELLWORN_DATABASE_URL" in services[name]["environment"]
    assert "ports" not in services["osrm"]


def test_prometheus_keeps_as_many_days_as_the_dashboards_show():
    (kept,) = re.findall(r"retention\.time=(\d+)d", " ".join(compose("compose.yaml")["prometheus"]["command"]))
    ranges = [json.loads(path.read_text())["time"]["from"] for path in DEPLOY.glob("grafana/dashboards/*.json")]
    assert int(kept) == max(map(int, re.findall(r"now-(\d+)d", " ".join(ranges))))


@pytest.mark.parametrize("overlay", ["base", "gpu"])
def test_the_manifests_follow_the_kubernetes_schema(overlay):
    resources = kustomized(overlay)
    for resource in resources.values():
        kubernetes_validate.validate(resource, "1.33", strict=True)
    service = container(resources, "wellworn-service")
    assert service["livenessProbe"]["httpGet"]["path"] == "/healthz"
    assert service["readinessProbe"]["httpGet"]["path"] == "/readyz"
    for deployment in "wellworn-service", "wellworn-worker":  # With the same tag, applying a release would do nothing.
        assert container(resources, deployment)["image"].endswith(f":{RELEASE}")
    (user,) = re.findall(r"^USER (\d+)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    (chown,) = resources["Job", "wellworn-checkpoints-owner"]["spec"]["template"]["spec"]["containers"]
    assert chown["command"] == ["chown", f"{user}:{user}", service["volumeMounts"][0]["mountPath"]]
    gpus = container(resources, "wellworn-worker")["resources"]["requests"].get("nvidia.com/gpu")
    assert gpus == ("1" if overlay == "gpu" else None)


@pytest.mark.parametrize("name", ["service", "worker"])
def test_the_manual_states_the_manifests_memory_limit_and_the_work_that_it_admits_fits(name):
    manifest = container(kustomized("base"), f"wellworn-{name}")
    (row,) = re.findall(rf"^\| {name} \| `WELLWORN.*", (ROOT / "docs/operations.md").read_text(), re.MULTILINE)
    _, settings, need, limit = (cell.strip() for cell in row.strip("|").split("|"))
    stated = dict(re.findall(r"(\w+)=(\d+)", settings))
    assert stated.items() <= {each["name"]: each["value"] for each in manifest["env"]}.items()
    assert limit == manifest["resources"]["limits"]["memory"]
    terms = re.findall(r"(?:(\d+) × )?([\d.]+) GB", need)
    assert set(stated.values()) <= {count for count, _ in terms}
    assert sum(int(count or 1) * float(size) for count, size in terms) < int(limit.removesuffix("Gi"))


def test_every_variable_is_a_setting():
    texts = [path.read_text() for pattern in ("*.yaml", "Dockerfile") for path in DEPLOY.rglob(pattern)]
    named = {name.lower() for text in texts for name in re.findall(r"WELLWORN_([A-Z_]+)", text)}
    assert {"database_url", "admin_key"} <= named <= set(ServiceSettings.model_fields)


def test_the_image_is_built_from_every_package():
    copied = set(re.findall(r"^!(.+)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE))
    assert {package.parents[1].name for package in ROOT.glob("*/wellworn*/__init__.py")} <= copied
    assert all((ROOT / name).exists() for name in copied)
    (native,) = re.findall(r'^NATIVE = Path\("(.+)"\)', (ROOT / "setup.py").read_text(), re.MULTILINE)
    assert native in copied


def test_the_images_have_the_s3_driver_and_the_torch_that_the_tests_use():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    (tested,) = re.findall(r"^torch_version=(.+)", (ROOT / "run").read_text(), re.MULTILINE)
    assert re.findall(r"pip install .* (torch.*)", dockerfile) == [f"torch=={tested}"] * 2
    assert '"/source[s3]"' in dockerfile


@pytest.mark.parametrize(
    "args",
    [
        ("check", "config", "--syntax-only", "prometheus/prometheus.yml"),
        ("test", "rules", "prometheus/alerts_test.yml"),
    ],
)
def test_promtool_passes(args):
    result = run("promtool", *args)
    assert result.returncode == 0, result.stdout + result.stderr


def test_every_alert_has_a_test():
    alerts = re.findall(r"alert: (\w+)", (DEPLOY / "prometheus" / "alerts.yml").read_text())
    assert set(alerts) == set(re.findall(r"Wellworn\w+", (DEPLOY / "prometheus" / "alerts_test.yml").read_text()))
