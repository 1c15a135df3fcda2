import contextlib
import os
import pty
import subprocess

import h5py
import numpy as np
import pytest
import xarray as xr

MIXED = """
task = "train"
[system]
preset = "soft"
[test]
v0 = [5, 7]
[sweep]
seed = { from = 1, to = 4 }
"system.terms.v" = [0, 100]
[[sweep.case]]
name = "surrogate"
[[sweep.case]]
name = 'a "quoted", odd name'
task = "simulate"
conditions.v0 = [2, 6]
[[sweep.case]]
name = "runaway"
system.contact = "bonded"
conditions.duration = 1
"""


def is_timing(name):
    return any(word in name for word in ("seconds", "speedup", "placement"))


def contents(path):
    found = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset) and not is_timing(name):
            found[name] = item[()]

    with h5py.File(path) as file:
        file.visititems(keep)
    return found


def test_results_are_the_same_on_any_number_of_ranks(hailpinn):
    files = []
    for ranks in (None, 2, 5):
        runs = hailpinn.study(MIXED, name=f"on{ranks}", status=1, ranks=ranks)
        assert [run["run"] for run in runs] == list(range(24))
        files.append(contents(hailpinn.folder / f"on{ranks}.h5"))
    for other in files[1:]:
        np.testing.assert_equal(other, files[0])
    with h5py.File(hailpinn.folder / "on2.h5") as file:
        assert set(file["placement/rank"]) == {0, 1}


def test_a_failed_run_has_its_reason_and_the_others_go_on(hailpinn):
    for run in hailpinn.study(MIXED, status=1):
        failed = run["settings"]["case"] == "runaway"
        assert run["status"] == ("failed" if failed else "ok")
        assert ("runs away" in run["message"]) == failed


def test_the_last_key_varies_fastest_and_overrides_win(hailpinn):
    study = """task = "simulate"
        [sweep]
        "system.preset" = ["soft", "hard"]
        conditions.v0 = [2, 3]"""
    settings = [tuple(run["settings"].values()) for run in hailpinn.study(study)]
    assert settings == [("soft", 2), ("soft", 3), ("hard", 2), ("hard", 3)]
    changes = ["--set", "system.preset=medium", "--set", "sweep.conditions.v0=[5]"]
    [run] = hailpinn.study(study, *changes, name="other")
    assert run["contact_time"] == pytest.approx(1.15e-3, rel=0.01)


def test_the_file_holds_the_json_and_opens_in_xarray(hailpinn):
    runs = hailpinn.study(MIXED, status=1)
    with xr.open_datatree(hailpinn.folder / "study.h5", engine="h5netcdf") as tree:
        tree.load()
    columns = tree["runs"].dataset
    assert all(column.dims == ("run",) for column in columns.values())
    assert list(columns["settings.case"].values) == [run["settings"]["case"] for run in runs]
    assert list(columns.status.values) == [run["status"] for run in runs]
    np.testing.assert_equal(
        columns.relative_l2.values, [run.get("relative_l2", np.nan) for run in runs]
    )
    assert tree["lists/contact_time"].sel(run=1).values.tolist() == runs[1]["contact_time"]
    assert tree["curves/u"].dims == ("run", "speed", "point")
    assert tree["curves/u"].units == "m"
    assert tree["law/unilateral"].dtype.kind == "i"
    assert tree.attrs["format_version"] == 1
    assert tree["study/typed"].item() == MIXED


def test_the_resolved_study_repeats_the_run(hailpinn):
    hailpinn.study(MIXED, "--set", "train.width=20", status=1)
    first = contents(hailpinn.folder / "study.h5")
    hailpinn.study(first["study/resolved"].decode(), name="again", status=1)
    again = contents(hailpinn.folder / "again.h5")
    np.testing.assert_equal(again | {"study/typed": 0}, first | {"study/typed": 0})


def test_other_results_are_not_overwritten_unless_asked(hailpinn):
    study = 'task = "simulate"\nsystem.preset = "soft"'
    hailpinn.study(study)
    hailpinn.study(study + " # the same")
    before = (hailpinn.folder / "study.h5").read_bytes()
    done = hailpinn("run", "study.toml", "--set", "conditions.v0=3", status=2)
    assert "another study" in done.stderr and "--overwrite" in done.stderr
    assert (hailpinn.folder / "study.h5").read_bytes() == before
    hailpinn("run", "study.toml", "--set", "conditions.v0=3", "--overwrite")
    assert (
        "an input" in hailpinn("run", "study.toml", "-ostudy.toml", "--overwrite", status=2).stderr
    )
    assert "absent" in hailpinn("run", "study.toml", "-o", "absent/x.h5", status=2).stderr


def test_bad_input_under_mpi_is_said_once(hailpinn):
    hailpinn.write("bad.toml", 'task = "train"\nsed = 1')
    assert hailpinn("run", "bad.toml", status=2, ranks=3).stderr.count("unknown key") == 1


def test_a_terminal_gets_a_progress_bar_and_a_log_plain_lines(hailpinn):
    study = 'task = "train"\nsystem.preset = "soft"\nsweep.seed = { from = 1, to = 200 }'
    log = hailpinn("run", hailpinn.write("long.toml", study)).stderr
    assert "200 of 200 runs ok" in log and "\033" not in log
    screen, terminal = pty.openpty()
    command = hailpinn.command("run", "long.toml", "-o", "shown.h5")
    shown = ""
    with subprocess.Popen(command, cwd=hailpinn.folder, stdout=subprocess.DEVNULL, stderr=terminal):
        os.close(terminal)
        # Read as it comes, or a slow run would fill the terminal. Its end is an OSError.
        with contextlib.suppress(OSError):
            while more := os.read(screen, 100_000):
                shown += more.decode()
    assert "\r\033[K[" in shown and "left" in shown
