"""The pages' examples run, and answer what the pages show.

A JSON block with `stops` is a request, and is posted. Any other JSON block is the answer to the example before it.
Commands that serve, train or deploy are not run: `test_references.py` checks their flags.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

import wellworn
from tests.support.manual import CHECKOUT, PAGES, assert_json_shown, at_service, blocks, commands, run_in_shell
from tests.support.servers import wait_for
from tests.support.service import running_service, solve_request

RUNNABLE = re.compile(r"curl |wellworn (solve|check) ")
WITH_TESTS_OF_THEIR_OWN = ("docs/tutorial.md", "docs/monitoring.md")
PAGES_TO_RUN = [page for page in PAGES if page not in WITH_TESTS_OF_THEIR_OWN and blocks(page)]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("service")) as started:
        yield started


@pytest.fixture(scope="module")
def example_files(tmp_path_factory, service):
    """Those in examples/, the tutorial's bakery, and the request of the page on VROOM."""
    folder = tmp_path_factory.mktemp("examples")
    for name in "day.json", "monday.csv", "make_days.py":
        shutil.copy(CHECKOUT / "examples" / name, folder)
    run_in_shell("python make_days.py bakery", folder, service)
    (folder / "vroom.json").write_text(posted_body("docs/vroom.md"))
    return folder


def posted_body(page):
    return next(found[1] for block in blocks(page) if (found := re.search(r"-d '(.*?)'", block.text, re.DOTALL)))


class Reader:
    """Goes through one page, and remembers the last answer."""

    def __init__(self, service, folder):
        self._service, self._folder = service, folder
        self._answer = None
        self._names = names_from_the_python_page(folder)

    def follow(self, block):
        if block.language == "json" and "stops" not in json.loads(block.text):
            self._compare(json.loads(block.text))
            return
        self.assert_no_error_went_unshown()
        if block.language == "json":
            request = json.loads(block.text)
            self._answer = self._service.http.post("/check" if "routes" in request else "/solve", json=request).json()
        elif block.language == "python":
            exec(at_service(block.text, self._service), self._names)
        for command, output in commands(block):
            self._run(command, output)

    def assert_no_error_went_unshown(self):
        answer = self._answer or {}
        assert not answer.get("status") and not answer.get("error"), answer

    def _compare(self, shown):
        assert self._answer is not None, f"no example comes before {shown}"
        is_a_job = "expires_at" in shown
        assert_json_shown(shown | {"id": "…"} if is_a_job else shown, self._answer)
        self._answer = None

    def _run(self, command, output):
        if command.startswith("cat "):
            (self._folder / command.removeprefix("cat ")).write_text(output, encoding="utf-8")
        elif RUNNABLE.match(command):
            self.assert_no_error_went_unshown()
            printed = run_in_shell(command, self._folder, self._service)
            self._answer = self._answer_of_curl(printed) if command.startswith("curl ") else None

    def _answer_of_curl(self, printed):
        if job := re.search(r"^location: /solves/(\S+)", printed, re.MULTILINE | re.IGNORECASE):
            return self._service.ended(job[1])
        answer = json.loads(printed)
        if answer.get("state") in ("queued", "running"):
            self._service.http.post(f"/tasks/{answer['id']}/cancel").raise_for_status()
        return answer


def names_from_the_python_page(folder):
    """Other pages go on from its examples."""
    driven = [json.loads(path.read_text()) for path in sorted((folder / "bakery/driven").glob("*.json"))]
    days = [{field: value for field, value in day.items() if field != "routes"} for day in driven]
    return {"wellworn": wellworn, "Path": Path, "request": days[0], "last_month": days}


@pytest.mark.parametrize("page", PAGES_TO_RUN)
def test_a_pages_examples(page, service, example_files, tmp_path, monkeypatch):
    folder = shutil.copytree(example_files, tmp_path / "examples")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(wellworn.Client, "wait", wellworn.Client.cancel_task)  # The tutorial's test trains.
    reader = Reader(service, folder)
    for block in blocks(page):
        reader.follow(block)
    reader.assert_no_error_went_unshown()


def test_the_readmes_day_and_the_first_table_of_the_page_on_files_are_those_in_examples():
    assert json.loads(posted_body("README.md")) == json.loads((CHECKOUT / "examples/day.json").read_text())
    assert ("cat monday.csv", (CHECKOUT / "examples/monday.csv").read_text()) in commands(blocks("docs/files.md")[0])


def test_a_line_of_the_log_has_the_fields_that_the_page_shows(service):
    (shown,) = (json.loads(block.text) for block in blocks("docs/monitoring.md") if block.language == "json")
    service.http.post("/solve", json=solve_request(), headers={"X-Request-ID": shown["request_id"]}).raise_for_status()
    (line,) = wait_for(lambda: [line for line in service.log().splitlines() if shown["request_id"] in line])
    assert json.loads(line).keys() == shown.keys()
