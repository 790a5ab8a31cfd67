"""The public benchmark sets, as requests with their best known costs."""

import json
from typing import NamedTuple

import numpy as np

from tests.support.published import instance_paths, published_cost, published_request


class Case(NamedTuple):
    name: str
    request: dict
    best: float

    @property
    def size(self):
        return len(self.request["stops"])


def cases(folder):
    """The files of a folder such as `x`, `tsplib`, `windows`, `grocery/test` or `rules/pairs`, smallest first."""
    return sorted(map(case, instance_paths(folder)), key=lambda each: each.size)


def case(path):
    """A matrix is an array, as the peers get theirs."""
    request = published_request(path)
    if "matrix" in request:
        request["matrix"] = np.array(request["matrix"])
    return Case(path.stem, request, published_cost(path))


def paper_set(path):
    rows = map(json.loads, path.read_text().splitlines())
    return [Case(path.stem, row["request"], row["reference"]) for row in rows]
