"""The published recipe in PyTorch, with the time derivatives carried forward by hand.

That spares it nested autograd. Compiling is not timed.
"""

import time
from collections.abc import Callable

import torch
from torch import Tensor

from .problem import Problem


def adam_epoch_seconds(problem: Problem, epochs: int, compiled: bool) -> Callable[[], float]:
    """A function that trains for so many epochs more, and returns the seconds of one."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    layers = [torch.nn.Linear(*size) for size in ((2, 64), (64, 64), (64, 64), (64, 1))]
    speeds = torch.tensor([2.0, 3, 4, 6])
    inputs = torch.zeros(3, 800, 2)
    inputs[0] = torch.cartesian_prod(speeds / 2 - 2, torch.linspace(-1, 1, 200)).flip(1)
    inputs[1, :, 0] = 2

    def loss() -> Tensor:
        jets = inputs
        for layer in layers:
            value, first, second = jets @ layer.weight.T
            value = value + layer.bias
            if layer is not layers[-1]:
                value = value.tanh()
                slope = 1 - value * value
                jets = torch.stack([value, slope * first, slope * (second - 2 * value * first**2)])
        misses = value[::200, 0] ** 2 + (first[::200, 0] - problem.slope * speeds) ** 2
        return misses.mean() + (second + problem.force(value, first)).square().mean()

    objective = torch.compile(loss) if compiled else loss
    adam = torch.optim.Adam(torch.nn.ModuleList(layers).parameters(), 1e-3, fused=True)

    def train() -> float:
        began = time.perf_counter()
        for _ in range(epochs):
            adam.zero_grad()
            objective().backward()
            adam.step()
        return (time.perf_counter() - began) / epochs

    train()
    return train
