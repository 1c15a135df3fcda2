"""How often a fit is ok and yet far from the truth, on the kinds of record that have false optima.

Arguments: the number of trials, and the kinds. The records are synthetic, from SciPy alone.
"""

import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from harness import print_table, run_study
from numpy.random import Generator
from rigs import Array, Law, Motion, Numbers
from scipy.integrate import solve_ivp

Number = float | Array
FAR = 5  # standard deviations
SAMPLES = 300


@dataclass
class Trial:
    truth: Numbers
    records: list[dict[str, Array]]
    keys: str = ""


def noisy(r: Generator, x: Array, offset: float = 0.1, noise: float = 0.01) -> Array:
    size = np.sqrt(np.mean(x**2))
    return x + size * (noise * r.normal(size=len(x)) + offset * r.uniform(-1, 1))


def solve(force: Callable[..., Number], start: list[float], t: Array) -> Array:
    def rate(time: float, y: Array) -> list[Number]:
        return [y[1], -force(time, y[0], y[1])]

    return solve_ivp(rate, (0, t[-1]), start, "LSODA", t, rtol=1e-9, atol=1e-12).y


def decay(r: Generator) -> Trial:
    """An accelerometer alone, on a short, strongly damped, nonlinear decay."""
    depth = 10 ** r.uniform(-3, -2)
    p = {"u": 1e4, "u3": 1e4 * 10 ** r.uniform(-0.5, 1) / depth**2, "v": 200 * r.uniform(0.2, 0.8)}

    def force(_: float, u: Number, v: Number) -> Number:
        return p["u"] * u + p["u3"] * u**3 + p["v"] * v

    t, phase = np.linspace(0, r.uniform(0.04, 0.15), SAMPLES), r.uniform(0, 2 * np.pi)
    u, v = solve(force, [depth * np.cos(phase), 200 * depth * np.sin(phase)], t)
    return Trial(p, [{"t": t, "a": noisy(r, -np.asarray(force(0, u, v)))}])


def friction(r: Generator) -> Trial:
    """A decay that dry friction brings to rest."""
    p = {"u": 1.0, "v": r.uniform(0.01, 0.1), "sign_v": r.uniform(0.02, 0.08)}
    t = np.linspace(0, r.uniform(25, 60), 2 * SAMPLES)
    u = solve(lambda _, u, v: u + p["v"] * v + p["sign_v"] * np.tanh(v / 1e-3), [1, 0], t)[0]
    return Trial(p, [{"t": t, "u": noisy(r, u)}], "sign_width = 1e-3")


def coarse_load(r: Generator) -> Trial:
    """A load of six samples a cycle, and a displacement with 0.1 % noise."""
    p = {"u": 1.0, "u3": r.uniform(0.1, 1), "v": r.uniform(0.1, 0.4), "load": 1.0}
    rates, phases = np.array([r.uniform(0.5, 0.8), 1.2]), r.uniform(0, 2 * np.pi, 2)

    def load(time: Number) -> Number:
        return 0.2 * np.sin(np.multiply.outer(time, rates) + phases).sum(-1)

    t = np.arange(SAMPLES) * 2 * np.pi / 1.2 / 6
    u = solve(lambda time, u, v: u + p["u3"] * u**3 + p["v"] * v - load(time), [0, 0], t)[0]
    return Trial(p, [{"t": t, "u": noisy(r, u, noise=1e-3), "F": np.asarray(load(t))}])


def impacts(r: Generator, channel: str, lead: float, spoil: Callable[..., Array]) -> Trial:
    p = {"u": 1.6e5 * r.uniform(0.5, 2), "u2": 1.8e8 * r.uniform(0.5, 2), "v": r.uniform(50, 200)}
    law = Law(lambda p, x: p["u"] * x.u + p["u2"] * x.u**2 + p["v"] * x.v, lambda *_: p)
    records = []
    for speed in (2, 6):
        motion = Motion(law, p, 1, speed, 0, 4e-3)
        t = np.linspace(-lead * r.uniform(0.1, 1), r.uniform(1, 1.2), SAMPLES) * motion.ends[0]
        records.append({"t": t - t[0], channel: spoil(t, motion.signal(channel, t))})
    return Trial(p, records, 'contact = "unilateral"')


def flight(r: Generator) -> Trial:
    """A displacement with an unknown offset, which shows the striker in flight."""
    return impacts(r, "displacement", 1, lambda _, u: noisy(r, u, 1))


def offset(r: Generator) -> Trial:
    """A velocity alone, whose offset is as large as the signal."""
    return impacts(r, "velocity", 0, lambda _, v: noisy(r, v, 1.5))


def gap(r: Generator) -> Trial:
    """First contact among missing samples, after a lead-in with the target at rest."""

    def spoil(t: Array, x: Array) -> Array:
        before, after = r.integers(1, 20, 2) * (t[1] - t[0])
        return np.where((t > -before) & (t < after), np.nan, noisy(r, x * (t >= 0)))

    return impacts(r, str(r.choice(["displacement", "velocity"])), 0.5, spoil)


KINDS = {each.__name__: each for each in (decay, friction, coarse_load, flight, offset, gap)}


def study(trial: Trial, folder: Path) -> str:
    text = f'task = "identify"\n[system]\nunknown = {list(trial.truth)}\n{trial.keys}\n'
    for i, columns in enumerate(trial.records):
        rows, file = np.column_stack(list(columns.values())), folder / f"r{i}.csv"
        np.savetxt(file, rows, "%.10g", ",", header=",".join(columns), comments="")
        text += f'[[record]]\nfile = "{file}"\n' + 'load = "F"\n' * ("F" in columns)
    return text


def attempt(task: tuple[str, int]) -> tuple[bool, float, float]:
    """Whether it is ok, its worst error in standard deviations, and its seconds."""
    trial = KINDS[task[0]](np.random.default_rng(task[1]))
    with tempfile.TemporaryDirectory() as folder:
        (run,) = run_study(study(trial, Path(folder)), may_miss=True)
    if run["status"] != "ok":
        return False, 0, run["seconds"]
    terms = run["terms"]
    errors = (abs(terms[key]["estimate"] - x) / terms[key]["sd"] for key, x in trial.truth.items())
    return True, max(errors), run["seconds"]


def survey(kind: str, count: int) -> tuple[object, ...]:
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(attempt, [(kind, seed) for seed in range(count)], chunksize=10))
    false = [seed for seed, (_, error, _) in enumerate(found) if error > FAR]
    seconds = [each[2] for each in found]
    refused = sum(not each[0] for each in found)
    return kind, refused, len(false), false[:8], median(seconds), max(seconds)


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    headings = ("Kind", "Not ok", "Ok and false", "Their seeds", "Median, s", "Longest, s")
    print_table(headings, (survey(kind, count) for kind in sys.argv[2:] or KINDS))


if __name__ == "__main__":
    main()
