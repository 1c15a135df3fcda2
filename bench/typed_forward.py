"""Typed laws in simulate and train: beside the same laws as terms, and where terms cannot go."""

import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from harness import Timing, in_turns, print_table, run_study, timed_call, use_one_core

IMPACT = 'contact = "unilateral"'
HAIL = "v0 = { from = 5, to = 30 }"
# The terms, the same law typed, and the conditions of a simulation and of a training.
TWINS = {
    "Soft substrate, damped": (
        'preset = "soft", terms.v = 100',
        f'force = "1.6e5*u + 1.8e8*u^2 + 3e10*u^3 + 2e12*u^4 + 100*v", {IMPACT}',
        "v0 = 6",
        "v0 = { from = 2, to = 6 }",
    ),
    "Hunt-Crossley": (
        f"terms = {{ hertz = 1e9, hertz_v = 2e7 }}, {IMPACT}",
        f'force = "1e9 * u^1.5 * (1 + 0.02*v)", {IMPACT}',
        "v0 = 20",
        HAIL,
    ),
    "Duffing, released": (
        "terms = { u = 1e4, u3 = 2e6, v = 5 }",
        'force = "1e4*u + 2e6*u^3 + 5*v"',
        "u0 = 1, duration = 0.2",
        "u0 = 1, duration = 0.2",
    ),
    "Duffing, struck either way": (
        "terms = { u = 1, u3 = 1, v = 0.1 }",
        'force = "u + u^3 + 0.1*v"',
        "v0 = 1, duration = 10",
        "v0 = { from = -1, to = 1 }, duration = 10",
    ),
    "Bouc-Wen": (
        "terms = { u = 1, bouc_wen = 1 }, bouc_wen = { beta = 0.8, gamma = 0.3 }",
        'force = "u + z", states.z = "v - 0.8*abs(v)*z - 0.3*v*abs(z)"',
        "v0 = 1, duration = 20",
        "v0 = 1, duration = 20",
    ),
}


def named(preset: str, parameters: str) -> tuple[str, str]:
    return f'preset = "{preset}", mass = 0.02, parameters = {{ {parameters} }}', HAIL


OTHERS = {
    "Tsuji": named("tsuji", "k = 2e7, alpha = 0.3"),
    "Thornton": named("thornton", "k = 2e7, u_y = 1e-4"),
    "Walton-Braun": named("walton-braun", "k = 1e6, e = 0.6"),
    "Ice": ('preset = "ice"', HAIL),
    "Sun-Lam": ('preset = "sun-lam"', "v0 = { from = 8, to = 29 }"),
    "Standard linear solid, tau = 1e-10 s": named(
        "standard-linear-solid", "k = 1e6, k1 = 3e11, tau = 1e-10"
    ),
    "Mathieu, 16 cycles": (
        'force = "0.02*v + (1 + 0.2*cos(2*t))*u"',
        "v0 = { from = -1, to = 1 }, duration = 100",
    ),
    "Bilinear contact, bent above 7.1 m/s": (
        f'force = "1e6*u + 4e6*max(u - 1e-3, 0)", mass = 0.02, {IMPACT}',
        HAIL,
    ),
    "Bouc-Wen, 4 cycles": (TWINS["Bouc-Wen"][1], "v0 = { from = 0.5, to = 2 }, duration = 20"),
    "A gap, 4 cycles": (
        'force = "9*(u - max(-0.3, min(u, 0.3))) + 0.1*v"',
        "v0 = { from = 1, to = 2 }, duration = 10",
    ),
}
# The ranges that the parameters of named laws are drawn from, evenly in their logarithms.
RANGES = {
    "hunt-crossley": {"k": (1e6, 1e9), "n": (1, 2.5), "c": (1e-3, 1)},
    "kuwabara-kono": {"k": (1e6, 1e8), "c": (10, 3e4)},
    "tsuji": {"k": (1e6, 1e9), "alpha": (0.01, 3)},
    "thornton": {"k": (1e6, 1e8), "u_y": (1e-6, 3e-3)},
    "walton-braun": {"k": (1e4, 1e8), "e": (0.02, 1)},
    "power-unloading": {"k": (1e6, 1e8), "n": (1, 2), "dent": (0.05, 0.95), "m": (0.8, 3)},
    "exponential-pad": {"k1": (1e3, 1e6), "k": (1, 1e3), "d": (1e-4, 1e-2), "c": (1e-3, 0.5)},
    "standard-linear-solid": {"k": (1e5, 1e7), "k1": (1e4, 1e9), "tau": (1e-10, 1e-2)},
    "sun-lam": {},
    "ice": {"strength": (1e6, 2e7)},
}


