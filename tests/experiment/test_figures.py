from pathlib import Path

import numpy as np
import pytest

from tests.support.plain import random_instance
from wellworn.experiment import config
from wellworn.experiment.claims import claims
from wellworn.experiment.curves import forgetting, learning
from wellworn.experiment.detection import find_cuts, pick_tasks
from wellworn.experiment.folder import ResultsFolder
from wellworn.experiment.markdown import with_tables
from wellworn.experiment.run import Record, Run
from wellworn.experiment.scoring import plan_length
from wellworn.experiment.summary import Comparison, comparisons, estimate
from wellworn.policies.decoding import decode
from wellworn.policies.networks import untrained_model
from wellworn.policies.registry import ARCHITECTURES
from wellworn.sources.generators import GeneratedDays

CHECKOUT = Path(__file__).parents[2]
RING, MIXTURE = GeneratedDays("cvrp", "ring", 20), GeneratedDays("cvrp", "gaussian_mixture", 40)


def test_a_confidence_interval_by_hand():
    assert estimate([1, 2, 3]) == pytest.approx((2, 4.302653 / 3**0.5))
    assert estimate([5]) == (5, None)


def comparison_of(last_gaps):
    """Two tasks, both learned to a gap of 1. `last_gaps` has each order's gap on the first task at the end."""
    table = config.ResultTable(name="main", published="comparison", rows=list(last_gaps))
    rows = {
        method: [
            Record(run=Run(problem="tsp", order=order, seed=0), recipe={}, gaps=[[9, 9], [1, 9], [gap, 1]])
            for order, gap in enumerate(gaps, 1)
        ]
        for method, gaps in last_gaps.items()
    }
    return Comparison(table, "tsp", rows, [])


@pytest.mark.parametrize(
    ("ours", "theirs", "verdicts"),
    [
        ([1.1, 1.2, 1.1], [3.0, 3.1, 3.1], [True, True, True]),
        ([2.0, 2.1, 2.0], [3.0, 3.1, 3.1], [True, False, True]),  # It forgets less, but half as much.
        ([1.0, 1.0, 1.0], [1.0, 1.1, 6.0], [False, False, True]),  # Its lead is within the noise.
        ([1.0], [3.0], [None, None, None]),
    ],
)
def test_a_claim_holds_only_beyond_the_noise(ours, theirs, verdicts):
    found = claims(comparison_of({"llr-bc": ours, "fine-tuning": theirs}))
    assert [claim.holds for claim in found] == verdicts


def test_the_curves_by_hand():
    gaps = [[9, 9, 9], [1, 8, 7], [2, 3, 6], [5, 4, 2]]
    record = Record(run=Run(problem="tsp", order=1, seed=0), recipe={}, gaps=gaps, curves=[[4], [5], [3]])
    assert learning(record, 1) == [8, 5, 3]
    assert forgetting(record) == [0, 1, 4]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_plan_is_measured_in_the_instances_own_units(architecture):
    model, instance = untrained_model(architecture, "cvrp"), random_instance("cvrp", size=6)
    assert plan_length(model, instance, 1, 0, "cpu") == instance.length(decode(model, instance, mode="greedy"))


def test_the_detector_cuts_a_stream_where_the_task_changes():
    rng = np.random.default_rng(0)
    (cut,) = find_cuts([task.sample(rng) for task in [RING] * 60 + [MIXTURE] * 60])
    assert abs(cut - 60) <= 5


def test_the_detector_picks_the_task_of_an_instance():
    assert pick_tasks([RING, MIXTURE], MIXTURE, 12, 0).tolist() == [1] * 12


def test_the_published_tables_are_those_of_the_committed_runs():
    page = (CHECKOUT / "docs/research/results.md").read_text(encoding="utf-8")
    found = list(comparisons(config.load("small"), ResultsFolder(CHECKOUT / "results" / "small")))
    assert with_tables(page, found) == page
