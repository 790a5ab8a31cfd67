from dataclasses import replace

import pytest

import wellworn
from wellworn.problem.request import parse_request
from wellworn.solver.check import check

VAN = {"id": "van", "capacity": 5}
STOP = {"id": "a", "demand": 5}
REQUEST = {"stops": [STOP], "durations": [[0, 3], [4, 0]], "vehicles": [VAN, {"id": "bike", "capacity": 1}]}


@pytest.mark.parametrize(
    ("rules", "fault"),
    [
        ({"stops": [STOP | {"id": "b"}]}, "every stop once"),
        ({"stops": [STOP | {"demand": 5.001}]}, "overloaded"),
        ({"stops": [STOP | {"window": [0, 2.999]}]}, "misses a window"),
        ({"stops": [STOP | {"vehicles": ["bike"]}]}, "may not"),
        ({"durations": [[0, 3], [None, 0]]}, "closed road"),
        ({"vehicles": [VAN | {"id": "lorry"}]}, "does not have"),
        ({"vehicles": [VAN | {"max_distance": 6.999}]}, "max_distance"),
        ({"vehicles": [VAN | {"max_duration": 6.999}]}, "max_duration"),
        ({"vehicles": [VAN | {"shift": [0, 6.999]}]}, "after its shift"),
        ({"vehicles": [VAN | {"shift": [1, 99]}]}, "start within its shift"),
    ],
)
def test_a_plan_fails_under_a_stricter_rule(rules, fault):
    with pytest.raises(wellworn.WellwornError, match=fault):
        check(parse_request(REQUEST | rules), wellworn.solve(REQUEST))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"distance": 8}, "its distance"),
        ({"load": 4}, "its load"),
        ({"unit": 2}, "unit"),
        ({"waits": [1]}, "its schedule"),
        ({"duration": 8}, "its schedule"),
    ],
)
def test_a_misstated_figure_fails(change, fault):
    solution = wellworn.solve(REQUEST)
    with pytest.raises(wellworn.WellwornError, match=fault):
        check(parse_request(REQUEST), replace(solution, routes=[replace(solution.routes[0], **change)]))
