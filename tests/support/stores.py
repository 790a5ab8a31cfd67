"""Stores whose base models have few and small instances, so that a whole update takes seconds."""

import os
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from wellworn.learning.buffer import Experience, MemoryBuffer
from wellworn.learning.evaluation.gate import GateRow, Verdict
from wellworn.learning.evaluation.sets import build_set, gaps
from wellworn.policies.model import shipped_file, shipped_model
from wellworn.sources.generators import GeneratedDays
from wellworn.store.leases import UpdateEnding
from wellworn.store.seeding import Base
from wellworn.store.settings import StoreSettings
from wellworn.store.spec import GeneratorSpec, TaskSpec
from wellworn.store.store import Store
from wellworn.store.tables import TaskRow, VersionRow
from wellworn.store.versions import Candidate


def quick_settings(folder, **more):
    return StoreSettings(
        **{"data_dir": folder / "data", "gate_instances": 6, "training_nice": 0, "offer_base_models": False, **more}
    )


def environment(settings):
    """This process's environment, with the settings as its only WELLWORN_* variables."""
    ours = {f"WELLWORN_{name.upper()}": str(value) for name, value in settings if value is not None}
    return {name: value for name, value in os.environ.items() if not name.startswith("WELLWORN_")} | ours


def days(count=12, size=20, *, problem="cvrp", distribution="gaussian_mixture", seed=0):
    rng = np.random.default_rng(seed)
    return [GeneratedDays(problem, distribution, size).sample(rng) for _ in range(count)]


def spec(name="north", *, problem="cvrp", seconds=0.2, **more):
    """A short task from a generator."""
    return TaskSpec(name, generator=GeneratorSpec(problem, "ring", 20), seconds=seconds, **more)


@cache
def small_base(problem):
    """The shipped weights, with two tasks of four instances each, and the shipped steps of a few instances."""
    model, held = shipped_model(problem), MemoryBuffer.from_bytes(shipped_file(problem, "buffer")).experiences()
    kept = set(list(dict.fromkeys(step.instance.key for step in held if step.task == "base-uniform"))[:4])
    buffer = MemoryBuffer(256, [step for step in held if step.instance.key in kept], seen=2048)
    sets = {
        f"base-{kind}": build_set(days(4, 30, problem=problem, distribution=kind), range(4), iterations=20)
        for kind in ("uniform", "ring")
    }
    return Base(model, buffer, sets, {name: float(gaps(model, each).mean()) for name, each in sets.items()})


def seed_small(settings, base_of=small_base):
    """An open store, with small base models."""
    store = Store(settings)
    store.prepare(base_of)
    return store


def noisy(model, scale, seed=0):
    rng = np.random.default_rng(seed)
    weights = {name: (w + rng.normal(0, scale, w.shape)).astype(w.dtype) for name, w in model.weights.items()}
    return replace(model, weights=weights)


def steps(task, instances):
    """A made-up first decision on each instance."""
    ids, probs = np.arange(3, dtype=np.int32), np.float32([0.5, 0.25, 0.25])
    return [Experience(task, instance, ids[:0], ids, probs) for instance in instances]


def task_row(store, task_id):
    with store.database.read() as session:
        return session.get(TaskRow, task_id)


def version_row(store, number):
    with store.database.read() as session:
        return session.get(VersionRow, number)


def stored_file(store, name):
    return store.settings.data_dir / "checkpoints" / store.database.id / name


def finish(store, lease, *, passed=True, gaps=None):
    """Ends a claimed task as a worker would, but with a given verdict and given gaps by task name (default 0.05)."""
    task, lineage = store.leases.open(lease)
    buffer = MemoryBuffer.from_bytes(store.files.read(lineage.head.buffer_file))
    buffer = MemoryBuffer(buffer.capacity, buffer.experiences() + steps(task.name, store.tasks.instances(task.id)[:3]))
    after = {each.id: (gaps or {}).get(each.name, 0.05) for each in [*lineage.tasks, task]}
    verdict = Verdict(passed, "As the test says.", [GateRow(task.name, 0.08, after[task.id], 0.08, 0.07, passed)])
    model = noisy(store.versions.model(lease.parent), 1e-3, seed=task.position)
    store.leases.finish(lease, Candidate(model, buffer), UpdateEnding(verdict, after, {lease.parent: {task.id: 0.08}}))
    return store.tasks.get(task.id)


def learn(store, task_spec, **outcome):
    """A finished task and its version, with no training."""
    task = store.tasks.create(task_spec)
    lease = store.leases.claim(task.problem)
    evaluation_set = small_base(task.problem).sets["base-ring"]
    store.leases.save(lease, "evaluation", evaluation_set.to_bytes())
    return finish(store, lease, **outcome)


@pytest.fixture
def store(tmp_path):
    with seed_small(quick_settings(tmp_path)) as opened:
        yield opened


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None


@pytest.fixture
def any_store(tmp_path, database_url):
    """A store on each kind of database."""
    with seed_small(quick_settings(tmp_path, database_url=database_url)) as opened:
        yield opened
