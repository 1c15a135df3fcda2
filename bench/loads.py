"""The operator over loads against `neuraloperator` on the same examples, on one core.

Times are CPU seconds. Ours are of the whole program, which also solves the examples and tests.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from harness import ROOT, print_table, timed_call, use_one_core

STUDY = ROOT / "inputs/operators/loads.toml"
EXAMPLES = 1000
PEER_SECONDS = float(sys.argv[1]) if len(sys.argv) > 1 else 60


def ours(file: Path, *keys: str) -> tuple[dict[str, Any], float]:
    """Whether or not it meets its tolerance."""
    sets = [word for key in keys for word in ("--set", key)]
    printed, seconds = timed_call("run", STUDY, "--json", "-o", file, *sets, may_miss=True)
    return json.loads(printed), seconds


def curves(file: Path, group: str) -> np.ndarray:
    with h5py.File(file) as results:
        return np.stack([results[group][name][0] for name in ("load", "u_reference")])


def main() -> None:
    use_one_core()
    from peers.neuralop_fno import Settings, train

    same_data = ("train.physics=false", f"loads.examples={EXAMPLES}")
    rows: list[tuple[object, ...]] = []
    with tempfile.TemporaryDirectory() as folder:
        for steps in (1, 800):
            file = Path(folder, f"{steps}.h5")
            run, seconds = ours(file, *same_data, "train.layers=14", f"train.epochs={steps}")
            name = f"hailpinn, data alone, train.epochs = {steps}"
            rows.append((name, seconds, run["median_l2"], run["relative_l2"]))
        examples, tests = curves(file, "load_examples"), curves(file, "load_responses")
        run, seconds = ours(Path(folder, "default.h5"))
        rows.append(("hailpinn, defaults", seconds, run["median_l2"], run["relative_l2"]))
    # The best of four settings of modes, width, depth, padding, batch and rate.
    errors, peer_each = train(Settings(128, 16, 4, 0.25, 8, 1e-2), PEER_SECONDS, examples, tests)
    rows.append(("neuraloperator", PEER_SECONDS, float(np.median(errors)), float(errors.max())))
    print_table(("Training", "Seconds", "Median error", "Worst error"), rows)

    each = 1e6 * run["predict_seconds"]
    print_table(
        (f"One load of {tests.shape[2]} samples", "Microseconds"),
        (
            ("The operator, with its residual check", each),
            ("Newmark, at the same accuracy", each * run["speedup"]),
            ("The adaptive integrator, at the same accuracy", each * run["speedup_adaptive"]),
            ("neuraloperator, in batches", 1e6 * peer_each),
        ),
    )


if __name__ == "__main__":
    main()
