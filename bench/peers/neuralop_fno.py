"""The FNO of the `neuraloperator` package, trained for a given time on one thread."""

import math
import time
from dataclasses import dataclass

import numpy as np
import torch
from neuralop.models import FNO


@dataclass(frozen=True)
class Settings:
    modes: int
    width: int
    layers: int
    padding: float  # of the record's length, since the response is not periodic
    batch: int
    rate: float


def train(
    settings: Settings, seconds: float, examples: np.ndarray, tests: np.ndarray
) -> tuple[np.ndarray, float]:
    """Both sets hold loads and responses, by curve and sample.

    Returns the relative L2 error of each test, and the seconds for one prediction in a batch.
    """
    torch.set_num_threads(1)
    torch.manual_seed(1)
    scales = examples.std(axis=(1, 2), keepdims=True)
    (loads, responses), (test_loads, truths) = (
        torch.tensor(each / scales, dtype=torch.float32).unsqueeze(2) for each in (examples, tests)
    )
    model = FNO(
        n_modes=(settings.modes,),
        in_channels=1,
        out_channels=1,
        hidden_channels=settings.width,
        n_layers=settings.layers,
        domain_padding=settings.padding,
    )

    def errors(given: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        return (model(given) - wanted).norm(dim=(1, 2)) / wanted.norm(dim=(1, 2))

    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=1e-4, foreach=True)
    start = time.process_time()
    while (done := (time.process_time() - start) / seconds) < 1:
        for group in optimiser.param_groups:
            group["lr"] = settings.rate * min(1, 30 * done) * math.cos(math.pi / 2 * done) ** 2
        chosen = torch.randint(len(loads), (settings.batch,))
        optimiser.zero_grad()
        errors(loads[chosen], responses[chosen]).mean().backward()
        optimiser.step()
    with torch.no_grad():
        start = time.process_time()
        found = torch.cat(
            [errors(*part) for part in zip(test_loads.split(8), truths.split(8), strict=True)]
        )
        return found.numpy(), (time.process_time() - start) / len(truths)
