"""Takes one run from its first task, or from its last checkpoint, to its record."""

import time
from collections.abc import Callable
from dataclasses import asdict
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from wellworn.archive import as_array, pack, unpack
from wellworn.experiment import start as start_policy
from wellworn.experiment.cache import Cache
from wellworn.experiment.detection import pick_tasks
from wellworn.experiment.learner import Learner
from wellworn.experiment.lessons import Lesson, Stretch, lessons
from wellworn.experiment.run import Conditions, OptionValues, Record, Run, ScoredSource
from wellworn.experiment.scoring import Scorer, Share
from wellworn.files import write
from wellworn.learning.base_model import base_trainer
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.model import SERVED_ARCHITECTURE, Model
from wellworn.policies.networks import policy_class, untrained_model
from wellworn.problem.plain import Problem
from wellworn.sources.generators import GeneratedDays

_UNUSED_ON_A_FIRST_TASK = {"alpha", "experiences", "together"}


class _Training(NamedTuple):
    steps: int
    seconds: float
    losses: tuple[float, float]
    curve: list[float]  # the task's gap at even intervals


class FinishedRun(NamedTuple):
    """`model` is the last one, if it alone is the run's answer to every task."""

    record: Record
    model: bytes


def default_recipe(policy: str) -> OptionValues:
    return asdict(policy_class(SERVED_ARCHITECTURE if policy == start_policy.POLICY else policy).recipe)


def execute(run: Run, cache: Cache, device: str, on_progress: Callable[[float], object] | None = None) -> FinishedRun:
    """`on_progress` gets the share of the run that is done, after each step. It may raise to stop."""
    with cache.entry("progress", run.model_dump(), default_recipe(run.policy)) as checkpoint:
        execution = _Execution(run, cache, device, on_progress)
        if checkpoint.exists():
            execution.restore(checkpoint.read_bytes())
        while not execution.finished:
            execution.take_lesson()
            if not execution.finished:
                write(checkpoint, execution.to_bytes())
        checkpoint.unlink(missing_ok=True)
    return execution.result()


