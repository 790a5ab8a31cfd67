"""The last model of a run on public instances, of a kind that it never learned."""

import re
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from wellworn.errors import InputError, WellwornError
from wellworn.experiment.folder import ResultsFolder
from wellworn.experiment.run import Run
from wellworn.experiment.scoring import plan_length
from wellworn.formats import optima
from wellworn.formats.base import Line, filled_lines, text_of
from wellworn.formats.reading import read
from wellworn.policies.model import Model
from wellworn.problem.plain import PlainInstance
from wellworn.problem.request import parse_request


class Library(NamedTuple):
    """The instances of a folder, each with its best known length."""

    name: str
    cases: list[tuple[PlainInstance, float]]


def read_library(folder: Path) -> Library:
    """CVRPLIB's `NAME.vrp` beside `NAME.sol`, or TSPLIB's `NAME.tsp` with the columns name, optimum in `optima.csv`."""
    cases = []
    for path in sorted([*folder.glob("*.vrp"), *folder.glob("*.tsp")]):
        try:
            instance = parse_request(read(path.read_bytes(), path.name))
        except WellwornError as error:
            raise InputError(f"{path}: {error.detail}") from error
        if not instance.is_plain:
            raise InputError(f"{path}: has rules beyond a plain TSP or CVRP")
        cases.append((instance.plain(), _best_known(path)))
    if not cases:
        raise InputError(f"{folder} has no .vrp or .tsp file")
    return Library(folder.resolve().name, cases)


def add_zero_shot(run: Run, folder: ResultsFolder, library: Library, device: str) -> None:
    """Adds the mean gap to the run's record, unless it is there, or the run left no model for these instances."""
    cases = [(instance, best) for instance, best in library.cases if run.problem in (instance.problem, "mixed")]
    name = f"{library.name} ({len(cases)})"
    record = folder.record(run)
    path = folder.model_file(run)
    if cases and record and name not in record.zero_shot and path.exists():
        model = Model.from_bytes(path.read_bytes())
        gaps = (plan_length(model, instance, run.plans, 0, device) / best - 1 for instance, best in cases)
        record.zero_shot[name] = round(fmean(gaps), 6)
        folder.save(record)


def _best_known(path: Path) -> float:
    source = path.with_suffix(".sol") if path.suffix == ".vrp" else path.with_name("optima.csv")
    try:
        text = text_of(source.read_bytes())
        best = _cost(text) if path.suffix == ".vrp" else optima.read(text).get(path.stem.casefold())
    except OSError as error:
        raise InputError(f"{path}: has no best known length, since {source.name} cannot be read") from error
    except WellwornError as error:
        raise InputError(f"{source}: {error.detail}") from error
    if best is None:
        raise InputError(f"{path}: has no best known length in {source.name}")
    return best


def _cost(solution: str) -> float | None:
    for line in filled_lines(solution):
        if cost := re.match(r"cost[:\s]+(\S+)", line.text, re.I):
            return Line(line.number, cost[1]).as_positive("Cost")
    return None
