import pytest

from wellworn.learning.evaluation.forgetting import metrics, normalised, sequence_metrics

# Tasks a and b are the base model's; c, d and e follow, one a version.
GAPS = [
    [2.0, 4.0, 9.0, 8.0, 7.0],
    [5.0, 3.0, 6.0, 7.0, 7.5],
    [2.5, 3.5, 6.5, 4.0, 5.0],
    [3.0, 3.0, 8.0, 4.0, 1.0],
]


def test_metrics_worked_out_by_hand():
    assert metrics(GAPS, [0, 0, 1, 2, 3]) == pytest.approx(
        {
            "AP": 19 / 5,
            "AF": (1 + 0 + 2 + 0) / 4,
            "AMF": (3 + 0 + 2 + 0) / 4,
            "APl": (2 + 4 + 6 + 4 + 1) / 5,
            "AG": (9 + 7 + 5) / 3,
            "BWT": (-1 + 1 - 2 + 0) / 4,
            "FWT": (1 + 2) / 2,
        }
    )


def test_a_base_model_alone_has_forgotten_and_transferred_nothing():
    undefined = dict.fromkeys(["AF", "AMF", "AG", "BWT", "FWT"])
    assert metrics([[2.0, 4.0]], [0, 0]) == {"AP": 3.0, "APl": 3.0} | undefined


def test_a_missing_cell_leaves_its_task_out_of_the_metrics_that_need_it():
    gaps = [[2.0, None, None], [4.0, 6.0, 5.0], [None, 7.0, 3.0]]
    assert metrics(gaps, [0, 1, 2]) == pytest.approx(
        {"AP": 5.0, "AF": 1.0, "AMF": 1.5, "APl": 11 / 3, "AG": 5.0, "BWT": -1.0, "FWT": None}
    )


@pytest.mark.parametrize("gaps", [[], [[]], [[], []]])
def test_no_tasks(gaps):
    assert set(metrics(gaps, []).values()) == {None}


# Before any task, then after each of three.
SEQUENCE = [
    [0.50, 0.60, 0.70],
    [0.10, 0.40, 0.50],
    [0.32, 0.20, 0.35],
    [0.21, 0.14, 0.08],
]


def test_a_sequence_worked_out_by_hand():
    assert sequence_metrics(SEQUENCE) == pytest.approx(
        {
            "AP": (0.21 + 0.14 + 0.08) / 3,
            "AF": (0.11 + 0) / 2,
            "AMF": (0.22 + 0) / 2,
            "APl": (0.10 + 0.20 + 0.08) / 3,
            "AG": (0.40 + 0.35) / 2,
            "BWT": (-0.11 + 0.06) / 2,
            "FWT": (0.20 + 0.35) / 2,
        }
    )


def test_the_same_sequence_normalised_by_hand():
    # Lengths after the last task: 1.21 / 1.1, 1.14 / 1 and 1.08 / 1.08 of the best.
    found = sequence_metrics(normalised(SEQUENCE, best=[0.10, 0, 0.08]))
    assert {name: found[name] for name in ("AP", "AF", "AMF", "APl", "AG")} == pytest.approx(
        {"AP": (0.1 + 0.14 + 0) / 3, "AF": 0.1 / 2, "AMF": 0.2 / 2, "APl": 0.2 / 3, "AG": (0.4 + 0.25) / 2}
    )
