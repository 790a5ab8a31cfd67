"""The generators that a task can name: the paper's distributions, and the patterns of days with rules."""

from wellworn.errors import Fault, InputError
from wellworn.problem.plain import Problem
from wellworn.sources.day_kinds import PATTERNS
from wellworn.sources.generators import DISTRIBUTIONS, GeneratedDays
from wellworn.sources.ruled import PatternDays

GENERATOR_NAMES = (*DISTRIBUTIONS, *PATTERNS)


def named_source(problem: Problem, distribution: str, size: int) -> GeneratedDays | PatternDays:
    """The arguments are the fields of a task's `generator`."""
    if distribution not in PATTERNS:
        return GeneratedDays(problem, distribution, size)
    if problem != "cvrp":
        message = f"must be cvrp, since days of {distribution} have vehicles"
        raise InputError(faults=[Fault("generator.problem", message)])
    return PatternDays(PATTERNS[distribution], size)
