"""Writes a plan for a person at a terminal."""

import shutil
import textwrap
from collections.abc import Iterable

from wellworn.formats.base import Json
from wellworn.formats.clock import clock, lasting
from wellworn.formats.tours import counted, headline, length, plain

_NARROWEST_STOPS = 30


def write(request: Json, plan: Json) -> str:
    table = _routes(request, plan, range(1, len(plan["routes"]) + 1))
    made_by = plan["solver"]
    if plan["model_version"] is not None:
        made_by += f", model {plan['model_version']}"
    summary = f"{headline(plan)} ({made_by}, {plan['elapsed_ms']:,.0f} ms)"
    return "\n".join([*table, summary, *_of_the_site(plan), *_of_the_day_so_far(plan), *remarks(plan), ""])


def write_check(request: Json, checked: Json) -> str:
    """`checked` is the `/check` response. An empty route has no row, and keeps its number."""
    driven = {number: route for number, route in enumerate(checked["routes"], 1) if route["stops"]}
    plan = checked | {"routes": list(driven.values())}
    violations = checked["violations"]
    cost = "" if checked["cost"] == checked["distance"] else f", cost {plain(checked['cost'], 2)}"
    verdict = f"it breaks {len(violations) or 'no'} rule{'s' if len(violations) > 1 else ''}"
    lines = [f"{headline(plan)}{cost}; {verdict}"]
    for violation in violations:
        where = "The plan" if violation["route"] is None else f"Route {violation['route'] + 1}"
        lines.append(printable(f"{where} ({violation['code']}): {violation['message']}"))
    return "\n".join([*_routes(request, plan, driven), *lines, *remarks(plan), ""])


def remarks(plan: Json) -> list[str]:
    """A line for each unassigned stop and each warning."""
    lines = [f"Unassigned: {stop['id']} ({stop['reason']}): {stop['detail']}" for stop in plan["unassigned"]]
    lines += [f"Warning: {warning['message']}" for warning in plan["warnings"]]
    return list(map(printable, lines))


def _of_the_site(plan: Json) -> list[str]:
    history = plan.get("history")
    if not history or not history["days"]:
        return []
    usual = f"{history['usual_legs'] or 0:.0%} of the legs were driven before, at {history['extra']:.1%} more"
    return [
        printable(
            f"From {counted(history['days'], 'day')} of {history['site']}: {usual}, with {history['times']} times"
        )
    ]


def _of_the_day_so_far(plan: Json) -> list[str]:
    """A line for each breakdown, each call at a broken vehicle, and each late stop."""
    lines = []
    for number, route in enumerate(plan["routes"], 1):
        if route.get("broken"):
            lines.append(f"Broken: route {number}")
        for fetch in route.get("fetches") or ():
            lines.append(
                f"Fetched: {', '.join(map(str, fetch['stops']))}, by route {number} at {clock(fetch['start'])}"
            )
        for name, late in zip(route["stops"], route.get("late") or (), strict=False):
            if late > 0:
                lines.append(f"Late: {name}, by {lasting(late)}")
    return list(map(printable, lines))


def _routes(request: Json, plan: Json, numbers: Iterable[int]) -> list[str]:
    fleet = request.get("vehicles") or []
    with_vehicle = len(fleet) > 1 or any(vehicle.get("id") is not None for vehicle in fleet)
    with_served = any(route.get("done") is not None for route in plan["routes"])
    rows = [
        _row(number, route, plan, with_vehicle, with_served)
        for number, route in zip(numbers, plan["routes"], strict=True)
    ]
    return [*_aligned(rows), ""] if rows else []


def _row(number: int, route: Json, plan: Json, with_vehicle: bool, with_served: bool) -> dict[str, str]:
    row = {"Route": str(number)}
    if with_vehicle:
        row["Vehicle"] = printable(f"{route['vehicle']} #{route['unit']}")
    if with_served:
        row["Served"] = str(len(route.get("done") or ()))
    row["Stops"] = str(len(route["stops"]))
    if plan["problem"] != "tsp":
        amounts = route["load"] if isinstance(route["load"], list) else [route["load"]]
        row["Load"] = "/".join(map(plain, amounts))
    row["Distance"] = length(route, plan)
    if route.get("duration") is not None:
        row |= {"Start": _clock(route["start"]), "Duration": _clock(route["duration"])}
    return row | {"Order": printable(", ".join(map(str, route["stops"])))}


def _aligned(rows: list[dict[str, str]]) -> list[str]:
    """Figures to the right, and the order of stops wrapped in the width that they leave."""
    rows = [{heading: heading for heading in rows[0]}, *rows]
    widths = {heading: max(len(row[heading]) for row in rows) for heading in rows[0] if heading != "Order"}
    lines = []
    for row in rows:
        figures = "".join(row[heading].rjust(width) + "  " for heading, width in widths.items())
        room = max(_NARROWEST_STOPS, shutil.get_terminal_size().columns - len(figures))
        wrapped = textwrap.wrap(row["Order"], room, break_long_words=False, break_on_hyphens=False)
        line_break = "\n" + " " * len(figures)
        lines.append(figures + line_break.join(wrapped))
    return lines


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def printable(text: str) -> str:
    """Spells out control characters, so that an id cannot steer the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
