"""Four updates in a row, LLR-BC beside fine-tuning with the same optimiser, days and steps.

The patterns are real grocery days, Brasília's parcel days, generated days with tight windows, and simulated days of a
district of Antwerp. Nothing is gated, so every update is kept. Changes are in percent of the length of plans for
unseen days, under the default options, with paired seeds. Errors are standard errors over the runs' seeds.

python -m benchmarks.lifelong DATA_FOLDER [--seeds 3] [--steps 300] [--processes 2]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import torch

from benchmarks.days import area_days
from benchmarks.unseen import mean_and_error, percent_shorter, plan_days, read_days
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.evaluation.sets import gaps, shipped_gaps, shipped_sets
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.model import shipped_file, shipped_model
from wellworn.problem.day import RuledDay
from wellworn.sources.days import ResampledDays
from wellworn.sources.named import named_source

METHODS = "llr-bc", "fine-tuning"
TRAINING_DAYS, SIMULATED_UNSEEN_DAYS = 24, 60
GAIN, FORGETTING = "gain on a pattern when it is learned", "forgetting (AF) of the earlier patterns"


def patterns(folder, rng):
    """By name, the task to learn from and the unseen days."""
    found = {}
    for name in "grocery", "brasilia":
        found[name] = (
            ResampledDays(read_days(folder / name / "learn")[:TRAINING_DAYS]),
            read_days(folder / name / "test"),
        )
    appointments = named_source("cvrp", "tight_windows", 150)
    found["tight windows"] = appointments, [appointments.sample(rng) for _ in range(SIMULATED_UNSEEN_DAYS)]
    days = area_days(folder / "areas" / "Antwerp1.vrp", TRAINING_DAYS + SIMULATED_UNSEEN_DAYS, rng, district=True)
    found["Antwerp"] = ResampledDays(days[:TRAINING_DAYS]), days[TRAINING_DAYS:]
    return found


def learn(model, task, name, method, buffer, steps, seed):
    """The updated model. Its decisions on the task are added to the buffer."""
    trainer = Trainer(
        model, task, name=name, method=method, buffer=buffer, budget=TrainingBudget(steps=steps, epochs=1), seed=seed
    )
    trainer.run_epoch()
    trainer.remember(buffer)
    return trainer.model()


def run_sequence(args, seed, method):
    torch.set_num_threads(1)
    model, buffer = shipped_model("cvrp"), MemoryBuffer.from_bytes(shipped_file("cvrp", "buffer"))

    def plans(model, days):
        """The policy alone, which plans the plain days, hardly varies with the seed."""
        seeds = args.plan_seeds if isinstance(days[0], RuledDay) else 1
        return plan_days([model], days[: args.unseen], {}, seeds)[0]

    gains, when_learned = {}, {}
    for position, (name, (task, unseen)) in enumerate(patterns(args.folder, np.random.default_rng(seed)).items()):
        before = plans(model, unseen)
        model = learn(model, task, name, method, buffer, args.steps, seed=4 * seed + position)
        after = plans(model, unseen)
        when_learned[name], gains[name] = (unseen, after), percent_shorter(before, after).mean()
    earlier = list(when_learned.items())[:-1]
    losses = {name: -percent_shorter(then, plans(model, unseen)).mean() for name, (unseen, then) in earlier}
    base_gaps = shipped_gaps("cvrp")
    base_losses = [100 * (gaps(model, each).mean() - base_gaps[name]) for name, each in shipped_sets("cvrp").items()]
    return {
        GAIN: np.mean(list(gains.values())),
        **{f"gain on {name}": gain for name, gain in gains.items()},
        FORGETTING: np.maximum(list(losses.values()), 0).mean(),
        **{f"loss on {name}": loss for name, loss in losses.items()},
        "forgetting (AF) of the base tasks, points": np.maximum(base_losses, 0).mean(),
        "loss on the worst base task, points": max(base_losses),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=300, help="of each update")
    parser.add_argument("--plan-seeds", type=int, default=8, help="for each unseen day with rules")
    parser.add_argument("--unseen", type=int, help="test on only so many days of each pattern")
    parser.add_argument("--processes", type=int, default=2)
    args = parser.parse_args()
    results = {method: [] for method in METHODS}
    with ProcessPoolExecutor(args.processes) as pool:
        runs = list(product(range(args.seeds), METHODS))
        futures = [pool.submit(run_sequence, args, seed, method) for seed, method in runs]
        for (seed, method), future in zip(runs, futures, strict=True):
            results[method].append(future.result())
            print(f"seed {seed}, {method}:", *(f"{value:.3f}" for value in future.result().values()), flush=True)
    print(f"\n| % | {' | '.join(METHODS)} |\n|---|---|---|")
    for name in results[METHODS[0]][0]:
        columns = ([run[name] for run in results[method]] for method in METHODS)
        print(f"| {name} | {' | '.join(map(mean_and_error, columns))} |")
    print()
    for name in GAIN, FORGETTING:
        ours, theirs = (np.mean([run[name] for run in results[method]]) for method in METHODS)
        print(f"{name}, LLR-BC's over fine-tuning's: {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
