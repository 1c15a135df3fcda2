"""Whole commands from launch to exit, on one core, at a usual size and at ten times that.

The laws are ones that no setting was tuned on. Arguments keep only the rows that contain them.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from harness import PROGRAM, Timing, print_table, seconds_of, use_one_core
from scipy.signal import lsim

CONTACT = """system.terms = { u = 7e5, u2 = 1.1e9, u3 = 2.3e11, v = 260 }
system.contact = "unilateral"
"""
SWING = """system.terms = { v = 0.35, u = 6, u3 = 2.5 }
conditions = { u0 = 1.2, duration = 15 }
"""
SHOTS = "conditions.v0 = [1.5, 4, 9, 17]\n"

Case = tuple[str, str, list[str]]  # its name, its size, and the program's arguments


def studies(n: int) -> dict[str, tuple[str, str]]:
    """By task: the size in words, and the study."""
    noisy = "synthetic = {{ noise = 0.02, samples = {}, channels = {} }}\n".format
    both = ["displacement", "velocity"]
    return {
        "simulate": (
            f"{500 * n:,} runs",
            f"{CONTACT}sweep.conditions.v0 = {{ from = 1, to = 30, count = {500 * n} }}",
        ),
        "train": (
            f"{10 * n} runs",
            f"{CONTACT}conditions.v0 = {{ from = 1, to = 30 }}\n"
            f"sweep.system.terms.v = {{ from = 50, to = 900, count = {10 * n} }}",
        ),
        "identify": (
            f"4 x {300 * n:,} samples, 200 replicates",
            f"{CONTACT}{SHOTS}{noisy(300 * n, both)}uncertainty.bootstrap = 200",
        ),
        "discover": (f"{3000 * n:,} samples", SWING + noisy(3000 * n, both[:1])),
        "design": (
            f"4 shots of {300 * n:,} samples",
            f"{CONTACT}conditions.v0 = {{ from = 1, to = 30 }}\n{noisy(300 * n, both)}"
            "design.shots = 4",
        ),
        "assess": (
            f"{10 * n} panels",
            f'{CONTACT}conditions.v0 = 9\n{noisy(300, both)}assess.baselines = "identify.h5"\n'
            f"sweep.synthetic.stiffness_change = {{ from = -0.1, to = 0, count = {10 * n} }}",
        ),
    }


def write_record(rows: int) -> None:
    """A linear oscillator on a shaker, as an instrument would save it."""
    random, t = np.random.default_rng(1), np.arange(rows) * 1e-3
    load = sum(np.sin(rate * t + phase) for rate, phase in random.uniform(5, 60, (8, 2)))
    u = lsim(([900], [1, 3, 1100]), load, t)[1]
    u += 0.01 * u.std() * random.standard_normal(rows)
    np.savetxt("shaker.csv", np.c_[t, load, u], "%.6e", ",", header="t,load,u", comments="")


def hailpinn(words: list[str]) -> None:
    done = subprocess.run([PROGRAM, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert done.returncode == 0, done.stderr.decode()


def cases(n: int) -> Iterator[Case]:
    yield "--help", "", ["--help"]
    for task, (size, text) in studies(n).items():
        Path(f"{task}.toml").write_text(f'task = "{task}"\n{text}\n')
        hailpinn(["run", f"{task}.toml"])
        yield f"run, {task}", size, ["run", f"{task}.toml", "-o", "fresh.h5"]
    yield "run, resuming when all is done", f"{500 * n:,} runs", ["run", "simulate.toml"]
    predict = ["predict", "train.h5", "--run", "0"]
    yield "predict", f"1 curve, from {10 * n} runs", [*predict, "--v0", "7"]
    np.savetxt("speeds.txt", np.linspace(1, 30, 1000 * n))
    yield "predict, curves", f"{1000 * n:,} x 200 rows", [*predict, "--v0-file", "speeds.txt"]
    yield "predict --summary", f"{1000 * n:,}", [*predict, "--v0-file", "speeds.txt", "--summary"]
    yield "inspect, results", f"{500 * n:,} runs", ["inspect", "simulate.h5"]
    write_record(100_000 * n)
    size = f"{100_000 * n:,} rows, {Path('shaker.csv').stat().st_size / 1e6:.1f} MB"
    yield "inspect, CSV", size, ["inspect", "shaker.csv"]
    columns = ["--displacement", "u", "--load", "load"]
    yield "identify", size, ["identify", "shaker.csv", *columns, "--unknown", "v,u,u3,load"]
    for task, (size, _) in studies(n).items():
        yield f"report, {task}", size, ["report", f"{task}.h5"]


def afresh(words: list[str]) -> float:
    Path("fresh.h5").unlink(missing_ok=True)
    return seconds_of(partial(hailpinn, words))


def main() -> None:
    use_one_core()
    rows: dict[str, list[object]] = {}
    for n in (1, 10):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name, size, words in cases(n):
                if all(word in name for word in sys.argv[1:]):
                    time = Timing(afresh(words) for _ in range(3 if "report" in words else 5))
                    rows.setdefault(name, [name]).extend((size, time))
    print_table(("Command", "Usual size", "Time", "Ten times", "Time"), rows.values())


if __name__ == "__main__":
    main()
