import time
from dataclasses import replace

import numpy as np
import pytest

import wellworn
from wellworn.errors import CancelledError
from wellworn.learning.evaluation import sets
from wellworn.learning.evaluation.held_out import held_out_set
from wellworn.learning.evaluation.sets import EvaluationSet, build_set, gaps
from wellworn.learning.evaluation.trials import LONGEST_TRIAL, Trial, as_requested, effort_within, run_trial
from wellworn.learning.evaluation.wording import plan_wording
from wellworn.policies.model import shipped_model
from wellworn.problem.day import day_of
from wellworn.problem.request import parse_request
from wellworn.problem.schema import Options
from wellworn.sources.generators import GeneratedDays
from wellworn.sources.ruled import pattern_request


def slots(number=0, size=15, **options):
    return pattern_request("slots", size, np.random.default_rng(number)) | {"options": options}


def day(request):
    return day_of(parse_request(request))


SLOTS = parse_request(slots())


@pytest.mark.parametrize("objective", ["distance", "duration"])
def test_a_trial_is_the_plan_that_the_request_gets(objective):
    plan = wellworn.solve(slots(objective=objective, effort=5, seed=7))
    trial = run_trial(shipped_model("cvrp"), day(slots(objective=objective)), Options(effort=5), seed=7)
    assert trial.objective == pytest.approx(sum(getattr(route, objective) for route in plan.routes))
    assert (trial.routes, trial.dropped) == (len(plan.routes), 0)


@pytest.mark.parametrize(
    ("asked", "effort"),
    [
        ({}, None),
        ({"time_limit": 0.5}, effort_within(0.5, SLOTS)),
        ({"time_limit": 0.5, "effort": 3}, 3),
        ({"time_limit": 3600}, effort_within(LONGEST_TRIAL, SLOTS)),
        ({"effort": 1e6}, effort_within(LONGEST_TRIAL, SLOTS)),
    ],
)
def test_no_trial_reads_the_clock_or_runs_for_long(asked, effort):
    options = as_requested(day(slots(time_limit=9)), Options(**asked), seed=0).options
    assert (options.time_limit, options.effort) == (None, effort)


def test_a_set_with_rules_comes_back_whole_and_gives_the_same_gaps_on_any_number_of_threads():
    plain = GeneratedDays("cvrp", "ring", 12).sample(np.random.default_rng(0))
    days = [day(slots()), plain, day(slots(1, objective="duration"))]
    built = build_set(days, [0, 1, 1], options=Options(effort=2, decode="greedy"), seeds=2)
    stored = EvaluationSet.from_bytes(built.to_bytes())
    assert [each.key for each in stored.instances] == [each.key for each in days]
    assert (stored.options, stored.seeds, stored.to_bytes()) == (built.options, 2, built.to_bytes())
    model = shipped_model("cvrp")
    assert gaps(model, stored, threads=3).tolist() == gaps(model, built).tolist()
    assert plan_wording(stored, 2).requests == (
        "2 held-out days with time windows and a fleet, requested with greedy decoding and an effort of 2"
    )
    assert plan_wording(stored, 2).shorter == "better"
    assert plan_wording(replace(stored, instances=days[2:]), 1).shorter == "quicker"


def test_a_stop_that_is_dropped_beyond_the_reference_costs_a_route(monkeypatch):
    by_seed = [Trial(objective=99, routes=5, dropped=3), Trial(objective=104, routes=5, dropped=2)]
    monkeypatch.setattr(sets, "run_trial", lambda model, day, options, seed, **_: by_seed[seed])
    one_day = EvaluationSet(
        [day(slots())], np.array([100.0]), np.array([0]), Options(), 2, np.array([5]), reference_drops=np.array([2])
    )
    assert gaps(shipped_model("cvrp"), one_day) == pytest.approx([((-0.01 + 1 / 5) + 0.04) / 2])
    assert one_day.mark(shipped_model("cvrp"), 0).misses == 3


def test_references_end_on_time_with_at_least_twelve_days_and_seeds_fill_the_plans():
    days = [day(slots(number)) for number in range(40)]
    built = held_out_set(days, Options(effort=1e6), most_plans=50, seconds=0.01)
    assert (len(built.instances), built.seeds) == (12, 4)


def test_a_trial_that_outlasts_its_time_is_given_up():
    with pytest.raises(CancelledError):
        run_trial(shipped_model("cvrp"), day(slots(size=100)), Options(effort=1e6), seed=0, until=time.monotonic())
