"""How often the gate promotes a candidate that is no better, on real plans of generated days.

The live model and the candidate are both the shipped one, each with a little noise of its own in its weights. So they
make other plans, and neither is better. Each pair is judged on 12 days, as after an update from 30. Only the test of
the new task is applied: the checks and the earlier tasks could only reject more.

python -m benchmarks.gate [--candidates 40]
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.unseen import mean_and_error
from wellworn.learning.evaluation.comparison import compare
from wellworn.learning.evaluation.gate import NewTask, judge
from wellworn.learning.evaluation.sets import build_set
from wellworn.policies.model import shipped_model
from wellworn.problem.schema import Options
from wellworn.sources.named import named_source

DAYS, HELD_OUT, STOPS, SEEDS = 48, 12, 100, 2
NOISE = 0.05
PATTERNS = {
    "plain days, default options": ("gaussian_mixture", Options()),
    "tight windows, no search": ("tight_windows", Options(effort=0)),
    "mixed fleet, default options": ("mixed_fleet", Options()),
}


def shaken(model, rng):
    def shake(values):
        return (values + NOISE * values.std() * rng.normal(size=values.shape)).astype(values.dtype)

    return replace(model, weights={name: shake(values) for name, values in model.weights.items()})


def some_days(pool, rng):
    chosen = rng.permutation(len(pool.instances))[:HELD_OUT]
    arrays = ("references", "origins", "reference_routes", "reference_drops")
    instances = [pool.instances[position] for position in chosen]
    return replace(pool, instances=instances, **{name: getattr(pool, name)[chosen] for name in arrays})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--candidates", type=int, default=40, help="for each pattern")
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    shipped = shipped_model("cvrp")
    print("| days | promoted | beyond 90% confidence alone | mean gain, % | largest gain, % |")
    print("|---" * 5 + "|")
    for name, (generator, options) in PATTERNS.items():
        source = named_source("cvrp", generator, STOPS)
        days = [source.sample(rng) for _ in range(DAYS)]
        pool = build_set(days, range(DAYS), options=options, seeds=SEEDS, iterations=5000)
        comparisons = []
        for _ in range(args.candidates):
            held_out = some_days(pool, rng)
            comparisons += compare(shaken(shipped, rng), [shaken(shipped, rng)], held_out, range(held_out.trials))
        verdicts = [judge(NewTask(name, comparison), []) for comparison in comparisons]
        promoted = sum(verdict.passed for verdict in verdicts)
        lenient = sum(-comparison.rise > comparison.noise(0.9) for comparison in comparisons)
        gains = [100 * verdict.rows[0].gain for verdict in verdicts]
        row = f"{promoted} of {len(verdicts)} | {lenient} | {mean_and_error(gains)} | {max(gains):.2f}"
        print(f"| {name} | {row} |", flush=True)


if __name__ == "__main__":
    main()
