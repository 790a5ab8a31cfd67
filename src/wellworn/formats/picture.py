"""Draws a plan as a PNG picture. Importing this module imports matplotlib, which takes most of a second."""

import io
import math

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from wellworn.formats.base import Json
from wellworn.formats.tours import headline, left_out, map_axes, tours
from wellworn.problem.geometry import Floats

_COLOURS = np.vstack([colormaps["tab20"](range(0, 20, 2)), colormaps["tab20b"](range(1, 20, 4))])


def draw(request: Json, plan: Json) -> bytes:
    """Legs to and from the depot are faint, so that they do not hide the routes."""
    east, north = map_axes(request)
    depot = request["depot"]

    def positions(places: list[Json]) -> Floats:
        points = np.array([(place[east], place[north]) for place in places], dtype=np.float64).reshape(-1, 2)
        if east == "lon":  # routes over the date line stay in one piece
            points[:, 0] = (points[:, 0] - depot["lon"] + 180) % 360 - 180 + depot["lon"]
        return points.T

    figure = Figure(figsize=(8, 8), dpi=150, layout="constrained")
    axes = figure.subplots()
    size = min(1.0, math.sqrt(200 / max(1, len(request["stops"]))))
    for tour in tours(request, plan):
        colour = tuple(_COLOURS[(tour.number - 1) % len(_COLOURS)])
        axes.plot(*positions(tour.path), color=colour, linewidth=size, alpha=0.35, zorder=1)
        axes.plot(*positions(tour.stops), "o-", color=colour, linewidth=0.4 + size, markersize=4 * size)
    axes.plot(*positions([depot]), "ks", markersize=8, markeredgecolor="white", label="depot")
    if unassigned := left_out(request, plan):
        axes.plot(*positions(unassigned), "kx", label="unassigned")

    stretch = 1 / max(0.05, math.cos(math.radians(depot["lat"]))) if north == "lat" else 1
    axes.set_aspect(stretch, adjustable="datalim")
    axes.set(title=headline(plan), xlabel=east, ylabel=north)
    axes.ticklabel_format(useOffset=False)
    figure.legend(loc="outside lower right", ncols=2, frameon=False)
    out = io.BytesIO()
    figure.savefig(out, format="png")
    return out.getvalue()
