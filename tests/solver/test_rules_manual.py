"""Each example of docs/rules.md gets the plan that its text describes."""

import json
import re
from pathlib import Path

import pytest

import wellworn
from tests.support.plans import faults

SECTIONS = re.split(r"^#+ (.*)\n", (Path(__file__).parents[2] / "docs" / "rules.md").read_text(), flags=re.M)
EXAMPLES = {
    heading: [json.loads(block) for block in re.findall(r"```json\n(.*?)```", text, re.S)]
    for heading, text in zip(SECTIONS[1::2], SECTIONS[2::2], strict=True)
    if "```json" in text
}
CHECKING = "Checking a plan"
ROUTES = {
    "Several windows": [{"start": 200, "service_starts": [300]}],
    "Lateness at a price": [{"late": [30], "cost": 260}],
    "Setup time": [{"duration": 380}],
    "Collections": [{"stops": ["order", "empties"], "load": 8}],
    "Pickups paired with deliveries": [{"stops": ["sender", "receiver"]}],
    "Release times": [{"stops": ["early"]}, {"stops": ["cake"]}],
    "Skills": [{"vehicle": "reefer", "stops": ["fish"]}],
    "Costs": [{"vehicle": "van", "cost": 450}],
    "Breaks": [{"duration": 230, "breaks": [{"id": "lunch", "after": 1, "start": 120}]}],
    "Several trips": [{"reloads": [{"after": 1, "leaves": 80}]}],
    "Stop limits and speeds": [{"duration": 40}, {"duration": 80}],
    "The longest route": [{"duration": 120}, {"duration": 140}],
    "Keeping a plan": [{"stops": ["b", "new", "a"]}],
}


@pytest.mark.parametrize("heading", [heading for heading in EXAMPLES if heading != CHECKING])
def test_the_example_of_a_rule(heading):
    (request,) = EXAMPLES[heading]
    answer = wellworn.solve(request).to_dict()
    assert faults(request, answer) == []
    routes = sorted(answer["routes"], key=lambda route: route["distance"])
    described = [{field: route[field] for field in said} for route, said in zip(routes, ROUTES[heading], strict=True)]
    assert described == ROUTES[heading]


def test_the_example_of_a_check():
    request, answer = EXAMPLES[CHECKING]
    assert wellworn.check(request).to_dict() == answer
