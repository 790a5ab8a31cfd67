"""Makes up a month of a repair service's days: `python make_month.py FOLDER` writes 30 requests there.

The folder's name seeds the days, so the same name gives the same days, and another name gives others.
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

MINUTE, HOUR = 60, 3600
DAYS, STOPS = 30, 100
DEPOT = {"lat": 51.2194, "lon": 4.4025}
SPEED = 8.3  # metres a second: 30 km/h
VANS = {
    "id": "van",
    "count": 30,
    "shift": [7 * HOUR, 19 * HOUR],
    "fixed_cost": 80,  # for each van that goes out
    "distance_cost": 0.0004,  # a metre: 0.40 a kilometre
}


def make_stop(rng: random.Random) -> dict[str, Any]:
    """A repair of 20 minutes somewhere in town, which must begin in the half hour that the customer has booked."""
    opens = rng.randrange(8 * HOUR, 16 * HOUR, 30 * MINUTE)
    return {
        "lat": round(DEPOT["lat"] + rng.uniform(-0.1, 0.1), 5),
        "lon": round(DEPOT["lon"] + rng.uniform(-0.16, 0.16), 5),
        "service": 20 * MINUTE,
        "window": [opens, opens + 30 * MINUTE],
    }


def make_day(rng: random.Random) -> dict[str, Any]:
    return {"depot": DEPOT, "speed": SPEED, "vehicles": [VANS], "stops": [make_stop(rng) for _ in range(STOPS)]}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(folder.name)
    for number in range(1, DAYS + 1):
        (folder / f"{number:02}.json").write_text(json.dumps(make_day(rng)))
    print(f"Wrote {DAYS} days of {STOPS} stops to {folder}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
