"""A comparison as Markdown tables, with the paper's figures beside ours."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from wellworn.errors import InputError
from wellworn.experiment import paper
from wellworn.experiment.claims import claims
from wellworn.experiment.summary import Comparison, Estimate

_PAPER_METRICS = ("AP", "AF", "AMF", "APl", "AG")
_HEADLINE_METRICS = ("AP", "AF", "APl")
_VERDICTS = {True: "yes", False: "**no**", None: "one run cannot tell"}
_PROBLEMS = {"cvrp": "CVRP", "tsp": "TSP", "mixed": "TSP and CVRP in turn"}
_OPENING = "<!-- results -->"
_CLOSING = "<!-- end of results -->"
_MARKED = re.compile(f"{_OPENING}.*{_CLOSING}", re.S)


def with_tables(page: str, comparisons: Sequence[Comparison]) -> str:
    """The Markdown page, with tables in place of all between its two marks: those of the headlines, or else all."""
    if not _MARKED.search(page):
        raise InputError(f"--into: the file needs the lines {_OPENING} and {_CLOSING}")
    headlines = [each for each in comparisons if each.table.headline and each.rows]
    paragraphs = _in_short(headlines) if headlines else map(section, comparisons)
    marked = "\n\n".join([_OPENING, *paragraphs, _CLOSING])
    return _MARKED.sub(lambda _: marked, page)


def _in_short(comparisons: Sequence[Comparison]) -> Iterator[str]:
    rows = {
        f"{_PROBLEMS[each.problem]}, {name}": _with_the_papers(each, name) | _effort(each, name)
        for each in comparisons
        for name in each.rows
    }
    yield _table(rows)
    if table := _claims_table(comparisons):
        yield table


def section(comparison: Comparison) -> str:
    heading = f"## {comparison.table.title or comparison.table.name}: {_PROBLEMS[comparison.problem]}"
    if not comparison.rows:
        return f"{heading}\n\n**Missing:** all {len(comparison.missing)} runs."
    parts = _conditions, _missing, _gaps, _notes, _differences, _beside_the_paper, _claims
    return "\n\n".join([heading, *(paragraph for part in parts for paragraph in part(comparison))])


def _conditions(comparison: Comparison) -> Iterator[str]:
    table = comparison.table
    records = comparison.records
    orders = ", ".join(map(str, sorted({record.run.order for record in records})))
    start = f"after {table.base_steps:,} steps of base training" if table.base_steps else "from scratch"
    before = fmean(gap for record in records for gap in record.gaps[0])
    first_row = next(iter(comparison.rows.values()))
    early = fmean(record.losses[0][0] for record in first_row)
    late = fmean(record.losses[0][1] for record in first_row)
    size = f" of {table.size} stops" if table.size else ""
    yield (
        f"**{table.budget} a task**; `{table.policy}` {start}; {table.tasks} tasks{size}; order {orders}; "
        f"{table.instances:,} test instances a task.\n"
        f"Over the first task, the training loss (mean plan length) went from {early:.2f} to {late:.2f}. "
        f"Untrained on these tasks, the gap is {before:.2%}."
    )


def _missing(comparison: Comparison) -> Iterator[str]:
    absent: dict[str, list[str]] = {}
    for _, row, run in comparison.missing:
        seed = f" of seed {run.seed}" if len(comparison.table.seeds) > 1 else ""
        absent.setdefault(row, []).append(f"{run.order}{seed}")
    if absent:
        yield "**Missing:** " + "; ".join(f"{row} (order {', '.join(runs)})" for row, runs in absent.items()) + "."


def _gaps(comparison: Comparison) -> Iterator[str]:
    rows = {}
    for name, records in comparison.rows.items():
        metrics = comparison.against_references(name) | comparison.zero_shot(name)
        rows[name] = {"runs": str(len(records))} | _effort(comparison, name) | _percents(metrics)
    yield "Against the references, in percent:"
    yield _table(rows)


def _effort(comparison: Comparison, row: str) -> dict[str, str]:
    return {
        "steps a task": f"{comparison.steps_a_task(row):,.0f}",
        "seconds a task": f"{comparison.seconds_a_task(row):.1f}",
    }


def _notes(comparison: Comparison) -> Iterator[str]:
    for name, records in comparison.rows.items():
        if picked := [record.picked_right for record in records if record.picked_right is not None]:
            yield f"{name}: the detector picked the right task for {fmean(picked):.1%} of the test instances."
        if cuts := [", ".join(f"{cut:.2f}" for cut in r.cuts) or "none" for r in records if r.cuts is not None]:
            yield f"{name}: tasks change at whole numbers, and the detector cut at {'; '.join(cuts)}."


def _differences(comparison: Comparison) -> Iterator[str]:
    first, *others = comparison.rows
    rows = {name: comparison.differences(name, first) for name in others}
    if rows := {name: row for name, row in rows.items() if row and row["AP"].margin is not None}:
        yield f"Less {first}, paired by order and seed, in points:"
        yield _table({name: _percents({key: row[key] for key in _PAPER_METRICS}) for name, row in rows.items()})


def _beside_the_paper(comparison: Comparison) -> Iterator[str]:
    if comparison.table.published:
        yield "Normalised as in the paper, in thousandths:"
        yield _table({name: _with_the_papers(comparison, name) for name in comparison.rows})


def _with_the_papers(comparison: Comparison, row: str) -> dict[str, str]:
    ours = comparison.normalised(row)
    published = comparison.table.published
    theirs = paper.figures(published, row, comparison.problem) if published else {}
    cells = {}
    for metric in _HEADLINE_METRICS:
        cells[metric] = _number(ours[metric], 1000, 1)
        cells[f"{metric}, paper"] = f"{theirs[metric]:.1f}" if metric in theirs else ""
    return cells


def _claims(comparison: Comparison) -> Iterator[str]:
    if table := _claims_table([comparison]):
        yield table


def _claims_table(comparisons: Sequence[Comparison]) -> str:
    rows: dict[str, dict[str, str]] = {}
    for comparison in comparisons:
        problem = _PROBLEMS[comparison.problem]
        for claim in claims(comparison):
            row = rows.setdefault(f"LLR-BC's {claim.text}", {})
            row[f"{problem}: difference, points"] = _number(claim.difference, 100, 2)
            row[f"{problem}: holds"] = _VERDICTS[claim.holds]
    return _table(rows) if rows else ""


def _percents(estimates: Mapping[str, Estimate]) -> dict[str, str]:
    return {name: _number(value, 100, 2) for name, value in estimates.items()}


def _number(value: Estimate, scale: int, digits: int) -> str:
    margin = "" if value.margin is None else f" ± {scale * value.margin:.{digits}f}"
    return f"{scale * value.mean:z.{digits}f}{margin}".replace("-", "−")


def _table(rows: Mapping[str, Mapping[str, str]]) -> str:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    body = (_line([name, *(row.get(column, "") for column in columns)]) for name, row in rows.items())
    return "\n".join([_line(["", *columns]), "|---" + "|--:" * len(columns) + "|", *body])


def _line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
