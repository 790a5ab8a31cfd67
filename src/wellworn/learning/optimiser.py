"""The optimiser: Adam in the eigenbasis of each weight matrix's gradients (SOAP; Vyas et al., arXiv 2409.11321).

A policy's features are strongly correlated, so plain Adam crawls along most directions.
"""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn

_MOMENTUM = 0.9
_VARIANCE_DECAY = 0.99
_COVARIANCE_DECAY = 0.99
_REFRESH = 10  # steps between eigendecompositions


class Soap:
    """`state` holds only tensors, so that it is stored as weights are. Without `rotate`, it is Adam."""

    def __init__(self, parameters: Iterable[tuple[str, nn.Parameter]], *, rotate: bool = True) -> None:
        self._parameters = dict(parameters)
        self._rotate = rotate
        self.state: dict[str, Tensor] = {"steps": torch.zeros((), dtype=torch.int64)}
        for name, parameter in self._parameters.items():
            self.state[f"{name}/mean"] = torch.zeros_like(parameter)
            self.state[f"{name}/variance"] = torch.zeros_like(parameter)
            for axis, size in enumerate(parameter.shape if rotate and parameter.dim() == 2 else ()):
                self.state[f"{name}/covariance{axis}"] = parameter.new_zeros(size, size)
                self.state[f"{name}/basis{axis}"] = torch.eye(size, device=parameter.device)

    @torch.no_grad()
    def step(self, learning_rate: Callable[[str], float]) -> None:
        """`learning_rate` is asked for each parameter, by its name."""
        steps = int(self.state["steps"].add_(1))
        bias_correction = (1 - _VARIANCE_DECAY**steps) ** 0.5 / (1 - _MOMENTUM**steps)
        for name, parameter in self._parameters.items():
            if (gradient := parameter.grad) is None:
                continue
            mean = self.state[f"{name}/mean"].lerp_(gradient, 1 - _MOMENTUM)
            variance = self.state[f"{name}/variance"]
            if self._rotate and parameter.dim() == 2:
                left, right = self._bases(name, gradient, refresh=steps < _REFRESH or steps % _REFRESH == 0)
                variance.lerp_((left.T @ gradient @ right).square(), 1 - _VARIANCE_DECAY)
                direction = left @ _normalised(left.T @ mean @ right, variance) @ right.T
            else:
                direction = _normalised(mean, variance.lerp_(gradient.square(), 1 - _VARIANCE_DECAY))
            parameter.sub_(direction, alpha=learning_rate(name) * bias_correction)

    def _bases(self, name: str, gradient: Tensor, *, refresh: bool) -> list[Tensor]:
        bases = []
        for axis, rows in enumerate([gradient, gradient.T]):
            covariance = self.state[f"{name}/covariance{axis}"].lerp_(rows @ rows.T, 1 - _COVARIANCE_DECAY)
            basis = self.state[f"{name}/basis{axis}"]
            if refresh:
                fresh = torch.linalg.eigh(covariance.double()).eigenvectors.float()
                overlap = (fresh.T @ basis).square()
                variance = self.state[f"{name}/variance"]
                variance.copy_(variance @ overlap.T if axis else overlap @ variance)
                basis.copy_(fresh)
            bases.append(basis)
        return bases


def _normalised(mean: Tensor, variance: Tensor) -> Tensor:
    """Directions that have seen next to no gradient get next to no step."""
    return mean / (variance + 1e-4 * variance.mean() + 1e-24).sqrt()
