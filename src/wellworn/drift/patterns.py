"""The known patterns, and which of them each instance of a window most likely follows."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from wellworn.drift.fingerprint import ALL_FEATURES, RESOLUTIONS, RULES, Fingerprint
from wellworn.problem.geometry import Floats, Ints

_TAIL_FREEDOM = 4
_ROUNDS = 10
_FOLDS = 6


class Shape:
    """A rough model, good for sorting instances but never for a verdict: independent, heavy-tailed features."""

    def __init__(self, rows: Floats) -> None:
        self.centre: Floats = np.median(rows, axis=0)
        self.spread: Floats = np.abs(rows - self.centre).mean(axis=0)
        self.spread[RULES] = np.maximum(self.spread[RULES], RESOLUTIONS[RULES])

    def log_density(self, rows: Floats) -> Floats:
        tails = np.log1p(((rows - self.centre) / self.spread) ** 2 / _TAIL_FREEDOM).sum(axis=1)
        return np.asarray(-(_TAIL_FREEDOM + 1) / 2 * tails - np.log(self.spread).sum())


class Pattern:
    """A stored task, known by a sample of its instances. `features` and `blurred` are [instances, features].

    Unless it `knows_rules`, its days were stored without them, and may have had any.
    """

    def __init__(self, name: str, observations: Iterable[Fingerprint], knows_rules: bool = True) -> None:
        self.name = name
        self.knows_rules = knows_rules
        kept = list(observations)
        self.features = np.array([each.features for each in kept]).reshape(-1, len(ALL_FEATURES))
        self.blurred = np.array([each.blurred for each in kept]).reshape(-1, len(ALL_FEATURES))

    def __len__(self) -> int:
        return len(self.features)

    def beside(self, window: Floats) -> "Pattern":
        """The pattern to hold a window against. Unknown rules are taken to be the window's own."""
        if self.knows_rules or not window[:, RULES].any():
            return self
        assumed = self.blurred.copy()
        assumed[:, RULES] = window[np.linspace(0, len(window), len(self), endpoint=False, dtype=int), RULES]
        observations = (Fingerprint(*rows, frozenset()) for rows in zip(self.features, assumed, strict=True))
        return Pattern(self.name, observations, knows_rules=False)

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.blurred)

    @cached_property
    def own_log_densities(self) -> Floats:
        """Of each of its instances under the shape of the others, since a shape flatters what it was fitted to."""
        fold_of = np.arange(len(self)) % _FOLDS
        logs = np.empty(len(self))
        for fold in np.unique(fold_of):
            logs[fold_of == fold] = Shape(self.blurred[fold_of != fold]).log_density(self.blurred[fold_of == fold])
        return logs


class Attribution:
    """The shares of the patterns that explain a window best, found by expectation-maximisation.

    `labels` has the position of each instance's likeliest pattern.
    """

    def __init__(self, patterns: Sequence[Pattern], window: Floats) -> None:
        logs = np.column_stack([pattern.shape.log_density(window) for pattern in patterns])
        densities = np.exp(logs - logs.max(axis=1, keepdims=True))
        shares = np.ones(len(patterns))
        for _ in range(_ROUNDS):
            joint = densities * shares
            shares = (joint / joint.sum(axis=1, keepdims=True)).mean(axis=0)
        self.labels: Ints = (densities * shares).argmax(axis=1)
        self._present = {int(label): patterns[label] for label in np.unique(self.labels)}
        self._shares = shares

    def reference(self, label: int) -> Floats:
        """The known instances that would get this label, if traffic were this mixture.

        Where patterns overlap, sorting takes some instances from each and gives it some of the others'.
        Sorting the known instances in the same way keeps that from looking like a change.
        """
        sources = {source: labels == label for source, labels in self.known_labels.items() if label in labels}
        total = min((len(self._present[source]) / self._shares[source] for source in sources), default=0)
        taken = [
            self._present[source].blurred[np.flatnonzero(chosen[: round(total * self._shares[source])])]
            for source, chosen in sources.items()
        ]
        return np.concatenate([self._present[label].blurred[:0], *taken])

    @cached_property
    def known_labels(self) -> dict[int, Ints]:
        """The label of each instance of each pattern that is present."""
        return {source: self._sort(pattern) for source, pattern in self._present.items()}

    def _sort(self, known: Pattern) -> Ints:
        labels = np.array(list(self._present))
        logs = [
            known.own_log_densities if pattern is known else pattern.shape.log_density(known.blurred)
            for pattern in self._present.values()
        ]
        return np.asarray(labels[(np.column_stack(logs) + np.log(self._shares[labels])).argmax(axis=1)])
