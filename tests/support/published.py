"""The public benchmark files, with their published solutions."""

import csv

import vrplib

import wellworn
from wellworn.formats import optima

_UNROUNDED = ("CMT6", "Golden_1", "tai75a")
_UNITS_OF_SOL_COSTS = {"trips": 0.1, "multi-depot": 0.001, "allowed-vehicles": 0.001}


def instance_paths(folder):
    return sorted(path for path in folder.iterdir() if path.suffix in (".vrp", ".txt", ".tsp"))


def published_request(path):
    """Read by the metric by which its solution was costed."""
    return wellworn.read(path.read_bytes(), path.name, metric=published_metric(path))


def published_routes(path):
    """As place numbers from 1."""
    return vrplib.read_solution(path.with_suffix(".sol"))["routes"]


def published_cost(path):
    """The best known cost, in the units of the file itself."""
    folder = path.parent
    if path.suffix == ".tsp":
        return optima.read((folder / "optima.csv").read_text())[path.stem.casefold()]
    if folder.name == "pairs":
        with (folder / "best.csv").open() as table:
            return next(float(row["distance"]) for row in csv.DictReader(table) if row["name"] == path.stem)
    cost = vrplib.read_solution(path.with_suffix(".sol"))["cost"]
    if folder.name == "fleet-costs":
        # The vehicles' costs are in hundredths. A solution's is in whole units, or with no decimal point in 100,000ths.
        return cost / 1000 if isinstance(cost, int) else cost * 100
    return cost * _UNITS_OF_SOL_COSTS.get(folder.name, 1)


def published_metric(path):
    """The metric by which the file's solution was costed, where that is not the one that the file names."""
    if path.stem in _UNROUNDED:
        return "euclidean"
    return "euclidean_truncated" if (path.parent.name, path.suffix) == ("windows", ".vrp") else None
