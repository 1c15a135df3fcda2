"""DeepXDE's DeepONet on hailpinn's family of laws.

It is given what helps it most: hailpinn's scaling, whitened inputs, the initial values built in,
and solved curves to fit, whose cost is not counted. A residual loss costs it more for each step.
GELU did five times as well as tanh.
"""

import contextlib
import io
import os
import time

os.environ["DDE_BACKEND"] = "pytorch"

import deepxde as dde
import numpy as np
import torch

READINGS = 10
ADAM_STEPS, LBFGS_STEPS, LBFGS_LAWS = 20_000, 2000, 4000


def _whitening(readings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = readings.mean(0)
    _, sizes, axes = np.linalg.svd((readings - mean) / np.sqrt(len(readings)), full_matrices=False)
    return mean, axes[:6].T * (sizes[0] / sizes[:6]) ** 0.8 / sizes[0]


def _squared_errors(truth: torch.Tensor, predicted: torch.Tensor) -> torch.Tensor:
    """Relative, by law, over the contact. After it the truth is NaN."""
    known = truth.nan_to_num()
    return ((predicted - known) * ~truth.isnan()).square().sum(1) / known.square().sum(1)


def train(laws: np.ndarray, unseen: np.ndarray) -> tuple[float, np.ndarray]:
    """CPU seconds, and the error on each unseen law. Rows are readings, then a curve."""
    torch.set_num_threads(1)
    dde.config.set_random_seed(1)
    mean, whitening = _whitening(laws[:, :READINGS])
    tau = np.linspace(0, 1, laws.shape[1] - READINGS, dtype=np.float32)[:, None]

    def split(rows: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        inputs = (rows[:, :READINGS] - mean) @ whitening
        return (inputs.astype(np.float32), tau), rows[:, READINGS:].astype(np.float32)

    net = dde.nn.DeepONetCartesianProd(
        [6, 64, 64, 64, 64, 32], [1, 32, 32, 32], "gelu", "Glorot normal"
    )
    net.apply_feature_transform(lambda t: 4 * t - 2)
    net.apply_output_transform(lambda x, y: x[1].T + x[1].T ** 2 * (y - 2 + x[1].T))
    model = dde.Model(dde.data.TripleCartesianProd(*split(laws), *split(unseen)), net)

    # The factor keeps L-BFGS from stopping early in single precision.
    def loss(truth: torch.Tensor, predicted: torch.Tensor) -> torch.Tensor:
        return 1e4 * _squared_errors(truth, predicted).mean()

    with contextlib.redirect_stdout(io.StringIO()):
        model.compile("adam", lr=6e-3, decay=("cosine", ADAM_STEPS, 0), loss=loss)
        start = time.process_time()
        model.train(iterations=ADAM_STEPS, batch_size=256, display_every=ADAM_STEPS)
        dde.optimizers.set_LBFGS_options(maxiter=LBFGS_STEPS, gtol=0, ftol=0)
        model.data = dde.data.TripleCartesianProd(*split(laws[:LBFGS_LAWS]), *split(unseen))
        model.compile("L-BFGS", loss=loss)
        model.train()
        seconds = time.process_time() - start
    inputs, truth = split(unseen)
    errors = _squared_errors(torch.as_tensor(truth), torch.as_tensor(model.predict(inputs)))
    return seconds, errors.sqrt().numpy()
