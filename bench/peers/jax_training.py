"""The two dense recipes in compiled JAX.

Each can train many scenarios at once under vmap.
Compiling and checking the error are not timed, and the peer may stop on the true error.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.flatten_util import ravel_pytree

from .problem import Problem

Layers = list[tuple[Array, Array]]
Curve = Callable[[Layers, Array, Array], Array]
AdamState = tuple[Layers, optax.OptState]
MarquardtState = tuple[Array, Array]  # the weights and the damping
State = TypeVar("State")


def draw(width: int, seed: int) -> Layers:
    random = np.random.default_rng(seed)
    sizes = [(2, width), (width, width), (width, width), (width, 1)]
    return [
        (jnp.asarray(random.standard_normal(size) * np.sqrt(2 / sum(size))), jnp.zeros(size[1]))
        for size in sizes
    ]


def network(layers: Layers, tau: Array, v0: Array) -> Array:
    values = jnp.stack([2 * tau - 1, v0 / 2 - 2], axis=-1)
    for index, (weights, biases) in enumerate(layers):
        values = (jnp.tanh(values) if index else values) @ weights + biases
    return values[..., 0]


def with_start(problem: Problem, layers: Layers, tau: Array, v0: Array) -> Array:
    return tau * (problem.slope * v0 + tau * network(layers, tau, v0))


def motion(curve: Curve, layers: Layers, tau: Array, v0: Array) -> tuple[Array, Array, Array]:
    one = (jnp.ones_like(tau),)
    values, rates = jax.jvp(
        lambda a: jax.jvp(lambda b: curve(layers, b, v0), (a,), one), (tau,), one
    )
    return values[0], values[1], rates[1]


def imbalance(problem: Problem, curve: Curve, layers: Layers, tau: Array, v0: Array) -> Array:
    x, rate, acceleration = motion(curve, layers, tau, v0)
    return acceleration + problem.force(x, rate)


Timer = Callable[[], float]  # does the work again, and returns its seconds


def timer(train: Callable[[State], State], start: State, parts: int) -> Timer:
    compiled = jax.jit(train).lower(start).compile()

    def timed() -> float:
        began = time.perf_counter()
        jax.block_until_ready(compiled(start))
        return (time.perf_counter() - began) / parts

    timed()
    return timed


def step_seconds(
    step: Callable[[State], State], start: Callable[[int], State], steps: int, scenarios: int
) -> Timer:
    """For one step of one scenario. Each has its own seed."""

    def train(state: State) -> State:
        return jax.lax.fori_loop(0, steps, lambda _, now: step(now), state)

    if scenarios == 1:
        return timer(train, start(0), steps)
    starts = jax.tree.map(lambda *each: np.stack(each), *map(start, range(scenarios)))
    return timer(jax.vmap(train), jax.device_put(starts), steps * scenarios)


def adam_epoch_seconds(problem: Problem, epochs: int, scenarios: int = 1) -> Timer:
    """Of the published recipe: 3 x 64 in single precision, on 200 times at four speeds."""
    jax.config.update("jax_enable_x64", False)
    speeds = jnp.array([2.0, 3, 4, 6])
    tau, v0 = jnp.tile(jnp.linspace(0, 1, 200), 4), jnp.repeat(speeds, 200)
    adam = optax.adam(1e-3)

    def loss(layers: Layers) -> Array:
        x, rate, _ = motion(network, layers, jnp.zeros(4), speeds)
        misses = jnp.mean(x**2 + (rate - problem.slope * speeds) ** 2)
        return misses + jnp.mean(imbalance(problem, network, layers, tau, v0) ** 2)

    def advance(state: AdamState) -> AdamState:
        change, moments = adam.update(jax.grad(loss)(state[0]), state[1])
        return optax.apply_updates(state[0], change), moments

    def start(seed: int) -> AdamState:
        return draw(64, seed), adam.init(draw(64, seed))

    return step_seconds(advance, start, epochs, scenarios)


def marquardt_start(seed: int) -> MarquardtState:
    return ravel_pytree(draw(10, seed))[0], jnp.float64(1)


def marquardt_step(problem: Problem) -> Callable[[MarquardtState], MarquardtState]:
    """With geodesic acceleration, for 3 x 10 on 32 x 10 Chebyshev points."""
    jax.config.update("jax_enable_x64", True)
    times, shares = (np.sin(np.linspace(0, np.pi / 2, count)) ** 2 for count in (32, 10))
    tau, v0 = jnp.tile(times, 10), jnp.repeat(2 + 4 * shares, 32)
    unpack = ravel_pytree(draw(10, 0))[1]

    def row(weights: Array, tau: Array, v0: Array) -> Array:
        return imbalance(problem, partial(with_start, problem), unpack(weights), tau, v0)

    def step(state: MarquardtState) -> MarquardtState:
        weights, damping = state
        rows, slopes = jax.vmap(jax.value_and_grad(row), in_axes=(None, 0, 0))(weights, tau, v0)
        root = jax.scipy.linalg.cho_factor(slopes.T @ slopes + damping * jnp.eye(len(weights)))
        velocity = jax.scipy.linalg.cho_solve(root, -rows @ slopes)
        bend = 10 * (10 * (row(weights + velocity / 10, tau, v0) - rows) - slopes @ velocity)
        tried = weights + velocity - jax.scipy.linalg.cho_solve(root, bend @ slopes)
        gain = jnp.sum(row(tried, tau, v0) ** 2) < jnp.sum(rows**2)
        return jnp.where(gain, tried, weights), damping * jnp.where(gain, 1 / 3, 2.0)

    return step


def marquardt_seconds(problem: Problem, tolerance: float, seeds: range) -> list[float]:
    """To reach the tolerance; infinite for a stall."""
    step = jax.jit(marquardt_step(problem))
    unpack = ravel_pytree(draw(10, 0))[1]

    def solve(seed: int) -> float:
        state = marquardt_start(seed)
        jax.block_until_ready(step(state))
        seconds = 0.0
        for _ in range(100):
            began = time.perf_counter()
            for _ in range(10):
                state = step(state)
            jax.block_until_ready(state)
            seconds += time.perf_counter() - began
            if problem.error(partial(with_start, problem, unpack(state[0]))) <= tolerance:
                return seconds
        return float("inf")

    return [solve(seed) for seed in seeds]
