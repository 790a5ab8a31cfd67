"""The check of a given plan against plans that others have published, with their costs."""

import pytest

import wellworn
from tests.support.published import instance_paths, published_cost, published_request
from wellworn.formats.plan_files import read_routes

RULES = ["rules/allowed-vehicles", "rules/fleet-costs", "rules/multi-depot", "rules/trips"]


@pytest.mark.parametrize("folder", ["grocery/test", *RULES])
def test_a_published_plan_has_its_published_cost_and_breaks_no_rule(data_folder, folder):
    paths = instance_paths(data_folder / folder)
    assert paths
    for path in paths:
        request = published_request(path)
        routes = read_routes(path.with_suffix(".sol").read_bytes(), request)
        if folder == "grocery/test":  # These plans were found with no limit on vans.
            request["vehicles"][0]["count"] = len(routes)
        checked = wellworn.check(request, routes)
        assert (checked.violations, checked.unassigned) == ([], []), path.name
        # Some sets were costed with each leg rounded to a thousandth.
        assert checked.cost == pytest.approx(published_cost(path), rel=1e-5), path.name
