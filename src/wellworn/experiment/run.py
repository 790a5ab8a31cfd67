"""A run is one method on one sequence of tasks. A record is what it measured."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from wellworn.experiment import start as start_policy
from wellworn.experiment.cache import digest
from wellworn.experiment.paper import ORDERS
from wellworn.problem.plain import Problem
from wellworn.sources.generators import PAPER_SIZES, GeneratedDays
from wellworn.sources.options import DaysUnderOptions

Problems = Literal["cvrp", "tsp", "mixed"]
"""A mixed sequence has TSP and CVRP tasks in turn."""

OptionValues = dict[str, Any]
ScoredSource = GeneratedDays | DaysUnderOptions
Order = Annotated[int, Field(ge=1, le=len(ORDERS))]
Seed = Annotated[int, Field(ge=0, lt=2**31)]

_LONGEST_NAME = 150


class StrictFields(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Allowance(StrictFields):
    """The training that a task gets: CPU seconds of the process, or optimiser steps."""

    seconds: float | None = Field(default=None, gt=0)
    steps: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.seconds is None) == (self.steps is None):
            raise ValueError("needs seconds or steps, and not both")
        return self

    def __str__(self) -> str:
        return f"{self.steps:,} steps" if self.steps else f"{self.seconds:g} core-seconds"


class Conditions(StrictFields):
    """What must be equal for runs to be compared."""

    budget: Allowance = Allowance(seconds=60)
    policy: str = "next-node"
    network: OptionValues = {}  # the arguments of the policy's network, such as its width
    training: OptionValues = {}  # the options of every row
    base_steps: int = Field(default=0, ge=0)
    tasks: int = Field(default=6, ge=2, le=6)
    size: int | None = Field(default=None, ge=10, le=1000)
    instances: int = Field(default=100, ge=1, le=10_000)
    test_seed: Seed = 0
    plans: int = Field(default=16, ge=0, le=1000)
    effort: float = Field(default=10, ge=0, le=1000)  # of the search that follows a start on a test day
    checks: int = Field(default=3, ge=0, le=1000)


class Variant(StrictFields):
    method: str = "llr-bc"
    options: OptionValues = {}
    stream: bool = False
    separate: bool = False


class Run(Variant, Conditions):
    problem: Problems
    order: Order
    seed: Seed

    @property
    def name(self) -> str:
        """Names its files. It leaves out the budget and the test sets, so that a change in those shows as a clash."""
        flags = [flag for flag in ("stream", "separate") if getattr(self, flag)]
        variant = ",".join([self.method, *flags, *(f"{key}={value}" for key, value in sorted(self.options.items()))])
        variant = re.sub(r"[^\w.,=+-]", "", variant.lower())
        if len(variant) > _LONGEST_NAME:
            variant = f"{self.method},{digest(variant)}"
        return f"{self.policy}_{self.problem}_{self.tasks}tasks_order{self.order}_seed{self.seed}_{variant}"

    @property
    def all_options(self) -> OptionValues:
        return self.training | self.options

    @property
    def sequence(self) -> Mapping[str, ScoredSource]:
        """Its tasks by name, in order."""
        if self.policy == start_policy.POLICY:
            return dict(islice(start_policy.sequence(self.order, self.size, self.effort).items(), self.tasks))
        return self.plain_sequence

    @property
    def plain_sequence(self) -> dict[str, GeneratedDays]:
        turns: tuple[Problem, ...] = ("tsp", "cvrp") if self.problem == "mixed" else (self.problem,)
        tasks = [
            GeneratedDays(turns[position % len(turns)], name, self.size or PAPER_SIZES[name])
            for position, name in enumerate(ORDERS[self.order][: self.tasks])
        ]
        return {f"{task.problem}-{task.distribution}": task for task in tasks}


class Record(BaseModel):
    """`gaps[i][j]` is the gap on the j-th task after i tasks were learned; `curves[j]` has its gaps in between."""

    run: Run
    recipe: OptionValues  # the policy's defaults, in the release that made the run
    gaps: list[list[float]] = []
    curves: list[list[float]] = []
    steps: list[int] = []
    seconds: list[float] = []  # of training alone, in CPU time
    losses: list[tuple[float, float]] = []  # the mean length of training plans, in the first and last tenth of steps
    cpu_seconds: float = 0  # with evaluation, and without what came from the cache
    picked_right: float | None = None  # an isolating method: the share of test instances given their own task's model
    cuts: list[float] | None = None  # a stream: where the detector cut it, in tasks
    zero_shot: dict[str, float] = {}
