"""Tries a plan on a made-up business's roads: `wellworn solve bakery/monday.json | python drive.py bakery`."""

import json
import sys

from wellworn.cli.demo_business import BUSINESSES, FORTNIGHT

if len(sys.argv) != 2 or sys.argv[1] not in BUSINESSES:
    sys.exit(__doc__)
plan = json.load(sys.stdin)
familiar, late, stops = BUSINESSES[sys.argv[1]].outcome(FORTNIGHT, plan["routes"])
print(
    f"{plan['distance'] / 1000:.0f} km, with {familiar:.0%} of the drivers' own legs. Late at {late} of {stops} stops."
)
