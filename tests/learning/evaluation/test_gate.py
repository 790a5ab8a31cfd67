import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from wellworn.learning.evaluation.gate import NewTaskGaps, OldTaskGaps, judge, noise_margin


def new_task(gains, days=None):
    before = np.full(len(gains), 0.05)
    return NewTaskGaps("harbour", before, before - gains, np.arange(len(gains)) if days is None else np.array(days))


CLEARLY_BETTER = new_task([0.010, 0.011, 0.009, 0.010])


def test_the_margin_worked_out_by_hand():
    # The days' means are 2, 4 and 9: variance 13, standard error sqrt(13 / 3), and t(0.9, 2) = 1.8856.
    margin = noise_margin(np.array([1.0, 3, 4, 4, 8, 10]), np.array([7, 7, 2, 2, 5, 5]))
    assert margin == pytest.approx(1.8856 * (13 / 3) ** 0.5, rel=1e-4)


def test_a_clear_gain_passes_with_a_row_for_each_task():
    verdict = judge(CLEARLY_BETTER, [OldTaskGaps("ring", before=0.0205, after=0.021, best=0.020)])
    assert verdict.passed
    assert verdict.reason == (
        "Better on harbour: plans are 0.95% ± 0.04% shorter on held-out days. "
        "No earlier task lost more than 0.10 points beyond the noise."
    )
    new, old = verdict.rows
    assert (new.gap_before, new.gap_after) == pytest.approx((0.05, 0.04))
    assert (new.gain, new.gain_error) == pytest.approx((1 - 1.04 / 1.05, (2e-6 / 3 / 4) ** 0.5 / 1.05))
    assert new.limit == pytest.approx(0.05 - 1.6377 * (2e-6 / 3 / 4) ** 0.5, rel=1e-5)
    assert (old.task, old.gap_best, old.limit, old.passed) == ("ring", 0.020, pytest.approx(0.021), True)
    assert json.loads(json.dumps(asdict(verdict)))["rows"][0]["passed"] is True


def test_an_old_task_is_held_to_its_best_gap_not_its_last():
    slipping = OldTaskGaps("ring", before=0.0225, after=0.0235, best=0.020)
    verdict = judge(CLEARLY_BETTER, [slipping])
    assert not verdict.passed
    assert verdict.reason.endswith(
        "Worse on ring: the gap is 2.35%, 0.35 points above its best of 2.00% (the limit is 2.10%)."
    )
    assert "llr-bc" in verdict.advice
    assert judge(CLEARLY_BETTER, [slipping], tolerance=0.004).passed


@pytest.mark.parametrize(("noise", "passes"), [(0.0024, False), (0.0026, True)])
def test_only_a_loss_beyond_the_noise_counts(noise, passes):
    assert judge(CLEARLY_BETTER, [OldTaskGaps("ring", 0.020, 0.0235, 0.020, noise)]).passed == passes


def test_the_verdict_says_when_stops_left_out_are_part_of_the_figure():
    assert "left out" not in judge(replace(CLEARLY_BETTER, dropped=(3, 3)), []).reason
    assert "0 in all these plans, against 3 before" in judge(replace(CLEARLY_BETTER, dropped=(3, 0)), []).reason


@pytest.mark.parametrize(
    ("task", "words", "advice"),
    [
        (new_task([0.0, 0.0, 0.0]), "Not better on harbour: plans are the same", "Train for longer"),
        (new_task([-0.01, -0.01, -0.01]), "plans are 0.95% ± 0.00% worse", "Train for longer"),
        (new_task([np.nan, 0.01, 0.01]), "Not better", "Train for longer"),
        (new_task([0.02, -0.01, 0.0]), "0.32% ± 0.84% shorter on held-out days, which could be chance", "more days"),
        (new_task([0.02, 0.02, 0.02], days=[4, 4, 4]), "one held-out day", "more days"),
    ],
)
def test_a_rejection_says_why_and_what_to_try(task, words, advice):
    verdict = judge(task, [])
    assert not verdict.passed
    assert words in verdict.reason
    assert advice in verdict.advice


def test_copies_of_a_day_add_no_evidence():
    gains = np.repeat([0.02, -0.01, 0.0], 40)
    assert judge(new_task(gains), []).passed
    assert not judge(new_task(gains, days=np.repeat([0, 1, 2], 40)), []).passed


@pytest.mark.parametrize(("counts", "least"), [([50, 50], 0.08), ([10] * 10, 0.08), ([60, 20, 10, 5, 5], 0.05)])
def test_a_candidate_that_is_no_better_passes_at_most_one_time_in_ten(counts, least):
    rng, days = np.random.default_rng(0), np.repeat(np.arange(len(counts)), counts)
    gains = rng.normal(0, 0.003, (2000, len(counts)))[:, days] + rng.normal(0, 0.005, (2000, len(days)))
    assert least < np.mean([judge(new_task(each, days), []).passed for each in gains]) < 0.12
