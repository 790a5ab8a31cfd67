import numpy as np

from tests.support.ruled_days import slot_request
from tests.support.service import solve_request
from tests.support.stores import days, spec, task_row
from wellworn.problem.day import day_of, day_with_options
from wellworn.problem.request import parse_request
from wellworn.problem.schema import Options
from wellworn.store.spec import GeneratorSpec, TaskSpec
from wellworn.updates.days import update_days


def places(instances):
    return {tuple(place) for instance in instances for place in instance.geometry.values[1:]}


def test_training_never_sees_a_held_out_stop_and_a_resumed_task_holds_out_the_same(store):
    for task_spec in (TaskSpec("days", days(15, distribution="uniform")), spec("generated")):
        task = task_row(store, store.tasks.create(task_spec).id)
        first, resumed = update_days(store, task), update_days(store, task)
        rng = np.random.default_rng(0)
        assert not places(first.held_out) & places(first.training.sample(rng) for _ in range(100))
        assert len(first.held_out) == store.settings.gate_instances
        assert [each.key for each in first.held_out] == [each.key for each in resumed.held_out]


def days_of(store, task_spec):
    return update_days(store, task_row(store, store.tasks.create(task_spec).id))


def slot_days(*options):
    return [day_of(parse_request(slot_request(seed) | {"options": each})) for seed, each in enumerate(options)]


def test_days_are_judged_with_their_rules_under_their_usual_options(store):
    uploaded = slot_days(*[{"time_limit": 2, "objective": "duration"}] * 9, *[{"objective": "duration"}] * 4)
    found = days_of(store, TaskSpec("own", uploaded))
    assert found.options == Options(time_limit=2, objective="duration")
    assert all(day.instance.options.model_dump() == found.options.model_dump() for day in found.held_out)
    assert all(day.instance.has_windows and day.instance.has_fleet for day in found.held_out)


def test_plain_days_that_were_stored_with_options_are_held_out_whole_and_judged_under_them(store):
    requests = [parse_request(solve_request(seed=seed) | {"options": {"decode": "greedy"}}) for seed in range(12)]
    ids = [store.instances.add(day_with_options(request)) for request in requests]
    found = days_of(store, TaskSpec("plain", ids))
    assert found.options.decode == "greedy"
    assert {day.key for day in found.held_out} < {day_of(request).key for request in requests}


def test_a_tasks_options_replace_the_days_own_but_for_an_objective_that_they_do_not_name(store):
    uploaded = slot_days(*[{"time_limit": 2, "objective": "duration"}] * 12)
    for name, asked, objective in [("a", {}, "duration"), ("b", {"objective": "distance"}, "distance")]:
        found = days_of(store, TaskSpec(name, uploaded, options=Options(decode="greedy", **asked)))
        for options in found.options, found.held_out[-1].instance.options:
            assert (options.decode, options.time_limit, options.objective) == ("greedy", None, objective)


def test_a_generator_of_days_with_rules_takes_options_too(store):
    found = days_of(store, TaskSpec("slots", generator=GeneratorSpec("cvrp", "slots", 20), options=Options(effort=3)))
    assert found.options.effort == found.held_out[0].instance.options.effort == 3
