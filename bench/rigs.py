"""Synthetic impacts on imperfect rigs, from SciPy alone, and studies that state those rigs or not.

It shares no code with hailpinn. The tests draw on it too.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy import signal
from scipy.integrate import solve_ivp

Array = NDArray[np.float64]
Numbers = dict[str, float]
GRAVITY = 9.81
FINE = 16  # points of the true signal to a sample


@dataclass
class Point:
    u: float
    v: float
    deepest: float
    z: float
    mass: float


def thornton(p: Numbers, x: Point) -> float:
    elastic = min(x.deepest, p["u_y"])
    peak = p["k"] * elastic**1.5 + 1.5 * p["k"] * elastic**0.5 * (x.deepest - elastic)
    # The flattened sphere has the contact radius that the loaded one had.
    stiffness = p["k"] * (p["k"] * x.deepest**1.5 / peak) ** 0.5
    dent = x.deepest - (peak / stiffness) ** (2 / 3)
    return stiffness * max(x.u - dent, 0) ** 1.5


def power_unloading(p: Numbers, x: Point) -> float:
    dent = p["dent"] * x.deepest
    return p["k"] * x.deepest ** p["n"] * (max(x.u - dent, 0) / (x.deepest - dent)) ** p["m"]


@dataclass
class Law:
    force: Callable[[Numbers, Point], float]
    # From a stream and the force, depth and speed of the fastest shot, roughly.
    draw: Callable[[Generator, float, float, float], Numbers]
    typed: str = ""  # as a user might write it
    exponents: tuple[str, ...] = ()
    # The rate of z.
    flow: Callable[[Numbers, Point], float] = lambda p, x: (
        p["k1"] * x.v - x.z / p["tau"] if "tau" in p else 0
    )


def with_power(r: Generator, force: float, depth: float, **rest: float) -> Numbers:
    n = r.uniform(1.1, 2.2)
    return {"k": force / depth**n, "n": n, **rest}


def yielding(r: Generator, force: float, depth: float, _: float) -> Numbers:
    share = r.uniform(0.08, 0.4)
    return {"k": force / depth**1.5 / share**0.5, "u_y": share * depth}


def padded(r: Generator, force: float, depth: float, speed: float) -> Numbers:
    folds = r.uniform(3, 6)
    return {
        "k1": r.uniform(0.3, 1) * force / depth,
        "k": 2 * force / np.expm1(folds),
        "d": depth / folds,
        "c": r.uniform(0.1, 0.8) / speed,
    }


PEAK = "k * if(u_max < u_y, u_max^1.5, sqrt(u_y) * (3 * u_max - u_y) / 2)"
LAWS = {
    "hunt-crossley": Law(
        lambda p, x: p["k"] * x.u ** p["n"] * (1 + p["c"] * x.v),
        lambda r, f, d, v: with_power(r, f, d, c=r.uniform(0.1, 1.2) / v),
        "k * (1 + c * v) * u^n",
        ("n",),
    ),
    "kuwabara-kono": Law(
        lambda p, x: (p["k"] * x.u + p["c"] * x.v) * x.u**0.5,
        lambda r, f, d, v: {"k": f / d**1.5, "c": r.uniform(0.05, 0.6) * f / d**0.5 / v},
        "(k * u + c * v) * sqrt(u)",
    ),
    "tsuji": Law(
        lambda p, x: p["k"] * x.u**1.5 + p["alpha"] * (x.mass * p["k"] * x.u**0.5) ** 0.5 * x.v,
        lambda r, f, d, v: {"k": f / d**1.5, "alpha": r.uniform(0.05, 0.6)},
        "alpha * sqrt(mass * k) * u^0.25 * v + k * u^1.5",
    ),
    "thornton": Law(
        thornton,
        yielding,
        f"{PEAK} * max(1 - k * sqrt(u_max) * (u_max - u) / ({PEAK}), 0)^1.5",
    ),
    "walton-braun": Law(
        lambda p, x: p["k"] / p["e"] ** 2 * (x.u - x.deepest * (1 - p["e"] ** 2)),
        lambda r, f, d, v: {"k": f / d, "e": r.uniform(0.35, 0.9)},
        "k * (u_max - (u_max - u) / e^2)",
    ),
    "power-unloading": Law(
        power_unloading,
        lambda r, f, d, v: with_power(r, f, d, dent=r.uniform(0.15, 0.6), m=r.uniform(1.2, 2)),
        "k * u_max^n * max((u - dent * u_max) / (u_max - dent * u_max), 0)^m",
        ("n", "m"),
    ),
    "exponential-pad": Law(
        lambda p, x: (
            (p["k1"] * x.u + p["k"] * np.expm1(min(x.u / p["d"], 50))) * (1 + p["c"] * x.v)
        ),
        padded,
        "(1 + c * v) * (k * (exp(u / d) - 1) + k1 * u)",
    ),
    "standard-linear-solid": Law(
        lambda p, x: p["k"] * x.u + x.z,
        lambda r, f, d, v: {
            "k": 0.6 * f / d,
            "k1": r.uniform(0.4, 2) * f / d,
            "tau": r.uniform(0.2, 1.5) * d / v,
        },
        "z + k * u",
    ),
}

# Neither the catalogue nor any set of terms has these.
STRANGERS = {
    "free-damping": Law(
        lambda p, x: p["k"] * x.u ** p["n"] + p["c"] * x.u ** p["m"] * x.v,
        lambda r, f, d, v: with_power(
            r, f, d, m=(m := r.uniform(0.3, 1.2)), c=r.uniform(0.1, 0.5) * f / d**m / v
        ),
    ),
    "crushed-foam": Law(
        lambda p, x: (
            (min(x.u, p["knee"]) + p["more"] * max(x.u - p["dense"], 0) ** 2)
            * p["k"]
            * (1 + p["c"] * x.v)
        ),
        lambda r, f, d, v: {
            "k": 1.2 * f / d,
            "knee": r.uniform(0.2, 0.4) * d,
            "dense": r.uniform(0.45, 0.7) * d,
            "more": r.uniform(1, 4) / d,
            "c": r.uniform(0.1, 0.6) / v,
        },
    ),
    "relaxing-hertz": Law(
        lambda p, x: p["k"] * x.u**1.5 + x.z * (x.u / p["d"]) ** 0.5,
        lambda r, f, d, v: {
            "k": 0.7 * f / d**1.5,
            "d": d,
            "k1": r.uniform(0.3, 1.2) * f / d,
            "tau": r.uniform(0.2, 1.5) * d / v,
        },
    ),
    "foam": Law(
        lambda p, x: (p["plateau"] * np.tanh(x.u / p["d"]) + p["k"] * x.u**4) * (1 + p["c"] * x.v),
        lambda r, f, d, v: {
            "plateau": r.uniform(0.3, 0.5) * f,
            "d": r.uniform(0.15, 0.4) * d,
            "k": r.uniform(0.1, 0.6) * f / d**4,
            "c": r.uniform(0.1, 0.6) / v,
        },
    ),
    "mounted-plate": Law(
        lambda p, x: p["k"] * max(x.u - x.z, 0) ** 1.5,
        lambda r, f, d, v: {
            "k": 1.3 * f / d**1.5,
            "mobility": r.uniform(0.1, 0.6) * v / f,
            "tau": r.uniform(1, 6) * d / v,
        },
        flow=lambda p, x: p["mobility"] * p["k"] * max(x.u - x.z, 0) ** 1.5 - x.z / p["tau"],
    ),
    "rubbing": Law(
        lambda p, x: p["k"] * x.u ** p["n"] * (1 + p["mu"] * np.arctan(x.v / p["slow"])),
        lambda r, f, d, v: with_power(
            r, f, d, mu=r.uniform(0.05, 0.3), slow=r.uniform(0.1, 0.5) * v
        ),
    ),
    "viscous-dent": Law(
        lambda p, x: power_unloading(p, x) * (1 + p["c"] * x.v),
        lambda r, f, d, v: with_power(
            r, f, d, dent=r.uniform(0.1, 0.4), m=r.uniform(1.2, 2), c=r.uniform(0.05, 0.3) / v
        ),
    ),
}


@dataclass
class Motion:
    """From first contact at t = 0, with the flight before it and as many contacts as asked for."""

    law: Law
    numbers: Numbers
    mass: float
    speed: float
    gravity: float
    period: float  # of a contact, roughly
    contacts: int = 1
    pieces: list[tuple[float, float, float, Any]] = field(default_factory=list)

    def force(self, u: float, v: float, z: float, deepest: float) -> float:
        point = Point(u, v, max(u, deepest), z, self.mass)
        return max(self.law.force(self.numbers, point), 0) if u > 0 else 0

    def __post_init__(self) -> None:
        p = self.numbers
        t, y, deepest = 0.0, np.array([0, self.speed, 0]), 0.0
        self.ends: list[float] = []

        def rate(_: float, y: Array, touching: bool) -> list[float]:
            relaxing = self.law.flow(p, Point(y[0], y[1], deepest, y[2], self.mass))
            force = self.force(y[0], y[1], y[2], deepest) if touching else 0
            return [y[1], self.gravity - force / self.mass, relaxing]

        sizes = np.array([self.period, 1, self.mass / self.period]) * self.speed
        # To the turn, to the surface, and back to it.
        for stage in range(3 * self.contacts):
            state, direction = ((1, -1), (0, -1), (0, 1))[stage % 3]
            event: Any = lambda _, y, __, state=state: y[state]  # noqa: E731
            event.terminal, event.direction = True, direction
            longest = self.period if stage == 3 * self.contacts - 1 else 1e4 * self.period
            part = solve_ivp(
                rate,
                (t, t + longest),
                y,
                "DOP853",
                args=(stage % 3 < 2,),
                events=event,
                dense_output=True,
                rtol=1e-8,
                atol=1e-9 * sizes,
                first_step=1e-4 * self.period,
                max_step=self.period / 4 if stage % 3 < 2 else np.inf,
            )
            self.pieces.append((t, part.t[-1], deepest, part.sol))
            t, y = part.t[-1], part.y[:, -1]
            deepest = max(deepest, y[0])
            if stage % 3 == 1:
                self.ends.append(t)

    def outcomes(self) -> Numbers:
        """Of the first contact."""
        times = np.linspace(0, self.ends[0], 3000, endpoint=False)
        leaving = self.signal("velocity", times[-1:])[0]
        return {
            "peak_force": self.signal("force", times).max(),
            "peak_displacement": self.signal("displacement", times).max(),
            "absorbed_energy": self.mass * (self.speed**2 - leaving**2) / 2,
        }

    def signal(self, channel: str, times: Array) -> Array:
        before = times < 0
        rows = np.zeros((3, len(times)))
        rows[0, before] = (self.speed + self.gravity * times[before] / 2) * times[before]
        rows[1, before] = self.speed + self.gravity * times[before]
        for begin, end, deepest, solution in self.pieces:
            inside = np.flatnonzero((times >= begin) & (times < end))
            if len(inside) == 0:
                continue
            y = solution(times[inside])
            rows[:2, inside] = y[:2]
            if channel in ("force", "acceleration"):
                touching = y[0] > 0
                rows[2, inside[touching]] = [
                    self.force(u, v, z, deepest) for u, v, z in y.T[touching]
                ]
        if channel == "acceleration":
            return -rows[2] / self.mass
        return rows[("displacement", "velocity", "force").index(channel)]


def through(numerator: ArrayLike, denominator: ArrayLike, x: Array) -> Array:
    """An analogue filter, whose s is in radians per point, from a state of steady drift."""
    b, a = signal.bilinear(numerator, denominator)
    run_up = x[0] + (x[1] - x[0]) * np.arange(-len(x), 0)
    whole = np.r_[run_up, x] - run_up[0]
    return signal.lfilter(b, a, whole)[len(x) :] + run_up[0] * sum(b) / sum(a)


EFFECTS = (
    "none",
    "gravity",
    "bounces",
    "masses",
    "speeds",
    "gain",
    "gains",
    "drift",
    "butterworth",
    "bessel",
    "cfc",
    "ringing",
    "load cell",
    "long and reversed",
)


@dataclass
class Rig:
    """Four shots of one law, with some effects of the rig. "light gate", "balance" and "spikes" are
    effects too, which no study states."""

    name: str
    effect: str  # or several, with + between them
    seed: int
    channel: str = "force"
    noise: float = 0.01
    samples: int = 100  # in the contact of the fastest shot, roughly
    stated: bool = True  # or else the study gives only masses and speeds
    striker: tuple[float, float] | None = None  # its mass and its highest speed; or else random
    errors: float = 0.02  # the standard deviation of a gain, and of a light gate

    def has(self, *effects: str) -> bool:
        return any(each in effects for each in self.effect.split("+"))

    def __post_init__(self) -> None:
        r = self.random = np.random.default_rng(self.seed)
        self.law = (LAWS | STRANGERS)[self.name]
        self.gravity = GRAVITY if self.has("gravity", "bounces") else 0
        self.mass, fastest = self.striker or (
            10 ** r.uniform(-2.2, -0.3),
            r.uniform(1, 3) if self.gravity else r.uniform(5, 30),
        )
        # The slowest shot of a class-1000 channel must outlast its filter.
        slow = self.gravity or self.has("cfc")
        self.period = 10 ** (r.uniform(-2.7, -2.3) if slow else r.uniform(-3.6, -2.6))
        depth = fastest * self.period / 3
        self.truth = self.law.draw(r, 1.2 * self.mass * fastest**2 / depth, depth, fastest)
        self.speeds = fastest * np.array([0.35, 0.6, 0.8, 1])
        self.step = self.period / self.samples
        self.gain = 1 + self.errors * r.normal() if self.has("gain") else 1
        self.cutoff = r.uniform(1.5, 5) / self.period
        self.order = int(r.integers(1, 7))
        lowest = r.uniform(2, 4) / self.period
        modes: dict[str, list[tuple[float, float, float]]] = {
            "load cell": [(lowest, r.uniform(0.02, 0.1), -1.0)],
            "ringing": [
                (lowest * ratio, r.uniform(0.02, 0.08), r.choice([-1, 1]) * r.uniform(0.5, 1.5))
                for ratio in (0.8, r.uniform(1.2, 1.6))
            ],
        }
        self.modes = [mode for effect, own in modes.items() if self.has(effect) for mode in own]
        self.light_gate = 1 + self.errors * r.normal() if self.has("light gate") else 1
        self.balance = 1 + 0.01 * r.normal() if self.has("balance") else 1

    def sensed(self, x: Array) -> tuple[Array, list[str]]:
        """At the samples, with the keys that state what was done to it."""
        per_point = 2 * np.pi * self.step / FINE
        if self.modes:
            rung = [
                residue * through([1, 0, 0], [1, 2 * zeta * f * per_point, (f * per_point) ** 2], x)
                for f, zeta, residue in self.modes
            ]
            x = x + sum(rung)
        keys = [f"ringing = {len(self.modes)}"] if self.modes else []
        if self.has("butterworth", "bessel"):
            kind = "bessel" if self.has("bessel") else "butterworth"
            shape = {"norm": "mag"} if kind == "bessel" else {}
            design = signal.bessel if shape else signal.butter
            z, p, _ = design(
                self.order, self.cutoff * per_point, analog=True, output="zpk", **shape
            )
            for pole in p[p.imag > -1e-12]:
                a = np.poly([pole, pole.conjugate()] if pole.imag > 1e-12 else [pole]).real
                x = through([a[-1]], a, x)
            keys.append(
                f'filter = {{ kind = "{kind}", order = {self.order}, cutoff = {self.cutoff} }}'
            )
        return x[::FINE], keys

    def record(self, file: Path, speed: float) -> str:
        r = self.random
        mass = self.mass * (r.uniform(0.5, 2) if self.has("masses") else 1)
        contacts = 3 if self.has("bounces") else 1
        motion = Motion(self.law, self.truth, mass, speed, self.gravity, self.period, contacts)
        pulse = self.channel in ("force", "acceleration")
        margin = 30 if self.has("long and reversed") and pulse else 0.5
        first = -(margin + r.uniform(0, 0.1)) * self.period
        count = int((motion.ends[-1] + margin * self.period - first) / self.step)
        fine = first + np.arange(count * FINE) * self.step / FINE
        times, true = fine[::FINE], motion.signal(self.channel, fine)
        size = np.sqrt(np.mean(true[(fine > 0) & (fine < motion.ends[0])] ** 2))
        x, keys = self.sensed(true)
        x = x * (1 + 0.02 * r.normal() if self.has("gains") else self.gain)
        x += size * (self.noise * r.normal(size=count) + r.uniform(-0.03, 0.03))
        if self.has("drift"):
            x += size * r.uniform(-0.05, 0.05) * np.linspace(0, 1, count)
            keys.append("drift = true")
        if self.has("cfc"):
            sections = signal.butter(2, 2077.5, fs=1 / self.step, output="sos")
            x = signal.sosfiltfilt(sections, x, padlen=count // 4)
            keys.append('filter = "CFC 1000"')
        if self.has("spikes"):
            hit = r.choice(count, r.integers(1, 5), replace=False)
            x[hit] += size * r.choice([-1, 1], len(hit)) * 10 ** r.uniform(-0.7, 0.7, len(hit))
        if self.has("gain", "gains"):
            keys.append("gain = { value = 1, sd = 0.02 }")
        rows = np.c_[times - first, -x if self.has("long and reversed") else x]
        np.savetxt(file, rows, "%.10g", ",", header=f"time,{self.channel}", comments="")
        error = 0.01 * r.normal()
        keys.append(f"v0.sd = {0.01 * speed}" if self.has("speeds") else "")
        read = speed * self.light_gate * (1 + error * self.has("speeds"))
        lines = [f'file = "{file}"', f'{self.channel} = "{self.channel}"']
        lines += [f"v0.value = {read}", f"mass = {mass * self.balance}" * self.has("masses")]
        return "\n".join(["[[record]]", *lines, *keys * self.stated, ""])

    def records(self, folder: Path) -> str:
        return "".join(self.record(folder / f"shot{i}.csv", v) for i, v in enumerate(self.speeds))

    def lawless_system(self) -> str:
        gravity = f"gravity = {self.gravity}\n" * self.stated
        return f'[system]\ncontact = "unilateral"\nmass = {self.mass * self.balance}\n{gravity}'

    def system(self, typed: bool = False) -> str:
        """If typed, from starts that are off by 5 times, or by half in an exponent."""
        text = self.lawless_system()
        if not typed:
            return f'{text}preset = "{self.name}"\n'
        for name, value in self.truth.items():
            side = self.random.choice([-1.0, 1.0])
            start = value * (1 + side / 2 if name in self.law.exponents else 5**side)
            text += f"parameters.{name} = {min(start, 0.9) if name == 'dent' else start}\n"
        states = 'states.z = "k1 * v - z / tau"\n' if "tau" in self.truth else ""
        return f'{text}force = "{self.law.typed}"\n{states}'
