import json
import re

import pytest

from tests.support.samples import SAMPLES, sample
from wellworn.errors import InputError, MalformedError, WellwornError
from wellworn.formats.reading import read
from wellworn.problem.request import parse_request

NAMES = sorted(path.name for path in SAMPLES.iterdir())

pytestmark = pytest.mark.filterwarnings("ignore:.*no vehicle has a capacity")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r")],
)
def test_encoding_line_ends_and_suffix_do_not_matter(name, encoding, line_end):
    saved = sample(name).replace("\n", line_end).encode(encoding)
    assert read(saved, "day", speed=1) == read(sample(name).encode(), name, speed=1)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Żabka Łódź", "Piekarnia Świętokrzyska"]),
        ("cp1250", ["Řeznictví Dvořák", "Plzeň"]),
        ("cp1251", ["Магазин Ромашка"]),
        ("cp1252", ["Panadería Muñoz", "Crêperie Noël", "Søren Ærø"]),
        ("cp1254", ["Şişli", "İstanbul Çağlar"]),
        ("cp932", ["山田商店", "さくら薬局"]),
    ],
)
def test_text_as_excel_saves_it_in_other_countries(encoding, names):
    text = "id;x;y\r\ndepot;0;0\r\n" + "".join(f"{name};1;2\r\n" for name in names)
    assert [stop["id"] for stop in read(text.encode(encoding), "day.csv")["stops"]] == names


@pytest.mark.parametrize("name", NAMES)
def test_every_request_is_valid_json_data(name):
    request = read(sample(name).encode(), name, speed=1)
    assert parse_request(json.loads(json.dumps(request))).size == len(request["stops"]) > 1


@pytest.mark.filterwarnings("ignore::wellworn.formats.base.FileWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("name", NAMES)
def test_an_odd_number_anywhere_is_read_or_refused_but_never_a_crash(name):
    text, refusals = sample(name), 0
    for number in re.finditer(r"[\d.]+", text):
        for odd in ("", "0", "-1", "0.5", "1e308", "-1e308", "nan", "9" * 400, "²"):
            try:
                parse_request(read((text[: number.start()] + odd + text[number.end() :]).encode(), name, speed=1))
            except WellwornError:
                refusals += 1
    assert refusals > 20


def test_hints_override_a_json_request():
    request = read(sample("request.json").encode(), "a.json", capacity=4, metric="road")
    assert request == json.loads(sample("request.json")) | {"capacity": 4, "metric": "road"}


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b" \r\n", "a.csv", "the file is empty"),
        (b"PK\x03\x04\x14\x00", "a.xlsx", "no workbook, or a damaged one"),
        (b"\xff\xfea", "a.csv", "damaged"),
        (b"[1, 2]", "a.json", "a request is a JSON object"),
    ],
)
def test_what_is_no_problem_at_all(data, name, message):
    with pytest.raises(InputError, match=message):
        read(data, name)


def test_broken_json_names_its_line():
    with pytest.raises(MalformedError, match="line 7"):
        read(sample("request.json", (": 40", ": forty")).encode(), "a.json")


def test_only_a_csv_file_takes_a_depot():
    with pytest.raises(InputError, match="--depot is only for a CSV"):
        read(sample("cross.vrp").encode(), "a.vrp", depot="2")
