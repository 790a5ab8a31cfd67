"""The generators that a task can name: the paper's distributions, and the patterns of days with rules."""

from wellworn.errors import Fault, InputError
from wellworn.instance.plain import Problem
from wellworn.tasks.day_kinds import PATTERNS
from wellworn.tasks.generators import DISTRIBUTIONS, GeneratedTask
from wellworn.tasks.ruled import PatternTask

GENERATOR_NAMES = (*DISTRIBUTIONS, *PATTERNS)


def named_task(problem: Problem, distribution: str, size: int) -> GeneratedTask | PatternTask:
    """The arguments are the fields of a task's `generator`."""
    if distribution not in PATTERNS:
        return GeneratedTask(problem, distribution, size)
    if problem != "cvrp":
        raise InputError(
            faults=[Fault("generator.problem", f"must be cvrp, since days of {distribution} have vehicles")]
        )
    return PatternTask(PATTERNS[distribution], size)
