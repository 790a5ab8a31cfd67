"""How one pattern differs from another, in words."""

import math

import numpy as np

from wellworn.drift.features import Feature
from wellworn.drift.fingerprint import ALL_FEATURES, RULES
from wellworn.drift.patterns import Pattern

_MOST_CHANGES = 3
_SHARE_OF_THE_LARGEST = 0.2
"""Beside a large move, a far smaller one is mostly chance."""

_COLUMNS_OF_RULES = {
    rule: [column for column, feature in enumerate(ALL_FEATURES) if feature.rule == rule]
    for rule in dict.fromkeys(feature.rule for feature in ALL_FEATURES if feature.rule)
}


def changes(new: Pattern, old: Pattern) -> str:
    """The features that moved most, such as "twice as many stops, more clustered".

    A move counts if it is as large as the two patterns' own spread. A rule that only one of them has is named,
    since it has no ratio.
    """
    after, before = np.median(new.features, axis=0), np.median(old.features, axis=0)
    shifts = after - before
    strengths = np.abs(shifts) / ((new.shape.spread + old.shape.spread) / 2)
    came_or_went = []
    if old.knows_rules:
        for rule, columns in _COLUMNS_OF_RULES.items():
            if after[columns].any() != before[columns].any():
                came_or_went.append(f"{'with' if after[columns].any() else 'without'} {rule}")
                strengths[columns] = 0
    else:
        strengths[RULES] = 0
    least = max(1, _SHARE_OF_THE_LARGEST * strengths.max())
    moved = [i for i in np.argsort(-strengths)[:_MOST_CHANGES] if strengths[i] >= least]
    if not moved and not came_or_went:
        steadier = np.log(new.shape.spread / old.shape.spread).mean() < 0
        return f"alike on average, but the instances vary {'less' if steadier else 'more'}"
    return ", ".join([*came_or_went, *(_words(ALL_FEATURES[i], shifts[i]) for i in sorted(moved))])


def _words(feature: Feature, shift: float) -> str:
    return (feature.more if shift > 0 else feature.less).format(_ratio(math.exp(shift)))


def _ratio(ratio: float) -> str:
    rounded = float(f"{ratio:.2g}")
    return {0.5: "half", 2.0: "twice"}.get(rounded) or (f"{rounded:g} times" if rounded > 1 else f"{rounded:.0%}")
