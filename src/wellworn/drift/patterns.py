"""The known patterns, and which of them each day of a window most likely follows.

A window is a run of recent days. Here it is [days, features] of their blurred features.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from wellworn.drift.fingerprint import ALL_FEATURES, RESOLUTIONS, RULES, Fingerprint
from wellworn.problem.geometry import Floats, Ints

_TAIL_FREEDOM = 4
_FITTING_ROUNDS = 10
_FOLDS = 6


class Shape:
    """A rough distribution of a pattern's features: each is independent, and follows Student's t.

    It is good for telling which pattern a day is most like, but never for a verdict.
    """

    def __init__(self, rows: Floats) -> None:
        self.centre: Floats = np.median(rows, axis=0)
        self.spread: Floats = np.abs(rows - self.centre).mean(axis=0)
        self.spread[RULES] = np.maximum(self.spread[RULES], RESOLUTIONS[RULES])

    def log_density(self, rows: Floats) -> Floats:
        deviations = (rows - self.centre) / self.spread
        tails = np.log1p(deviations**2 / _TAIL_FREEDOM).sum(axis=1)
        return np.asarray(-(_TAIL_FREEDOM + 1) / 2 * tails - np.log(self.spread).sum())


class Pattern:
    """A stored task, known by a sample of its days. `features` and `blurred` are [days, features].

    Unless it `knows_rules`, its days were stored without them, and may have had any.
    """

    def __init__(self, name: str, fingerprints: Iterable[Fingerprint], knows_rules: bool = True) -> None:
        self.name = name
        self.knows_rules = knows_rules
        kept = list(fingerprints)
        self.features = np.array([each.features for each in kept]).reshape(-1, len(ALL_FEATURES))
        self.blurred = np.array([each.blurred for each in kept]).reshape(-1, len(ALL_FEATURES))

    def __len__(self) -> int:
        return len(self.features)

    def beside(self, window: Floats) -> "Pattern":
        """The pattern to compare this window with. If its rules are unknown, it borrows those of the window's days."""
        if self.knows_rules or not window[:, RULES].any():
            return self
        lenders = np.linspace(0, len(window), len(self), endpoint=False, dtype=int)
        assumed = self.blurred.copy()
        assumed[:, RULES] = window[lenders, RULES]
        fingerprints = [
            Fingerprint(features, blurred, marks=frozenset())
            for features, blurred in zip(self.features, assumed, strict=True)
        ]
        return Pattern(self.name, fingerprints, knows_rules=False)

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.blurred)

    @cached_property
    def own_log_densities(self) -> Floats:
        """Each of its days is scored by a shape fitted without that day, since a shape flatters its own days."""
        fold_of = np.arange(len(self)) % _FOLDS
        log_densities = np.empty(len(self))
        for fold in np.unique(fold_of):
            in_fold = fold_of == fold
            shape_of_others = Shape(self.blurred[~in_fold])
            log_densities[in_fold] = shape_of_others.log_density(self.blurred[in_fold])
        return log_densities


class Attribution:
    """Gives each day of a window to its likeliest pattern. `labels` has, for each day, that pattern's position.

    A pattern is likelier the more of the window follows it. These shares are found by expectation-maximisation.
    """

    def __init__(self, patterns: Sequence[Pattern], window: Floats) -> None:
        log_densities = np.column_stack([pattern.shape.log_density(window) for pattern in patterns])
        densities = np.exp(log_densities - log_densities.max(axis=1, keepdims=True))
        shares = np.ones(len(patterns))
        for _ in range(_FITTING_ROUNDS):
            joint = densities * shares
            memberships = joint / joint.sum(axis=1, keepdims=True)
            shares = memberships.mean(axis=0)
        self.labels: Ints = (densities * shares).argmax(axis=1)
        self._present = {int(label): patterns[label] for label in np.unique(self.labels)}
        self._shares = shares

    def reference(self, label: int) -> Floats:
        """The stored days that would get this label, if they came in the same shares as the window's days.

        Where patterns overlap, labelling takes some days from each and gives it some of the others'.
        Labelling the stored days in the same way keeps that from looking like a change.
        """
        origins = [origin for origin, labels in self.known_labels.items() if label in labels]
        # The most days that these patterns can supply together, in their shares.
        total = min((len(self._present[origin]) / self._shares[origin] for origin in origins), default=0)
        rows = [np.empty((0, len(ALL_FEATURES)))]
        for origin in origins:
            count = round(total * self._shares[origin])
            gets_label = self.known_labels[origin][:count] == label
            rows.append(self._present[origin].blurred[:count][gets_label])
        return np.concatenate(rows)

    @cached_property
    def known_labels(self) -> dict[int, Ints]:
        """For each pattern that is present in the window, the labels that its own stored days would get."""
        return {origin: self._labels_of(pattern) for origin, pattern in self._present.items()}

    def _labels_of(self, known: Pattern) -> Ints:
        labels = np.array(list(self._present))
        log_densities = [
            known.own_log_densities if pattern is known else pattern.shape.log_density(known.blurred)
            for pattern in self._present.values()
        ]
        scores = np.column_stack(log_densities) + np.log(self._shares[labels])
        return np.asarray(labels[scores.argmax(axis=1)])
