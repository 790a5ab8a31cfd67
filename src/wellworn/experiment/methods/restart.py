"""Restart: nothing is carried from one task to the next."""

from wellworn.learning.methods.fine_tuning import FineTuning


class Restart(FineTuning):
    restarts = True
