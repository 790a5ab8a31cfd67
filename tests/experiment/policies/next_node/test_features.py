import numpy as np
import torch

from tests.support.next_node import instance_of
from wellworn.experiment.policies.next_node.features import NextNodeEnv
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
