import numpy as np
import pytest
import torch

from tests.support.next_node import KINDS, all_steps, instance_of, noise_for, opinionated_policy, random_instance
from wellworn import _native
from wellworn.experiment.policies.next_node.decoder import rollouts_native
from wellworn.experiment.policies.next_node.features import NextNodeEnv, NextNodeObservation
from wellworn.experiment.policies.next_node.layout import lay_out
from wellworn.policies.steps import Steps

LINE = [[x, 0] for x in range(31)]


def replayed(instance, decisions, times):
    env = NextNodeEnv(lay_out(instance), torch.device("cpu"))
    steps = Steps(instance, np.int32([decisions]), np.zeros(len(times), np.int32), np.int32(times))
    [state] = env.replay(steps)
    return state, [[action for action in row if action >= 0] for row in env.observe(state).actions.tolist()]


def test_replay_recovers_each_state():
    instance = instance_of(LINE[:5], [0, 2, 3, 4, 1], 6)
    state, actions = replayed(instance, [2, 1, 0, 4, 3, -1], range(5))
    assert state.current.tolist() == [0, 2, 1, 0, 4]
    assert state.previous.tolist() == [0, 0, 2, 1, 0]
    assert state.first.tolist() == [0, 2, 2, 0, 4]
    assert state.room.tolist() == [6, 3, 1, 6, 5]
    assert actions == [[1, 2, 3, 4], [1, 4, 0], [4, 0], [3, 4], [3, 0]]


def test_a_tour_chooses_among_the_sixteen_nearest_and_never_the_depot():
    _, [actions] = replayed(instance_of(LINE), [3], [1])
    assert actions == [2, 4, 1, *range(5, 18)]


def test_the_state_after_the_last_stored_decision_can_be_replayed():
    _, [actions] = replayed(instance_of(LINE[:3]), [], [0])
    assert actions == [1, 2]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("problem", ["cvrp", "tsp"])
def test_native_code_sees_what_torch_sees(problem, kind):
    instance = random_instance(problem, 30, kind)
    steps = all_steps(rollouts_native(opinionated_policy(problem).to_model(), instance, noise_for(instance, 3), "cpu"))
    env = NextNodeEnv(lay_out(instance), torch.device("cpu"))
    [state] = env.replay(steps)
    seen = env.observe(state)
    native = NextNodeObservation(
        *_native.next_node_observe(lay_out(instance), steps.decisions, steps.plans, steps.times)
    )
    offered = native.actions >= 0
    np.testing.assert_equal(native.current, seen.current.numpy())
    np.testing.assert_equal(native.actions, seen.actions.numpy())
    np.testing.assert_allclose(native.state_features, seen.state_features, atol=1e-4)
    np.testing.assert_allclose(native.legs[offered], seen.legs[offered], rtol=1e-5)
    np.testing.assert_allclose(native.action_features[offered], seen.action_features[offered], atol=1e-4)


@pytest.mark.parametrize(
    ("decisions", "plans", "times", "error", "message"),
    [
        ([[1, 2]], [-1], [1], IndexError, "no such step"),
        ([[1, 2]], [1], [0], IndexError, "no such step"),
        ([[1, 2]], [0], [-1], IndexError, "no such step"),
        ([[1, 2]], [0], [3], IndexError, "no such step"),
        ([[1, 2]], [0, 0], [1], ValueError, "a plan and a time"),
        ([1, 2], [0], [1], ValueError, "a row for each plan"),
        ([[1, 3]], [0], [2], ValueError, "not a place"),
        ([[1, -1]], [0], [2], ValueError, "not a place"),
        ([[1, 1]], [0], [2], ValueError, "a stop twice"),
    ],
)
def test_native_code_refuses_steps_that_are_not_of_the_instance(decisions, plans, times, error, message):
    layout = lay_out(instance_of(LINE[:3]))
    with pytest.raises(error, match=message):
        _native.next_node_observe(layout, np.int32(decisions), np.int32(plans), np.int32(times))
