"""The layers that the paper's backbones share."""

from collections.abc import Callable
from typing import cast

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from wellworn.policies.base import MASKED

HEADS = 8
CLIP = 10.0  # a logit stays within ± this


class EncoderLayer(nn.Module):
    """Attention, then a feed-forward network four times as wide, each added to its input and then normalised."""

    def __init__(self, width: int, norm: Callable[[int], nn.Module]) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.mix = nn.Linear(width, width)
        self.attention_norm = norm(width)
        self.feed = nn.Sequential(nn.Linear(width, 4 * width), nn.ReLU(inplace=True), nn.Linear(4 * width, width))
        self.feed_norm = norm(width)

    def forward(self, nodes: Tensor, present: Tensor | None = None) -> Tensor:
        """`nodes` is [sets, nodes, width], and `present` [sets, 1, nodes]."""
        attended = _attend(self.query(nodes), self.key(nodes), self.value(nodes), present)
        nodes = self.attention_norm(nodes + self.mix(attended))
        return cast(Tensor, self.feed_norm(nodes + self.feed(nodes)))


class Pointer(nn.Module):
    """A query takes one glimpse at the feasible nodes, and then points at one of them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.mix = nn.Linear(width, width)

    def over(self, nodes: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
        """Reads `nodes` [sets, nodes, width] once, for any number of steps.

        The result takes queries [sets, queries, width] and a mask [sets, queries, nodes] to log-probabilities.
        """
        keys = self.key(nodes)
        values = self.value(nodes)
        width = nodes.shape[-1]

        def point(queries: Tensor, feasible: Tensor) -> Tensor:
            glimpses: Tensor = self.mix(_attend(queries, keys, values, feasible))
            matches: Tensor = glimpses @ nodes.mT * width**-0.5
            logits = CLIP * matches.tanh()
            return logits.masked_fill(~feasible, MASKED).log_softmax(-1)

        return point


def _attend(queries: Tensor, keys: Tensor, values: Tensor, allowed: Tensor | None) -> Tensor:
    """The mask is a finite bias, so that a finished plan, which is allowed nothing, gives no NaN."""
    bias = None if allowed is None else MASKED * ~allowed[:, None]
    attended = scaled_dot_product_attention(_by_head(queries), _by_head(keys), _by_head(values), bias)
    return attended.transpose(1, 2).flatten(2)


def _by_head(rows: Tensor) -> Tensor:
    """From [sets, rows, width] to [sets, HEADS, rows, width / HEADS]."""
    split: Tensor = rows.unflatten(-1, (HEADS, -1))
    return split.transpose(1, 2)
