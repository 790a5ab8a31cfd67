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
    """How often chance would set two samples, [instances, features] without ties, this far apart.

    The features are those of the layout. The rank tests, and Welch's on plan quality, share the level (Bonferroni).
    """
    return _sharing_the_level(
        [*_rank_tests(window, reference), welch(window[:, PLAN_LENGTH], reference[:, PLAN_LENGTH])]
    )


def p_value_with_rules(window: Floats, reference: Floats) -> float:
    """The same for whole observations. The layout shares the level with the rules, if any of those varies at all."""
    layout = p_value(window[:, LAYOUT], reference[:, LAYOUT])
    rules = np.concatenate([window, reference])[:, RULES]
    varies = np.ptp(rules, axis=0) > 0
    if not varies.any():
        return layout
    blurred = np.random.default_rng(0).normal(rules, RESOLUTIONS[RULES])[:, varies]
    return _sharing_the_level([layout, _sharing_the_level(_rank_tests(*np.split(blurred, [len(window)])))])


def _sharing_the_level(p_values: Sequence[float]) -> float:
    return min(1.0, len(p_values) * min(p_values))


def _rank_tests(window: Floats, reference: Floats) -> list[float]:
    """Has one feature shifted, have all of them together, does one crowd into a part of its range?

    Ranks assume no shape, and resist outliers.
    """
    ranks = np.concatenate([window, reference]).argsort(axis=0).argsort(axis=0)
    rows, features = ranks.shape
    quantiles = (np.arange(rows) + 0.5) / rows
    scores = _unit(ndtri(quantiles))[ranks]
    shifts = _correlations(scores, len(window))
    crowding = sum(
        _correlations(_unit(wave(2 * np.pi * quantiles))[ranks], len(window)) ** 2 for wave in (np.cos, np.sin)
    )
    together = float(shifts @ np.linalg.solve(scores.T @ scores + _RIDGE * np.eye(features), shifts))
    return [
        features * _chance_of_fit(np.max(shifts**2), rows, 1),  # van der Waerden's test
        _chance_of_fit(together, rows, features),  # Hotelling's
        features * _chance_of_fit(np.max(crowding), rows, 2),  # Wheeler and Watson's
    ]


def welch(first: Floats, second: Floats) -> float:
    """The two-sided p-value of Welch's t-test, for samples of two or more."""
    sizes = np.array([len(first), len(second)])
    errors = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes
    freedom = errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum()
    return float(2 * stdtr(freedom, -abs(first.mean() - second.mean()) / np.sqrt(errors.sum())))


def rarer(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> float:
    """The one-sided p-value of Fisher's exact test, that True is rarer in the first sample than in the second."""
    rows, hits = len(first) + len(second), int(first.sum() + second.sum())
    ways = sum(comb(hits, k) * comb(rows - hits, len(first) - k) for k in range(first.sum() + 1))
    return ways / comb(rows, len(first))


def combined(p_values: Sequence[float]) -> float:
    """One p-value for independent tests, by Fisher's method."""
    return float(chdtrc(2 * len(p_values), -2 * np.log(np.maximum(p_values, np.finfo(float).tiny)).sum()))


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)


def _correlations(scores: Floats, in_window: int) -> Floats:
    """Between being among the first `in_window` rows and each column, which has mean 0 and length 1."""
    return np.asarray(scores[:in_window].sum(axis=0) / np.sqrt(in_window * (1 - in_window / len(scores))))


def _chance_of_fit(r_squared: float, rows: int, columns: int) -> float:
    """The chance that a regression on unrelated columns explains this much."""
    freedom = rows - columns - 1
    return float(betainc(freedom / 2, columns / 2, max(0, 1 - r_squared))) if freedom > 0 else 1.0
