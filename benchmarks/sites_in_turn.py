"""One habit policy learns several sites in turn: what each method gains, and what it forgets.

The sites are `planner`, `amazon` and two generated businesses. `planner` comes first, and the seed orders the others.
Each is learned as an update learns it, from the days before its test days, with no gate. A gap is 1 less the chance
that the policy gives to what was driven on the test days. Errors are standard errors over the seeds.

python -m benchmarks.sites_in_turn DATA_FOLDER [--seeds 3] [--steps 300] [--methods llr-bc fine-tuning ewc]
"""

import argparse
import json
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.unseen import mean_and_error
from wellworn.habits.businesses import Business
from wellworn.habits.likeness import legs_missed
from wellworn.learning.buffer import MemoryBuffer, only
from wellworn.learning.evaluation.driven import DrivenExam
from wellworn.learning.evaluation.forgetting import sequence_metrics
from wellworn.learning.experience import INSTANCES, STEPS_AN_INSTANCE
from wellworn.learning.imitation import HabitTrainer, Imitator, imitation_budget
from wellworn.learning.lessons import (
    BASE_HABITS,
    Case,
    Lessons,
    cases_before,
    dates_to_hold_out,
    generated_cases,
    lessons_of,
    steps_of,
)
from wellworn.learning.trainer import TrainingBudget
from wellworn.policies.model import shipped_file, shipped_model
from wellworn.problem.request import parse_request
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day
from wellworn.solver.solve import solve

ORDERS = (0, 1, 2), (1, 0, 2), (2, 0, 1)  # After `planner`. `amazon` is always one of the next two.
GENERATED_SEEDS = 20_000, 20_001
GENERATED_DATES, GENERATED_TEST_DATES = 50, 10


class Site(NamedTuple):
    name: str
    lessons: Lessons
    test_bodies: list[dict]
    test_cases: list[Case]
    exam: DrivenExam


def site_of(name, bodies, is_test):
    days = [parse_driven_day(body)[0] for body in bodies]
    history = History(name, days)
    earlier = History(name, days[: is_test.index(True)])
    lessons = lessons_of(cases_before(earlier, dates_to_hold_out(earlier)[0]))
    test_cases = [Case(day, history) for day in compress(days, is_test)]
    return Site(name, lessons, list(compress(bodies, is_test)), test_cases, DrivenExam(lambda: test_cases))


def real_site(folder, name):
    lines = [json.loads(line) for line in (folder / "driven" / f"{name}.jsonl").read_text().splitlines()]
    return site_of(name, [line["day"] for line in lines], [line["test"] for line in lines])


def generated_site(seed):
    bodies = list(Business(seed).days(GENERATED_DATES))
    first_test_date = sorted({body["date"] for body in bodies})[-GENERATED_TEST_DATES]
    return site_of(f"business {seed}", bodies, [body["date"] >= first_test_date for body in bodies])


def gap(model, site):
    return np.mean([site.exam.mark(model, trial).gap for trial in range(site.exam.trials)])


def percent_missed(model, site):
    """Of the driven legs of the test days, by plans with a `habit_budget` of 1."""
    shares = []
    for body, (day, history) in zip(site.test_bodies, site.test_cases, strict=True):
        request = {field: value for field, value in body.items() if field != "routes"}
        instance = parse_request(request | {"site": site.name, "options": {"habit_budget": 1}})
        plan = solve(instance, model, model_version=None, history=history.before(day.date), habit_model=model)
        place_of = {stop: place for place, stop in enumerate(instance.ids, 1)}
        planned = [[place_of[stop] for stop in route.stops] for route in plan.routes]
        shares.append(legs_missed([route.stops for route in day.routes], planned))
    return 100 * np.mean(shares)


def learn_in_turn(sites, method, seed, steps, first_buffer, base_steps):
    """The shipped model, and the model after each site. The buffer is shared with the base model's patterns."""
    models = [shipped_model("cvrp")]
    buffer = MemoryBuffer(first_buffer.capacity, first_buffer.experiences(), first_buffer.seen)
    buffer.offer(base_steps, np.random.default_rng(seed))
    state = None
    for position, site in enumerate(sites):
        trainer = HabitTrainer(
            models[-1],
            site.lessons,
            name=site.name,
            method=method,
            buffer=only(buffer, habits=True),
            budget=TrainingBudget(steps=steps) if steps else imitation_budget(site.lessons, seconds=None),
            seed=len(sites) * seed + position,
            state=state,
        )
        while not trainer.finished:
            trainer.run_epoch()
        state = trainer.remember(buffer)
        models.append(trainer.model())
    return models


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--methods", nargs="+", default=["llr-bc", "fine-tuning", "ewc"])
    parser.add_argument("--steps", type=int, help="for each site; by default as many as an update may take")
    args = parser.parse_args()
    planner = real_site(args.folder, "planner")
    others = [real_site(args.folder, "amazon"), *map(generated_site, GENERATED_SEEDS)]
    first_buffer = MemoryBuffer.from_bytes(shipped_file("cvrp", "buffer"))
    shipped = shipped_model("cvrp")
    base_questions = steps_of(generated_cases(held_out=False), INSTANCES * STEPS_AN_INSTANCE)
    base_steps = Imitator(shipped).experiences(base_questions, BASE_HABITS)

    gaps = ", ".join(f"{site.name} {gap(shipped, site):.1%}" for site in [planner, *others])
    print(f"With no update, the gaps are {gaps}; plans miss {percent_missed(shipped, planner):.1f}% of planner's legs.")
    print(
        "\n| method | AP | AF | APl | legs missed, once learned | points more, two sites later |\n" + "|---" * 6 + "|"
    )
    for method in args.methods:
        runs = []
        for seed in range(args.seeds):
            sites = [planner, *(others[position] for position in ORDERS[seed % len(ORDERS)])]
            models = learn_in_turn(sites, method, seed, args.steps, first_buffer, base_steps)
            metrics = sequence_metrics([[100 * gap(model, site) for site in sites] for model in models])
            learned, later = (percent_missed(models[done], planner) for done in (1, 3))
            runs.append([metrics["AP"], metrics["AF"], metrics["APl"], learned, later - learned])
        print(f"| {method} | {' | '.join(map(mean_and_error, np.transpose(runs)))} |", flush=True)


if __name__ == "__main__":
    main()
