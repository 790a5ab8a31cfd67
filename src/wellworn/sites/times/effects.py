"""A robust additive model: smooth curves, plus an effect for each member of some groups, such as each customer.

An effect with few observations is shrunk towards 0, by as much as the members of its group turn out to be alike. An
observation that all the others make unlikely is taken for a wrong record, and loses its weight.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Bools

_ROUNDS = 8
_PRIOR_MEMBERS = 2
"""A group's expected variance counts as much as so many members."""
_PRIOR_OBSERVATIONS = 12
"""A key's own noise is shrunk towards the common one, which counts as much as so many observations."""
_LEAST_NOISE = 0.02**2
_LEAST_START_NOISE = 0.15**2
_WRONG_DENSITY = 1 / 8
"""A wrong record is equally likely anywhere in a range of this width, in natural logarithms."""
_LATEST = 5
_CHANGE = 0.7
"""A member whose latest values lie this far from its earlier ones has changed: it is a factor of two."""
_OUTDATED_WEIGHT = 0.02
_SD_A_MAD = 1.4826


class Group(NamedTuple):
    """Each observation's member, and by how much members are expected to differ before any is seen."""

    keys: Ints
    sd: float


@dataclass(frozen=True, eq=False)
class Table:
    """A value for each of some keys, which are in order, and one for any other."""

    keys: Ints
    values: Floats
    default: float

    def __getitem__(self, keys: Ints) -> Floats:
        positions = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[positions] == keys, self.values[positions], self.default)


@dataclass(frozen=True, eq=False)
class Effects:
    coefficients: Floats
    means: Mapping[str, Table]
    variances: Mapping[str, Table]
    """How uncertain each member's effect is. The default is how much the group's members differ."""
    noise: Table
    """The variance of one observation."""
    trust: Floats
    """For each observation, the chance that it is right."""


def fit(
    values: Floats,
    weights: Floats,
    curves: sparse.csr_array,
    covariance: Floats,
    groups: Mapping[str, Group],
    noise_keys: Ints,
) -> Effects:
    """`values` are logarithms, oldest first. `curves` is [observations, coefficients], whose prior is `covariance`.

    The first group is that in which a member may be far from all others. The noise differs by `noise_keys`.
    """
    terms = {name: _Term(group) for name, group in groups.items()}
    noise_names, noise_members = np.unique(noise_keys, return_inverse=True)
    start_noise = max(_LEAST_START_NOISE, (_SD_A_MAD * np.median(np.abs(values - np.median(values)))) ** 2)
    noise = np.full(len(noise_names), start_noise)
    guesses, is_outdated = _first_guesses(values, next(iter(terms.values())).members)
    weights = np.where(is_outdated, _OUTDATED_WEIGHT * weights, weights)
    trust = _trust(values - guesses, start_noise, wrong_share=0.1)
    residuals = values
    smooth = np.zeros_like(values)
    for _ in range(_ROUNDS):
        own_noise = noise[noise_members]
        trusted = weights * trust
        precisions = trusted / own_noise
        partial = residuals + smooth
        coefficients = _solve_curves(partial, precisions, curves, covariance)
        smooth = curves @ coefficients
        residuals = partial - smooth
        for term in terms.values():
            residuals = term.refit(residuals, precisions)

        # Each observation is judged by what the others say of it, or a customer's one visit would always seem right.
        uncertainties = [term.uncertainty_without(precisions) for term in terms.values()]
        uncertainty = np.sum(uncertainties, axis=0)
        own_pull = 1 + precisions * uncertainty
        trust = _trust(residuals * own_pull, own_noise + uncertainty, wrong_share=1 - float(trust.mean()))

        squares = np.bincount(noise_members, trusted * residuals**2)
        counts = np.bincount(noise_members, trusted / own_pull)
        common_noise = max(_LEAST_NOISE, (squares.sum() + _LEAST_START_NOISE) / (counts.sum() + 1))
        noise = (squares + _PRIOR_OBSERVATIONS * common_noise) / (counts + _PRIOR_OBSERVATIONS)
    return Effects(
        coefficients=coefficients,
        means={name: Table(term.keys, term.means, 0) for name, term in terms.items()},
        variances={name: Table(term.keys, term.variances, term.prior_variance) for name, term in terms.items()},
        noise=Table(noise_names, noise, common_noise),
        trust=trust,
    )


