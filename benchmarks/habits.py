"""How near plans come to what was driven: with no site, with plain counts, with no update, and after an update.

planner, amazon  Each test day is planned from all earlier days. The update learns those before the first test day.
drivers          Real road times, simulated days: each day 60% of a grocery file's customers order, and the plan is
                 driven as it is. Of the last five days, it gives the customers who get another van than last time.

python -m benchmarks.habits DATA_FOLDER [--sets planner amazon drivers] [--budgets 0.03 1]
"""

import argparse
import datetime
import json
import math
from collections import Counter
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.sites_in_turn import learn_in_turn, real_site
from wellworn.formats.reading import read
from wellworn.habits.likeness import legs_of, on_another_route, sequence_score
from wellworn.habits.memory import Driver, Memory
from wellworn.habits.prices import habit_prices
from wellworn.habits.today import Today, as_rows
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.experience import INSTANCES, STEPS_AN_INSTANCE
from wellworn.learning.imitation import Imitator
from wellworn.learning.lessons import BASE_HABITS, generated_cases, steps_of
from wellworn.policies.habit.decoder import habit_weights, probabilities
from wellworn.policies.model import shipped_file, shipped_model
from wellworn.problem.request import parse_request
from wellworn.search.search import Search
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day
from wellworn.solver.drivers import assign
from wellworn.solver.habits import make_familiar
from wellworn.solver.planning import Planning

HALF_LIFE = 20
"""Of plain counts, in dates."""

TOWNS, DATES, MEASURED_DATES, ORDERING = 3, 15, 5, 0.6


def by_network(model):
    return lambda memory, history: partial(probabilities, habit_weights(model))


def by_counts(memory, history):
    """The unlearned policy: how often each leg and driver was chosen lately, or else a change of zone."""
    today = memory.today
    ages = {date: age for age, date in enumerate(reversed(history.dates))}
    legs, crossings, visits = Counter(), Counter(), Counter()
    for day in history.days:
        weight = 0.5 ** (ages[day.date] / HALF_LIFE)
        for route in day.routes:
            for here, there in pairwise(route.path.tolist()):
                legs[day.customers[here], day.customers[there]] += weight
                crossings[day.zones[here], day.zones[there]] += weight
                visits[day.customers[there], Driver(route.vehicle, route.unit)] += weight

    def counted(counts, names, other_names, offer, direction=1):
        pairs = (((names[stop], other_names[other]) for other in row) for stop, row in enumerate(offer.answers, 1))
        return np.array([[counts[pair[::direction]] for pair in row] for row in pairs]) * (offer.answers >= 0)

    def shares(values, offer):
        values = values * offer.offered + 1e-9
        return values / values.sum(axis=1, keepdims=True)

    def of_legs(offer, direction):
        nearness = (np.abs(today.points[offer.answers] - today.points[1:, None]) + 0.1) ** -2 * (offer.answers >= 0)
        prior = shares(nearness * (0.1 + counted(crossings, today.zones, today.zones, offer, direction)), offer)
        return shares(counted(legs, today.customers, today.customers, offer, direction) + prior / 2, offer)

    def predict(network, offer):
        if network == "legs":
            return np.array([of_legs(offer, 1), of_legs(offer, -1)])
        return shares(counted(visits, today.customers, memory.visits.known_drivers, offer) + 0.01, offer)[None]

    return predict


def plan(day, history, policy, budget):
    """The instance, its assignments, and the share by which they are dearer than the plan with no site."""
    request = {field: value for field, value in day.items() if field != "routes"}
    instance = parse_request(
        request | {"site": "measured", "options": day.get("options", {}) | {"habit_budget": budget}}
    )
    search = Search(instance)
    cheapest = assign(search, Planning(search, shipped_model(instance.problem), "cpu", None).run().routes)
    history = history.before(instance.date)
    if policy is None or not history:
        return instance, cheapest, 0
    memory = Memory(Today.of_request(instance), history)
    prices = habit_prices(memory, policy(memory, history))
    familiar, _ = make_familiar(search, cheapest, prices, memory.visits.known_drivers, math.inf)
    costs = [sum(search.objectives([each.route for each in routes])) for routes in (familiar, cheapest)]
    return instance, familiar, costs[0] / costs[1] - 1


