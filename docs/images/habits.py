"""Draws a typical real day three ways: `python -m docs.images.habits DATA_FOLDER`.

Each test day of `driven/planner.jsonl` is planned from the days before it, by the shipped model with no update. The day
that is drawn is the median one, by the share of the planners' legs that its plan has.
"""

import cmath
import json
import math
import sys
from pathlib import Path

from matplotlib.figure import Figure

from wellworn.habits.likeness import legs_of
from wellworn.policies.model import shipped_model
from wellworn.problem.request import parse_request
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day
from wellworn.solver.solve import solve

DRIVEN, NOT_DRIVEN = "#1f6fb2", "#e8833a"
LEGEND = "Blue legs are the planners', and orange ones are not. The map is magnified around the depot."
CREDIT = "Data: Mandi, Canoy, Bucarey and Guns, CP 2021 (MIT licence). Places are recovered from their distances."


def planned_legs(line, history, **options):
    request = {field: value for field, value in line["day"].items() if field != "routes"}
    instance = parse_request(request | {"site": history.site, "options": options})
    model = shipped_model("cvrp")
    plan = solve(instance, model, model_version=None, history=history.before(instance.date), habit_model=model)
    return legs_of([route.stops for route in plan.routes])


def driven_legs(line):
    """The depot is 0, as in `legs_of`."""
    return {(origin or 0, destination or 0) for origin, destination in line["legs"]}


def share_driven(line, legs):
    return len(driven_legs(line) & legs) / len(driven_legs(line))


def draw(axes, line, legs, title):
    day = line["day"]
    depot = complex(day["depot"]["x"], day["depot"]["y"])
    points = {0: 0j} | {stop["id"]: complex(stop["x"], stop["y"]) - depot for stop in day["stops"]}
    # Most customers are near the depot, so a distance from it is drawn as its logarithm.
    drawn = {place: cmath.rect(math.log1p(abs(point) / 3), cmath.phase(point)) for place, point in points.items()}
    spots = {place: (point.real, point.imag) for place, point in drawn.items()}
    for leg in sorted(legs):
        style = {"arrowstyle": "->", "color": DRIVEN if leg in driven_legs(line) else NOT_DRIVEN, "linewidth": 1.4}
        axes.annotate("", spots[leg[1]], spots[leg[0]], arrowprops=style)
    axes.plot(*zip(*spots.values(), strict=True), "k.", zorder=4)
    axes.plot(*spots[0], "ks", zorder=4)
    length = sum(abs(points[origin] - points[destination]) for origin, destination in legs)
    axes.set_title(f"{title}\n{share_driven(line, legs):.0%} of the planners' legs, length {length:.0f}")
    axes.set_aspect("equal")
    axes.axis("off")


def main(folder):
    lines = [json.loads(line) for line in (folder / "driven/planner.jsonl").read_text().splitlines()]
    history = History("planner", [parse_driven_day(line["day"])[0] for line in lines])
    plans = [(line, planned_legs(line, history, habit_budget=1)) for line in lines if line["test"]]
    line, familiar = sorted(plans, key=lambda plan: share_driven(*plan))[len(plans) // 2]

    figure = Figure(figsize=(12, 5.6), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    draw(left, line, planned_legs(line, history, habit_budget=0, effort=1000), "The shortest plan")
    draw(middle, line, familiar, "Wellworn, by habits alone")
    draw(right, line, driven_legs(line), "What the planners chose")
    figure.supxlabel(f"{LEGEND}\n{CREDIT}", fontsize=9)
    figure.savefig(Path(__file__).with_suffix(".png"), dpi=110, bbox_inches="tight")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
