"""Experiments on the start policy: their patterns with rules, their orders, and the model that they begin with."""

from dataclasses import replace

from wellworn.policies.model import Model, part_of_weight, shipped_model
from wellworn.problem.schema import Options
from wellworn.sources.day_kinds import PATTERNS
from wellworn.sources.options import DaysUnderOptions
from wellworn.sources.ruled import PatternDays

POLICY = "start"
USUAL_SIZE = 100

ORDERS = {
    1: ("slots", "tight_windows", "mixed_fleet"),
    2: ("tight_windows", "mixed_fleet", "slots"),
    3: ("mixed_fleet", "slots", "tight_windows"),
}


def sequence(order: int, size: int | None, effort: float) -> dict[str, DaysUnderOptions]:
    options = Options(effort=effort)
    return {name: DaysUnderOptions(PatternDays(PATTERNS[name], size or USUAL_SIZE), options) for name in ORDERS[order]}


def first_model() -> Model:
    """The base model without its start, so that first plans come from the prior."""
    model = shipped_model("cvrp")
    weights = {name: value for name, value in model.weights.items() if part_of_weight(name) != POLICY}
    return replace(model, weights=weights)
