import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.long", "tests.support.servers", "tests.support.stores", "tests.support.osrm"]

# Tests run side by side, and start servers and trainers of their own: thread pools would only fight for the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(50_000)  # With torch loaded, a full collection is slow.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The public benchmark data, which lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the benchmark data is not at ../shared/data")
    return folder
