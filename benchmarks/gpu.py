"""The batched torch decoder and training on a device, beside the native decoder on this machine's CPU.

python -m benchmarks.gpu [--device cuda] [--instances 20000] [--batch-stops 20000]
"""

import argparse
import time

import numpy as np

from benchmarks.callers import print_table
from wellworn.learning.base_model import base_trainer
from wellworn.policies.decoding import GREEDY, roll_out
from wellworn.policies.merge.batching import roll_out_together
from wellworn.policies.merge.graph import merge_graph
from wellworn.policies.model import shipped_model
from wellworn.policies.steps import RolloutInput
from wellworn.sources.generators import GeneratedDays

STOPS, STEPS = 100, 5


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def decoding(device, count):
    model, rng = shipped_model("cvrp"), np.random.default_rng(0)
    greedy = np.full((1, STOPS), GREEDY, dtype=np.float32)
    inputs = [RolloutInput(GeneratedDays("cvrp", "uniform", STOPS).sample(rng), greedy) for _ in range(count)]
    _, seconds = timed(lambda: [merge_graph(each.instance, model.config["shape"]) for each in inputs])
    yield "neighbours and edges, on one core, which the rows below leave out", f"{count / seconds:,.0f} a second"
    native, native_seconds = timed(lambda: [roll_out(model, *each, "cpu") for each in inputs])
    yield "greedy plans, native, on one core", f"{count / native_seconds:,.0f} a second"
    roll_out_together(model, inputs[:2], device)
    for name, half in ("float32", False), ("bfloat16", True):
        found, seconds = timed(lambda half=half: roll_out_together(model, inputs, device, half=half))
        longer = np.mean([each.lengths / same.lengths for each, same in zip(found, native, strict=True)]) - 1
        speed = f"{count / seconds:,.0f} a second (× {native_seconds / seconds:.2f})"
        yield f"greedy plans, batched on {device} in {name}", f"{speed}, {longer:+.3%} longer"


def training(device, batch_stops):
    def seconds_on(device):
        trainer = base_trainer(shipped_model("cvrp"), steps=STEPS, seed=0, device=device, batch_stops=batch_stops)
        trainer.run_epoch()
        return trainer.seconds

    seconds_on(device)
    yield f"training on {device}, against the CPU", f"× {seconds_on('cpu') / seconds_on(device):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--instances", type=int, default=20_000)
    parser.add_argument("--batch-stops", type=int, default=20_000)
    args = parser.parse_args()
    print_table([*decoding(args.device, args.instances), *training(args.device, args.batch_stops)])


if __name__ == "__main__":
    main()
