"""The words in which a verdict says what was judged."""

from wellworn.learning.evaluation.sets import EvaluationSet
from wellworn.learning.evaluation.trials import LONGEST_TRIAL
from wellworn.problem.day import instance_of
from wellworn.problem.schema import Options

_BETTER = {"distance": "shorter", "duration": "quicker", "cost": "cheaper", "longest": "shorter in their longest route"}


def describe_requests(evaluation_set: EvaluationSet, count: int) -> str:
    """Such as "12 held-out days with time windows and a fleet, requested with a time limit of 1 s"."""
    days = "1 held-out day" if count == 1 else f"{count} held-out days"
    instances = [instance_of(day) for day in evaluation_set.instances]
    rules = []
    if any(each.has_windows for each in instances):
        rules.append("time windows")
    if any(each.has_fleet for each in instances):
        rules.append("a fleet")
    if rules:
        days += " with " + " and ".join(rules)
    return f"{days}, requested with {_describe_options(evaluation_set.options)}"


def word_for_better(evaluation_set: EvaluationSet) -> str:
    words = {_BETTER[instance_of(day).options.objective] for day in evaluation_set.instances}
    return words.pop() if len(words) == 1 else "better"


def _describe_options(options: Options) -> str:
    parts = ["greedy decoding"] if options.decode == "greedy" else []
    if options.effort is not None:
        parts.append(f"an effort of {options.effort:g}")
    if options.time_limit is not None:
        shortened = f" (judged at {LONGEST_TRIAL} s)" if options.time_limit > LONGEST_TRIAL else ""
        parts.append(f"a time limit of {options.time_limit:g} s{shortened}")
    return " and ".join(parts) or "the default options"
