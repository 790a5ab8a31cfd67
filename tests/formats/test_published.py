"""The readers against the public benchmark files, whose costs others have computed."""

import csv

import numpy as np
import pytest

import wellworn
from tests.support.published import published_cost, published_metric, published_routes
from wellworn.formats.reading import read
from wellworn.problem.request import parse_request
from wellworn.search.reference import reference_routes


def requests(folder, suffixes):
    paths = sorted(path for path in folder.iterdir() if path.suffix in suffixes)
    assert paths
    return ((path, read(path.read_bytes(), path.name, metric=published_metric(path))) for path in paths)


def optima(folder):
    with (folder / "optima.csv").open() as file:
        return {row["name"]: float(row["optimum"]) for row in csv.DictReader(file)}


@pytest.mark.parametrize("folder", ["formats", "windows", "x"])
def test_a_published_solution_has_its_published_cost(data_folder, folder):
    for path, request in requests(data_folder / folder, (".vrp", ".txt")):
        places = np.array([0, *(place for route in published_routes(path) for place in (*route, 0))])
        lengths, _ = parse_request(request).legs(places[:-1], places[1:])
        assert lengths.sum() == pytest.approx(published_cost(path), abs=0.005), path.name


def test_every_file_solves_to_a_little_above_its_published_cost(data_folder):
    folder = data_folder / "formats"
    for path, request in requests(folder, (".vrp", ".txt", ".tsp")):
        best = optima(folder)[path.stem] if path.suffix == ".tsp" else published_cost(path)
        solution = wellworn.solve(request)
        assert not solution.unassigned, path.name
        assert best - 0.005 <= solution.distance < 1.25 * best, path.name


def test_search_finds_the_published_optimum_of_each_small_tour(data_folder):
    folder = data_folder / "formats"
    for path, request in requests(folder, (".tsp",)):
        if len(request["stops"]) < 50:
            plain = parse_request(request).plain()
            start = [list(range(1, plain.size + 1))]
            assert (
                plain.length(reference_routes(plain, iterations=100_000, seed=0, start=start))
                == optima(folder)[path.stem]
            )
