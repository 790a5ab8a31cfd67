"""The native search, which plans under every rule: what it reads of a day, its settings, and the calls into it."""

from wellworn.search.settings import effort_within

__all__ = ["effort_within"]
