"""From the records of a table's runs to its metrics, with confidence intervals."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from wellworn.experiment.config import Cell, ResultTable
from wellworn.experiment.folder import ResultsFolder
from wellworn.experiment.run import Record
from wellworn.learning.evaluation.forgetting import normalised, sequence_metrics

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """`margin` is half the confidence interval. One run has none."""

    mean: float
    margin: float | None


def estimate(values: Sequence[float]) -> Estimate:
    """By Student's t, over runs."""
    if len(values) < 2:
        return Estimate(values[0], None)
    error = np.std(values, ddof=1) / np.sqrt(len(values))
    return Estimate(float(np.mean(values)), float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2) * error))


@dataclass(frozen=True)
class Comparison:
    """The finished runs of one table on one problem, by row, and the places of those that are `missing`."""

    table: ResultTable
    problem: str
    rows: dict[str, list[Record]]
    missing: list[Cell]

    @property
    def name(self) -> str:
        return f"{self.table.name}-{self.problem}"

    @property
    def records(self) -> list[Record]:
        return [record for records in self.rows.values() for record in records]

    def against_references(self, row: str) -> dict[str, Estimate]:
        return _estimates(sequence_metrics(record.gaps) for record in self.rows[row])

    def normalised(self, row: str) -> dict[str, Estimate]:
        """As in the paper: against the best result that any run of the table had on each task, at any time."""
        return _estimates(
            sequence_metrics(normalised(record.gaps, [self._best[task] for task in record.run.sequence]))
            for record in self.rows[row]
        )

    def differences(self, row: str, other: str) -> dict[str, Estimate]:
        """The row less the other, paired by order and seed."""
        theirs = {_pairing(record): sequence_metrics(record.gaps) for record in self.rows[other]}
        differences = []
        for record in self.rows[row]:
            if paired := theirs.get(_pairing(record)):
                own = sequence_metrics(record.gaps)
                differences.append({name: own[name] - paired[name] for name in own})
        return _estimates(differences)

    def level(self) -> "Comparison":
        """With only the orders and seeds that every row has."""
        shared = set.intersection(*(set(map(_pairing, records)) for records in self.rows.values()))
        rows = {name: [each for each in records if _pairing(each) in shared] for name, records in self.rows.items()}
        return replace(self, rows=rows if shared else {})

    def steps_a_task(self, row: str) -> float:
        return fmean(sum(record.steps) / record.run.tasks for record in self.rows[row])

    def seconds_a_task(self, row: str) -> float:
        """The CPU time of training, without the first task, on which most methods have nothing to protect."""
        later_tasks = [seconds for record in self.rows[row] for seconds in record.seconds[1:]]
        return fmean(later_tasks) if later_tasks else math.nan

    def zero_shot(self, row: str) -> dict[str, Estimate]:
        return _estimates(record.zero_shot for record in self.rows[row])

    @cached_property
    def _best(self) -> dict[str, float]:
        best: dict[str, float] = {}
        for record in self.records:
            for task, gap in zip(record.run.sequence, np.min(record.gaps, axis=0), strict=True):
                best[task] = min(gap, best.get(task, gap))
        return best


def comparisons(tables: Sequence[ResultTable], folder: ResultsFolder) -> Iterator[Comparison]:
    """Each has the budget that its runs were made with. Raises `InputError` if they were not all made alike."""
    for table in tables:
        if first := next(filter(None, (folder.record(cell.run) for cell in table.cells())), None):
            table = table.model_copy(update={"budget": first.run.budget})
            folder.refuse_others((cell.run for cell in table.cells()), first.recipe)
        for problem in table.problems:
            rows: dict[str, list[Record]] = {row.name: [] for row in table.all_rows}
            missing = []
            for cell in (cell for cell in table.cells() if cell.run.problem == problem):
                if record := folder.record(cell.run):
                    rows[cell.row].append(record)
                else:
                    missing.append(cell)
            yield Comparison(table, problem, {name: records for name, records in rows.items() if records}, missing)


def _pairing(record: Record) -> tuple[int, int]:
    return record.run.order, record.run.seed


def _estimates(runs: Iterable[dict[str, float]]) -> dict[str, Estimate]:
    values: dict[str, list[float]] = {}
    for run in runs:
        for name, value in run.items():
            values.setdefault(name, []).append(value)
    return {name: estimate(each) for name, each in values.items()}
