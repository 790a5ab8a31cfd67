import re
import subprocess
import sys
from pathlib import Path

from tests.support.browser import chromium

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_every_reference_resolves_and_every_schema_is_used(service):
    document = service.http.get("/openapi.json")
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', document.text)) == set(
        document.json()["components"]["schemas"]
    )


def test_the_example_request_is_solved(service):
    (example,) = service.http.get("/openapi.json").json()["components"]["schemas"]["Request"]["examples"]
    assert service.http.post("/solve", json=example).json()["routes"]


def test_every_rule_is_in_the_schemas_and_in_the_manual(service):
    schemas = service.http.get("/openapi.json").json()["components"]["schemas"]
    manual = (Path(__file__).parents[3] / "docs" / "requests.md").read_text()
    rules = {
        "Stop": "windows late_cost collect pickup_at skills setup release notes",
        "VehicleEntry": "fixed_cost distance_cost time_cost breaks max_trips reload_time skills max_stops speed_factor",
        "BreakEntry": "duration window always",
        "InitialRoute": "unit reloads keep_order keep_first",
        "Options": "objective effort",
        "Route": "cost breaks reloads late",
        "Violation": "code route stop amount message",
    }
    for name, fields in rules.items():
        assert set(fields.split()) <= schemas[name]["properties"].keys()
        assert [field for field in schemas[name]["properties"] if not re.search(rf"[`.]{field}`", manual)] == []
    assert schemas["Options"]["properties"]["objective"]["enum"] == ["distance", "duration", "cost", "longest"]


def test_the_manual_lists_every_route(service):
    paths = service.http.get("/openapi.json").json()["paths"]
    manual = (Path(__file__).parents[3] / "docs" / "http.md").read_text()
    routes = [f"`{method.upper()} {path}`" for path, operations in paths.items() for method in operations]
    assert [route for route in routes if route not in manual] == []


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(idle_service, tmp_path):
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{idle_service.url}/openapi.json",
        f"--checks={CHECKS}",
        "--phases=examples,fuzzing",
        "--max-examples=10",
        "--seed=0",
        "--generation-database=none",
        "--suppress-health-check=all",
        "--request-timeout=120",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_reference_page_lists_the_routes_and_loads_nothing_from_elsewhere(service):
    with chromium() as browser:
        page, asked, complaints = browser.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.goto(f"{service.url}/docs")
        page.locator('[data-path="/solves/{id}"]').first.wait_for(timeout=120_000)
    assert f"{service.url}/openapi.json" in asked
    assert [url for url in asked if not url.startswith((service.url, "data:"))] == complaints == []
