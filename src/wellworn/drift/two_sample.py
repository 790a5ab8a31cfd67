"""Could two samples of features come from one distribution?"""

from collections.abc import Sequence
from math import comb

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, chdtrc, ndtri, stdtr

from wellworn.drift.features import PLAN_LENGTH
from wellworn.drift.fingerprint import LAYOUT, RESOLUTIONS, RULES
from wellworn.problem.geometry import Floats

_RIDGE = 0.05
"""Keeps features that nearly repeat each other from inflating the joint test."""


def p_value(window: Floats, reference: Floats) -> float:
    """How often chance would set two samples this far apart. Each is [days, `LAYOUT` features], without ties."""
    plan_quality = welch(window[:, PLAN_LENGTH], reference[:, PLAN_LENGTH])
    return bonferroni([*_rank_tests(window, reference), plan_quality])


def p_value_with_rules(window: Floats, reference: Floats) -> float:
    """Like `p_value`, for all features. Only those of the `RULES` that vary at all are tested."""
    of_layout = p_value(window[:, LAYOUT], reference[:, LAYOUT])
    rules = np.concatenate([window, reference])[:, RULES]
    varies = np.ptp(rules, axis=0) > 0
    if not varies.any():
        return of_layout
    blurred = np.random.default_rng(0).normal(rules, RESOLUTIONS[RULES])[:, varies]
    window_rules, reference_rules = np.split(blurred, [len(window)])
    of_rules = bonferroni(_rank_tests(window_rules, reference_rules))
    return bonferroni([of_layout, of_rules])


def bonferroni(p_values: Sequence[float]) -> float:
    """One p-value for tests that may depend on each other: the least, times their number."""
    return min(1.0, len(p_values) * min(p_values))


def _rank_tests(window: Floats, reference: Floats) -> list[float]:
    """Three p-values: that one feature has shifted, that all have together, and that one crowds into part of its range.

    Ranks assume no distribution, and resist outliers.
    """
    ranks = np.concatenate([window, reference]).argsort(axis=0).argsort(axis=0)
    rows, features = ranks.shape
    quantiles = (np.arange(rows) + 0.5) / rows

    scores = _unit(ndtri(quantiles))[ranks]
    shifts = _correlations(scores, len(window))
    covariance = scores.T @ scores + _RIDGE * np.eye(features)
    together = float(shifts @ np.linalg.solve(covariance, shifts))

    # With the ranks laid round a circle, a crowd anywhere in the range pulls the window to one side.
    angles = 2 * np.pi * quantiles
    pull_across = _correlations(_unit(np.cos(angles))[ranks], len(window))
    pull_up = _correlations(_unit(np.sin(angles))[ranks], len(window))
    crowding = pull_across**2 + pull_up**2
    return [
        features * _chance_of_fit(np.max(shifts**2), rows, 1),  # van der Waerden's test
        _chance_of_fit(together, rows, features),  # Hotelling's
        features * _chance_of_fit(np.max(crowding), rows, 2),  # Wheeler and Watson's
    ]


def welch(first: Floats, second: Floats) -> float:
    """The two-sided p-value of Welch's t-test, for samples of two or more."""
    sizes = np.array([len(first), len(second)])
    squared_errors = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes
    freedom = squared_errors.sum() ** 2 / (squared_errors**2 / (sizes - 1)).sum()
    statistic = abs(first.mean() - second.mean()) / np.sqrt(squared_errors.sum())
    return float(2 * stdtr(freedom, -statistic))


def rarer(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> float:
    """The one-sided p-value of Fisher's exact test, that True is rarer in the first sample than in the second."""
    rows = len(first) + len(second)
    hits = int(first.sum() + second.sum())
    misses = rows - hits
    ways_as_rare = sum(comb(hits, count) * comb(misses, len(first) - count) for count in range(first.sum() + 1))
    return ways_as_rare / comb(rows, len(first))


def combined(p_values: Sequence[float]) -> float:
    """One p-value for independent tests, by Fisher's method."""
    above_zero = np.maximum(p_values, np.finfo(float).tiny)
    statistic = -2 * np.log(above_zero).sum()
    return float(chdtrc(2 * len(p_values), statistic))


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)


def _correlations(scores: Floats, in_window: int) -> Floats:
    """Each column's correlation with being among the first `in_window` rows. Columns have mean 0 and length 1."""
    membership_length = np.sqrt(in_window * (1 - in_window / len(scores)))
    return np.asarray(scores[:in_window].sum(axis=0) / membership_length)


def _chance_of_fit(r_squared: float, rows: int, columns: int) -> float:
    """The chance that a regression on unrelated columns explains this much."""
    freedom = rows - columns - 1
    if freedom <= 0:
        return 1.0
    return float(betainc(freedom / 2, columns / 2, max(0, 1 - r_squared)))
