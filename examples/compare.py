"""Plans a folder's days with the base model and with the live one: `python compare.py URL FOLDER`."""

import json
import sys
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import wellworn

BASE_VERSION = 1
SEARCHES = {"no search": {"effort": 0}, "default search": {}}


def compare(client: wellworn.Client, days: list[dict[str, Any]], options: dict[str, Any]) -> str:
    """The cost of a day under each model, and the mean saving with its standard error."""
    base = [client.solve(day | {"options": options | {"model_version": BASE_VERSION}}) for day in days]
    live = [client.solve(day | {"options": options}) for day in days]
    if any(plan.unassigned for plan in base + live):
        return "some stops are left out, so the costs cannot be compared"
    savings = [1 - new.cost / old.cost for old, new in zip(base, live, strict=True)]
    error = stdev(savings) / len(savings) ** 0.5
    base_cost, live_cost = fmean(plan.cost for plan in base), fmean(plan.cost for plan in live)
    return f"a day costs {base_cost:.0f} before and {live_cost:.0f} now, a saving of {fmean(savings):.1%} ± {error:.1%}"


def main(url: str, folder: Path) -> None:
    days = [json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))]
    if len(days) < 2:
        sys.exit(f"{folder} must hold at least two days as .json files")
    with wellworn.Client(url) as client:
        for name, options in SEARCHES.items():
            print(f"{name}: {compare(client, days, options)}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