def nearness(line, history, policy, budget):
    instance, assignments, dearer = plan(line["day"], history, policy, budget)
    place_of = {None: 0} | {name: place for place, name in enumerate(instance.ids, 1)}
    driven = [[place_of[name] for name in route] for route in line["day"]["routes"]]
    planned = [each.route.stops for each in assignments]
    legs = {(place_of.get(a, -a if a else 0), place_of.get(b, -b if b else 0)) for a, b in line.get("legs", ())}
    legs = legs or legs_of(driven)
    figures = {"legs missed": len(legs - legs_of(planned)) / len(legs), "dearer": dearer}
    if "legs" in line:
        return figures | {"on another route": on_another_route(driven, planned)}
    return figures | {"score": sequence_score(driven[0], planned[0], as_rows(Today.of_request(instance).points))}


def updated_model(site):
    """As a new service's first update makes it, with LLR-BC."""
    buffer = MemoryBuffer.from_bytes(shipped_file("cvrp", "buffer"))
    questions = steps_of(generated_cases(held_out=False), INSTANCES * STEPS_AN_INSTANCE)
    base_steps = Imitator(shipped_model("cvrp")).experiences(questions, BASE_HABITS)
    return learn_in_turn([site], "llr-bc", 0, None, buffer, base_steps)[-1]


def real_days(folder, name, policies, budgets):
    lines = [json.loads(line) for line in (folder / "driven" / f"{name}.jsonl").read_text().splitlines()]
    history = History(name, [parse_driven_day(line["day"])[0] for line in lines])
    updated = updated_model(real_site(folder, name))
    for label, policy in (policies | {"after an update": by_network(updated)}).items():
        for budget in budgets if policy else [0]:
            rows = [nearness(line, history, policy, budget) for line in lines if line["test"]]
            show(f"{name}, {label}, budget {budget}", rows)


def town_day(town, number, rng):
    places = np.flatnonzero(np.append(True, rng.random(len(town["stops"])) < ORDERING))
    tables = {
        name: np.array(town[name])[np.ix_(places, places)].tolist() for name in town.keys() & {"matrix", "durations"}
    }
    return (
        town
        | tables
        | {
            "date": str(datetime.date(2026, 3, 2) + datetime.timedelta(number)),
            "stops": [town["stops"][place - 1] | {"customer": place} for place in places[1:].tolist()],
            "vehicles": [town["vehicles"][0] | {"id": "van", "count": 60}],
            "options": {"objective": "duration"},
        }
    )


def changes_of_van(town, seed, policy, budget):
    rng = np.random.default_rng(seed)
    history = History("town")
    last_vans = {}
    for number in range(DATES):
        day = town_day(town, number, rng)
        instance, assignments, dearer = plan(day, history, policy, budget)
        vans = {instance.customers[stop]: unit for _, unit, route in assignments for stop in route.stops}
        if number >= DATES - MEASURED_DATES:
            changed = [van != last_vans[customer] for customer, van in vans.items() if customer in last_vans]
            yield {"changed van": np.mean(changed), "dearer": dearer}
        last_vans |= vans
        routes = [
            {"vehicle": "van", "unit": unit, "stops": [instance.ids[stop - 1] for stop in route.stops]}
            for _, unit, route in assignments
        ]
        history = history.extended(parse_driven_day(day | {"routes": routes})[0])


def drivers(folder, policies, budget):
    paths = sorted((folder / "grocery" / "learn").glob("*.txt"))[:TOWNS]
    towns = [read(path.read_bytes(), path.name) for path in paths]
    for label, policy in policies.items():
        rows = [row for seed, town in enumerate(towns) for row in changes_of_van(town, seed, policy, budget)]
        show(f"drivers, {label}, budget {budget}", rows)


def show(label, rows):
    means = (f"{name} {np.mean([row[name] for row in rows]):.4f}" for name in rows[0])
    print(f"{label}: {', '.join(means)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", default=["planner", "amazon", "drivers"])
    parser.add_argument("--budgets", nargs="+", type=float, default=[0.03, 1], help="drivers takes the first")
    args = parser.parse_args()
    policies = {"no site": None, "plain counts": by_counts, "no update": by_network(None)}
    for name in args.sets:
        if name == "drivers":
            drivers(args.folder, policies, args.budgets[0])
        else:
            real_days(args.folder, name, policies, args.budgets)


if __name__ == "__main__":
    main()
