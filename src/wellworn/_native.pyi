from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

MERGE_FEATURES: tuple[str, ...]
MERGE_DAY_FEATURES: tuple[str, ...]
MERGE_TERMS: tuple[str, ...]

def merge_rollouts(
    graph: object,
    layers: list[tuple[NDArray[Any], NDArray[Any]]],
    shape: float,
    temperature: float,
    bound: float,
    noise: NDArray[np.float32],
    threads: int,
    /,
) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.float64]]: ...
def merge_observe(
    graph: object, shape: float, decisions: NDArray[np.int32], plans: NDArray[np.int32], times: NDArray[np.int32], /
) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...

_Route = tuple[int, Sequence[int], Sequence[int]]
_Check = Callable[[], None]

def improve_tour(
    roads: object, start: list[int], seconds: float, iterations: float, seed: int, threads: int, check: _Check, /
) -> tuple[list[int], float]: ...

START_FEATURES: tuple[str, ...]

class Outcome:
    routes: list[tuple[int, list[int], list[int]]]
    waiting: list[int]
    cost: float
    longest: float

class Start:
    outcome: Outcome
    repaired: list[int]
    is_cut_short: bool

class KeptFault:
    route: int
    kept: tuple[int, list[int], list[int]]

class Result:
    outcome: Outcome
    iterations: float
    ran_out_of_time: bool

class TakenBreak:
    number: int
    after: int
    start: float

class Schedule:
    start: float
    duration: float
    service_starts: list[float]
    waits: list[float]
    late: list[float]
    breaks: list[TakenBreak]
    reload_departures: list[float]

class Violation:
    fault: str
    position: int
    amount: float
    trip: int
    dimension: int

class Evaluation:
    schedule: Schedule
    distance: float
    cost: float
    peaks: list[list[int]]
    violations: list[Violation]

class Day:
    def __init__(self, problem_data: object, /) -> None: ...
    def prospects(self, seconds: float, check: _Check, /) -> tuple[NDArray[np.int64], NDArray[np.bool_]]: ...
    def survey(self, nearby: NDArray[np.int32] | None, check: _Check, /) -> None: ...
    def sketch(self, layers: list[NDArray[np.float32]] | None, seconds: float, check: _Check, /) -> list[_Route]: ...
    def sample_sketch(
        self, layers: list[NDArray[np.float32]], noise: NDArray[np.float32], check: _Check, /
    ) -> tuple[NDArray[np.int32], NDArray[np.float32], float]: ...
    def observe_sketch(
        self, decisions: NDArray[np.int32], times: NDArray[np.int32], check: _Check, /
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...
    def construct(self, routes: Sequence[_Route], seed: int, seconds: float, check: _Check, /) -> Start | KeptFault: ...
    def improve(
        self,
        start: Outcome,
        stages: Sequence[object],
        budget: object,
        seed: int,
        parts: int,
        threads: int,
        are_copies: bool,
        check: _Check,
        /,
    ) -> Result: ...
    def evaluate(
        self,
        routes: Sequence[_Route],
        prices: list[Any],
        departures: Sequence[float | None],
        ends_early: bool,
        check: _Check,
        /,
    ) -> list[Evaluation]: ...
    def costs(self, routes: Sequence[_Route], /) -> list[float]: ...
    def distance(self, outcome: Outcome, /) -> float: ...
    def is_better(self, one: Outcome, other: Outcome, /) -> bool: ...
