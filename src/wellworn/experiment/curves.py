"""A comparison's learning and forgetting curves, as a PNG picture."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wellworn.experiment.run import Record
from wellworn.experiment.summary import Comparison, estimate
from wellworn.problem.geometry import Floats

_COLOURS = [tuple(colour) for colour in colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])]


def learning(record: Record, task: int) -> list[float]:
    """The gap on a task, from just before it is learned to just after."""
    return [record.gaps[task][task], *record.curves[task], record.gaps[task + 1][task]]


def forgetting(record: Record) -> list[float]:
    """For each number of later tasks, the mean rise in a task's gap since it was learned."""
    gaps = np.array(record.gaps[1:])
    return [float((gaps.diagonal(-later) - gaps.diagonal()[: len(gaps) - later]).mean()) for later in range(len(gaps))]


def draw(comparison: Comparison) -> bytes:
    """Lines are means over runs, and bands their confidence intervals."""
    table = comparison.table
    figure = Figure(figsize=(11, 4), dpi=90, layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    for position, (name, records) in enumerate(comparison.rows.items()):
        colour = _COLOURS[position % len(_COLOURS)]
        for task in range(table.tasks):
            runs = [learning(record, task) for record in records]
            _plot(left, task + np.linspace(0, 1, len(runs[0])), runs, colour)
        _plot(right, np.arange(float(table.tasks)), [forgetting(record) for record in records], colour, name)
    ticks = range(table.tasks + 1)
    left.set(title="Learning", xlabel="tasks learned", ylabel="gap on the task in hand, %", xticks=ticks)
    right.set(title="Forgetting", xlabel="tasks learned since", ylabel="rise in the gap, points", xticks=ticks[:-1])
    figure.suptitle(f"{table.title or table.name}, {comparison.problem}: {table.budget} a task")
    figure.legend(loc="outside right center", frameon=False, fontsize="small")
    out = io.BytesIO()
    figure.savefig(out, format="png")
    return out.getvalue()


def _plot(axes: Axes, x: Floats, runs: Sequence[list[float]], colour: tuple[float, ...], label: str = "") -> None:
    mean, margin = 100 * np.array([estimate(values) for values in zip(*runs, strict=True)], dtype=float).T
    axes.plot(x, mean, ".-", color=colour, label=label)
    axes.fill_between(x, mean - margin, mean + margin, color=colour, alpha=0.12, linewidth=0)
