"""The long tests. `./run test` leaves them out unless a path is named, and `./run test --long` runs only them."""

import pytest

from wellworn.learning.names import METHODS
from wellworn.policies.registry import ARCHITECTURES

LONG = (
    # Installing.
    "tests/test_install.py",
    "tests/test_run.py",
    # Following the manual.
    "tests/cli/test_demo.py",
    "tests/docs/test_examples.py",
    "tests/docs/test_tutorial.py",
    # Experiments, and an update at its full size.
    "tests/experiment/",
    "tests/service/test_backbones.py",
    "tests/service/test_learning.py::test_an_update_improves_the_shipped_model",
    "tests/updates/test_sites.py::test_the_command_learns_a_site",
    # A browser, and a fuzzer.
    "tests/service/console/test_learning_page.py",
    "tests/service/console/test_planning_page.py",
    "tests/service/http/test_openapi.py::test_schemathesis",
    # Faults that need processes of their own.
    "tests/policies/test_gpu.py::test_nothing_starts_on_a_gpu",
    "tests/service/execution/test_load.py",
    "tests/service/test_replicas.py",
    "tests/store/test_s3.py::test_a_replica_starts_in_an_outage",
    "tests/store/test_schema.py::test_replicas_that_start_together",
    "tests/worker/test_celery_app.py",
    "tests/worker/test_runner.py::test_a_killed_service",
)
"""How their ids begin. A test is also long for a policy or a method that only experiments use."""

_PLACES = METHODS | {name: entry.network for name, entry in ARCHITECTURES.items()}
_FOR_EXPERIMENTS = [name for name, place in _PLACES.items() if place.startswith("wellworn.experiment.")]


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run only the long tests")


def pytest_collection_modifyitems(config, items):
    wants_long = config.getoption("--long")
    if config.args_source == pytest.Config.ArgsSource.ARGS and not wants_long:
        return
    config.hook.pytest_deselected(items=[item for item in items if is_long(item) != wants_long])
    items[:] = [item for item in items if is_long(item) == wants_long]


def is_long(item):
    parameters = f"-{item.callspec.id}-" if hasattr(item, "callspec") else ""
    is_of_a_model = item.nodeid.startswith(("tests/learning/", "tests/policies/"))
    is_for_experiments = is_of_a_model and any(f"-{name}-" in parameters for name in _FOR_EXPERIMENTS)
    return is_for_experiments or item.nodeid.startswith(LONG)
