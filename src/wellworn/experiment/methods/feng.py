"""After Feng et al. (arXiv 2508.11679): of all tasks so far, those that the policy does worst on are drawn most."""

import torch
from numpy.random import Generator

from wellworn.learning.methods.base import Method
from wellworn.learning.probe import Probe
from wellworn.sources.base import Source

TEMPERATURE = 0.05  # five points of gap make a task e times as likely


class Feng(Method):
    def start(self, rng: Generator) -> None:
        self._tasks = [*self.old_tasks, self.task]
        self._probes = [Probe(task, rng) for task in self._tasks]
        self._odds = self.working["odds"] = torch.ones(len(self._tasks), dtype=torch.float64)
        self.after_epoch()

    def source(self, rng: Generator) -> Source:
        return self._tasks[rng.choice(len(self._tasks), p=self._odds.numpy())]

    def after_epoch(self) -> None:
        if self.old_tasks:
            model = self.policy.to_model()
            ratios = self._odds.new_tensor([probe.ratio(model) for probe in self._probes])
            self._odds.copy_((ratios / TEMPERATURE).softmax(dim=0))
