"""Forward training in DeepXDE, whose back end is chosen by DDE_BACKEND when it is imported.

python -m peers.deepxde_training PROBLEM REPEATS prints a JSON list of seconds. On JAX, its fastest,
they are those of a published epoch. JAX has no L-BFGS there, so on PyTorch they are the seconds to
a relative L2 of TOLERANCE, by Adam and then L-BFGS in double precision, stopped on the true error.
"""

import json
import sys
import time
from typing import Any

import numpy as np

from .problem import PROBLEMS, Problem

TOLERANCE = 1e-3


def model_of(problem: Problem, points: np.ndarray, width: int) -> Any:  # noqa: ANN401
    """The initial values are built in, which spares DeepXDE their rows."""
    import deepxde as dde

    def residual(x: Any, y: Any) -> Any:  # noqa: ANN401
        rate, bend = dde.grad.jacobian(y, x, i=0, j=0), dde.grad.hessian(y, x, i=0, j=0)
        if dde.backend.backend_name == "jax":
            y, rate, bend = y[0], rate[0], bend[0]
        return 4 * bend + problem.force(y, 2 * rate)

    def with_start(x: Any, y: Any) -> Any:  # noqa: ANN401
        tau = (x[..., :1] + 1) / 2
        return tau * (problem.slope * (2 * x[..., 1:] + 4) + tau * y)

    data = dde.data.PDE(dde.geometry.Rectangle([-1, -1], [1, 1]), residual, [], anchors=points)
    network = dde.nn.FNN([2, width, width, width, 1], "tanh", "Glorot normal")
    network.apply_output_transform(with_start)
    model = dde.Model(data, network)
    model.compile("adam", lr=1e-3, verbose=0)
    return model


def grid(times: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(times, speeds), axis=-1).reshape(-1, 2)


def seconds_of(model: Any, steps: int | None = None) -> float:  # noqa: ANN401
    began = time.perf_counter()
    model.train(iterations=steps, display_every=100_000, verbose=0)
    return time.perf_counter() - began


def epoch_seconds(problem: Problem, repeats: int) -> list[float]:
    model = model_of(problem, grid(np.linspace(-1, 1, 200), np.array([-1, -0.5, 0, 1])), 64)
    return [seconds_of(model, 200) / 200 for _ in range(1 + repeats)][1:]


def solve_seconds(problem: Problem, seed: int) -> float:
    """Infinite if 10,000 steps do not reach the tolerance."""
    import deepxde as dde

    dde.config.set_default_float("float64")
    dde.config.set_random_seed(seed)
    nodes = (np.cos(np.linspace(0, np.pi, count)) for count in (32, 10))
    model = model_of(problem, grid(*nodes), 20)
    seconds = seconds_of(model, 200)
    dde.optimizers.config.set_LBFGS_options(maxcor=50, gtol=0, maxiter=100)
    model.compile("L-BFGS", loss_weights=[1e6], verbose=0)  # PyTorch's has a floor on curvature

    def curve(tau: np.ndarray, v0: np.ndarray) -> np.ndarray:
        return model.predict(np.c_[2 * tau - 1, v0 / 2 - 2])[:, 0]

    for rounds in range(1, 101):
        dde.optimizers.config.LBFGS_options["maxiter"] = 100 * rounds
        seconds += seconds_of(model)
        if problem.error(curve) <= TOLERANCE:
            return seconds
    return float("inf")


if __name__ == "__main__":
    import deepxde

    chosen, count = PROBLEMS[sys.argv[1]], int(sys.argv[2])
    if deepxde.backend.backend_name == "jax":
        print(json.dumps(epoch_seconds(chosen, count)))
    else:
        print(json.dumps([solve_seconds(chosen, seed) for seed in range(count)]))
