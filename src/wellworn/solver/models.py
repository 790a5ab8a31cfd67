"""Which models plan a request."""

from collections.abc import Callable
from typing import TypedDict

from wellworn.policies.model import Model
from wellworn.problem.instance import Instance
from wellworn.problem.plain import Problem

ModelSource = Callable[[Problem, int | None], tuple[Model, int]]
"""Gives the model of a version, or without one the problem's live model, with its number."""


class ChosenModels(TypedDict):
    """As `solve` takes them."""

    model: Model
    model_version: int
    habit_model: Model | None
    habit_version: int | None


def choose_models(instance: Instance, source: ModelSource) -> ChosenModels:
    """Habits are part of the CVRP model, for tours too. So a site's tour may name a CVRP version, for its habits."""
    model, version = source(instance.problem, instance.options.model_version)
    if instance.site is None:
        return ChosenModels(model=model, model_version=version, habit_model=None, habit_version=None)
    habit_model, habit_version = (model, version) if model.problem == "cvrp" else source("cvrp", None)
    if model.problem == "cvrp" and instance.problem == "tsp":
        model, version = source("tsp", None)
    return ChosenModels(model=model, model_version=version, habit_model=habit_model, habit_version=habit_version)
