"""The `steps` of vehicles: routes to start the search from."""

from collections.abc import Iterator

from wellworn.formats.vroom.parts import Van, VroomStop
from wellworn.formats.vroom.problem import VroomProblem
from wellworn.problem.validation import refusal


def given_routes(problem: VroomProblem) -> dict[Van, list[VroomStop]]:
    """The tasks of each vehicle that has some in its `steps`."""
    tasks: dict[tuple[str, int], VroomStop] = {(task.kind, task.entry.id): task for task in problem.tasks}
    listed_at: dict[VroomStop, str] = {}
    routes: dict[Van, list[VroomStop]] = {}
    for van in problem.vans:
        for field, kind, task_id in _task_steps(van):
            task = tasks.get((kind, task_id))
            if task is None:
                raise refusal(f"{field}.id", f"no {kind} has the id {task_id}")
            earlier = listed_at.setdefault(task, field)
            if earlier != field:
                raise refusal(f"{field}.id", f"{kind} {task_id} is also at {earlier}")
            routes.setdefault(van, []).append(task)
    return routes


def _task_steps(van: Van) -> Iterator[tuple[str, str, int]]:
    """The field, the kind and the id of each step that is a task. Where breaks go is decided anew."""
    steps = van.entry.steps
    break_ids = {rest.entry.id for rest in van.rests}
    for position, step in enumerate(steps):
        field = f"{van.field}.steps[{position}]"
        if step.type == "start" or step.type == "end":
            if position != (0 if step.type == "start" else len(steps) - 1):
                raise refusal(f"{field}.type", f"is {step.type!r}, but the route does not {step.type} here")
        elif step.id is None:
            raise refusal(f"{field}.id", "is required")
        elif step.type != "break":
            yield field, step.type, step.id
        elif step.id not in break_ids:
            raise refusal(f"{field}.id", f"the vehicle has no break with the id {step.id}")
