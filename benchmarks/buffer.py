"""What replay costs at 100 stops: a step beside a plain one, sampling from Redis, and the bytes of a stored step.

    python -m benchmarks.buffer [--steps N]

It starts its own `redis-server`.
"""

import time
from dataclasses import dataclass

import click
import numpy as np
import torch

from tests.support.servers import RedisServer, running
from wellworn.learning.buffer import CAPACITY, MemoryBuffer
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.model import shipped_model
from wellworn.sources.generators import GeneratedDays
from wellworn.store.redis_buffer import RedisBuffer

STOPS = 100
PLACES = STOPS + 1
DENSE_FLOATS = {
    # Each place's x, y, demand and two neighbours on its route; a probability for each pair of stops.
    "merge": 5 * PLACES + STOPS * (STOPS - 1) // 2,
    # Each place's x, y, demand and mask, the vehicle's place and load; a probability for each place.
    "next-node": 4 * PLACES + 2 + PLACES,
}


@dataclass
class Timed:
    """A buffer that adds up the time spent sampling from it."""

    buffer: RedisBuffer
    seconds: float = 0

    def sample(self, count, rng):
        began = time.monotonic()
        steps = self.buffer.sample(count, rng)
        self.seconds += time.monotonic() - began
        return steps

    def experiences(self):
        return self.buffer.experiences()


def trainer(model, buffer, steps=1, seed=0, method="llr-bc"):
    task = GeneratedDays("cvrp", "uniform", STOPS)
    return Trainer(
        model, task, name="uniform", method=method, buffer=buffer, budget=TrainingBudget(steps=steps), seed=seed
    )


def full_buffer(model):
    """As many updates leave it: every update offers the same number of steps."""
    buffer, seed = MemoryBuffer(CAPACITY), 0
    while buffer.seen < 2 * CAPACITY:
        trainer(model, buffer, seed=(seed := seed + 1)).remember(buffer)
    return buffer


def measure(model, client, steps):
    held = full_buffer(model)
    timed = Timed(RedisBuffer(client, model.architecture, lambda: held))
    training, plain = trainer(model, timed, steps), trainer(model, held, steps, method="fine-tuning")
    while not training.finished:
        training.run_epoch()
        plain.run_epoch()
    dense = 4 * DENSE_FLOATS[model.architecture]
    sizes = np.array([client.memory_usage(model.architecture, samples=0), len(held.to_bytes())]) / len(held)
    return [
        model.architecture,
        f"{1000 * training.seconds / steps:.0f} ms, {training.seconds / plain.seconds:.2f} times a plain one",
        f"{1000 * timed.seconds / steps:.2f} ms, {timed.seconds / training.seconds:.1%}",
        f"{dense:,} B",
        *(f"{size:.0f} B, {dense / size:.1f} times smaller" for size in sizes),
    ]


@click.command()
@click.option("--steps", default=100, show_default=True, help="Training steps to time for each policy.")
def main(steps):
    torch.set_num_threads(1)
    print("| policy | LLR-BC step | sampling from Redis | a dense step | in Redis | in the file |")
    print("|---|---|---|---|---|---|")
    with running(RedisServer()) as server:
        for model in (shipped_model("cvrp"), shipped_model("cvrp", "next-node")):
            print("|", " | ".join(measure(model, server.client(), steps)), "|", flush=True)


if __name__ == "__main__":
    main()
