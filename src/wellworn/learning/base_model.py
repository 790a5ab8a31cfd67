"""A base model: its training, and the buffer and evaluation sets with which the first update protects what it knows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pkgutil import resolve_name

import numpy as np

from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.evaluation.sets import build_set, gaps, pack_sets
from wellworn.learning.experience import collect
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.model import Model
from wellworn.policies.networks import load_policy, policy_class, recipe_of
from wellworn.policies.parts import Part
from wellworn.policies.registry import ARCHITECTURES
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PlainInstance, Problem
from wellworn.problem.schema import Options
from wellworn.sources.base import Source
from wellworn.sources.day_kinds import PATTERNS
from wellworn.sources.generators import PAPER_SIZES, GeneratedDays
from wellworn.sources.options import DaysUnderOptions, under_options
from wellworn.sources.ruled import PatternDays, VariedRuledDays
from wellworn.sources.varied import VariedDays

_SEED = 20_260_101
_GRID = 10_000
_STEPS_AN_EPOCH = 100
_SEARCHED_SHARE = 0.4
_SEARCHED_SEEDS = 3


def base_trainer(
    start: Model,
    *,
    steps: int,
    seed: int,
    device: str,
    batch_stops: int | None = None,
    is_trained: bool = False,
    part: Part = "plain",
    threads: int = 1,
) -> Trainer:
    """A part that `is_trained` already goes on at the gentler learning rate of an update."""
    architecture = start.architecture
    recipe = policy_class(architecture).recipe
    own = recipe_of(part, recipe)
    rate = own.update_learning_rate if is_trained else own.learning_rate
    trainer_class: type[Trainer] = resolve_name(ARCHITECTURES[architecture].trainer) if part == "plain" else Trainer
    return trainer_class(
        start,
        _training_task(start, part),
        name="base",
        method="fine-tuning",
        buffer=MemoryBuffer(),
        budget=TrainingBudget(steps=steps, epochs=math.ceil(steps / _STEPS_AN_EPOCH)),
        seed=seed,
        device=device,
        recipe=replace(recipe, batch_stops=batch_stops or recipe.batch_stops),
        threads=threads,
        learning_rates={part: rate},
    )


def _training_task(model: Model, part: Part) -> Source:
    if part == "start":
        return DaysUnderOptions(VariedRuledDays(sizes=(40, 500), further_share=0.1), Options(effort=0))
    return policy_class(model.architecture).base_days(model.problem)


def base_tasks(problem: Problem) -> dict[str, Source]:
    """Plain days, which the policy plans alone. The gate holds every later version to these tasks."""
    papers = {f"base-{name}": _OnGrid(GeneratedDays(problem, name, size)) for name, size in PAPER_SIZES.items()}
    return {**papers, "base-varied": _OnGrid(VariedDays(problem, sizes=(60, 200), road_share=0, paper_share=0))}


def searched_base_tasks(problem: Problem) -> dict[str, DaysUnderOptions]:
    """The further base tasks, whose plans a search finishes: plain days with an effort, and days with rules."""
    plain = _OnGrid(VariedDays(problem, sizes=(100, 250), road_share=0, paper_share=0))
    tasks = {"base-searched": DaysUnderOptions(plain, Options(effort=10))}
    if problem == "cvrp":
        with_rules: dict[str, Source] = {
            "base-tight-windows": PatternDays(PATTERNS["tight_windows"], 100),
            "base-mixed-fleet": PatternDays(PATTERNS["mixed_fleet"], 100),
            "base-varied-rules": VariedRuledDays(sizes=(50, 120)),
        }
        tasks |= {name: DaysUnderOptions(task, Options()) for name, task in with_rules.items()}
    return tasks


def base_buffer(model: Model) -> bytes:
    policy = load_policy(model)
    buffer = MemoryBuffer()
    rng = np.random.default_rng([_SEED, 0])
    for name, task in (base_tasks(model.problem) | searched_base_tasks(model.problem)).items():
        buffer.offer(collect(policy, task, name, rng), rng)
    return buffer.to_bytes()


def base_evaluation(model: Model, instances: int, on_task: Callable[[], object], *, threads: int = 1) -> bytes:
    """`instances` of each base task with their references, and the model's gaps on them.

    A searched task has fewer days, and several seeds for each.
    """
    sets = {}
    mean_gaps = {}
    rng = np.random.default_rng([_SEED, 1])

    def add(name: str, task: Source, count: int, options: Options, seeds: int) -> None:
        days = [under_options(task.sample(rng), options) for _ in range(count)]
        sets[name] = build_set(days, np.arange(count), options=options, seeds=seeds, threads=threads)
        mean_gaps[name] = float(gaps(model, sets[name], threads=threads).mean())
        on_task()

    for name, task in base_tasks(model.problem).items():
        add(name, task, instances, Options(), seeds=1)
    for name, searched in searched_base_tasks(model.problem).items():
        add(name, searched.source, math.ceil(_SEARCHED_SHARE * instances), searched.options, _SEARCHED_SEEDS)
    return pack_sets(sets, mean_gaps)


@dataclass(frozen=True)
class _OnGrid:
    """A task with whole-number coordinates, which take a third of the room when stored."""

    source: GeneratedDays | VariedDays

    @property
    def problem(self) -> Problem:
        return self.source.problem

    def sample(self, rng: np.random.Generator) -> PlainInstance:
        instance = self.source.sample(rng)
        geometry = Geometry("euclidean", np.round(instance.geometry.values * _GRID))
        return PlainInstance(geometry, instance.demands, instance.capacity)
