"""The next-node policy: an attention encoder over neighbourhoods, and a small head that scores each step."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wellworn.experiment.policies.next_node.features import (
    ACTION_FEATURES,
    FREE,
    IS_DEPOT,
    STATE_FEATURES,
    NextNodeEnv,
    NextNodeObservation,
)
from wellworn.experiment.policies.next_node.layout import (
    EDGE_FEATURES,
    NODE_FEATURES,
    NextNodeLayout,
    Singles,
    lay_out,
)
from wellworn.experiment.policies.next_node.partial_plans import State
from wellworn.experiment.policies.next_node.torch_decoder import build_plans
from wellworn.policies.base import MASKED, Policy, Recipe, Scores, joined
from wellworn.policies.steps import NO_ACTION, Actions, Steps
from wellworn.problem.plain import Problem

HEAD_WIDTH = 16
HIDDEN = 32

SHARPNESS = 4.0  # the prior's odds fall with this power of the leg
RELUCTANCE = 10.0  # the logit that the prior takes off the depot while the vehicle is all free
BOUND = 30.0  # the learned part of a logit stays within ± this
GAIN = 4.0  # lets the output layer reach useful logits in few steps


class _Layer(nn.Module):
    """A pre-norm transformer layer in which a place attends to its nearest stops, biased by the legs to them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.edge = nn.Linear(EDGE_FEATURES, width // HEAD_WIDTH, bias=False)
        self.mix = nn.Linear(width, width)
        self.feed_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, 3 * width)
        self.contract = nn.Linear(3 * width, width)

    def forward(self, nodes: Tensor, neighbours: Tensor, legs: Tensor, edges: Tensor) -> Tensor:
        normed = self.attention_norm(nodes)  # [places, width]
        shape = (*neighbours.shape, -1, HEAD_WIDTH)  # [places, neighbours, heads, HEAD_WIDTH]
        queries = self.query(normed).view(len(nodes), 1, -1, HEAD_WIDTH) * HEAD_WIDTH**-0.5
        keys = self.key(normed).index_select(0, neighbours.flatten()).view(shape)
        values = self.value(normed).index_select(0, neighbours.flatten()).view(shape)
        matches = (queries * keys).sum(-1)  # [places, neighbours, heads]
        attention = (matches + self.edge(edges) - legs.log()[..., None]).softmax(1)
        attended = (attention[..., None] * values).sum(1).flatten(1)  # [places, width]
        nodes = nodes.add(self.mix(attended))
        expanded = self.expand(self.feed_norm(nodes)).relu_()
        return nodes.add(self.contract(expanded))


class NextNodePolicy(Policy):
    """Scores the nearest feasible stops and the depot. Untrained, it is its prior: a noisy nearest neighbour.

    It takes the problem from each instance, so one model can learn both.
    """

    architecture = "next-node"
    recipe = Recipe(
        learning_rate=6e-3,
        update_learning_rate=2e-3,
        batch_stops=400,
        samples=32,
        best_of=4,
        replayed=0.1,
        alpha=1.0,
        experiences=48,
        together=16,
        remembered_plans=8,
    )

    def __init__(self, problem: Problem, width: int = 64, layers: int = 3) -> None:
        """`width` is a multiple of 16."""
        super().__init__(problem, width=width, layers=layers)
        self.embed = nn.Linear(NODE_FEATURES, width)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.origin = nn.Linear(width, HIDDEN)
        self.destination = nn.Linear(width, HIDDEN)
        self.state = nn.Linear(STATE_FEATURES, HIDDEN)
        self.action = nn.Linear(ACTION_FEATURES, HIDDEN, bias=False)
        self.rivals = nn.Linear(HIDDEN, HIDDEN)
        self.compare = nn.Linear(HIDDEN, HIDDEN, bias=False)
        self.output = nn.Linear(HIDDEN, 1, bias=False)
        nn.init.zeros_(self.output.weight)

    def encode(self, layouts: Sequence[NextNodeLayout]) -> tuple[Tensor, Tensor]:
        """Each place as the origin and as the destination of a leg: twice [places of all instances, HIDDEN]."""
        device = self.device
        offsets = _offsets(layouts)
        nearest = [layout.nearest + offset for layout, offset in zip(layouts, offsets, strict=True)]
        neighbours = joined(nearest, device).long()
        legs = joined([layout.neighbour_legs for layout in layouts], device)
        edges = joined([layout.edge_features for layout in layouts], device)
        nodes = self.embed(joined([layout.node_features for layout in layouts], device))
        for layer in self.layers:
            nodes = layer(nodes, neighbours, legs, edges)
        nodes = self.norm(nodes)
        return self.origin(nodes), self.destination(nodes)

    def log_probs(self, encoded: tuple[Tensor, Tensor], seen: NextNodeObservation, offsets: Tensor | int = 0) -> Tensor:
        """[steps, slots]. `offsets` [steps, 1] says where the instance of each step begins in `encoded`."""
        origins, destinations = encoded
        padded = seen.actions == NO_ACTION
        context = functional.embedding(seen.current[:, None] + offsets, origins)
        context = context + self.state(seen.state_features)[:, None]
        hidden = functional.embedding(seen.actions.clamp(min=0) + offsets, destinations)  # [steps, slots, HIDDEN]
        hidden = (hidden + context + self.action(seen.action_features)).relu_()

        # Each action is set beside the mean of all, in which the nearer ones weigh more.
        log_legs = seen.legs.log()
        nearness = (-log_legs).masked_fill(padded, MASKED).softmax(1)
        rivals = self.rivals((nearness[..., None] * hidden).sum(1))
        compared = (self.compare(hidden) + rivals[:, None]).relu_()
        learned = GAIN * self.output(compared).squeeze(-1)

        reluctance = RELUCTANCE * seen.state_features[:, FREE, None] * seen.action_features[..., IS_DEPOT]
        prior = -SHARPNESS * log_legs - reluctance
        logits = prior + BOUND * functional.softsign(learned / BOUND)
        return logits.masked_fill(padded, MASKED).log_softmax(1)

    @torch.inference_mode()
    def roll_out(self, layout: NextNodeLayout, noise: Singles) -> tuple[Actions, Singles]:
        """Builds a plan for each row of `noise`, all in step. Returns decisions and doubts, shaped as `noise`."""
        env = NextNodeEnv(layout, self.device)
        encoded = self.encode([layout])

        def scores(state: State) -> Scores:
            seen = env.observe(state)
            return Scores(seen.actions, self.log_probs(encoded, seen))

        return build_plans(env, scores, noise)

    def score(self, batch: Sequence[Steps]) -> Scores:
        device = self.device
        layouts = [lay_out(steps.instance) for steps in batch]
        observed = []
        for layout, steps in zip(layouts, batch, strict=True):
            env = NextNodeEnv(layout, device)
            observed += [env.observe(state) for state in env.replay(steps)]
        seen = NextNodeObservation(*map(torch.cat, zip(*observed, strict=True)))
        offsets = np.repeat(_offsets(layouts), [len(steps.plans) for steps in batch])
        log_probs = self.log_probs(self.encode(layouts), seen, torch.from_numpy(offsets).to(device)[:, None])
        return Scores(seen.actions, log_probs)


def _offsets(layouts: Sequence[NextNodeLayout]) -> list[int]:
    """The row at which each instance begins, when their places are laid end to end."""
    sizes = [len(layout.demands) for layout in layouts]
    return list(accumulate(sizes[:-1], initial=0))
