"""The words in which a verdict says what was judged: plans for a pattern, and foresight for a site."""

from dataclasses import dataclass
from typing import Protocol

from wellworn.learning.evaluation.comparison import Comparison
from wellworn.learning.evaluation.sets import EvaluationSet
from wellworn.learning.evaluation.trials import LONGEST_TRIAL
from wellworn.problem.day import instance_of
from wellworn.problem.schema import Options

_BETTER = {"distance": "shorter", "duration": "quicker", "cost": "cheaper", "longest": "shorter in their longest route"}
_NO_ROOM_IN_PLANS = (
    "The live model may suit this pattern already. Train for longer, or learn under the options of your quickest "
    "requests: the shorter the search, the more there is to gain."
)
NOTHING_TO_TRAIN = (
    "No policy learns from such days: with pairs, collections, reloads or kept stops, the search makes the plan. "
    "To teach it how you drive, record them as a site's driven days."
)


class Wording(Protocol):
    @property
    def no_room(self) -> str:
        """The advice where nothing was gained."""

    def gain(self, comparison: Comparison) -> tuple[float, float | None]:
        """With its standard error, if there are two days or more."""

    def finding(self, comparison: Comparison) -> str: ...

    def misses(self, comparison: Comparison) -> str:
        """A further sentence, or nothing."""

    def loss(self, after: float, best: float, limit: float) -> str:
        """Of an earlier task, from its gaps."""

    def nothing_lost(self, tolerance: float) -> str: ...


@dataclass(frozen=True)
class PlanWording:
    """`requests` describes the days and their options, and `shorter` is the word for a plan that is better."""

    requests: str = "held-out days"
    shorter: str = "shorter"
    no_room: str = _NO_ROOM_IN_PLANS

    def gain(self, comparison: Comparison) -> tuple[float, float | None]:
        """The share by which the objective fell."""
        live_length = max(1 + float(comparison.before.mean()), 1e-12)  # In lengths of the reference.
        return _gain_in(live_length, comparison)

    def finding(self, comparison: Comparison) -> str:
        gain, error = self.gain(comparison)
        size = f"{abs(gain):.2%}" if error is None else f"{abs(gain):.2%} ± {error:.2%}"
        change = f"{size} {self.shorter if gain > 0 else 'worse'}" if gain else "the same"
        return f"plans are {change} on {self.requests}"

    def misses(self, comparison: Comparison) -> str:
        before, after = comparison.misses
        if before == after:
            return ""
        return f" That figure counts the stops left out: {after} in all these plans, against {before} before."

    def loss(self, after: float, best: float, limit: float) -> str:
        return f"the gap is {after:.2%}, {points(after - best)} above its best of {best:.2%} (the limit is {limit:.2%})"

    def nothing_lost(self, tolerance: float) -> str:
        return f"No earlier task lost more than {points(tolerance)} beyond the noise."


@dataclass(frozen=True)
class HabitWording:
    """`questions` is how many the comparison asked."""

    questions: int
    no_room: str = "The live model already foresees this site as well. Its driven days count without an update."

    def gain(self, comparison: Comparison) -> tuple[float, float | None]:
        """The rise in the chance that it gives to what was driven."""
        return _gain_in(1, comparison)

    def finding(self, comparison: Comparison) -> str:
        _, error = self.gain(comparison)
        doubt = "" if error is None else f" ± {error:.1%}"
        return (
            f"on the site's {comparison.days} latest dates, the model gives what was really driven a chance of "
            f"{1 - comparison.after.mean():.1%}{doubt}, against {1 - comparison.before.mean():.1%} before"
        )

    def misses(self, comparison: Comparison) -> str:
        before, after = (1 - misses / self.questions for misses in comparison.misses)
        return f" It guesses the next stop, the last and the van right {after:.0%} of the time, against {before:.0%}."

    def loss(self, after: float, best: float, limit: float) -> str:
        return (
            f"the model gives what was driven there a chance of {1 - after:.1%}, against {1 - best:.1%} at its best "
            f"(the least allowed is {1 - limit:.1%})"
        )

    def nothing_lost(self, tolerance: float) -> str:
        return "Every earlier task is within its limit."


def plan_wording(evaluation_set: EvaluationSet, days: int) -> PlanWording:
    """Such as "12 held-out days with time windows and a fleet, requested with a time limit of 1 s"."""
    described = "1 held-out day" if days == 1 else f"{days} held-out days"
    instances = [instance_of(day) for day in evaluation_set.instances]
    rules = []
    if any(each.has_windows for each in instances):
        rules.append("time windows")
    if any(each.has_fleet for each in instances):
        rules.append("a fleet")
    if rules:
        described += " with " + " and ".join(rules)
    words = {_BETTER[each.options.objective] for each in instances}
    shorter = words.pop() if len(words) == 1 else "better"
    return PlanWording(f"{described}, requested with {_describe_options(evaluation_set.options)}", shorter)


def points(fraction: float) -> str:
    return f"{100 * fraction:.2f} points"


def _gain_in(unit: float, comparison: Comparison) -> tuple[float, float | None]:
    return -comparison.rise / unit, comparison.standard_error / unit if comparison.days > 1 else None


def _describe_options(options: Options) -> str:
    parts = ["greedy decoding"] if options.decode == "greedy" else []
    if options.effort is not None:
        parts.append(f"an effort of {options.effort:g}")
    if options.time_limit is not None:
        shortened = f" (judged at {LONGEST_TRIAL} s)" if options.time_limit > LONGEST_TRIAL else ""
        parts.append(f"a time limit of {options.time_limit:g} s{shortened}")
    return " and ".join(parts) or "the default options"
