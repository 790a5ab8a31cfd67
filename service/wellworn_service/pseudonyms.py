"""The metrics for a caller without a key: all the figures, but none of the names that users gave."""

import hashlib
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from wellworn.store.database import Database
from wellworn.store.spec import BASE_PREFIX

_NAMING_LABELS = ("task", "site")


@dataclass(frozen=True)
class WithPseudonyms:
    """Each name has the same pseudonym on every replica. The database's random id keeps it from being guessed."""

    collector: Collector
    database: Database

    def collect(self) -> Iterator[Metric]:
        for family in self.collector.collect():
            shown = copy(family)
            shown.samples = [sample._replace(labels=self._hidden(sample.labels)) for sample in family.samples]
            yield shown

    def _hidden(self, labels: dict[str, str]) -> dict[str, str]:
        return labels | {label: self._pseudonym(label, labels[label]) for label in _NAMING_LABELS if label in labels}

    def _pseudonym(self, label: str, name: str) -> str:
        if label == "task" and name.startswith(BASE_PREFIX):
            return name
        digest = hashlib.blake2b(name.encode(), key=self.database.id.encode(), digest_size=6)
        return f"{label}-{digest.hexdigest()}"
