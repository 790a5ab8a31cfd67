"""A comparison as a PNG picture: learning and forgetting curves, or for many rows, each run's AP and AF."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wellworn.experiment.run import Record
from wellworn.experiment.summary import Comparison, estimate
from wellworn.learning.evaluation.forgetting import sequence_metrics
from wellworn.problem.geometry import Floats

_MOST_CURVES = 5
_COLOURS = [tuple(colour) for colour in colormaps["tab10"](range(_MOST_CURVES))]


def learning(record: Record, task: int) -> list[float]:
    """The gap on a task, from just before it is learned to just after."""
    return [record.gaps[task][task], *record.curves[task], record.gaps[task + 1][task]]


def forgetting(record: Record) -> list[float]:
    """For each number of later tasks, the mean rise in a task's gap since it was learned."""
    gaps = np.array(record.gaps[1:])
    just_learned = gaps.diagonal()
    rises = [gaps.diagonal(-later) - just_learned[: len(gaps) - later] for later in range(len(gaps))]
    return [float(rise.mean()) for rise in rises]


def draw(comparison: Comparison) -> bytes:
    table = comparison.table
    figure = Figure(figsize=(11, 4), dpi=90, layout="constrained")
    if len(comparison.rows) <= _MOST_CURVES:
        _draw_curves(figure, comparison)
    else:
        _draw_ranking(figure, comparison)
    figure.suptitle(f"{table.title or table.name}, {comparison.problem.upper()}: {table.budget} a task")
    out = io.BytesIO()
    figure.savefig(out, format="png")
    return out.getvalue()


def _draw_ranking(figure: Figure, comparison: Comparison) -> None:
    """A dot for each run, and a bar for their mean. The best AP comes first."""
    names = sorted(comparison.rows, key=lambda name: comparison.against_references(name)["AP"].mean)
    labels = {"AP": "gap at the end (AP), %", "AF": "forgetting (AF), points"}
    for axes, (metric, label) in zip(figure.subplots(2, 1, sharex=True), labels.items(), strict=True):
        for position, name in enumerate(names):
            values = [100 * sequence_metrics(record.gaps)[metric] for record in comparison.rows[name]]
            axes.plot([position] * len(values), values, ".", color=_COLOURS[0])
            axes.plot(position, np.mean(values), "_", color="black", markersize=14)
        axes.set_ylabel(label, fontsize="small")
        axes.set_xticks(range(len(names)), names, rotation=35, horizontalalignment="right")
        axes.grid(alpha=0.25)
    figure.set_figheight(5)


def _draw_curves(figure: Figure, comparison: Comparison) -> None:
    """Lines are means over runs, and bands their confidence intervals."""
    table = comparison.table
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    for position, (name, records) in enumerate(comparison.rows.items()):
        colour = _COLOURS[position]
        for task in range(table.tasks):
            runs = [learning(record, task) for record in records]
            _plot(left, task + np.linspace(0, 1, len(runs[0])), runs, colour)
        _plot(right, np.arange(float(table.tasks)), [forgetting(record) for record in records], colour, name)
    ticks = range(table.tasks + 1)
    left.set(title="Learning", xlabel="tasks learned", ylabel="gap on the task in hand, %", xticks=ticks)
    right.set(title="Forgetting", xlabel="tasks learned since", ylabel="rise in the gap, points", xticks=ticks[:-1])
    figure.legend(loc="outside right center", frameon=False, fontsize="small")


def _plot(axes: Axes, x: Floats, runs: Sequence[list[float]], colour: tuple[float, ...], label: str = "") -> None:
    mean, margin = 100 * np.array([estimate(values) for values in zip(*runs, strict=True)], dtype=float).T
    axes.plot(x, mean, ".-", color=colour, label=label)
    axes.fill_between(x, mean - margin, mean + margin, color=colour, alpha=0.12, linewidth=0)
