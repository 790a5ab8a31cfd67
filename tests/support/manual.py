"""The README and the pages under docs/: their examples, and a shell in which to run them."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.service import service_environment

CHECKOUT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(path.relative_to(CHECKOUT).as_posix() for path in CHECKOUT.glob("docs/**/*.md"))]

ANYTHING = "…"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)

_FIELDS_THAT_VARY = {"elapsed_ms", "created_at", "finished_at", "expires_at"}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class Block:
    heading: str
    language: str
    text: str


def page_text(page):
    return (CHECKOUT / page).read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", page_text(page))


def blocks(page):
    """The page's fenced blocks in their order, each with the heading above it."""
    text, found = page_text(page), []
    for fence in FENCE.finditer(text):
        headings = HEADING.findall(FENCE.sub("", text[: fence.start()]))
        found.append(Block(headings[-1], language=fence[1], text=fence[2]))
    return found


def commands(block):
    """A shell block's commands, each with the output that a `console` block shows below it."""
    if block.language == "console":
        entries = re.split(r"^\$ ", block.text.replace("\\\n", ""), flags=re.MULTILINE)[1:]
        return [tuple(entry.split("\n", 1)) for entry in entries]
    if block.language != "sh":
        return []
    found, command = [], ""
    for line in block.text.replace("\\\n", "").splitlines(keepends=True):
        command += line
        if _has_closed_quotes(command):
            found.append((command.strip(), ""))
            command = ""
    assert not command, f"a quote is left open in: {command}"
    return found


def _has_closed_quotes(command):
    try:
        shlex.split(command, comments=True)
    except ValueError:
        return False
    return True


def at_service(text, service):
    """The example with the test's service in place of the one on port 8000."""
    return re.sub(r"(http://)?(localhost|127\.0\.0\.1):8000", service.url, text)


def run_in_shell(script, folder, service, **settings):
    """In `folder`, with this Python and its `wellworn` on the path, and with `folder`/data as the data folder."""
    environment = service_environment(folder, **settings)
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    environment["no_proxy"] = environment["NO_PROXY"] = "127.0.0.1"
    command = ["bash", "-e", "-c", at_service(script, service)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def assert_json_shown(shown, actual, where="the answer"):
    """A page may leave fields out, round a number to a whole one, and cut a value short with `…`."""
    if shown == ANYTHING:
        return
    if isinstance(shown, dict):
        assert shown.keys() <= actual.keys(), f"{where} is {actual}"
        for field in shown.keys() - _FIELDS_THAT_VARY:
            assert_json_shown(shown[field], actual[field], f"{where}.{field}")
    elif isinstance(shown, list):
        assert len(shown) == len(actual), f"{where} is {actual}"
        for position, pair in enumerate(zip(shown, actual, strict=True)):
            assert_json_shown(*pair, f"{where}[{position}]")
    elif isinstance(shown, str) and shown.endswith(ANYTHING):
        assert actual.startswith(shown.removesuffix(ANYTHING)), f"{where} is {actual}"
    elif isinstance(shown, int) and isinstance(actual, float):
        assert shown == round(actual), f"{where} is {actual}"
    else:
        assert shown == actual, f"{where} is {actual}"


def assert_text_shown(shown, actual):
    """The same words, whatever the numbers and the line breaks. `…` stands for lines that the page leaves out."""
    pieces = [re.escape(_words(piece)) for piece in shown.split(ANYTHING)]
    assert re.search(".*".join(pieces), _words(actual)), actual


def _words(text):
    return " ".join(_NUMBER.sub("0", text).split())
