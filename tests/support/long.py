"""The long tests. `./run test` leaves them out unless a path is named, and `./run test --long` runs only them."""

import pytest

from wellworn.learning.names import METHODS
from wellworn.policies.registry import ARCHITECTURES

LONG = (
    # Installing, and following the manual.
    "tests/test_install.py",
    "tests/docs/test_tutorial.py",
    "tests/docs/test_examples.py",
    "tests/cli/test_demo.py",
    "tests/test_run.py",
    # Faults, and whatever else needs processes of its own.
    "tests/worker/test_celery_app.py",
    "tests/worker/test_runner.py::test_a_killed_service",
    "tests/worker/test_solves.py",
    "tests/deploy/test_dashboards.py",
    "tests/policies/test_gpu.py::test_nothing_starts_on_a_gpu",
    "tests/service/execution/test_load.py",
    "tests/service/execution/test_processes.py",
    "tests/service/http/test_body_limits.py",
    "tests/service/routes/test_drift.py",
    "tests/service/test_live_models.py::test_a_live_version_whose_files_are_gone",
    "tests/service/test_replicas.py",
    "tests/store/test_data_folders.py::test_a_service_plans",
    "tests/store/test_s3.py",
    "tests/store/test_schema.py::test_replicas_that_start_together",
    # A browser, and a fuzzer.
    "tests/service/console/test_learning_page.py",
    "tests/service/console/test_planning_page.py",
    "tests/service/console/test_two_days.py",
    "tests/service/http/test_openapi.py::test_schemathesis",
    # Experiments, whole updates, and every method in turn.
    "tests/experiment/",
    "tests/service/test_backbones.py",
    "tests/service/test_learning.py",
    "tests/service/drift/test_site_watcher.py",
    "tests/cli/test_learn.py",
    "tests/cli/test_offer.py",
    "tests/cli/test_train.py",
    "tests/updates/test_offers.py",
    "tests/updates/test_priced_days.py",
    "tests/updates/test_sites.py",
    "tests/learning/test_imitation.py::test_every_served_method",
    "tests/learning/test_methods.py::test_a_resumed_method",
    "tests/learning/test_parts.py::test_every_served_method",
    "tests/learning/test_parts.py::test_consolidation_holds",
    # Comparisons with a slow reference: the torch decoder, or an exhaustive search.
    "tests/policies/merge/test_batching.py",
    "tests/policies/merge/test_passing.py::test_the_native_decoder",
    "tests/search/test_properties.py::test_small_days",
    "tests/solver/test_against_brute_force.py::test_a_day_under_way",
)
"""How their ids begin. They run in this order, so that none of the slowest is left for the end.

A test is also long for a policy or a method that only experiments use.
"""

_PLACES = METHODS | {name: entry.network for name, entry in ARCHITECTURES.items()}
_FOR_EXPERIMENTS = [name for name, place in _PLACES.items() if place.startswith("wellworn.experiment.")]


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run only the long tests")


def pytest_collection_modifyitems(config, items):
    wants_long = config.getoption("--long")
    if config.args_source == pytest.Config.ArgsSource.ARGS and not wants_long:
        return
    config.hook.pytest_deselected(items=[item for item in items if is_long(item) != wants_long])
    items[:] = sorted((item for item in items if is_long(item) == wants_long), key=turn_of)


def turn_of(item):
    return next((turn for turn, start in enumerate(LONG) if item.nodeid.startswith(start)), len(LONG))


def is_long(item):
    parameters = f"-{item.callspec.id}-" if hasattr(item, "callspec") else ""
    is_of_a_model = item.nodeid.startswith(("tests/learning/", "tests/policies/"))
    is_for_experiments = is_of_a_model and any(f"-{name}-" in parameters for name in _FOR_EXPERIMENTS)
    return is_for_experiments or item.nodeid.startswith(LONG)
