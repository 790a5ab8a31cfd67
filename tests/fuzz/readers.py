"""Fuzzes the file readers with atheris: any error but a `WellwornError` is a crash.

    pip install atheris
    python -m tests.fuzz.readers -max_total_time=60

The arguments are libFuzzer's. The samples are the first inputs, and a crashing input is saved as `crash-*`.
"""

import sys
import tempfile
import warnings
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["wellworn"]):
    from wellworn.errors import WellwornError
    from wellworn.formats.base import FileWarning
    from wellworn.formats.reading import read
    from wellworn.problem.request import parse_request

from tests.support.samples import SAMPLES

HINTS = ({"speed": 1.0}, {"capacity": 9.0, "metric": "road", "depot": "1,2"}, {"metric": "euclidean_truncated"})


def read_anything(data):
    for hints in HINTS:
        with suppress(WellwornError):
            parse_request(read(data, "input", **hints))


if __name__ == "__main__":
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", FileWarning)
    with tempfile.TemporaryDirectory() as found:
        atheris.Setup([sys.argv[0], "-timeout=5", *sys.argv[1:], found, str(SAMPLES)], read_anything)
        atheris.Fuzz()
