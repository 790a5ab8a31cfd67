import numpy as np

from tests.support.drift import observed, stored
from wellworn.drift.patterns import Attribution, Pattern


def test_instances_are_sorted_to_their_own_patterns_not_to_the_broad_one():
    window = Pattern("window", observed("grid", 120)[:10] + observed("gaussian_mixture", 120)[:20]).blurred
    patterns = stored("varied", "grid", "gaussian_mixture")
    attribution = Attribution(patterns, window)
    assert attribution.labels.tolist() == [1] * 10 + [2] * 20
    assert np.isin(attribution.reference(1), patterns[1].blurred).all()
    assert len(attribution.reference(1)) >= 95


def test_where_patterns_overlap_a_reference_has_instances_of_both():
    window = Pattern("window", observed("explosion", 120) + observed("compression", 120)).blurred
    patterns = stored("explosion", "compression")
    sizes = Attribution(patterns, window).reference(0)[:, 0]
    assert np.isin(sizes, patterns[0].blurred).sum() > np.isin(sizes, patterns[1].blurred).sum() > 0
