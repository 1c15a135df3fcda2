"""The DeepONet over force laws against DeepXDE and the integrators, on one core."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import PROGRAM, ROOT, print_table, timed_call, use_one_core

TOOL = PROGRAM.with_name("bench_law_operator")
CASES = 1_000_000


def solved_laws(count: int, seed: int) -> np.ndarray:
    """With seed 1 they are those that the default study is tested on."""
    rows = subprocess.run([TOOL, str(count), str(seed)], capture_output=True, check=True).stdout
    return np.frombuffer(rows).reshape(count, -1)


def ours(file: Path, *settings: str) -> tuple[float, float, float]:
    file.unlink(missing_ok=True)
    study = ROOT / "inputs/operators/laws.toml"
    # A short training misses its tolerance.
    printed, seconds = timed_call("run", study, "-o", file, "--json", *settings, may_miss=True)
    run = json.loads(printed)
    return seconds, run["median_l2"], run["relative_l2"] or np.inf


def against_deepxde(folder: Path) -> None:
    from peers import deepxde_laws

    theirs, errors = deepxde_laws.train(solved_laws(50_000, 2), solved_laws(1000, 1))
    median, worst = float(np.median(errors)), float(errors.max())
    rows: list[tuple[object, ...]] = [
        (
            "DeepXDE",
            f"{deepxde_laws.ADAM_STEPS} + {deepxde_laws.LBFGS_STEPS}",
            theirs,
            f"{median:.1e}",
            f"{worst:.1e}",
            "",
        )
    ]
    for steps in (500, 750, 1000, 1500, 2000, 3000, 4500, 7000, 10_000, 15_000, 22_000):
        seconds, our_median, our_worst = ours(folder / "short.h5", f"--set=train.epochs={steps}")
        if our_median <= median and our_worst <= worst:
            break
    ratio = f"{theirs / seconds:.1f}"
    rows.append(("hailpinn", steps, seconds, f"{our_median:.1e}", f"{our_worst:.1e}", ratio))
    print_table(("Program", "Steps", "CPU seconds", "Median error", "Worst error", "Ratio"), rows)


def million_cases(folder: Path, operator: Path) -> None:
    fit, speeds, table = folder / "fit.h5", folder / "speeds.csv", folder / "laws.csv"
    timed_call("run", ROOT / "inputs/operators/replicates.toml", "-o", fit)
    random = np.random.default_rng(1)
    np.savetxt(speeds, random.uniform(2, 23, CASES // 200), header="v0", comments="")
    laws = np.array([1.6e5, 1.8e8, 3e10, 2e12, 300, 10]) * random.lognormal(0, 0.3, (CASES, 6))
    np.savetxt(table, laws, "%.6g", ",", header="u,u2,u3,u4,v,v0", comments="")
    cases: dict[str, tuple[object, ...]] = {
        "200 replicates at 5,000 speeds": ("--replicates", fit, "--v0-file", speeds),
        "A table of a million laws": ("--laws", table),
    }
    command = ("predict", operator, "--summary")
    rows = [
        (name, timed_call(*command, *words, may_miss=True, output=subprocess.DEVNULL)[1])
        for name, words in cases.items()
    ]
    print_table(("A million summaries", "CPU seconds"), rows)


def main() -> None:
    use_one_core()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        operator = folder / "laws.h5"
        seconds, median, worst = ours(operator)
        print(f"Default training: {seconds:.0f} s, median {median:.1e}, worst {worst:.1e}\n")
        print(subprocess.run([TOOL, operator], capture_output=True, text=True, check=True).stdout)
        million_cases(folder, operator)
        against_deepxde(folder)


if __name__ == "__main__":
    main()
