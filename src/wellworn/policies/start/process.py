"""The start process: routes are built one after another, and keep windows, loads and the fleet's limits.

A step opens a route with one of up to five stops, or gives the open route one of the nine stops that fit it best, or
closes it. An action id is a stop's number, or 0 for closing. `native/start/` has the process and its features.
"""

import numpy as np

from wellworn import _native
from wellworn.policies.graph import Singles
from wellworn.policies.steps import NO_ACTION, Actions, Steps
from wellworn.policies.surveyed import surveyed
from wellworn.problem.day import Day
from wellworn.search.search import Search

FEATURES: tuple[str, ...] = _native.START_FEATURES
HIDDEN = 32, 16
"""The widths for which the native network is compiled."""

DRAWS_A_STOP = 3


def can_start(search: Search) -> bool:
    """A route that is built by insertion alone cannot reload, take goods on, or keep given stops."""
    return not search.data.rules.has_changing_loads and not search.data.stops.kept


def observe(steps: Steps[Day]) -> tuple[Actions, Singles]:
    """Each step's action ids [picked, actions], and their features followed by their prior."""
    search = surveyed(steps.instance)
    observed = []
    for plan in np.unique(steps.plans):
        decisions = steps.decisions[plan]
        times = steps.times[steps.plans == plan]
        observed.append(search.day.observe_sketch(decisions[decisions != NO_ACTION], times, search.check))
    actions, values = zip(*observed, strict=True)
    return np.concatenate(actions), np.concatenate(values)