def study(task: str, system: str, conditions: str, seeds: int = 1) -> str:
    return (
        f'task = "{task}"\nsystem = {{ {system} }}\nconditions = {{ {conditions} }}\n'
        f"sweep.seed = {{ from = 1, to = {seeds} }}\n"
    )


def field_of(text: str, field: str) -> float:
    return median(run[field] for run in run_study(text))


def twins() -> Iterator[tuple[object, ...]]:
    for name, (*systems, shot, family) in TWINS.items():
        for job, task, conditions, field, seeds in (
            ("`simulate`", "simulate", shot, "seconds", 101),
            ("Training", "train", family, "train_seconds", 11),
            ("Its whole run", "train", family, "seconds", 11),
        ):
            texts = (study(task, system, conditions, seeds) for system in systems)
            terms, typed = in_turns([partial(field_of, text, field) for text in texts], 5)
            yield name if task == "simulate" else "", job, terms, typed, typed / terms


def others() -> Iterator[tuple[object, ...]]:
    for name, (system, conditions) in OTHERS.items():
        runs = run_study(study("train", system, conditions, 5))
        worst = (max(run[field] for run in runs) for field in ("relative_l2", "error_estimate"))
        yield name, Timing(run["train_seconds"] for run in runs), *(f"{e:.1e}" for e in worst)


def random_laws() -> Iterator[tuple[object, ...]]:
    generator = random.Random(7)

    def draw(low: float, high: float) -> float:
        return float(low * (high / low) ** generator.random())

    for preset, ranges in RANGES.items():
        runs = []
        for _ in range(40):
            stated = "".join(
                f", parameters.{name} = {draw(*ends)}" for name, ends in ranges.items()
            )
            low = draw(0.5, 20)
            high = min(low * draw(1.1, 30), 40)
            system = f'preset = "{preset}", mass = 0.02{stated}'
            text = study("train", system, f"v0 = {{ from = {low}, to = {high} }}")
            tests = [low, high, *(draw(low, high) for _ in range(40))]
            runs += run_study(f"{text}test.v0 = {tests}", may_miss=True)
        ratios = sorted(run["error_estimate"] / run["relative_l2"] for run in runs)
        yield (
            f"`{preset}`",
            sum(run["status"] == "ok" for run in runs),
            f"{max(run['relative_l2'] for run in runs):.1e}",
            f"{ratios[0]:.2g} to {ratios[-1]:.2g}",
            1e3 * max(run["train_seconds"] for run in runs),
        )


def starting(folder: Path) -> Iterator[tuple[object, ...]]:
    def timer(task: str, system: str) -> Callable[[], float]:
        def seconds() -> float:
            (folder / "study.toml").write_text(study(task, system, "v0 = 6"))
            return timed_call("run", folder / "study.toml", "--overwrite", "-o", folder / "a.h5")[1]

        return seconds

    terms, typed, *_ = TWINS["Soft substrate, damped"]
    for task in ("simulate", "train"):
        systems = (terms, typed, 'preset = "ice"')
        yield f"`{task}`", *in_turns([timer(task, system) for system in systems], 11)


if __name__ == "__main__":
    use_one_core()
    print_table(("Law", "Job", "Terms", "Typed", "Typed over terms"), twins())
    print_table(("Law", "Training", "Relative L2", "Estimate"), others())
    headings = ("Named law", "Ok of 40", "Relative L2", "Estimate over it", "Slowest, ms")
    print_table(headings, random_laws())
    with tempfile.TemporaryDirectory() as name:
        print_table(("Command", "Soft, as terms", "Soft, typed", "Ice"), starting(Path(name)))
