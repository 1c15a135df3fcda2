"""A batch of seeds on the LibTorch back end, against the same algorithms under JAX's vmap.

python throughput.py [BUILD_FOLDER]. With a GPU it is 1,024 scenarios; without, 8 on one core.
"""

import os
import subprocess
import sys
from pathlib import Path

from harness import PROGRAM, Timing, print_table, use_one_core
from peers.problem import SOFT

REPEATS = 3


def main() -> None:
    program = Path(sys.argv[1] if sys.argv[1:] else PROGRAM.parent, "bench_throughput").resolve()

    def ours(optimiser: str, device: str, scenarios: int, steps: int) -> Timing:
        words = [str(word) for word in (program, optimiser, device, scenarios, steps, REPEATS)]
        return Timing(map(float, subprocess.check_output(words).split()))

    gpu = (
        subprocess.run([program, "adam", "cuda", "1", "1", "0"], capture_output=True).returncode
        == 0
    )
    if not gpu:
        use_one_core()
    device, scenarios = ("cuda", 1024) if gpu else ("torch-cpu", 8)
    steps = {"adam": 1000 if gpu else 20, "lm": 50}
    # Before JAX starts, since it takes most of a GPU's memory.
    batched = {name: ours(name, device, scenarios, count) for name, count in steps.items()}
    fused = {name: ours(name, "cpu", 1, count) for name, count in steps.items()}

    os.environ["JAX_PLATFORMS"] = "cuda" if gpu else "cpu"
    import jax
    from peers import jax_training as peer

    # By default JAX rounds single-precision products to 10 bits on a GPU, and hailpinn does not.
    jax.config.update("jax_default_matmul_precision", "float32")
    adam = peer.adam_epoch_seconds(SOFT, 100, scenarios)
    theirs = {"adam": Timing(adam() for _ in range(REPEATS))}
    lm = peer.step_seconds(peer.marquardt_step(SOFT), peer.marquardt_start, steps["lm"], scenarios)
    theirs["lm"] = Timing(lm() for _ in range(REPEATS))
    print(f"{scenarios} scenarios on {jax.devices()[0].device_kind}; one step of one\n")
    print_table(
        ("Optimiser", "hailpinn", "JAX vmap", "Ratio", "One core of the host"),
        (
            (name, time, theirs[name], theirs[name] / time, fused[name])
            for name, time in batched.items()
        ),
    )


if __name__ == "__main__":
    main()
