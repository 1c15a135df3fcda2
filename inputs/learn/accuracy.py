"""Learns random laws from four records each: python accuracy.py PROGRAM [LAWS_PER_FAMILY [SEED]]"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from outside_laws import Law, draw

FAMILIES = (
    "foam",
    "foam with corners",
    "foam, damped",
    "buckling",
    "exponential",
    "backlash, damped",
    "saturating, with drag",
)


def learn(program: str, law: Law, folder: Path, random: np.random.Generator) -> list[float]:
    """The relative L2 error, the largest error over the peak, whether the band holds, seconds."""
    unknown = ["potential", "dissipation"] if law.damper else ["potential"]
    kind = "odd = true" if law.duration else 'contact = "unilateral"'
    study = f'task = "identify"\n[system]\nunknown = {unknown}\n{kind}\n'
    for i, speed in enumerate(law.speeds):
        law.write(folder / f"{i}.csv", speed, random)
        study += f'[[record]]\nfile = "{i}.csv"\n'
    (folder / "law.toml").write_text(study)
    command: list[str | Path] = [
        program,
        "run",
        folder / "law.toml",
        "-o",
        folder / "law.h5",
        "--overwrite",
        "--json",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    with h5py.File(folder / "law.h5") as file:
        u, force, low, high = (
            file["force_curve"][name][0] for name in ("u", "force", "low", "high")
        )
    truth = law.spring(u)
    return [
        float(np.linalg.norm(force - truth) / np.linalg.norm(truth)),
        np.abs(force - truth).max() / np.abs(truth).max(),
        np.all((low <= truth) & (truth <= high)),
        json.loads(done.stdout)["seconds"],
    ]


def main(program: str, count: str = "40", seed: str = "1") -> None:
    print("| Law | Relative L2, % | Largest error, % of peak | Band holds, % | Milliseconds |")
    print("|---" * 5 + "|")
    for index, family in enumerate(FAMILIES):
        random = np.random.default_rng([int(seed), index])
        with tempfile.TemporaryDirectory() as folder:
            runs = [
                learn(program, draw(family, random), Path(folder), random)
                for _ in range(int(count))
            ]
        l2, largest, holds, seconds = np.array(runs).T
        errors = (f"{100 * np.median(each):.2f} ({100 * each.max():.2f})" for each in (l2, largest))
        cells = (family, *errors, f"{100 * holds.mean():.0f}", f"{1e3 * np.median(seconds):.0f}")
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
