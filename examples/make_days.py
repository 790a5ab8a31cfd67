"""Makes up a business's fortnight: `python make_days.py bakery`, or `laundry`."""

import json
import sys
from pathlib import Path

from wellworn.cli.demo_business import BUSINESSES, FORTNIGHT

if len(sys.argv) != 2 or sys.argv[1] not in BUSINESSES:
    sys.exit(__doc__)
business = BUSINESSES[sys.argv[1]]
folder = Path(business.name)
(folder / "driven").mkdir(parents=True, exist_ok=True)
for day in map(business.driven, range(FORTNIGHT)):
    (folder / "driven" / f"{day['date']}.json").write_text(json.dumps(day))
(folder / "monday.json").write_text(json.dumps(business.request(FORTNIGHT)))
print(f"Wrote {FORTNIGHT} driven days to {folder}/driven, and the next day's orders to {folder}/monday.json")
