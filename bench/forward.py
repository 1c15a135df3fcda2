"""Training against JAX, PyTorch and DeepXDE, on one core."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator

from harness import Timing, in_turns, print_table, run_study, use_one_core
from peers.deepxde_training import TOLERANCE
from peers.problem import PROBLEMS, SOFT

DENSE = 'train = { architecture = "dense", width = 10, depth = 3 }\n'
RINGING = "system.terms = { v = 4, u = 3600 }\nconditions = { u0 = 1, duration = 1 }\n"
EPOCHS = 400


def trained(study: str, seeds: int = 5) -> tuple[Timing, str]:
    """The time, and the worst error over the seeds."""
    runs = run_study(f"{study}sweep.seed = {{ from = 1, to = {seeds} }}")
    error = max(run["relative_l2"] for run in runs)
    return Timing(run["train_seconds"] for run in runs), f"{error:.1e}"


def deepxde(backend: str, problem: str, repeats: int) -> Timing:
    words = [sys.executable, "-Bm", "peers.deepxde_training", problem, str(repeats)]
    environment = os.environ | {"DDE_BACKEND": backend}
    output = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
    return Timing(json.loads(output.stdout.splitlines()[-1]))


def to_tolerance() -> Iterator[tuple[object, ...]]:
    from peers import jax_training

    for name, problem in PROBLEMS.items():
        jax = Timing(jax_training.marquardt_seconds(problem, 1e-6, range(5)))
        cases = {
            "default, to 1e-6": ("", 21, "JAX", jax),
            "dense 3 x 10, to 1e-6": (DENSE, 5, "JAX", jax),
            f"default, to {TOLERANCE:g}": (
                f"train.tolerance = {TOLERANCE}\n",
                21,
                "DeepXDE",
                deepxde("pytorch", name, 3),
            ),
        }
        for recipe, (keys, seeds, peer, theirs) in cases.items():
            ours, error = trained(problem.study + keys, seeds)
            yield name, recipe, error, ours, peer, theirs, theirs / ours


def published_epoch() -> Iterator[tuple[object, ...]]:
    from peers import jax_training, torch_training

    study = SOFT.study + f'train = {{ recipe = "published", epochs = {EPOCHS} }}\n'
    timers = {
        "hailpinn": lambda: run_study(study, may_miss=True)[0]["train_seconds"] / EPOCHS,
        "JAX": jax_training.adam_epoch_seconds(SOFT, EPOCHS),
        "PyTorch": torch_training.adam_epoch_seconds(SOFT, EPOCHS // 4, False),
        "PyTorch, compiled": torch_training.adam_epoch_seconds(SOFT, EPOCHS // 4, True),
    }
    times = dict(zip(timers, in_turns(list(timers.values()), 5), strict=True))
    times["DeepXDE on JAX"] = deepxde("jax", "soft", 5)
    for name, time in times.items():
        yield name, time, time / times["hailpinn"]


def oscillators() -> Iterator[tuple[object, ...]]:
    studies = {name: f'system.preset = "{name}"\n' for name in ("duffing", "belt-mass")}
    studies["ringing"] = RINGING
    for cycles in (10, 100, 1000):
        studies[f"about {cycles:,} cycles"] = (
            f"system.terms = {{ v = {40 / cycles}, u = 3600, u3 = 1000 }}\n"
            f"conditions = {{ u0 = 1, duration = {cycles / 10} }}\n"
        )
    for name, study in studies.items():
        yield name, *trained('task = "train"\n' + study)


if __name__ == "__main__":
    use_one_core()
    print_table(("Law", "Recipe", "Worst error", "Time", "Peer", "Time", "Ratio"), to_tolerance())
    print_table(("Program", "Published epoch", "Ratio"), published_epoch())
    print_table(("Oscillator", "Time", "Worst error"), oscillators())
