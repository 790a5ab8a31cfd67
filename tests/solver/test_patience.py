import pytest

import wellworn
from tests.support.service import solve_request
from wellworn.problem.request import parse_request
from wellworn.solver.patience import with_patience


def effort_of(request):
    return with_patience(parse_request(request)).options.effort


def test_a_person_gets_a_shorter_plan_of_a_plain_day_than_a_program_does():
    request = solve_request(30)
    patient = request | {"options": {"effort": effort_of(request)}}
    assert wellworn.solve(request).solver == "policy"
    assert wellworn.solve(patient).distance < wellworn.solve(request).distance


def test_the_work_is_the_same_at_any_size_but_a_small_day_needs_less():
    assert 200 * effort_of(solve_request(200)) == pytest.approx(2000 * effort_of(solve_request(2000)), rel=0.02)
    assert 5 * effort_of(solve_request(5)) < 200 * effort_of(solve_request(200)) / 10


@pytest.mark.parametrize("options", [{"effort": 0}, {"time_limit": 1}, {"decode": "greedy"}])
def test_a_requests_own_budget_stays(options):
    assert effort_of(solve_request(**options)) == options.get("effort")
