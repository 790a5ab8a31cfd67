"""Generated instances as drift detection and its routes take them."""

from functools import cache

import numpy as np

from tests.support.stores import seed_small
from wellworn.drift.fingerprint import observe
from wellworn.drift.patterns import Pattern
from wellworn.sources.generators import GeneratedDays
from wellworn.sources.varied import VariedDays
from wellworn.store.spec import TaskSpec
from wellworn_service.execution.processes import launch_fork_server


def drawn(kind, count, size=30, *, seed=0, problem="cvrp"):
    """`kind` is a distribution, or "varied" for a broad mixture around the size."""
    varied = VariedDays(problem, sizes=(size // 2, size * 2), paper_share=0)
    task = varied if kind == "varied" else GeneratedDays(problem, kind, size)
    rng = np.random.default_rng([seed, *kind.encode()])
    return [task.sample(rng) for _ in range(count)]


@cache
def observed(kind, count, size=30, *, seed=0):
    return [observe(instance) for instance in drawn(kind, count, size, seed=seed)]


def stored(*kinds):
    """Patterns whose instances `observed` does not give by default."""
    return [Pattern(kind, observed(kind, 100, seed=1000)) for kind in kinds]


def as_request(instance):
    depot, *places = ({"x": x, "y": y} for x, y in instance.geometry.values.tolist())
    if instance.capacity is None:
        return {"depot": depot, "stops": places}
    stops = [place | {"demand": demand} for place, demand in zip(places, instance.demands[1:].tolist(), strict=True)]
    return {"depot": depot, "stops": stops, "capacity": instance.capacity}


def store_knowing_uniform(settings):
    """An open store with one task of 30-stop days, besides base tasks that are too small to count."""
    launch_fork_server()  # As the service does: each fork would otherwise import everything anew.
    store = seed_small(settings)
    store.tasks.create(TaskSpec("town", drawn("uniform", 40, seed=1000)))
    return store
