"""What decoders are asked for, the steps that they took, and the check against the native merge decoder."""

import numpy as np

from wellworn.policies.decoding import GREEDY, draw_noise
from wellworn.policies.merge import decoder as merge_decoder
from wellworn.policies.steps import RolloutInput, Steps


def rollout_inputs(model, days, plans=3):
    """The first plan of each day is greedy. Every other day gets one plan more, so that a batch is ragged."""
    rng = np.random.default_rng(0)
    inputs = [RolloutInput(day, draw_noise(model, day, plans + at % 2, rng)) for at, day in enumerate(days)]
    for asked in inputs:
        asked.noise[0] = GREEDY
    return inputs


def choices(rollouts):
    """The steps at which the policy could have done something else."""
    plans, times = (axis.astype(np.int32) for axis in np.nonzero(rollouts.doubts))
    return Steps(rollouts.instance, rollouts.decisions, plans, times)


def assert_native(model, inputs, found):
    for asked, rollouts in zip(inputs, found, strict=True):
        native = merge_decoder.rollouts_native(model, *asked)
        np.testing.assert_array_equal(rollouts.decisions, native.decisions)
        np.testing.assert_allclose(rollouts.lengths, native.lengths, rtol=1e-5)
        np.testing.assert_allclose(native.doubts, rollouts.doubts, atol=5e-3)
