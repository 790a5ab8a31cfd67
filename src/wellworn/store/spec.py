"""A task as it is asked for, checked when it is made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wellworn.errors import Fault, InputError
from wellworn.learning.names import METHOD_NAMES
from wellworn.problem.day import Day
from wellworn.problem.plain import PROBLEMS, Problem
from wellworn.problem.schema import Options
from wellworn.sources.named import GENERATOR_NAMES

DEFAULT_SECONDS = 120.0
MAX_SECONDS = 86_400
MAX_NAME_LENGTH = 100
GENERATOR_SIZES = range(5, 1001)
BASE_PREFIX = "base-"


@dataclass(frozen=True)
class GeneratorSpec:
    problem: Problem
    distribution: str
    size: int


@dataclass(frozen=True)
class TaskSpec:
    """What to learn from: `instances` (a string is a stored instance's id), a `generator` or a `site`.

    `seconds` is the time spent training. `options` are those under which the days are learned and judged; by
    default, their own. Faults name the fields of `POST /tasks`.
    """

    name: str
    instances: Sequence[Day | str] = ()
    generator: GeneratorSpec | None = None
    seconds: float = DEFAULT_SECONDS
    method: str = METHOD_NAMES[0]
    promote: bool = True
    options: Options | None = None
    site: str | None = None

    def __post_init__(self) -> None:
        if faults := list(self._faults()):
            raise InputError(faults=faults)

    def _faults(self) -> Iterator[Fault]:
        is_blank = not self.name.strip()
        if is_blank or len(self.name) > MAX_NAME_LENGTH or not self.name.isprintable():
            yield Fault("name", f"must be 1 to {MAX_NAME_LENGTH} printable characters")
        if self.name.startswith(BASE_PREFIX):
            yield Fault("name", f"names that start with {BASE_PREFIX!r} are kept for the base model's own tasks")
        if not 0 < self.seconds <= MAX_SECONDS:
            yield Fault("budget.seconds", f"must be above 0 and at most {MAX_SECONDS}")
        yield from _choice("method", self.method, METHOD_NAMES)
        if [bool(self.instances), bool(self.generator), self.site is not None].count(True) != 1:
            yield Fault("instances", "give either instances, a generator or a site")
        if self.site is not None and self.options is not None:
            yield Fault("options", "cannot be given with a site, whose habits hold for every request")
        if self.generator:
            yield from _choice("generator.problem", self.generator.problem, PROBLEMS)
            yield from _choice("generator.distribution", self.generator.distribution, GENERATOR_NAMES)
            if self.generator.size not in GENERATOR_SIZES:
                yield Fault("generator.size", f"must be {GENERATOR_SIZES[0]} to {GENERATOR_SIZES[-1]} stops")


def _choice(field: str, value: str, choices: Sequence[str]) -> Iterator[Fault]:
    if value not in choices:
        yield Fault(field, f"must be one of {', '.join(choices)}")
