import torch

from wellworn.learning.optimiser import Soap


def test_it_fits_correlated_features_on_which_adam_crawls():
    generator = torch.Generator().manual_seed(0)
    mixing = torch.linalg.qr(torch.randn(12, 12, generator=generator)).Q * torch.logspace(0, -1.5, 12)[:, None]
    inputs = torch.randn(500, 12, generator=generator) @ mixing
    targets = inputs @ torch.randn(12, 4, generator=generator)

    def error_after(make_step):
        weights = torch.nn.Parameter(torch.zeros(12, 4))
        step = make_step(weights)
        for _ in range(150):
            weights.grad = None
            error = (inputs @ weights - targets).square().mean()
            error.backward()
            step()
        return error.item()

    def soap(weights):
        optimiser = Soap([("weights", weights)])
        return lambda: optimiser.step(lambda name: 0.05)

    assert error_after(soap) < 0.2 * error_after(lambda weights: torch.optim.Adam([weights], 0.05).step)