def smooth_covariance(distances: Floats, sd: float, length: float) -> Floats:
    """The prior of a curve that strays from 0 by about `sd`, and changes little within `length`."""
    return np.asarray(sd**2 * np.exp(-0.5 * (distances / length) ** 2))


def interpolation(positions: Floats, knots: Floats) -> sparse.csr_array:
    """[positions, knots], to read a curve between its knots. Beyond them it is flat."""
    steps = np.interp(positions, knots, np.arange(len(knots)))
    lower = np.minimum(steps.astype(np.int64), len(knots) - 2)
    upper_share = steps - lower
    return rows_of(np.column_stack([lower, lower + 1]), np.column_stack([1 - upper_share, upper_share]), len(knots))


def rows_of(columns: Ints, shares: Floats, width: int) -> sparse.csr_array:
    """A sparse matrix from each row's columns and values."""
    count, entries = columns.shape
    return sparse.csr_array((shares.ravel(), columns.ravel(), entries * np.arange(count + 1)), shape=(count, width))


class _Term:
    """A group's effects, while they are fitted."""

    def __init__(self, group: Group) -> None:
        self.keys, self.members = np.unique(group.keys, return_inverse=True)
        self._expected_variance = group.sd**2
        self.prior_variance = self._expected_variance
        self.means = np.zeros(len(self.keys))
        self.variances = np.full(len(self.keys), self.prior_variance)

    def refit(self, residuals: Floats, precisions: Floats) -> Floats:
        """Returns the new residuals. The prior variance follows by MacKay's rule."""
        partial = residuals + self.means[self.members]
        self.variances = 1 / (np.bincount(self.members, precisions) + 1 / self.prior_variance)
        self.means = self.variances * np.bincount(self.members, precisions * partial)
        well_known_members = np.sum(1 - self.variances / self.prior_variance)
        squares = np.sum(self.means**2) + _PRIOR_MEMBERS * self._expected_variance
        self.prior_variance = float(squares / (well_known_members + _PRIOR_MEMBERS))
        return np.asarray(partial - self.means[self.members])

    def uncertainty_without(self, precisions: Floats) -> Floats:
        """For each observation, the variance of its member's effect had it not been made."""
        return np.asarray(1 / (1 / self.variances[self.members] - precisions))


def _solve_curves(values: Floats, precisions: Floats, curves: sparse.csr_array, covariance: Floats) -> Floats:
    weighted = curves.T.multiply(precisions)
    information = (weighted @ curves).toarray()
    coefficients: Floats = np.linalg.solve(
        np.eye(len(covariance)) + covariance @ information, covariance @ (weighted @ values)
    )
    return coefficients


def _trust(errors: Floats, variances: Floats | float, wrong_share: float) -> Floats:
    wrong_share = min(max(wrong_share, 0.005), 0.5)
    if_right = (1 - wrong_share) * np.exp(-0.5 * errors**2 / variances) / np.sqrt(2 * np.pi * variances)
    return np.asarray(if_right / (if_right + wrong_share * _WRONG_DENSITY))


def _first_guesses(values: Floats, members: Ints) -> tuple[Floats, Bools]:
    """For each value, the median of its member's latest few, and whether it is from before that member changed.

    So a customer who always takes very long is believed, and so is one who has come to. One value alone is not.
    """
    counts = np.bincount(members)
    ranks = np.empty_like(members)
    ranks[np.argsort(members, kind="stable")] = np.arange(len(members))
    is_latest = np.cumsum(counts)[members] - ranks <= _LATEST
    latest = _medians(values[is_latest], members[is_latest], len(counts))
    earlier = _medians(values[~is_latest], members[~is_latest], len(counts))
    has_changed = np.abs(latest - earlier) > _CHANGE
    return np.where(counts > 1, latest, np.median(values))[members], has_changed[members] & ~is_latest


def _medians(values: Floats, members: Ints, member_count: int) -> Floats:
    """Of each member, or NaN."""
    in_order = np.append(values[np.lexsort((values, members))], np.nan)
    counts = np.bincount(members, minlength=member_count)
    begins = np.cumsum(counts) - counts
    return np.where(counts > 0, (in_order[begins + (counts - 1) // 2] + in_order[begins + counts // 2]) / 2, np.nan)
