"""Reading tables straight into arrays must never differ from reading them as lists."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wellworn.errors import WellwornError
from wellworn.formats.json_body import load_json, load_request
from wellworn.problem.request import parse_request

STOPS = '"stops": [{}, {}]'
TABLE = "[[0, 1.5, 2e-3], [null, 7, 18446744073709551615],\n [4, 0.1, null]]"
ODD_CELLS = [
    "null",
    "-1",
    "-0",
    "true",
    '"1"',
    "[1]",
    "[]",
    "{}",
    "1e31",
    "1e999",
    "9" * 25,
    "9" * 400,
    "-null",
    "01",
    "NaN",
    "",
    "1,2",
]
ODD_MARKS = ["[", "]", ",", "null", ".0", "e5", "-", "\f", "\ufeff", '"', " ", "\0"]


def outcome(load, text):
    try:
        instance = parse_request(load(text.encode()))
    except WellwornError as error:
        return error.to_dict()
    return instance.geometry.values.tolist(), None if instance.durations is None else instance.durations.tolist()


def assert_read_alike(text):
    assert outcome(load_request, text) == outcome(load_json, text)


def test_both_tables_become_arrays_with_the_same_roads():
    text = f'\ufeff{{"matrix" : {TABLE}, {STOPS}, "durations": [ [0,1,2], [3,0,4], [5,6,0] ]}}'
    data = load_request(text.encode())
    assert isinstance(data["matrix"], np.ndarray)
    assert isinstance(data["durations"], np.ndarray)
    assert outcome(load_request, text)[0] == [[0, 1.5, 0.002], [np.inf, 0, 2.0**64], [4, 0.1, 0]]
    assert_read_alike(text)


@pytest.mark.parametrize("cell", ODD_CELLS)
def test_an_odd_cell(cell):
    for usual in "1.5", "7":
        assert_read_alike(f'{{{STOPS}, "matrix": {TABLE.replace(usual, cell, 1)}}}')


@pytest.mark.parametrize(
    "text",
    [
        f'{{{STOPS}, "options": {{"matrix": {TABLE}}}}}',
        f'{{{STOPS}, "matrix": {TABLE}, "matrix": null, "durations": {TABLE}}}',
        f'{{{STOPS}, "matrix": [[9]], "matrix": {TABLE}}}',
        f'{{{STOPS}, "matrix": [[0, 1, 2], [1, 0, 2]]}}',
        f'{{{STOPS}, "matrix": [[0, 1], [1, 0], [1, 1]]}}',
        f'{{{STOPS}, "matrix": [[]]}}',
        f'[{{{STOPS}, "matrix": {TABLE}}}]',
    ],
)
def test_a_table_in_an_odd_place_or_shape(text):
    assert_read_alike(text)


@settings(max_examples=300)
@given(st.integers(0, len(TABLE)), st.integers(0, 2), st.sampled_from(ODD_MARKS))
def test_a_damaged_table(position, removed, mark):
    assert_read_alike(f'{{{STOPS}, "matrix": {TABLE[:position]}{mark}{TABLE[position + removed :]}}}')
