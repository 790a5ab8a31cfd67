"""Whether a run can be made, told before any training begins."""

import numpy as np

from wellworn.errors import InputError
from wellworn.experiment import start as start_policy
from wellworn.experiment.learner import Learner
from wellworn.experiment.run import Run
from wellworn.policies.decoding import decode
from wellworn.policies.networks import untrained_model
from wellworn.policies.registry import ARCHITECTURES
from wellworn.sources.generators import GeneratedDays


def check(run: Run) -> None:
    """Raises `InputError` if the run cannot be made."""
    if run.policy == start_policy.POLICY:
        _check_start(run)
        return
    if run.policy not in ARCHITECTURES:
        raise InputError(f"policy: must be one of {', '.join(ARCHITECTURES)}, {start_policy.POLICY}")
    if run.network and run.base_steps:
        raise InputError("network: a base model has its policy's own size")
    try:
        model = untrained_model(run.policy, "cvrp", **run.network)
        decode(model, GeneratedDays("cvrp", "uniform", 5).sample(np.random.default_rng(0)), mode="greedy")
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"network: does not fit the {run.policy} policy: {error}") from error
    learner = Learner(model, run.method, run.all_options, device="cpu")
    if run.separate and run.problem != "mixed":
        raise InputError("separate: is only for the problem `mixed`")
    if run.problem == "mixed" and (run.stream or learner.isolates):
        raise InputError("the drift detector watches one problem, so a mixed sequence cannot be cut or isolated")
    if run.problem == "mixed" and run.policy == "merge" and not run.separate:
        raise InputError("a merge policy is for one problem: set separate = true")
    if run.stream and learner.isolates:
        raise InputError(f"stream: {run.method} needs to know the tasks")


def _check_start(run: Run) -> None:
    if run.problem != "cvrp":
        raise InputError("problems: the start's patterns have vehicles, so it must be cvrp")
    if run.order not in start_policy.ORDERS or run.tasks > len(start_policy.ORDERS[1]):
        raise InputError(f"the start has {len(start_policy.ORDERS)} orders of {len(start_policy.ORDERS[1])} tasks")
    if run.network or run.base_steps or run.separate:
        raise InputError("network, base_steps and separate do not apply to the start")
    if run.stream or Learner(start_policy.first_model(), run.method, run.all_options, device="cpu").isolates:
        raise InputError("the start's tasks cannot be cut from a stream, or isolated")
