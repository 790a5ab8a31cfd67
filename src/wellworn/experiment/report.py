"""What an experiment writes beside its runs. All of it can be made again from their JSON files."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from wellworn.experiment import curves
from wellworn.experiment.markdown import section
from wellworn.experiment.run import Record
from wellworn.experiment.summary import CONFIDENCE, Comparison, Estimate
from wellworn.files import write
from wellworn.learning.evaluation.forgetting import sequence_metrics


def write_report(comparisons: Sequence[Comparison], folder: Path, redraw: Collection[str]) -> None:
    """`redraw` names the tables whose curves have changed."""
    records = {record.run.name: record for each in comparisons for record in each.records}
    runs = _lines([_flat(record) for record in records.values()])
    rows = _lines([_row(each, name) for each in comparisons for name in each.rows])
    write(folder / "results.json", f'{{\n"runs": {runs},\n"rows": {rows}\n}}\n'.encode())
    pages = [f"# Results\n\n± is half a {CONFIDENCE:.0%} confidence interval over runs."]
    for each in comparisons:
        pages.append(section(each))
        if not each.rows:
            continue
        picture = f"curves/{each.name}.png"
        if each.table.name in redraw or not (folder / picture).exists():
            write(folder / picture, curves.draw(each))
        pages.append(f"![The table as a picture]({picture})")
    write(folder / "results.md", ("\n\n".join(pages) + "\n").encode())


def _flat(record: Record) -> dict[str, Any]:
    metrics = {name: round(value, 6) for name, value in sequence_metrics(record.gaps).items()}
    return record.run.model_dump(exclude_none=True) | metrics | {"zero_shot": record.zero_shot, "name": record.run.name}


def _row(comparison: Comparison, name: str) -> dict[str, Any]:
    return {
        "table": comparison.table.name,
        "problem": comparison.problem,
        "row": name,
        "runs": len(comparison.rows[name]),
        "budget": comparison.table.budget.model_dump(exclude_none=True),
        "steps_a_task": comparison.steps_a_task(name),
        "against_references": _pairs(comparison.against_references(name)),
        "normalised": _pairs(comparison.normalised(name)),
        "less_first_row": _pairs(comparison.differences(name, next(iter(comparison.rows)))),
        "zero_shot": _pairs(comparison.zero_shot(name)),
    }


def _pairs(estimates: Mapping[str, Estimate]) -> dict[str, list[float | None]]:
    return {name: [value and round(value, 6) for value in pair] for name, pair in estimates.items()}


def _lines(items: Sequence[object]) -> str:
    """A JSON list with one item a line."""
    return "[\n" + ",\n".join(map(json.dumps, items)) + "\n]"
