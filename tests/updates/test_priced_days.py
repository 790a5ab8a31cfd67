from tests.support.ruled_days import priced_request
from wellworn.problem.day import day_of
from wellworn.problem.request import parse_request
from wellworn.store.spec import TaskSpec
from wellworn.updates.update import run_update


def test_days_with_prices_and_traffic_are_learned_and_judged(store):
    days = [day_of(parse_request(priced_request(seed))) for seed in range(12)]
    task = store.tasks.create(TaskSpec("north", days, seconds=0.3))
    run_update(store, store.leases.claim("cvrp"))
    task = store.tasks.get(task.id)
    assert task.state in ("promoted", "rejected"), task.reason
    assert (task.model_version, task.gate[0]["task"]) == (3, "north")
