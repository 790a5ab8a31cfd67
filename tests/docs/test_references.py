"""Whatever the pages point to exists: links, anchors, source files, commands, flags and settings."""

import re
import shlex

import click
import pytest

from tests.support.manual import CHECKOUT, HEADING, PAGES, blocks, commands, page_text, prose
from wellworn.cli.main import COMMANDS, main
from wellworn_service.settings import ServiceSettings

pytestmark = pytest.mark.parametrize("page", PAGES)

ROOTS = [CHECKOUT, CHECKOUT / "src/wellworn", CHECKOUT / "service/wellworn_service"]
"""A page may name a source file from any of these."""

SOURCE_FILE = re.compile(r"[\w./-]+\.(py|pyi|hpp|cpp|js)")
TOP_FOLDERS = re.compile(
    r"(\.ci|benchmarks|deploy|examples|migrations|native|results|service|src|tests|worker)/[\w./-]*"
)
FOLDER = re.compile(r"\w[\w/]*/")
NOT_IN_THE_CHECKOUT = {"checkpoints/", "cache/", "models/"}  # Those of a data folder, and of an experiment.

INVOCATION = re.compile(r"(?:^|&& |\bdo |=\S+ +)(?:wellworn|\./run) +([a-z][^;&|<>\n]*)")


def code_spans(page):
    return re.findall(r"`([^`]+)`", prose(page))


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in HEADING.findall(prose(page))}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = (CHECKOUT / page).parent / path if path else CHECKOUT / page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_and_anchors_resolve(page):
    links = [link for link in re.findall(r"\]\(([^)]+)\)", prose(page)) if "://" not in link]
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_readme_lists_the_page(page):
    assert page == "README.md" or f"]({page})" in page_text("README.md")


def test_source_paths_exist(page):
    kinds = SOURCE_FILE, TOP_FOLDERS, FOLDER
    paths = {span for span in code_spans(page) if any(kind.fullmatch(span) for kind in kinds)}
    modules = re.findall(r"python3? -m ((?:benchmarks|docs|tests)\.[a-z_.]+)\b", page_text(page))
    paths |= {module.replace(".", "/") + ".py" for module in modules if not module.endswith(".")}
    roots = [*ROOTS, CHECKOUT / "examples"] if page == "docs/tutorial.md" else ROOTS
    missing = [path for path in paths - NOT_IN_THE_CHECKOUT if not any((root / path).exists() for root in roots)]
    assert missing == []


def test_commands_and_their_flags_exist(page):
    lines = [command for block in blocks(page) for command, _ in commands(block)] + code_spans(page)
    for arguments in (found for line in lines for found in INVOCATION.findall(line)):
        name, *words = shlex.split(arguments, comments=True)
        if name == "test":  # That one belongs to ./run.
            continue
        assert name in COMMANDS, arguments
        command = main.get_command(click.Context(main), name)
        known = {flag for parameter in command.params for flag in parameter.opts + parameter.secondary_opts}
        flags = {word.partition("=")[0] for word in words if word.startswith("--")}
        assert flags <= known | {"--help"}, arguments


def test_variables_are_settings(page):
    named = {name.lower() for name in re.findall(r"WELLWORN_([A-Z_]+)", page_text(page))}
    assert named <= set(ServiceSettings.model_fields)
