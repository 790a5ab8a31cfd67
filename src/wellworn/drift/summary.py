"""How one pattern differs from another, in words."""

import math

import numpy as np

from wellworn.drift.features import Feature
from wellworn.drift.fingerprint import ALL_FEATURES, RULES
from wellworn.drift.patterns import Pattern

_MOST_CHANGES = 3
_SHARE_OF_THE_LARGEST = 0.2
"""Beside a large move, a far smaller one is mostly chance."""

_RULE_NAMES = tuple(dict.fromkeys(feature.rule for feature in ALL_FEATURES if feature.rule))
_NAMED_RATIOS = {0.5: "half", 2.0: "twice"}


def changes(new: Pattern, old: Pattern) -> str:
    """The features that moved most, such as "twice as many stops, more clustered".

    A move counts if it is as large as the two patterns' own spread. A rule that only one of them has is named,
    since it has no ratio.
    """
    after = np.median(new.features, axis=0)
    before = np.median(old.features, axis=0)
    shifts = after - before
    mean_spread = (new.shape.spread + old.shape.spread) / 2
    strengths = np.abs(shifts) / mean_spread

    phrases = []
    if old.knows_rules:
        for rule in _RULE_NAMES:
            columns = [column for column, feature in enumerate(ALL_FEATURES) if feature.rule == rule]
            has_rule = after[columns].any()
            if has_rule != before[columns].any():
                phrases.append(f"with {rule}" if has_rule else f"without {rule}")
                strengths[columns] = 0
    else:
        strengths[RULES] = 0

    least = max(1, _SHARE_OF_THE_LARGEST * strengths.max())
    strongest = np.argsort(-strengths)[:_MOST_CHANGES]
    for column in sorted(strongest):
        if strengths[column] >= least:
            phrases.append(_words(ALL_FEATURES[column], shifts[column]))
    if phrases:
        return ", ".join(phrases)
    is_steadier = np.log(new.shape.spread / old.shape.spread).mean() < 0
    return f"alike on average, but the instances vary {'less' if is_steadier else 'more'}"


def _words(feature: Feature, shift: float) -> str:
    template = feature.more if shift > 0 else feature.less
    return template.format(_ratio(math.exp(shift)))


def _ratio(ratio: float) -> str:
    rounded = float(f"{ratio:.2g}")
    if rounded in _NAMED_RATIOS:
        return _NAMED_RATIOS[rounded]
    return f"{rounded:g} times" if rounded > 1 else f"{rounded:.0%}"
