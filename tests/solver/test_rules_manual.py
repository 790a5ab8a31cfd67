"""Each example of docs/requests.md gets the answer that follows it."""

import json

import pytest

import wellworn
from tests.support.manual import assert_json_shown, blocks
from tests.support.plans import faults

SHOWN = [json.loads(block.text) for block in blocks("docs/requests.md") if block.language == "json"]


@pytest.mark.parametrize(("request_", "shown"), list(zip(SHOWN[::2], SHOWN[1::2], strict=True)))
def test_an_example(request_, shown):
    answer = (wellworn.check if "routes" in request_ else wellworn.solve)(request_).to_dict()
    assert_json_shown(shown, answer)
    assert request_.keys() & {"routes", "now"} or faults(request_, answer) == []