class _Execution:
    def __init__(self, run: Run, cache: Cache, device: str, on_progress: Callable[[float], object] | None) -> None:
        self._counted = time.process_time()
        self._run = run
        self._cache = cache
        self._device = device
        self._on_progress = on_progress
        self._scorer = Scorer(run, cache, device)
        self._lessons = lessons(run)
        self._tasks = list(run.sequence.values())
        problems = dict.fromkeys(self._owner(task.problem) for task in self._tasks)
        self._learners = {problem: self._new_learner(problem) for problem in problems}
        cuts = [lesson.start for lesson in self._lessons[1:]] if run.stream else None
        self._record = Record(run=run, recipe=default_recipe(run.policy), cuts=cuts)
        self._record.gaps.append([self._gap(task) for task in self._tasks])

    @property
    def finished(self) -> bool:
        return len(self._record.steps) == len(self._lessons)

    def take_lesson(self) -> None:
        lesson = self._lessons[len(self._record.steps)]
        record = self._record
        learner = self._learners[self._owner(lesson.task.problem)]
        training = self._learn_once(learner, lesson) if learner.afresh else self._learn(learner, lesson)
        record.steps.append(training.steps)
        record.seconds.append(training.seconds)
        record.losses.append(training.losses)
        # A task counts as learned by the lesson that holds its middle.
        for _ in range(int(lesson.end + 0.5) - int(lesson.start + 0.5)):
            record.gaps.append([self._gap(task) for task in self._tasks])
            record.curves.append(training.curve)
        now = time.process_time()
        record.cpu_seconds = round(record.cpu_seconds + now - self._counted, 1)
        self._counted = now

    def result(self) -> FinishedRun:
        learner, *others = self._learners.values()
        if learner.isolates:
            tasks = self._run.plain_sequence.values()
            picks = [self._picks(task) == position for position, task in enumerate(tasks)]
            self._record.picked_right = round(float(np.mean(picks)), 4)
        return FinishedRun(self._record, b"" if learner.isolates or others else learner.model().to_bytes())

    def to_bytes(self) -> bytes:
        states: dict[str, Any] = {problem: as_array(each.to_bytes()) for problem, each in self._learners.items()}
        return pack("run's checkpoint", {"record": self._record.model_dump_json()}, states)

    def restore(self, data: bytes) -> None:
        header, states = unpack("run's checkpoint", data)
        self._record = Record.model_validate_json(header["record"])
        for problem, learner in self._learners.items():
            learner.restore(states[problem].tobytes(), {lesson.name: lesson.task for lesson in self._lessons})

    def _owner(self, problem: Problem) -> Problem:
        """The learner that takes this problem's tasks."""
        return "cvrp" if self._run.problem == "mixed" and not self._run.separate else problem

    def _new_learner(self, problem: Problem) -> Learner:
        run = self._run
        return Learner(
            self._first_model(problem),
            run.method,
            run.all_options,
            seed=run.seed,
            device=self._device,
        )

    def _first_model(self, problem: Problem) -> Model:
        run = self._run
        if run.policy == start_policy.POLICY:
            return start_policy.first_model()
        if not run.base_steps:
            return untrained_model(run.policy, problem, run.seed, **run.network)

        def train() -> bytes:
            start = untrained_model(run.policy, problem, run.seed)
            trainer = base_trainer(start, steps=run.base_steps, seed=run.seed, device=self._device)
            while not trainer.finished:
                trainer.run_epoch()
            return trainer.model().to_bytes()

        key = run.policy, problem, run.base_steps, run.seed, default_recipe(run.policy)
        return Model.from_bytes(self._cache.fetch("base", key, make=train))

    def _budget(self, lesson: Lesson) -> TrainingBudget:
        allowed = self._run.budget
        share = lesson.end - lesson.start
        steps = allowed.steps and max(1, round(allowed.steps * share))
        return TrainingBudget(seconds=allowed.seconds and allowed.seconds * share, steps=steps, cpu=True)

    def _learn(self, learner: Learner, lesson: Lesson) -> _Training:
        lengths: list[float] = []
        curve: list[float] = []
        seconds = 0.0

        def on_step(trainer: Trainer) -> None:
            nonlocal seconds
            seconds = trainer.seconds
            lengths.append(trainer.last_length)
            due = min(self._run.checks, int(trainer.progress * (self._run.checks + 1)))
            if not isinstance(lesson.task, Stretch) and due > len(curve):
                curve.extend([self._scorer.gap(lesson.task, trainer.model())] * (due - len(curve)))
            if self._on_progress:
                tasks_done = lesson.start + trainer.progress * (lesson.end - lesson.start)
                self._on_progress(tasks_done / self._run.tasks)

        learner.learn(lesson.task, lesson.name, self._budget(lesson), on_step)
        tenth = max(1, len(lengths) // 10)
        losses = round(fmean(lengths[:tenth]), 4), round(fmean(lengths[-tenth:]), 4)
        return _Training(len(lengths), round(seconds, 2), losses, curve)

    def _learn_once(self, learner: Learner, lesson: Lesson) -> _Training:
        """Training from the first model, with nothing to protect, is the same for most methods and in every order."""
        run = self._run
        defaults = default_recipe(self._run.policy)
        recipe = {name: run.all_options.get(name, defaults[name]) for name in defaults.keys() - _UNUSED_ON_A_FIRST_TASK}
        conditions = run.model_dump(include={*Conditions.model_fields, "seed"} - {"tasks"})
        with self._cache.entry("trained", conditions, recipe, self._owner(lesson.task.problem), lesson.task) as path:
            if path.exists():
                header, arrays = unpack("trained task", path.read_bytes())
                model = Model.from_bytes(arrays["model"].tobytes())
                learner.learn(lesson.task, lesson.name, self._budget(lesson), trained=model)
                return _Training(header["steps"], header["seconds"], tuple(header["losses"]), header["curve"])
            training = self._learn(learner, lesson)
            weights = {"model": as_array(learner.model().to_bytes())}
            write(path, pack("trained task", training._asdict(), weights))
            return training

    def _gap(self, task: ScoredSource) -> float:
        learner = self._learners[self._owner(task.problem)]
        if not (learner.isolates and self._record.steps and isinstance(task, GeneratedDays)):
            return self._scorer.gap(task, learner.model())
        picks = self._picks(task)
        shares = [
            Share(learner.model(self._lessons[pick].name), np.flatnonzero(picks == pick).tolist())
            for pick in np.unique(picks)
        ]
        return self._scorer.shared_gap(task, shares)

    def _picks(self, task: GeneratedDays) -> np.ndarray:
        learned = list(self._run.plain_sequence.values())[: len(self._record.steps)]
        return pick_tasks(learned, task, self._run.instances, self._run.test_seed)
