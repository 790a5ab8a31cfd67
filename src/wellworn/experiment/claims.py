"""The paper's three findings, tried on our runs. Every difference is paired by order and seed."""

from collections.abc import Iterator
from typing import NamedTuple

from wellworn.experiment.summary import Comparison, Estimate

OURS = "llr-bc"
BASELINE = "fine-tuning"
MOST_FORGETTING = 0.2  # as a share of the baseline's


class Claim(NamedTuple):
    """`difference` is LLR-BC's metric less the rival's. `holds` is None where a single run cannot tell."""

    text: str
    difference: Estimate
    holds: bool | None


def claims(comparison: Comparison) -> Iterator[Claim]:
    """None, unless the table is the paper's comparison and has both methods."""
    level = comparison.level()
    if comparison.table.published != "comparison" or not {OURS, BASELINE} <= level.rows.keys():
        return
    metrics = {name: level.against_references(name) for name in level.rows}
    rivals = [name for name in level.rows if name != OURS]
    best_rival = min(rivals, key=lambda name: metrics[name]["AP"].mean)
    for rival in dict.fromkeys([BASELINE, best_rival]):
        lead = level.differences(OURS, rival)["AP"]
        yield Claim(f"AP is better than that of {rival}", lead, _is_below_zero(lead))

    less_baseline = level.differences(OURS, BASELINE)
    forgets_less = _is_below_zero(less_baseline["AF"])
    is_little_enough = metrics[OURS]["AF"].mean <= MOST_FORGETTING * metrics[BASELINE]["AF"].mean
    yield Claim(f"AF is at most a fifth of that of {BASELINE}", less_baseline["AF"], forgets_less and is_little_enough)

    cost = less_baseline["APl"]
    is_no_worse = None if cost.margin is None else cost.mean <= cost.margin
    yield Claim(f"APl is no worse than that of {BASELINE}", cost, is_no_worse)


def _is_below_zero(difference: Estimate) -> bool | None:
    """With its whole interval."""
    return None if difference.margin is None else difference.mean + difference.margin < 0
