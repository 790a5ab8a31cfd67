"""The paper's backbones, small enough to train in a test."""

from functools import cache

from wellworn.policies.networks import untrained_model

BACKBONES = {"pomo": {}, "omni": {}, "invit": {"views": (4, 7)}}


@cache
def small_model(architecture, problem):
    return untrained_model(architecture, problem, width=16, layers=1, **BACKBONES[architecture])
