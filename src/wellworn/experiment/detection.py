"""The drift detector's two jobs in an experiment: telling which task an instance is from, and cutting a stream."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from wellworn.drift.fingerprint import Fingerprint, observe
from wellworn.drift.patterns import Attribution, Pattern
from wellworn.drift.stream import DAYS_FOR_A_TASK, Stream
from wellworn.experiment.scoring import draw
from wellworn.problem.geometry import Ints
from wellworn.problem.plain import PlainInstance
from wellworn.sources.generators import GeneratedDays

_BETWEEN_LOOKS = 5


def pick_tasks(learned: Sequence[GeneratedDays], tested: GeneratedDays, instances: int, seed: int) -> Ints:
    """For each test instance, the position of the learned task that it seems to be from.

    The detector knows a task by a few of its instances, as the service does, and sees the test set as one window.
    """
    patterns = [Pattern(task.distribution, _observed(task, DAYS_FOR_A_TASK, seed, False)) for task in learned]
    return Attribution(patterns, np.array([each.blurred for each in _observed(tested, instances, seed, True)])).labels


def find_cuts(instances: Sequence[PlainInstance]) -> list[int]:
    """The positions at which new patterns begin. The first instances are taken to be of one pattern."""
    stream = Stream()
    patterns = list[Pattern]()
    cuts = [0]
    for seen, instance in enumerate(instances, 1):
        stream.add(instance)
        if len(stream) < DAYS_FOR_A_TASK or seen % _BETWEEN_LOOKS:
            continue
        strangers = stream.look(patterns).strangers if patterns else list(stream.recent)
        if len(strangers) >= DAYS_FOR_A_TASK:
            cuts += [seen - len(strangers)] if patterns else []
            patterns.append(Pattern(f"pattern {len(patterns)}", strangers))
            stream = Stream()
    return cuts[1:]


@cache
def _observed(task: GeneratedDays, count: int, seed: int, held_out: bool) -> list[Fingerprint]:
    return [seen for instance in draw(task, count, seed, held_out=held_out) if (seen := observe(instance))]
