"""The default for a person, who would gladly wait a second or two for a shorter plan."""

from dataclasses import replace

from wellworn.problem.instance import Instance
from wellworn.search.settings import DEFAULT_EFFORT, effort_within

PATIENT_SECONDS = 1.5
"""About how long one core searches."""

_MOST_EFFORT_A_STOP = 100
"""A small day has its best plan long before the time is up."""


def with_patience(instance: Instance) -> Instance:
    """The day with an `effort` for its size and rules. Unlike a time limit, that gives the same plan every time.

    A budget of its own stays, and so does the default of a day so large that the default takes longer.
    """
    options = instance.options
    if options.effort is not None or options.time_limit is not None or options.decode == "greedy":
        return instance
    effort = min(round(effort_within(PATIENT_SECONDS, instance)), _MOST_EFFORT_A_STOP * instance.size)
    if effort <= (0 if instance.is_plain else DEFAULT_EFFORT):
        return instance
    return replace(instance, options=options.model_copy(update={"effort": effort}))
