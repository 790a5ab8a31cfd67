"""A stored day keeps its key through later releases, and an earlier release never drops one of its rules."""

from dataclasses import dataclass

import pytest

from tests.support.ruled_days import request_with_every_rule
from tests.support.vroom_requests import random_vroom_request
from wellworn.archive import pack, unpack
from wellworn.errors import CorruptError
from wellworn.formats.vroom.problem import read_problem
from wellworn.formats.vroom.translation import translate
from wellworn.problem import day_archive
from wellworn.problem.day import day_from_bytes, day_of
from wellworn.problem.day_archive import RULED_DAY
from wellworn.problem.request import parse_request


def with_entry(day, path, name, value):
    """The day's bytes, with one more entry in its header."""
    header, arrays = unpack(RULED_DAY, day.to_bytes())
    owner = header
    for step in path:
        owner = owner[step]
    owner[name] = value
    return pack(RULED_DAY, header, arrays)


@pytest.mark.parametrize(
    "path",
    [
        (),
        ("rules",),
        ("rules", "options"),
        ("rules", "hints", 0),
        ("rules", "vehicles", 0),
        ("rules", "vehicles", 0, "breaks", 0),
    ],
    ids=str,
)
def test_a_rule_from_a_newer_release_is_refused(path):
    day = day_of(parse_request(request_with_every_rule()))
    with pytest.raises(CorruptError, match=r"does not know \(.*curfew\): upgrade Wellworn"):
        day_from_bytes(with_entry(day, path, "curfew", 5))


def test_so_is_one_of_a_profile():
    day = day_of(translate(read_problem(random_vroom_request(3, 30, chance=1))).instance)
    with pytest.raises(CorruptError, match="curfew"):
        day_from_bytes(with_entry(day, ("profiles", 0), "curfew", None))


def test_a_later_field_is_written_only_where_it_is_used(monkeypatch):
    @dataclass(frozen=True)
    class Van:
        first: float = 0
        later: float = 0
        spans: tuple[float, ...] = ()

    class Rules(day_archive.BaseModel):
        vans: list[Van]
        fines: dict[int, float] = {}  # noqa: RUF012

    monkeypatch.setitem(day_archive._FIRST_FIELDS, Van, "first")
    rules = Rules.model_validate({"vans": [{}, {"later": 0.0}, {"later": 2, "spans": [1]}]})
    written = day_archive._written(rules, rules.model_dump(exclude_defaults=True))
    assert written == {"vans": [{"first": 0}, {"first": 0}, {"first": 0, "later": 2, "spans": [1]}]}
