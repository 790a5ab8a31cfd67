import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from wellworn.learning.evaluation.comparison import Comparison
from wellworn.learning.evaluation.gate import NewTask, OldTask, judge


def gaining(gains, days=None, **more):
    before = np.full(len(gains), 0.05)
    return Comparison(before, before - gains, np.arange(len(gains)) if days is None else np.array(days), **more)


def new_task(gains, days=None, **checks):
    return NewTask("harbour", gaining(gains, days), checks)


def around(mean, spread, days=12, **more):
    """Gains whose standard error is `spread` over the root of one day less."""
    return gaining(mean + spread * (-1) ** np.arange(days), **more)


CLEARLY_BETTER = new_task([0.010, 0.011, 0.009, 0.010])


def test_the_noise_worked_out_by_hand():
    # The days' means are 2, 4 and 9: variance 13, standard error sqrt(13 / 3), and t(0.9, 2) = 1.8856.
    noise = gaining(np.array([1.0, 3, 4, 4, 8, 10]), [7, 7, 2, 2, 5, 5]).noise(0.9)
    assert noise == pytest.approx(1.8856 * (13 / 3) ** 0.5, rel=1e-4)


def test_a_clear_gain_passes_with_a_row_for_each_task():
    verdict = judge(CLEARLY_BETTER, [OldTask("ring", around(-0.0005, 0), before=0.0205, best=0.020)])
    assert verdict.passed
    assert verdict.reason == (
        "Better on harbour: plans are 0.95% ± 0.04% shorter on held-out days. "
        "No earlier task lost more than 0.10 points beyond the noise."
    )
    new, old = verdict.rows
    assert (new.gap_before, new.gap_after) == pytest.approx((0.05, 0.04))
    assert (new.gain, new.gain_error) == pytest.approx((1 - 1.04 / 1.05, (2e-6 / 3 / 4) ** 0.5 / 1.05))
    assert new.limit == pytest.approx(0.05 - 0.001 - 3.1824 * (2e-6 / 3 / 4) ** 0.5, rel=1e-5)
    assert (old.gap_after, old.gap_best, old.limit) == pytest.approx((0.021, 0.020, 0.021))
    assert json.loads(json.dumps(asdict(verdict)))["rows"][0]["passed"] is True


def test_an_old_task_is_held_to_its_best_gap_not_its_last():
    slipping = OldTask("ring", around(-0.0005, 0), before=0.0208, best=0.020)
    verdict = judge(CLEARLY_BETTER, [slipping])
    assert not verdict.passed
    assert verdict.reason.endswith(
        "Worse on ring: the gap is 2.13%, 0.13 points above its best of 2.00% (the limit is 2.10%)."
    )
    assert "llr-bc" in verdict.advice
    assert judge(CLEARLY_BETTER, [slipping], tolerance=0.004).passed


def test_an_old_task_whose_plans_cannot_have_changed_never_fails():
    assert judge(
        CLEARLY_BETTER, [OldTask("ring", Comparison(), 0.03, 0.02), OldTask("grid", Comparison(), None, None)]
    ).passed


@pytest.mark.parametrize(("spread", "passes"), [(0.0036, False), (0.0040, True)])
def test_only_a_loss_beyond_the_noise_counts(spread, passes):
    assert judge(CLEARLY_BETTER, [OldTask("ring", around(-0.0035, spread), 0.02, 0.02)]).passed == passes


@pytest.mark.parametrize(("is_cut_short", "passes"), [(False, True), (True, False)])
def test_a_lack_of_time_does_not_let_a_loss_hide_in_the_noise(is_cut_short, passes):
    noisy = around(-0.005, 0.01, is_cut_short=is_cut_short)
    assert judge(CLEARLY_BETTER, [OldTask("ring", noisy, 0.02, 0.02)]).passed == passes


def test_without_time_for_evidence_nothing_is_promoted():
    hurried = around(0.01, 0, days=3, is_cut_short=True)
    for new, old in [
        (NewTask("harbour", hurried), []),
        (replace(CLEARLY_BETTER, checks={"1 s": hurried}), []),
        (CLEARLY_BETTER, [OldTask("ring", hurried, 0.02, 0.02)]),
    ]:
        verdict = judge(new, old)
        assert not verdict.passed
        assert "too little time" in verdict.reason
        assert "more seconds" in verdict.advice


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (around(0, 0.003), None),
        (around(-0.002, 0.003), "Worse with 1 s: the gap rises by 0.20 points."),
        (around(0, 0.03), "With 1 s, the noise could hide a loss as large as that gain."),
    ],
)
def test_a_gain_under_the_tasks_options_must_not_cost_under_others(check, words):
    verdict = judge(replace(CLEARLY_BETTER, checks={"1 s": check}), [])
    assert verdict.passed == verdict.rows[0].passed == verdict.rows[0].checks[0].passed == (words is None)
    assert verdict.reason.endswith(words or "held-out days.")


def test_the_verdict_says_when_stops_left_out_are_part_of_the_figure():
    assert "left out" not in judge(NewTask("harbour", around(0.01, 0, misses=(3, 3))), []).reason
    reason = judge(NewTask("harbour", around(0.01, 0, misses=(3, 0))), []).reason
    assert "0 in all these plans, against 3 before" in reason


@pytest.mark.parametrize(
    ("task", "words", "advice"),
    [
        (new_task([0.0, 0.0, 0.0]), "Not better on harbour: plans are the same", "Train for longer"),
        (new_task([-0.01, -0.01, -0.01]), "plans are 0.95% ± 0.00% worse", "Train for longer"),
        (new_task([np.nan, 0.01, 0.01]), "Not better", "Train for longer"),
        (new_task([0.02, -0.01, 0.0]), "0.32% ± 0.84% shorter on held-out days, which could be chance", "more days"),
        (new_task([0.02, 0.02, 0.02], days=[4, 4, 4]), "one held-out day", "more days"),
        (NewTask("harbour", around(0.0024, 0.0033)), "Hardly better on harbour: plans are 0.23% ± 0.09%", "more days"),
    ],
)
def test_a_rejection_says_why_and_what_to_try(task, words, advice):
    verdict = judge(task, [])
    assert not verdict.passed
    assert words in verdict.reason
    assert advice in verdict.advice


def test_copies_of_a_day_add_no_evidence():
    gains = np.repeat([0.02, -0.01, 0.005], 40)
    assert judge(new_task(gains), []).passed
    assert not judge(new_task(gains, days=np.repeat([0, 1, 2], 40)), []).passed


@pytest.mark.parametrize("counts", [[50, 50], [8] * 12, [1] * 6, [60, 20, 10, 5, 5]])
@pytest.mark.parametrize("spread", [0.003, 0.03])
def test_of_candidates_that_are_no_better_fewer_than_one_in_twenty_pass(counts, spread):
    """The days' luck has heavy tails, as where a plan needs one van more or less."""
    rng, days = np.random.default_rng(0), np.repeat(np.arange(len(counts)), counts)
    gains = spread * (rng.standard_t(3, (500, len(counts)))[:, days] + rng.normal(size=(500, len(days))))
    assert np.mean([judge(new_task(each, days), []).passed for each in gains]) < 0.04
