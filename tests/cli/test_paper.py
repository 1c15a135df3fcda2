"""The paper's study through its one command, cut to a few epochs."""

import os
import shlex
import subprocess

from conftest import PROGRAM, ROOT

RUN = ROOT / "inputs/paper/run"
STUDIES = {path.stem for path in RUN.parent.glob("*.toml")}
SHORT = [
    "seed=1",
    "train.optimiser=adam",
    "train.epochs=3",
    "identify.warm_up=3",
    "identify.rounds=0",
]
SHORT = [word for setting in SHORT for word in ("--set", setting)]


def without_reports(hailpinn):
    """The program, but a report is only an empty file: test_report.py has the real ones."""
    script = '#!/bin/sh\n[ "$1" = report ] && exec touch "$2.reported"\n'
    path = hailpinn.folder / hailpinn.write(
        "program", f'{script}exec {shlex.quote(str(PROGRAM))} "$@"\n'
    )
    path.chmod(0o755)
    return str(path)


def check_folder(folder):
    assert {path.name.split(".")[0] for path in folder.glob("*.h5.reported")} == STUDIES
    rows = [line.split(" | ") for line in (folder / "summary.md").read_text().splitlines()]
    manual = [line.split(" | ") for line in (ROOT / "docs/paper.md").read_text().splitlines()]
    # The manual has the same rows. Newmark has no epochs to cut, so there it has the same figures.
    assert all(row[:2] in [each[:2] for each in manual] for row in rows)
    assert rows[2][0].startswith("| Newmark") and rows[2] in manual


def run(hailpinn, *words):
    settings = os.environ | {"HAILPINN": without_reports(hailpinn), "RANKS": "2"}
    return subprocess.run(
        [RUN, *words], cwd=hailpinn.folder, env=settings, capture_output=True, text=True
    )


def test_one_command_runs_every_study(hailpinn):
    done = run(hailpinn, "it's $here", *SHORT)
    assert done.returncode == 0, done.stderr
    check_folder(hailpinn.folder / "it's $here")


def test_a_bad_option_is_refused_before_any_computing(hailpinn):
    assert run(hailpinn).returncode == 2
    assert run(hailpinn, "out", "--set", "train.epochs=0").returncode == 2
    assert not list(hailpinn.folder.glob("out/*"))
